//! The arguments and attributes of `module_gate`.

use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::probe::{KINDS, Timing};
use crate::resources::interval::INTERVAL;
use crate::schema::{Block, Field, Literal, NestedBlock, Schema};
use crate::value::{Path, Value};

pub static SCHEMA: Schema = Schema::new(
    "module_gate",
    0,
    Block {
        description: "Holds back whatever reads its values until every probe passes. A gate is \
                      armed when it is created. It is armed again, by replacement, when the hash of \
                      `upstream` or a probe's target changes or is unknown, when a probe is added, \
                      or when `enabled` turns true. Other changes are made in place and never wait.",
        attributes: &[
            UPSTREAM.attribute,
            REQUIRE.attribute,
            ENABLED.attribute,
            WAIT.attribute,
            TIMEOUT.attribute,
            INTERVAL.attribute,
            STABLE_FOR.attribute,
            ID.attribute,
            HASH.attribute,
            PASSED.attribute,
        ],
        blocks: &PROBE_BLOCKS,
    },
);

static PROBE_BLOCKS: [NestedBlock; KINDS.len()] = {
    let mut blocks = [crate::probe::state::KIND.block; KINDS.len()];
    let (mut kinds, mut slots) = (KINDS.as_slice(), blocks.as_mut_slice());
    while let ([kind, more_kinds @ ..], [slot, more_slots @ ..]) = (kinds, slots) {
        *slot = kind.block;
        (kinds, slots) = (more_kinds, more_slots);
    }
    blocks
};

pub const UPSTREAM: Field<Value> = Field::optional(
    "upstream",
    "Any value, usually a module. What reads `module_gate.NAME.upstream.KEY` comes after the gate. \
     Each key stays known at plan, and sensitive, if it was.",
);

pub const REQUIRE: Field<Vec<Path>> = Field::optional(
    "require",
    "Paths in `upstream` that must exist and be neither null nor empty. They are checked on every \
     plan, and at apply if they are unknown until then.",
);

pub const ENABLED: Field<bool> = Field::defaulted(
    "enabled",
    Literal::Bool(true),
    "If false, the gate passes without `require` or any probe.",
)
.known_at_plan();

pub const WAIT: Field<bool> = Field::defaulted(
    "wait",
    Literal::Bool(true),
    "If true, an armed gate polls during apply. If false, it tries its probes once at plan and once \
     at apply, so a shut gate fails the plan and nothing is touched.",
)
.known_at_plan();

pub const TIMEOUT: Field<Duration> = Field::defaulted(
    "timeout",
    Literal::Text("10m"),
    "How long to wait. `\"0s\"` makes one try, at apply.",
);

pub const STABLE_FOR: Field<Duration> =
    Field::defaulted("stable_for", Literal::Text("0s"), "How long all probes must keep passing.");

pub const ID: Field<String> = Field::computed("id", "New each time the gate is armed.");

pub const HASH: Field<String> =
    Field::computed("hash", "The hash of `upstream`. It is unsalted and never sensitive.");

pub const PASSED: Field<bool> = Field::computed(
    "passed",
    "Unknown until the gate has passed, then true; false in state after a failed wait. \
     `module_gate.NAME.passed ? VALUE : null` makes \
     an output that a failed apply does not publish.",
);

/// How the gate waits. A duration that is still unknown counts as zero.
pub fn timing(config: &Value) -> Result<Timing, Diagnostic> {
    Ok(Timing {
        timeout: TIMEOUT.read(config)?.unwrap_or_default(),
        interval: INTERVAL.read(config)?.map(Duration::from),
        stable_for: STABLE_FOR.read(config)?.unwrap_or_default(),
        once: !WAIT.get(config)?,
    })
}
