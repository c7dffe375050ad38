//! `trigger_replace`: turns a changed value into a replacement.

mod adopt;
mod decision;
mod schema;
mod warnings;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use self::decision::{Decision, Situation, decide};
use self::schema::{
    APPROVE, HASH, ID, IGNORE, ON_CHANGE, ON_UNKNOWN, OnChange, SCHEMA, TRIGGERS, TRIGGERS_WO,
    VERSION,
};
use super::adoption::MovedFrom;
use super::digest::{self, DIGEST};
use super::plan::hash_or_unknown;
use super::receipt::Ledger;
use super::{Context, Foreign, Leniency, Note, Plan, Resource, marks, random};
use crate::diagnostic::{Diagnostic, PathStep};
use crate::schema::{Literal, Schema};
use crate::value::{Canonical, Comparison, Path, Resources, Value};

/// Tells the CLI's second call for a replacement from a creation.
#[derive(Deserialize, Serialize)]
struct HasPredecessor;

impl Note for HasPredecessor {
    const KEY: &'static str = "has_predecessor";
}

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

    fn opened(&self, trigger: &Value, context: &Context) {
        context.shared(|ledger: &mut Ledger| {
            ledger.opened(ID.of(trigger).as_str().unwrap_or_default())
        });
    }

    async fn plan(
        &self,
        prior: Option<Value>,
        config: Value,
        context: &mut Context,
    ) -> Result<Plan, Diagnostic> {
        let ignore = IGNORE.get(&config)?;
        let recorded = prior.as_ref().map_or(&Value::Null, |prior| TRIGGERS.of(prior));
        let unmatched = warnings::unmatched(&ignore, TRIGGERS.of(&config), recorded);
        let mut plan = match prior {
            None => plan_creation(config, &ignore, context)?,
            Some(prior) => plan_change(prior, config, &ignore, context).await?,
        };
        plan.warnings.extend(unmatched);
        Ok(plan)
    }

    async fn plan_destroy(&self, prior: &Value, context: &Context) -> Result<(), Diagnostic> {
        context.shared(|ledger: &mut Ledger| {
            ledger.planned_destroy(ID.of(prior).as_str().unwrap_or_default())
        })
    }

    async fn apply(
        &self,
        trigger: &mut Value,
        config: &Value,
        context: &mut Context,
    ) -> Result<(), Diagnostic> {
        if ID.of(trigger).is_unknown() {
            let id = random::id()?;
            context.shared(|ledger: &mut Ledger| ledger.created(&id));
            ID.set(trigger, id);
            VERSION.set(trigger, random::version()?);
        }
        digest::record(trigger, TRIGGERS_WO.of(config)).await
    }

    fn adopt(&self, source: &Foreign<'_>, context: &mut Context) -> Result<Value, Diagnostic> {
        adopt::adopt(source, context)
    }
}

/// How the configuration differs from what a trigger recorded.
struct Change {
    triggers: Comparison,
    /// The hash that firing would record, if anything has changed and the hash is known.
    pending_hash: Option<String>,
    secret: Comparison,
    has_secret: bool,
}

impl Change {
    async fn between(
        prior: &Value,
        config: &Value,
        ignore: &[Path],
        context: &Context,
    ) -> Result<Self, Diagnostic> {
        let secret = digest::compare(TRIGGERS_WO.of(config), DIGEST.of(prior).as_str()).await?;
        let current = || Canonical::with_resources(TRIGGERS.of(config), ignore, Resources::WithId);
        let triggers = MovedFrom::as_recorded(current(), context)
            .compare(&Canonical::new(TRIGGERS.of(prior), ignore));
        // Most plans change nothing, and need not pay for a hash.
        let pending_hash =
            (triggers.max(secret) != Comparison::Same).then(|| current().hash()).flatten();
        Ok(Self {
            triggers,
            pending_hash: pending_hash.map(|hash| hash.to_string()),
            secret,
            has_secret: digest::is_given(TRIGGERS_WO.of(config)),
        })
    }
}

fn plan_creation(
    config: Value,
    ignore: &[Path],
    context: &mut Context,
) -> Result<Plan, Diagnostic> {
    if context.notes.get::<HasPredecessor>().is_none() {
        context.shared(Ledger::planned_newcomer);
    }
    context.notes.remove::<MovedFrom>();
    let mut plan = Plan::from(config);
    plan.blur_unset(&TRIGGERS, Resources::WithId);
    let hash = hash_or_unknown(&Canonical::new(TRIGGERS.of(&plan.planned), ignore));
    fire(&mut plan.planned, hash);
    // A null string is recorded as `{}` like any null, so that later plans may keep it. An unknown
    // string may turn out null, and apply may not change a planned type, so its type is left open.
    // "accept" records values exactly as they are configured, and needs neither.
    if ON_CHANGE.get(&plan.planned)? != OnChange::Accept {
        let triggers = TRIGGERS.of(&plan.planned);
        if triggers.is_null() {
            TRIGGERS.set(&mut plan.planned, Literal::EmptyObject);
        } else if triggers.is_unknown() && *triggers != Value::UNKNOWN {
            plan.leniency.push(Leniency::OpenType);
            TRIGGERS.set(&mut plan.planned, Value::UNKNOWN);
        }
    }
    Ok(plan)
}

async fn plan_change(
    prior: Value,
    config: Value,
    ignore: &[Path],
    context: &mut Context,
) -> Result<Plan, Diagnostic> {
    let id = ID.get(&prior)?;
    let change = Change::between(&prior, &config, ignore, context).await?;
    let approval = APPROVE.get(&config)?;
    let decision = decide(Situation {
        change: change.triggers.max(change.secret),
        on_change: ON_CHANGE.get(&config)?,
        on_unknown: ON_UNKNOWN.get(&config)?,
        approved: !change.has_secret
            && change.pending_hash.as_ref().is_some_and(|hash| approval.covers(hash)),
        phase: context.phase(),
    });
    tracing::debug!(id, ?decision, "planned a trigger");
    context
        .shared(|ledger: &mut Ledger| ledger.planned(&id, matches!(decision, Decision::Keep(_))));
    context.notes.put(HasPredecessor);

    let mut plan = match decision {
        Decision::Keep(reason) => {
            let cure = "Record the new type first, in one apply with on_change = \"accept\".";
            let lost_marks = marks::warn_if_lost(TRIGGERS.of(&prior), TRIGGERS.of(&config), cure);
            let warnings = [warnings::kept(reason, &change, &approval, &prior), lost_marks];
            Plan {
                warnings: warnings.into_iter().flatten().collect(),
                // Only "accept" can have recorded a null.
                leniency: Vec::from_iter(
                    TRIGGERS.of(&prior).is_null().then_some(Leniency::KeptNull),
                ),
                ..prior.into()
            }
        }
        Decision::Accept => {
            context.notes.remove::<MovedFrom>();
            plan_acceptance(&prior, config, &change)
        }
        Decision::Fire => plan_firing(config, change),
    };
    plan.warnings = plan.warnings.into_iter().map(|warning| warning.about(Some(&id))).collect();
    Ok(plan)
}

fn plan_acceptance(prior: &Value, mut config: Value, change: &Change) -> Plan {
    config.copy_from(prior, &[ID.name(), VERSION.name(), HASH.name(), DIGEST.name()]);
    if change.secret != Comparison::Same {
        let digest = digest::planned(TRIGGERS_WO.of(&config));
        DIGEST.set(&mut config, digest);
    }
    let mut plan = Plan::from(config);
    plan.overlook_refresh(&TRIGGERS, prior, Resources::WithId);
    plan.blur_unset(&TRIGGERS, Resources::WithId);
    plan
}

fn plan_firing(mut config: Value, change: Change) -> Plan {
    // Terraform prints no "forces replacement" beside a known value of any type.
    let causes = [
        (change.triggers, TRIGGERS.name()),
        (change.triggers, HASH.name()),
        (change.secret, DIGEST.name()),
    ];
    let causes = causes.into_iter().filter(|(how, _)| *how != Comparison::Same);
    let secret_removed = change.secret == Comparison::Different && !change.has_secret;
    fire(&mut config, change.pending_hash.map_or(Value::UNKNOWN, Value::from));
    Plan {
        replace_because: causes.map(|(_, name)| vec![PathStep::Name(name)]).collect(),
        warnings: Vec::from_iter(secret_removed.then(warnings::secret_removed)),
        ..config.into()
    }
}

/// Plans the attributes of a trigger that is created or replaced.
fn fire(trigger: &mut Value, hash: Value) {
    let digest = digest::planned(TRIGGERS_WO.of(trigger));
    ID.set(trigger, Value::UNKNOWN);
    VERSION.set(trigger, Value::UNKNOWN);
    HASH.set(trigger, hash);
    DIGEST.set(trigger, digest);
}
