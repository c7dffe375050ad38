//! `trigger_replace`: turns a changed value into a replacement.

mod adopt;
mod decision;
mod digest;
mod marks;
mod schema;
mod warnings;

use async_trait::async_trait;

use self::decision::{Decision, Situation, decide};
use self::schema::{
    APPROVE, DIGEST, HASH, ID, IGNORE, ON_CHANGE, ON_UNKNOWN, OnChange, SCHEMA, TRIGGERS,
    TRIGGERS_WO, VERSION,
};
use super::{Foreign, Plan, PlanRequest, Resource, Run, Sighting, State, random};
use crate::diagnostic::{Diagnostic, PathStep};
use crate::schema::{Literal, Schema};
use crate::value::{Canonical, Comparison, Hash, Path, Value};

pub struct TriggerReplace;

#[async_trait]
impl Resource for TriggerReplace {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        if !matches!(APPROVE.read(config), Ok(Some(approval)) if approval.is_given()) {
            return Vec::new();
        }
        let secret = TRIGGERS_WO.of(config);
        if !secret.is_unknown() && digest::is_given(secret) {
            return vec![APPROVE.invalid(
                "It cannot be combined with \"triggers_wo\": the hash does not cover the secret, so \
                 one approval would release every later secret. Use -replace on the trigger instead.",
            )];
        }
        match ON_CHANGE.read(config) {
            Ok(Some(OnChange::Replace | OnChange::Accept)) => {
                vec![warnings::approval_without_hold()]
            }
            _ => Vec::new(),
        }
    }

    fn refreshed(&self, state: &Value, run: &Run) {
        run.note(Sighting::TriggerRefreshed, ID.of(state).as_str().unwrap_or_default());
    }

    async fn plan(&self, request: PlanRequest, run: &Run) -> Result<Plan, Diagnostic> {
        let PlanRequest { prior, config, private } = request;
        let ignore = IGNORE.get(&config)?;
        let recorded = prior.as_ref().map_or(&Value::Null, |prior| TRIGGERS.of(prior));
        let unmatched = warnings::unmatched(&ignore, &[TRIGGERS.of(&config), recorded]);
        let mut plan = match prior {
            None => plan_creation(config, &ignore)?,
            Some(value) => plan_change(State { value, private }, config, &ignore, run)?,
        };
        plan.warnings.extend(unmatched);
        Ok(plan)
    }

    async fn apply(
        &self,
        planned: &mut State,
        config: &Value,
        run: &Run,
    ) -> Result<(), Diagnostic> {
        let state = &mut planned.value;
        if ID.of(state).is_unknown() {
            let id = random::id()?;
            run.note(Sighting::TriggerCreated, &id);
            ID.set(state, id);
            VERSION.set(state, random::version()?);
        }
        if DIGEST.of(state).is_unknown() {
            DIGEST.set(state, digest::create(TRIGGERS_WO.of(config))?);
        }
        Ok(())
    }

    fn adopt(&self, source: &Foreign<'_>) -> Result<State, Diagnostic> {
        adopt::adopt(source)
    }
}

/// How the configuration differs from what a trigger recorded.
struct Change {
    triggers: Comparison,
    /// The top-level keys of `triggers` that are not the same.
    keys: Vec<String>,
    /// The hash that firing would record, if anything has changed and the hash is known.
    pending_hash: Option<Hash>,
    secret: Comparison,
    has_secret: bool,
}

impl Change {
    fn between(prior: &State, config: &Value, ignore: &[Path]) -> Result<Self, Diagnostic> {
        let recorded = Canonical::new(TRIGGERS.of(&prior.value), ignore);
        let mut current = Canonical::new(TRIGGERS.of(config), ignore);
        if prior.private == adopt::FROM_NULL_RESOURCE {
            current = current.with_string_entries();
        }
        let triggers = current.compare(&recorded);
        let secret = digest::compare(TRIGGERS_WO.of(config), DIGEST.of(&prior.value).as_str())?;
        // Most plans change nothing, and need not pay for describing a change.
        let (keys, pending_hash) = match triggers.max(secret) {
            Comparison::Same => Default::default(),
            _ => (current.changed_keys(&recorded), hash(config, ignore)),
        };
        Ok(Self {
            triggers,
            keys: keys.into_iter().map(str::to_owned).collect(),
            pending_hash,
            secret,
            has_secret: digest::is_given(TRIGGERS_WO.of(config)),
        })
    }
}

fn plan_creation(config: Value, ignore: &[Path]) -> Result<Plan, Diagnostic> {
    let hash = hash(&config, ignore);
    let mut planned = fired(config, hash);
    let mut lenient = false;
    // A null string is recorded as `{}` like any null, so that later plans may keep it. An unknown
    // string may turn out null, and apply may not change a planned type, so its type is left open.
    // "accept" records values exactly as they are configured, and needs neither.
    if ON_CHANGE.get(&planned)? != OnChange::Accept {
        let triggers = TRIGGERS.of(&planned);
        if triggers.is_null() {
            TRIGGERS.set(&mut planned, Literal::EmptyObject);
        } else if triggers.is_unknown() {
            lenient = *triggers != Value::UNKNOWN;
            TRIGGERS.set(&mut planned, Value::UNKNOWN);
        }
    }
    Ok(Plan { lenient, ..State::from(planned).into() })
}

fn plan_change(
    prior: State,
    config: Value,
    ignore: &[Path],
    run: &Run,
) -> Result<Plan, Diagnostic> {
    let id = ID.get(&prior.value)?;
    run.note(Sighting::TriggerPlanned, &id);
    let change = Change::between(&prior, &config, ignore)?;
    let approval = APPROVE.get(&config)?;
    let decision = decide(Situation {
        change: change.triggers.max(change.secret),
        on_change: ON_CHANGE.get(&config)?,
        on_unknown: ON_UNKNOWN.get(&config)?,
        approved: !change.has_secret
            && change.pending_hash.is_some_and(|hash| approval.covers(hash)),
        refreshed: run.has_seen(Sighting::TriggerRefreshed, &id),
    });
    tracing::debug!(id, ?decision, "planned a trigger");

    Ok(match decision {
        Decision::Keep(reason) => {
            run.note(Sighting::TriggerKept, &id);
            let mut warnings = Vec::from_iter(warnings::kept(reason, &change));
            if marks::may_be_lost(TRIGGERS.of(&prior.value), TRIGGERS.of(&config)) {
                warnings.push(warnings::marks_may_be_lost());
            }
            Plan {
                warnings,
                // The CLI will not otherwise keep a null, which only "accept" can have recorded.
                lenient: TRIGGERS.of(&prior.value).is_null(),
                ..prior.into()
            }
        }
        Decision::Accept => State::from(accepted(&prior.value, config, &change)).into(),
        Decision::Fire => {
            // Terraform prints no "forces replacement" beside a known value of any type.
            let causes = [
                (change.triggers, TRIGGERS.name()),
                (change.triggers, HASH.name()),
                (change.secret, DIGEST.name()),
            ];
            let causes = causes.into_iter().filter(|(how, _)| *how != Comparison::Same);
            let secret_removed = change.secret == Comparison::Different && !change.has_secret;
            Plan {
                replace_because: causes.map(|(_, name)| vec![PathStep::Name(name)]).collect(),
                warnings: Vec::from_iter(secret_removed.then(warnings::secret_removed)),
                ..State::from(fired(config, change.pending_hash)).into()
            }
        }
    })
}

/// The trigger as it is planned when it is created or replaced.
fn fired(mut config: Value, hash: Option<Hash>) -> Value {
    let digest = new_digest(&config);
    ID.set(&mut config, Value::UNKNOWN);
    VERSION.set(&mut config, Value::UNKNOWN);
    HASH.set(&mut config, hash.map_or(Value::UNKNOWN, Value::from));
    DIGEST.set(&mut config, digest);
    config
}

/// The trigger as it is planned under `"accept"`.
fn accepted(prior: &Value, mut config: Value, change: &Change) -> Value {
    config.copy_from(prior, &[ID.name(), VERSION.name(), HASH.name(), DIGEST.name()]);
    if change.secret != Comparison::Same {
        let digest = new_digest(&config);
        DIGEST.set(&mut config, digest);
    }
    config
}

fn hash(config: &Value, ignore: &[Path]) -> Option<Hash> {
    Canonical::new(TRIGGERS.of(config), ignore).hash()
}

fn new_digest(config: &Value) -> Value {
    if digest::is_given(TRIGGERS_WO.of(config)) { Value::UNKNOWN } else { Value::Null }
}
