//! `data "trigger_outputs"`: another root module's outputs, waited for while planning.

use std::time::Duration;

use async_trait::async_trait;

use super::DataSource;
use super::interval::INTERVAL;
use crate::backend::Snapshot;
use crate::diagnostic::{DESTROY_HINT, Diagnostic};
use crate::probe::state::{
    self, BACKEND, CONFIG, EXPECT, Finding, IGNORE_LOCK, OUTPUTS, SHOW_OUTPUT, StateProbe,
    WORKSPACE,
};
use crate::probe::{self, Ending, Failure, Timing};
use crate::schema::{Block, Field, Literal, Schema};
use crate::value::Value;

pub struct TriggerOutputs;

static SCHEMA: Schema = Schema::new(
    "trigger_outputs",
    0,
    Block {
        description: "Reads another root module's outputs once its state is not locked, has every \
                      name in `outputs`, and matches `expect`. It waits while planning, so its values \
                      are known at plan and a refusal touches nothing. It never writes or locks.",
        attributes: &[
            BACKEND.attribute,
            CONFIG.attribute,
            WORKSPACE.attribute,
            OUTPUTS.attribute,
            EXPECT.attribute,
            OPTIONAL.attribute,
            IGNORE_LOCK.attribute,
            SHOW_OUTPUT.attribute,
            TIMEOUT.attribute,
            INTERVAL.attribute,
            FOUND.attribute,
            VALUES.attribute,
            SENSITIVE_VALUES.attribute,
        ],
        blocks: &[],
    },
);

const OPTIONAL: Field<bool> = Field::optional(
    "optional",
    "Once `timeout` is up, go on without a state that does not exist or is empty, and without the \
     `outputs` that are missing. An error, a lock or a missing bucket still fails.",
);

const TIMEOUT: Field<Duration> =
    Field::defaulted("timeout", Literal::Text("0s"), "How long to wait. `\"0s\"` makes one try.");

const FOUND: Field<bool> =
    Field::computed("found", "False if `optional` went on without the state, and otherwise true.");

const VALUES: Field<Value> =
    Field::computed("values", "Every output that is not sensitive, with its type.");

const SENSITIVE_VALUES: Field<Value> = Field::computed(
    "sensitive_values",
    "The sensitive outputs that `outputs` names, and no others.",
)
.sensitive();

#[async_trait]
impl DataSource for TriggerOutputs {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        Vec::from_iter(check(config).err())
    }

    async fn read(&self, config: &mut Value) -> Result<Vec<Diagnostic>, Diagnostic> {
        let timing = Timing {
            timeout: TIMEOUT.get(config)?,
            interval: INTERVAL.read(config)?.map(Duration::from),
            stable_for: Duration::ZERO,
            once: false,
        };
        check(config)?;
        let is_optional = OPTIONAL.read(config)?.unwrap_or_default();
        let mut probe = StateProbe::new(config).map_err(|error| error.and(DESTROY_HINT))?;
        if is_optional {
            probe.confirm_empty();
        }
        let outcome = probe::wait(vec![&mut probe], timing).await;
        let snapshot = match (outcome, probe.finding()) {
            (Err(_), Finding::Nothing) if is_optional => None,
            (Err(_), Finding::State(snapshot)) if is_optional => Some(snapshot.as_ref()),
            (Err(failure), finding) => return Err(report(&failure, finding, is_optional)),
            (Ok(()), Finding::State(snapshot)) => Some(snapshot.as_ref()),
            (Ok(()), _) => None,
        };
        publish(config, snapshot)?;
        Ok(Vec::new())
    }
}

fn check(config: &Value) -> Result<(), Diagnostic> {
    if OPTIONAL.read(config)? == Some(true) && IGNORE_LOCK.read(config)? == Some(true) {
        return Err(IGNORE_LOCK.invalid(
            "It cannot be used with \"optional\": halfway through an apply, an output can be \
             missing for a moment, and what uses it would be destroyed.",
        ));
    }
    state::validate(config)
}

/// Sets the ordinary outputs, and the sensitive ones that were asked for.
fn publish(config: &mut Value, snapshot: Option<&Snapshot>) -> Result<(), Diagnostic> {
    let named = OUTPUTS.read(config)?.unwrap_or_default();
    for (field, sensitive) in [(&VALUES, false), (&SENSITIVE_VALUES, true)] {
        let outputs = snapshot.iter().flat_map(|snapshot| &snapshot.outputs);
        let selected = outputs
            .filter(|(name, output)| {
                output.sensitive == sensitive && (!sensitive || named.contains(name))
            })
            .map(|(name, output)| (name.clone(), output.value.clone()));
        field.set(config, Value::dynamic_object(selected));
    }
    FOUND.set(config, snapshot.is_some());
    Ok(())
}

fn report(failure: &Failure, finding: &Finding, is_optional: bool) -> Diagnostic {
    const NOT_READY: &str = "The upstream state is not ready";
    let list = failure.list();
    let error = match failure.ending {
        Ending::Hopeless => Diagnostic::error(
            "The upstream state cannot be read",
            format!("Waiting would not help:\n{list}"),
        ),
        Ending::TriedOnce => Diagnostic::error(NOT_READY, format!("Did not wait:\n{list}")),
        Ending::TimedOut => {
            Diagnostic::error(NOT_READY, format!("Timed out after {}:\n{list}", failure.waited()))
        }
    };
    let advice = match finding {
        _ if !failure.time_may_help() => return error.and(DESTROY_HINT),
        Finding::Nothing => {
            "Apply the other root module first, or raise \"timeout\" to wait for it. To go on \
             without it, set optional = true."
        }
        Finding::Locked if is_optional => {
            "Someone is planning or applying it. Raise \"timeout\" to wait for them."
        }
        Finding::Locked => {
            "Someone is planning or applying it. Raise \"timeout\" to wait for them, or set \
             ignore_lock = true to read it as it is."
        }
        Finding::State(_) => {
            "Check that the other root module has an output of that name, and that it is not null. \
             If it is still to be applied, raise \"timeout\" to wait for it."
        }
        Finding::Other => "If this is a passing fault, plan again or raise \"timeout\".",
    };
    error.and(advice).and(DESTROY_HINT)
}
