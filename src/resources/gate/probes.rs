//! A gate's probe blocks: running them, and reporting what they said.

use std::time::Duration;

use super::schema::{self, WAIT};
use crate::diagnostic::{AttributePath, DESTROY_HINT, Diagnostic};
use crate::probe::{self, Ending, Failure, KINDS, Kind, Probe, Timing};
use crate::value::Value;

/// A look that only decides on a warning must not hold up the plan.
const GLANCE: Timing = Timing {
    timeout: Duration::from_secs(15),
    interval: None,
    stable_for: Duration::ZERO,
    once: true,
};

pub fn validate(config: &Value) -> impl Iterator<Item = Diagnostic> {
    KINDS.iter().flat_map(|kind| {
        kind.block
            .instances(config)
            .filter_map(|(path, block)| Some((kind.validate)(block).err()?.within(&path)))
    })
}

/// Waits for every probe, or tries each once, as the gate is set to.
pub async fn pass(config: &Value) -> Result<(), Diagnostic> {
    Probes::build(&KINDS, config)?.run(schema::timing(config)?).await
}

/// Under `wait = false`, tries the probes that are known, and warns if some are not.
pub async fn try_at_plan(config: &Value) -> Result<Option<Diagnostic>, Diagnostic> {
    let probes = Probes::build(&KINDS, config).map_err(|error| error.and(DESTROY_HINT))?;
    let unknown = probes.unknown.first().cloned();
    probes.run(schema::timing(config)?).await.map_err(|error| error.and(DESTROY_HINT))?;
    Ok(unknown.map(|path| {
        Diagnostic::warning(
            "Dependents are unprotected",
            "This probe is not known until apply, so it cannot be tried now. If it is shut then, \
             dependents that are due for replacement will already have been destroyed. Apply what \
             the probe depends on first, or give them create_before_destroy.",
        )
        .within(&path)
    }))
}

/// Warns if a waiting gate is re-armed while its `state` probe is shut.
pub async fn warn_if_state_is_shut(config: &Value) -> Option<Diagnostic> {
    let glance = async { Probes::build(&[probe::state::KIND], config)?.run(GLANCE).await };
    let shut = glance.await.err()?;
    let warning = Diagnostic::warning(
        "The gate is shut now, and apply will wait for it",
        shut.detail,
    )
    .and(&format!(
        "Dependents that are due for replacement are destroyed before the wait, and stay destroyed \
         if it fails. To refuse at plan instead, set {} = false or use data \"trigger_outputs\".",
        WAIT.name()
    ));
    Some(warning.within(&shut.path))
}

#[derive(Default)]
struct Probes {
    known: Vec<(AttributePath, Box<dyn Probe>)>,
    unknown: Vec<AttributePath>,
}

impl Probes {
    fn build(kinds: &[Kind], config: &Value) -> Result<Self, Diagnostic> {
        let mut probes = Self::default();
        for kind in kinds {
            for (path, block) in kind.block.instances(config) {
                if block.is_wholly_known() {
                    let probe = (kind.build)(block).map_err(|error| error.within(&path))?;
                    probes.known.push((path, probe));
                } else {
                    probes.unknown.push(path);
                }
            }
        }
        Ok(probes)
    }

    async fn run(mut self, timing: Timing) -> Result<(), Diagnostic> {
        if self.known.is_empty() {
            return Ok(());
        }
        let probes =
            self.known.iter_mut().map(|(_, probe)| probe.as_mut() as &mut dyn Probe).collect();
        probe::wait(probes, timing).await.map_err(|failure| {
            let first = failure.shut.first().and_then(|shut| self.known.get(shut.index));
            report(&failure).within(first.map_or(&[], |(path, _)| path))
        })
    }
}

fn report(failure: &Failure) -> Diagnostic {
    let list = failure.list();
    match failure.ending {
        Ending::Hopeless => {
            Diagnostic::error("The gate cannot open", format!("Waiting would not help:\n{list}"))
        }
        Ending::TriedOnce => Diagnostic::error("The gate is shut", format!("Not ready:\n{list}")),
        Ending::TimedOut => Diagnostic::error(
            "Timed out waiting for the gate",
            format!("Still shut after {}:\n{list}", failure.waited()),
        )
        .and(if failure.time_may_help() {
            "The next apply tries again. If it needs longer, raise \"timeout\"."
        } else {
            "The next apply tries again."
        }),
    }
}
