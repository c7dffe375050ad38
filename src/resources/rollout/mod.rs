//! `trigger_rollout`: gives a value to a fleet, a batch per apply.
//!
//! Each plan is a pure function of state and configuration, so the plan that apply repeats agrees.
//! It always takes the next step. Refusing one is left to the checkpoint, which comes after the
//! members and so knows whether they were applied.

mod advance;
mod batches;
mod progress;
mod schema;
mod size;

use std::collections::BTreeSet;

use async_trait::async_trait;

use self::advance::{Advance, Member, Situation, Surprise, advance};
use self::batches::Members;
pub use self::progress::{Progress, Step};
use self::schema::{
    BASELINE, BATCHES, DONE, MEMBERS, PAUSED, PENDING, PROGRESS, PUBLISH, PUBLISHED, SCHEMA,
};
use crate::diagnostic::{DESTROY_HINT, Diagnostic};
use crate::framework::{Context, Plan, Resource};
use crate::schema::Schema;
use crate::value::{Resources, Value};
use crate::watched::{Watched, hash_of};

/// Stands for the hash of a value that is not known yet, and equals no real one.
const UNKNOWN_HASH: &str = "";

pub struct TriggerRollout;

#[async_trait]
impl Resource for TriggerRollout {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        Vec::from_iter(size::check(config))
    }

    async fn plan(
        &self,
        prior: Option<Value>,
        config: Value,
        _context: &mut Context,
    ) -> Result<Plan, Diagnostic> {
        let Members(names) = MEMBERS.get(&config)?;
        let watched = Watched::new(PUBLISH, Resources::WithId);
        let mut plan = Plan::from(config);
        if let Some(prior) = &prior {
            // It is delivered, not watched, so every other difference counts.
            watched.overlook_upgrade(&mut plan, prior);
        }
        let hash = hash_of(PUBLISH.of(&plan.planned));
        // If it comes out the same as before, members keep the old value, which may have another type.
        let value = if hash.is_some() { PUBLISH.of(&plan.planned).clone() } else { Value::UNKNOWN };
        watched.blur_unset(&mut plan);
        match prior {
            None => plan_creation(&mut plan.planned, names, value, hash),
            Some(prior) => plan_step(&mut plan, &prior, &names, value, hash)?,
        }
        Ok(plan)
    }

    fn replaced(&self, _prior: &Value) -> Option<Diagnostic> {
        Some(Diagnostic::warning(
            "Replacing a rollout rolls nothing out",
            "The new one gives every member today's \"publish\" at once, and one that already has it \
             does not change. To renew the members in batches, change \"publish\".",
        ))
    }
}

fn plan_creation(rollout: &mut Value, names: Vec<String>, value: Value, hash: Option<String>) {
    PUBLISHED
        .set(rollout, Value::dynamic_object(names.into_iter().map(|name| (name, value.clone()))));
    PENDING.set(rollout, Value::List(Vec::new()));
    DONE.set(rollout, true);
    BASELINE.set(rollout, value);
    PROGRESS.set(rollout, hash.map_or(Value::UNKNOWN, |hash| Value::from(&Progress::new(hash))));
}

fn plan_step(
    plan: &mut Plan,
    prior: &Value,
    names: &[String],
    value: Value,
    hash: Option<String>,
) -> Result<(), Diagnostic> {
    let (before, paused) = (PROGRESS.get(prior)?, PAUSED.get(&plan.planned)?);
    if hash.is_none() && before.is_open && !paused {
        return Err(unknown_while_open());
    }
    let held: Vec<Option<Value>> =
        names.iter().map(|name| PUBLISHED.of(prior).dynamic_entry(name)).collect();
    let members: Vec<Member<'_>> = (names.iter().zip(&held))
        .map(|(name, held)| Member {
            name,
            has_value: hash.is_some()
                && hash_of(held.as_ref().unwrap_or(BASELINE.of(prior))) == hash,
            is_new: held.is_none(),
        })
        .collect();
    let Advance { batch, progress, surprise } = advance(&Situation {
        progress: &before,
        value: hash.as_deref().unwrap_or(UNKNOWN_HASH),
        members: &members,
        batches: &BATCHES.read(&plan.planned)?.unwrap_or_default(),
        paused,
    });
    let warning = surprise.map(|surprise| match surprise {
        Surprise::SkipsCanary => canary_skipped(&batch),
        Surprise::CanaryAgain => canary_again(&batch),
    });
    plan.warnings.extend(warning.map(|warning| warning.about(Some(&progress.step.id))));

    let rollout = &mut plan.planned;
    let published = names.iter().zip(held).map(|(name, held)| {
        let own = if batch.contains(name) {
            value.clone()
        } else {
            held.unwrap_or_else(|| BASELINE.of(prior).clone())
        };
        (name.clone(), own)
    });
    PUBLISHED.set(rollout, Value::dynamic_object(published));
    BASELINE.set(
        rollout,
        if before.is_open && !progress.is_open { value } else { BASELINE.of(prior).clone() },
    );
    PROGRESS.set(
        rollout,
        if hash.is_some() || paused { Value::from(&progress) } else { Value::UNKNOWN },
    );

    // An unknown value may turn out to be the one that the members have.
    let pending = members.iter().filter(|member| !member.has_value && !batch.contains(member.name));
    let known = |outcome: Value| if hash.is_some() { outcome } else { Value::UNKNOWN };
    PENDING.set(rollout, known(pending.map(|member| member.name).collect()));
    DONE.set(rollout, known((!progress.is_open && hash.as_ref() == Some(&progress.value)).into()));
    Ok(())
}

/// The first few of `names`, to show.
pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    const SHOWN: usize = 50;
    let more = names
        .len()
        .checked_sub(SHOWN)
        .filter(|more| *more > 0)
        .map(|more| format!(" and {more} more"));
    crate::diagnostic::quoted_list(names.take(SHOWN)) + &more.unwrap_or_default()
}

fn unknown_while_open() -> Diagnostic {
    Diagnostic::error(
        "\"publish\" must be known while a rollout is open",
        "The plan cannot tell the next batch of the same value from the first batch of another. Apply \
         once with paused = true, which makes the value known and starts no batch, and then go on.",
    )
    .and(DESTROY_HINT)
    .at(PUBLISH.name())
}

fn canary_skipped(batch: &BTreeSet<String>) -> Diagnostic {
    let detail = format!(
        "\"publish\" changed while a rollout was open, so it goes first to the latest batch, which may \
         be down: {}. The canary has not tried it in this rollout. If that batch is healthy, you can \
         finish the rollout of the earlier value first.",
        some_of(batch.iter())
    );
    Diagnostic::warning("The new value skips the canary", detail).at(PUBLISH.name())
}

fn canary_again(batch: &BTreeSet<String>) -> Diagnostic {
    let detail = format!(
        "The members of the last batch have all left, so they say nothing about this value. It goes \
         to a first batch again: {}. If they left because it broke them, change \"publish\" instead.",
        some_of(batch.iter())
    );
    Diagnostic::warning("The rollout starts with a canary again", detail).at(MEMBERS.name())
}
