//! `module_gate`: holds back what depends on it until the world is ready.

mod arming;
mod probes;
mod require;
mod schema;

use std::mem;

use async_trait::async_trait;

use self::schema::{ENABLED, HASH, ID, PASSED, SCHEMA, STABLE_FOR, TIMEOUT, UPSTREAM, WAIT};
use super::{Plan, PlanRequest, Resource, Run, State, random};
use crate::diagnostic::Diagnostic;
use crate::schema::Schema;
use crate::value::{Canonical, Value};

/// The private note by which one call tells the next that it has just tried the probes. The CLI
/// makes two calls to plan a replacement and two to apply it, and each pair should probe once.
const JUST_TRIED: &[u8] = br#"{"probes":"tried"}"#;

pub struct ModuleGate;

#[async_trait]
impl Resource for ModuleGate {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        if !self.uses_blocks(config) {
            return Vec::new();
        }
        probes::validate(config).chain(check_stable_for(config)).collect()
    }

    /// A module that is switched off gives empty hosts and names.
    fn uses_blocks(&self, config: &Value) -> bool {
        *ENABLED.of(config) != Value::Bool(false)
    }

    async fn plan(&self, request: PlanRequest, _run: &Run) -> Result<Plan, Diagnostic> {
        let PlanRequest { prior, mut config, private } = request;
        let enabled = ENABLED.get(&config)?;
        if enabled {
            require::check(&config)?;
        }

        let mut plan = Plan::default();
        if let Some(prior) = &prior {
            plan.replace_because = arming::causes(prior, &config);
            if plan.replace_because.is_empty() {
                config.copy_from(prior, &[ID.name(), HASH.name(), PASSED.name()]);
                return Ok(State::from(config).into());
            }
        }

        if enabled && !WAIT.get(&config)? {
            if private != JUST_TRIED {
                plan.warnings.extend(probes::try_at_plan(&config).await?);
            }
            plan.planned.private = JUST_TRIED.to_vec();
        } else if enabled && prior.is_some() {
            plan.warnings.extend(probes::warn_if_state_is_shut(&config).await);
        }
        let hash = Canonical::new(UPSTREAM.of(&config), &[]).hash();
        HASH.set(&mut config, hash.map_or(Value::UNKNOWN, Value::from));
        ID.set(&mut config, Value::UNKNOWN);
        PASSED.set(&mut config, Value::UNKNOWN);
        plan.planned.value = config;
        Ok(plan)
    }

    async fn apply(
        &self,
        planned: &mut State,
        config: &Value,
        _run: &Run,
    ) -> Result<(), Diagnostic> {
        // The note must not reach state, where a later plan would find it.
        let just_tried = mem::take(&mut planned.private) == JUST_TRIED;
        let gate = &mut planned.value;
        if ID.of(gate).is_unknown() {
            if ENABLED.get(config)? && !just_tried {
                probes::pass(config).await?;
            }
            ID.set(gate, random::id()?);
            PASSED.set(gate, true);
        }
        Ok(())
    }

    /// With nothing recorded, `create_before_destroy` would bring back the old gate, which has
    /// passed. A tainted one is armed again by the next plan.
    fn unfinished(&self, mut gate: Value) -> Option<Value> {
        ID.set(&mut gate, random::id().ok()?);
        PASSED.set(&mut gate, false);
        Some(gate)
    }
}

fn check_stable_for(config: &Value) -> Option<Diagnostic> {
    let stable_for = STABLE_FOR.read(config).ok()?.filter(|time| !time.is_zero())?;
    if !WAIT.read(config).ok()?? {
        let detail = "With wait = false the probes are tried once. Remove one of the two.";
        return Some(
            Diagnostic::warning("\"stable_for\" has no effect", detail).at(STABLE_FOR.name()),
        );
    }
    let timeout = TIMEOUT.read(config).ok()??;
    (stable_for >= timeout).then(|| {
        STABLE_FOR.invalid("It must be shorter than \"timeout\", or the gate could never open.")
    })
}
