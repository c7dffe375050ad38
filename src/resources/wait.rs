//! `action "trigger_wait"`: a gate's wait, which says what it is waiting for.

use std::sync::LazyLock;

use async_trait::async_trait;

use crate::diagnostic::Diagnostic;
use crate::framework::{Action, Context};
use crate::probe::KINDS;
use crate::probe::capture::CAPTURE;
use crate::probing::{self, INTERVAL, Probes, STABLE_FOR, TIMEOUT, Titles};
use crate::schema::{Block, Schema};
use crate::value::Value;

pub struct TriggerWait;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let block = Block {
        description: "Waits until every probe passes, and prints what it is waiting for whenever \
                      that changes. Call it from a resource's `before_create` and `before_update`, \
                      or run it with `terraform apply -invoke`. In a replacement, `before_create` comes \
                      after the old object is destroyed, unless that has `create_before_destroy`. Before Terraform 1.16, dependents do \
                      not wait for an `after_*` action. It needs Terraform 1.14.1; OpenTofu has no \
                      actions.",
        attributes: &[TIMEOUT.attribute, INTERVAL.attribute, STABLE_FOR.attribute],
        blocks: probing::blocks(|argument| argument.name != CAPTURE.name()),
    };
    Schema::new("trigger_wait", 0, block)
});

const TITLES: Titles = Titles {
    hopeless: "The probes cannot pass",
    tried_once: "The probes do not pass",
    timed_out: "Timed out waiting for the probes",
};

#[async_trait]
impl Action for TriggerWait {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        probing::validate_waiting(config, Some(true))
    }

    async fn invoke(&self, config: &Value, context: &Context) -> Result<(), Diagnostic> {
        probing::delay(config, context).await?;
        let refusal =
            Probes::build(&KINDS, config)?.run(context, probing::timing(config, true)?).await?;
        refusal.map_or(Ok(()), |refusal| Err(refusal.report(&TITLES)))
    }
}
