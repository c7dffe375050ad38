//! `trigger_checkpoint`: remembers which step of a rollout was last applied in full.

use async_trait::async_trait;

use super::rollout::{Progress, Step, some_of};
use crate::diagnostic::{DESTROY_HINT, Diagnostic};
use crate::framework::{Context, Phase, Plan, Resource};
use crate::schema::{Block, Field, Schema};
use crate::value::Value;

pub struct TriggerCheckpoint;

static SCHEMA: Schema = Schema::new(
    "trigger_checkpoint",
    0,
    Block {
        description: "Fails a plan that would take a rollout past a batch that never finished. Give \
                      it `depends_on` for the members and their gates, so that it is updated only \
                      when they all were. Re-running a failed pipeline then never spreads a bad \
                      value. `-target` leaves it out, and its protection too.",
        attributes: &[PROGRESS.attribute, ACKNOWLEDGE.attribute],
        blocks: &[],
    },
);

const PROGRESS: Field<Progress> = Field::required("progress", "The rollout's `progress`.");

const ACKNOWLEDGE: Field<String> = Field::optional(
    "acknowledge",
    "The token from the checkpoint's error, to go on regardless. It has no effect on later batches.",
)
.known_at_plan();

#[async_trait]
impl Resource for TriggerCheckpoint {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    async fn plan(
        &self,
        prior: Option<Value>,
        config: Value,
        context: &mut Context,
    ) -> Result<Plan, Diagnostic> {
        // It is unknown only for a first batch, which always passes, or for a new rollout.
        if let Some(planned) = PROGRESS.read(&config)? {
            let recorded = prior.map(|prior| PROGRESS.get(&prior)).transpose()?;
            let acknowledged = ACKNOWLEDGE.of(&config).as_str().map(str::trim);
            if let Some(step) = unfinished(&planned, recorded.as_ref())
                .filter(|step| acknowledged != Some(&step.id))
            {
                return Err(refusal(step, recorded.is_some()));
            }
            // During apply the members come first, so it would be too late.
            if recorded.is_some_and(|recorded| skips_batches(&planned, &recorded))
                && acknowledged != Some(&planned.step.id)
                && context.phase() != Phase::Applying
            {
                return Err(all_at_once(&planned.step));
            }
        }
        Ok(config.into())
    }
}

/// The step that `planned` builds on, if nothing shows that it finished.
fn unfinished<'a>(planned: &'a Progress, recorded: Option<&Progress>) -> Option<&'a Step> {
    planned.after.as_ref().filter(|after| match recorded {
        Some(recorded) => recorded.step.id != after.id && recorded.step.id != planned.step.id,
        None => planned.is_open,
    })
}

/// Whether a new rollout has taken the place of one whose members do not all have its value.
fn skips_batches(planned: &Progress, recorded: &Progress) -> bool {
    *planned == Progress::new(planned.value.clone())
        && (recorded.is_open || recorded.value != planned.value)
}

fn all_at_once(start: &Step) -> Diagnostic {
    let detail = format!(
        "The rollout has been replaced, renamed or removed from state, and a new one does not go in \
         batches.\n\n\
         Do one of these:\n  \
         - keep the old rollout: leave out -replace, or add a moved block if you renamed it\n  \
         - to go on regardless, add to this checkpoint:\n      \
         acknowledge = \"{}\"",
        start.id
    );
    Diagnostic::error("Every member would get the value at once", detail)
        .and(DESTROY_HINT)
        .at(PROGRESS.name())
}

fn refusal(step: &Step, has_record: bool) -> Diagnostic {
    let cause = match has_record {
        true => {
            "The apply of the last batch failed, was interrupted or was targeted, so it may be down."
        }
        false => {
            "This checkpoint is new, so it cannot tell whether the last batch was applied in full."
        }
    };
    let members =
        if step.members.is_empty() { "none".to_owned() } else { some_of(step.members.iter()) };
    let detail = format!(
        "{cause} Its members: {members}.\n\n\
         Do one of these:\n  \
         - apply with paused = true on the rollout, to retry that batch; then go on\n  \
         - change \"publish\", to a fix or back to the old value; that batch gets it first\n  \
         - to go on regardless, add to this checkpoint:\n      \
         acknowledge = \"{}\"\n\n\
         While any member's gate fails, no batch finishes. To leave one member down for now, set \
         enabled = false on its gate.",
        step.id
    );
    Diagnostic::error("The last batch did not finish", detail).and(DESTROY_HINT).at(PROGRESS.name())
}
