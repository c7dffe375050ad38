//! How the verdict of a gate with `wait = false` gets from the plan to the apply.
//!
//! The new gate is planned again during apply with no prior state and no notes. But the delete of
//! the old gate comes first, and has the plan's notes. Under `create_before_destroy` it comes last.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::schema::{ID, PASSED, SCHEMA};
use crate::resources::{Context, Note, Phase};
use crate::value::{Canonical, Value};

/// The probes need no more tries in this run. The CLI makes two calls to plan a replacement and two
/// to apply it, and each pair should probe once.
#[derive(Deserialize, Serialize)]
pub struct Settled {
    /// The hash of the probe blocks, if they were all tried and passed.
    passed: Option<String>,
}

impl Note for Settled {
    const KEY: &'static str = "settled";
}

#[derive(Clone, Default)]
struct Verdicts {
    /// What [`Settled`] said in each delete so far.
    passed_at_plan: BTreeSet<String>,
    /// The ids of the gates that have passed, were read from state, and have not been planned.
    unplanned: BTreeSet<String>,
}

impl Settled {
    pub const UNTRIED: Self = Self { passed: None };

    pub fn passed(config: &Value) -> Self {
        Self { passed: hash_of_probes(config) }
    }
}

pub fn opened(gate: &Value, context: &Context) {
    let id = ID.of(gate).as_str().filter(|_| *PASSED.of(gate) == Value::Bool(true));
    context.shared(|verdicts: &mut Verdicts| verdicts.unplanned.extend(id.map(str::to_owned)));
}

pub fn planned(prior: &Value, context: &Context) {
    context.shared(|verdicts: &mut Verdicts| {
        verdicts.unplanned.remove(ID.of(prior).as_str().unwrap_or_default())
    });
}

pub fn destroyed(context: &Context) {
    let passed = context.notes.get().and_then(|Settled { passed }| passed);
    context.shared(|verdicts: &mut Verdicts| verdicts.passed_at_plan.extend(passed));
}

/// Whether this is an apply whose plan saw these very probes pass.
pub fn passed_at_plan(config: &Value, context: &Context) -> bool {
    hash_of_probes(config).is_some_and(|hash| {
        context.shared(|verdicts: &mut Verdicts| verdicts.passed_at_plan.contains(&hash))
    })
}

/// Whether a call that has no prior state is the repeat of a plan.
pub fn is_recheck(context: &Context) -> bool {
    match context.phase() {
        Phase::Planning => false,
        Phase::Applying => true,
        // Only `create_before_destroy` sets a gate aside before its successor is planned.
        Phase::Unclear => context.shared(|verdicts: &mut Verdicts| !verdicts.unplanned.is_empty()),
    }
}

fn hash_of_probes(config: &Value) -> Option<String> {
    let blocks = SCHEMA
        .block
        .blocks
        .iter()
        .map(|nested| (nested.name.to_owned(), config.get(nested.name).clone()));
    let mut blocks = Value::Object(blocks.collect());
    // The hash goes into the plan file.
    SCHEMA.block.forget_write_only(&mut blocks);
    Canonical::new(&blocks, &[]).hash().map(|hash| hash.to_string())
}
