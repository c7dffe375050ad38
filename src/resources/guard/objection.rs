//! Whether a guard, by its recorded settings, objects to being destroyed.

use super::schema::{DENY, DESTROY_DELAY, ENABLED, WAIT};
use crate::diagnostic::Diagnostic;
use crate::framework::Context;
use crate::probe::KINDS;
use crate::probing::{self, Probes, Titles};
use crate::value::Value;

const TITLES: Titles = Titles {
    hopeless: "The guard cannot open",
    tried_once: "The guard is shut",
    timed_out: "Timed out waiting for the guard",
};

const WAYS_OUT: &str = "\
A guard goes by the settings of its last apply, so editing it in this change does not lift it. To \
lift it:\n  \
1. Undo the change that destroys or replaces what it protects.\n  \
2. Set enabled = false on the guard, or correct its settings, and apply. With -target=ADDRESS for \
the guard, that apply does little else.\n  \
3. Make the change again.\n\n\
As a last resort, `state rm ADDRESS` forgets the guard. For a deposed guard whose probes cannot \
pass, that is the only way.";

/// What can be decided while planning.
pub async fn at_plan(recorded: &Value, context: &Context) -> Result<(), Diagnostic> {
    if !ENABLED.get(recorded)? {
        return Ok(());
    }
    check_deny(recorded)?;
    if WAIT.get(recorded)? { Ok(()) } else { pass_probes(recorded, context).await }
}

/// All of it, just before the guard is destroyed.
pub async fn at_destroy(recorded: &Value, context: &Context) -> Result<(), Diagnostic> {
    if !ENABLED.get(recorded)? {
        return Ok(());
    }
    check_deny(recorded)?;
    pass_probes(recorded, context).await?;
    let Some(delay) = DESTROY_DELAY.read(recorded)? else {
        return Ok(());
    };
    tracing::info!(?delay, "pausing before the destroy");
    context.unless_stopped(tokio::time::sleep(delay)).await
}

fn check_deny(recorded: &Value) -> Result<(), Diagnostic> {
    let Some(message) = DENY.read(recorded)? else {
        return Ok(());
    };
    let detail =
        format!("This would destroy or replace what a guard protects. It says:\n\n{message}");
    Err(Diagnostic::error("The guard denies this", detail).and(WAYS_OUT))
}

async fn pass_probes(recorded: &Value, context: &Context) -> Result<(), Diagnostic> {
    let mut probes = Probes::build(&KINDS, recorded).map_err(|error| error.and(WAYS_OUT))?;
    let refusal = probes.run(context, probing::timing(recorded, WAIT.get(recorded)?)?).await?;
    // The recorded blocks may be gone from the configuration, so the error points at none.
    refusal.map_or(Ok(()), |refusal| {
        Err(Diagnostic { path: Vec::new(), ..refusal.report(&TITLES).and(WAYS_OUT) })
    })
}
