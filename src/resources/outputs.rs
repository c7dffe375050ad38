//! `data "trigger_outputs"`: another root module's outputs, waited for while planning.

use std::time::Duration;

use async_trait::async_trait;

use super::DataSource;
use super::interval::INTERVAL;
use crate::diagnostic::{DESTROY_HINT, Diagnostic};
use crate::probe::state::{self, BACKEND, CONFIG, EXPECT, OUTPUTS, StateProbe, WORKSPACE};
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
            TIMEOUT.attribute,
            INTERVAL.attribute,
            VALUES.attribute,
            SENSITIVE_VALUES.attribute,
        ],
        blocks: &[],
    },
);

const TIMEOUT: Field<Duration> =
    Field::defaulted("timeout", Literal::Text("0s"), "How long to wait. `\"0s\"` makes one try.");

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
        Vec::from_iter(state::validate(config).err())
    }

    async fn read(&self, config: &mut Value) -> Result<Vec<Diagnostic>, Diagnostic> {
        let timing = Timing {
            timeout: TIMEOUT.get(config)?,
            interval: INTERVAL.read(config)?.map(Duration::from),
            stable_for: Duration::ZERO,
            once: false,
        };
        let mut probe = StateProbe::new(config).map_err(|error| error.and(DESTROY_HINT))?;
        probe::wait(vec![&mut probe], timing).await.map_err(|failure| report(&failure))?;
        let (values, sensitive_values) = probe.into_values();
        VALUES.set(config, values);
        SENSITIVE_VALUES.set(config, sensitive_values);
        Ok(Vec::new())
    }
}

fn report(failure: &Failure) -> Diagnostic {
    const NOT_READY: &str = "The upstream state is not ready";
    const ADVICE: &str = "Apply the other root module first, or raise \"timeout\" to wait for it.";
    let list = failure.list();
    let error = match failure.ending {
        Ending::Hopeless => Diagnostic::error(
            "The upstream state cannot be read",
            format!("Waiting would not help:\n{list}"),
        ),
        Ending::TriedOnce => {
            Diagnostic::error(NOT_READY, format!("Tried once:\n{list}")).and(ADVICE)
        }
        Ending::TimedOut => {
            Diagnostic::error(NOT_READY, format!("Timed out after {}:\n{list}", failure.waited()))
                .and(ADVICE)
        }
    };
    error.and(DESTROY_HINT)
}
