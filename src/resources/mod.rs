//! What users write in their configurations, and the traits through which it is served.

pub mod files;
pub mod gate;
pub mod hash;
mod interval;
pub mod outputs;
mod random;
pub mod receipt;
pub mod replace;
mod run;

use async_trait::async_trait;
pub use run::{Run, Sighting};

use crate::diagnostic::{AttributePath, Diagnostic};
use crate::schema::{Schema, Signature};
use crate::value::Value;

/// A managed resource. Configurations reach it with their defaults filled in.
#[async_trait]
pub trait Resource: Sync {
    fn schema(&self) -> &'static Schema;

    /// Finds what no single attribute shows. Any value may be unknown.
    fn validate(&self, _config: &Value) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Whether the nested blocks are in use. Those that are not may hold anything.
    fn uses_blocks(&self, _config: &Value) -> bool {
        true
    }

    /// Hears that the CLI is refreshing an instance.
    ///
    /// It cannot change the instance. A trigger dropped from state would come back as a creation,
    /// on which `replace_triggered_by` does not act.
    fn refreshed(&self, _state: &Value, _run: &Run) {}

    /// Plans a creation, if there is no `prior`, or else a change.
    ///
    /// The CLI asks again without `prior` if the answer is a replacement, and once more during
    /// apply. The action and every known value must come out the same each time.
    async fn plan(&self, request: PlanRequest, run: &Run) -> Result<Plan, Diagnostic>;

    /// Carries out a creation or an update, and fills in what `planned` left unknown. Destroying
    /// only forgets, and needs no code.
    async fn apply(
        &self,
        _planned: &mut State,
        _config: &Value,
        _run: &Run,
    ) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// What to record if carrying out `planned` fails or is interrupted. The CLI marks a new
    /// instance as tainted. `None` leaves the state as it was.
    fn unfinished(&self, _planned: Value) -> Option<Value> {
        None
    }

    /// Takes over another type's instance, for a `moved` block.
    fn adopt(&self, source: &Foreign<'_>) -> Result<State, Diagnostic> {
        let name = self.schema().name;
        Err(Diagnostic::error(
            format!("Cannot move {} to {name}", source.type_name),
            format!("Remove the moved block. A new {name} replaces nothing when it is created."),
        ))
    }
}

/// A data source. Configurations reach it with their defaults filled in.
#[async_trait]
pub trait DataSource: Sync {
    fn schema(&self) -> &'static Schema;

    /// Finds what no single attribute shows. Any value may be unknown.
    fn validate(&self, _config: &Value) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Fills in the computed attributes of a wholly known `config`, and returns any warnings.
    async fn read(&self, config: &mut Value) -> Result<Vec<Diagnostic>, Diagnostic>;
}

/// A provider function.
pub trait Function: Sync {
    fn signature(&self) -> &'static Signature;

    /// Computes the result. An error gives the position of the argument at fault.
    fn call(&self, arguments: &[Value]) -> Result<Value, (usize, String)>;
}

/// An instance as the CLI stores it.
#[derive(Debug, Default)]
pub struct State {
    pub value: Value,
    /// A note from the provider to itself, which users never see.
    pub private: Vec<u8>,
}

pub struct PlanRequest {
    pub prior: Option<Value>,
    pub config: Value,
    /// The prior instance's note or, in the second call for a replacement, the first call's.
    pub private: Vec<u8>,
}

/// The answer to a [`PlanRequest`]. Planning the prior value plans nothing.
#[derive(Debug, Default)]
pub struct Plan {
    pub planned: State,
    /// The attributes that force a replacement. The CLI disregards any that has not changed.
    pub replace_because: Vec<AttributePath>,
    pub warnings: Vec<Diagnostic>,
    /// Asks the CLI to accept a planned value that is neither the configured nor the prior one.
    pub lenient: bool,
}

/// The instance that a `moved` block comes from.
pub struct Foreign<'a> {
    pub provider: &'a str,
    pub type_name: &'a str,
    pub json: &'a [u8],
}

impl From<Value> for State {
    fn from(value: Value) -> Self {
        Self { value, private: Vec::new() }
    }
}

impl From<State> for Plan {
    fn from(planned: State) -> Self {
        Self { planned, ..Self::default() }
    }
}
