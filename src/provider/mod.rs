//! The catalogue of what the provider offers, and the steps that every entry in it shares.

mod checks;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tokio_util::sync::CancellationToken;

use crate::diagnostic::Diagnostic;
use crate::resources::{self, DataSource, Function, Plan, PlanRequest, Resource, Run, State};
use crate::schema::{Schema, Signature};
use crate::value::{Value, json};

/// Where a locally installed provider lives. Nobody can register this host.
pub const SOURCE_ADDRESS: &str = "localhost/local/trigger";

static RESOURCES: [&dyn Resource; 3] = [
    &resources::replace::TriggerReplace,
    &resources::receipt::TriggerReceipt,
    &resources::gate::ModuleGate,
];
static DATA_SOURCES: [&dyn DataSource; 2] =
    [&resources::files::TriggerFiles, &resources::outputs::TriggerOutputs];
static FUNCTIONS: [&dyn Function; 1] = [&resources::hash::HashFunction];

/// The schema of each resource.
pub fn resource_schemas() -> impl Iterator<Item = &'static Schema> {
    RESOURCES.iter().map(|resource| resource.schema())
}

/// The schema of each data source.
pub fn data_source_schemas() -> impl Iterator<Item = &'static Schema> {
    DATA_SOURCES.iter().map(|source| source.schema())
}

/// The signature of each function.
pub fn function_signatures() -> impl Iterator<Item = &'static Signature> {
    FUNCTIONS.iter().map(|function| function.signature())
}

pub(crate) fn resource(name: &str) -> Result<&'static dyn Resource, Diagnostic> {
    let found = RESOURCES.into_iter().find(|resource| resource.schema().name == name);
    found.ok_or_else(|| not_offered("resource", name))
}

pub(crate) fn data_source(name: &str) -> Result<&'static dyn DataSource, Diagnostic> {
    let found = DATA_SOURCES.into_iter().find(|source| source.schema().name == name);
    found.ok_or_else(|| not_offered("data source", name))
}

pub(crate) fn function(name: &str) -> Result<&'static dyn Function, Diagnostic> {
    let found = FUNCTIONS.into_iter().find(|function| function.signature().name == name);
    found.ok_or_else(|| not_offered("function", name))
}

fn not_offered(kind: &str, name: &str) -> Diagnostic {
    Diagnostic::error(
        format!("Unknown {kind}"),
        format!("This release of the provider has no {kind} {name:?}. A newer one may."),
    )
}

/// Serves the catalogue to one CLI.
#[derive(Default)]
pub(crate) struct Provider {
    walk: Mutex<Arc<Walk>>,
    cli_has_write_only: AtomicBool,
}

/// One walk of the CLI's graph. A process serves several only under `--debug`.
#[derive(Default)]
struct Walk {
    run: Run,
    stop: CancellationToken,
}

pub(crate) struct FailedApply {
    pub error: Diagnostic,
    /// What to record of the instance. `None` leaves the state as it was.
    pub unfinished: Option<Value>,
}

impl From<Diagnostic> for FailedApply {
    fn from(error: Diagnostic) -> Self {
        Self { error, unfinished: None }
    }
}

impl Provider {
    pub fn begin_walk(&self) {
        *self.walk.lock().unwrap_or_else(PoisonError::into_inner) = Arc::default();
    }

    /// Ends every wait, as Ctrl-C asks.
    pub fn stop(&self) {
        self.walk().stop.cancel();
    }

    pub fn validate_resource(
        &self,
        resource: &dyn Resource,
        mut config: Value,
        cli_has_write_only: bool,
    ) -> Vec<Diagnostic> {
        // Plan requests do not say, and the CLI validates each resource just before it plans it.
        self.cli_has_write_only.store(cli_has_write_only, Ordering::Relaxed);
        let block = &resource.schema().block;
        block.fill_defaults(&mut config);
        let mut found = block.inspect(&config, &|attribute, value| {
            let given = !value.is_null() && !value.is_unknown();
            checks::write_only(attribute, given, cli_has_write_only)
                .or_else(|| attribute.validate(value))
        });
        found.retain(|mistake| mistake.path.len() == 1 || resource.uses_blocks(&config));
        if found.is_empty() { resource.validate(&config) } else { found }
    }

    pub fn validate_data_source(
        &self,
        source: &dyn DataSource,
        mut config: Value,
    ) -> Vec<Diagnostic> {
        let block = &source.schema().block;
        block.fill_defaults(&mut config);
        let found = block.inspect(&config, &|attribute, value| attribute.validate(value));
        if found.is_empty() { source.validate(&config) } else { found }
    }

    /// Opens saved state, which any release may have written.
    pub fn upgrade(
        &self,
        schema: &Schema,
        version: i64,
        saved: &[u8],
    ) -> Result<Value, Diagnostic> {
        checks::schema_version(schema, version)?;
        let mut state = json::decode(saved, schema.ty()).map_err(|error| {
            Diagnostic::error(
                "Unreadable state",
                format!(
                    "This {} cannot be read from state: {error}. Restore the state from a backup.",
                    schema.name
                ),
            )
        })?;
        schema.block.fill_missing_blocks(&mut state);
        schema.block.fill_defaults(&mut state);
        Ok(state)
    }

    pub fn refresh(&self, resource: &dyn Resource, state: &Value) {
        resource.refreshed(state, &self.walk().run);
    }

    pub async fn plan(
        &self,
        resource: &dyn Resource,
        mut request: PlanRequest,
    ) -> Result<Plan, Diagnostic> {
        if request.config.is_null() {
            return Ok(Plan::default());
        }
        let block = &resource.schema().block;
        block.fill_defaults(&mut request.config);
        let cli_has_write_only = self.cli_has_write_only.load(Ordering::Relaxed);
        let found = block.inspect(&request.config, &|attribute, value| {
            checks::write_only(attribute, !value.is_null(), cli_has_write_only)
                .or_else(|| checks::known_at_plan(attribute, value))
        });
        if let Some(error) = found.into_iter().next() {
            return Err(error);
        }

        let walk = self.walk();
        let mut plan = walk.unless_stopped(resource.plan(request, &walk.run)).await?;
        block.forget_write_only(&mut plan.planned.value);
        plan.lenient |= block.blur_placeholders(&mut plan.planned.value);
        plan.lenient |= checks::has_ambiguous_number(&plan.planned.value);
        Ok(plan)
    }

    pub async fn apply(
        &self,
        resource: &dyn Resource,
        mut planned: State,
        mut config: Value,
    ) -> Result<State, FailedApply> {
        if planned.value.is_null() {
            return Ok(State::default());
        }
        resource.schema().block.fill_defaults(&mut config);
        let walk = self.walk();
        match walk.unless_stopped(resource.apply(&mut planned, &config, &walk.run)).await {
            Ok(()) => Ok(planned),
            Err(error) => {
                Err(FailedApply { error, unfinished: resource.unfinished(planned.value) })
            }
        }
    }

    pub async fn read(
        &self,
        source: &dyn DataSource,
        mut config: Value,
    ) -> Result<(Value, Vec<Diagnostic>), Diagnostic> {
        source.schema().block.fill_defaults(&mut config);
        let warnings = self.walk().unless_stopped(source.read(&mut config)).await?;
        Ok((config, warnings))
    }

    fn walk(&self) -> Arc<Walk> {
        Arc::clone(&self.walk.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Walk {
    /// Stopping drops `work`, which closes its connections and ends its child processes.
    ///
    /// Work that does not wait still finishes: a trigger that is destroyed and then not created
    /// again would lose its firing.
    async fn unless_stopped<T>(
        &self,
        work: impl Future<Output = Result<T, Diagnostic>>,
    ) -> Result<T, Diagnostic> {
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = self.stop.cancelled() => Err(Diagnostic::error(
                "Interrupted",
                "The wait was stopped. The next run starts it again.",
            )),
        }
    }
}
