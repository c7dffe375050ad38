//! What a probe says after one try.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::backend::Snapshot;
use crate::verdict::Verdict;

pub struct Report {
    pub verdict: Verdict,
    /// It is given whatever the verdict: `optional` and `override` go on with what there is.
    pub observed: Observation,
}

/// What a try saw. It may be secret, so it is never logged or shown.
#[derive(Clone, Default)]
pub enum Observation {
    /// The try failed, or this kind of probe hands nothing on.
    #[default]
    Nothing,
    /// Those of the block's `capture` that were there, by name.
    Values(BTreeMap<String, String>),
    /// A state that is as expected, although some of `outputs` may be missing.
    State(Arc<Snapshot>),
    LockedState,
    /// There is no state, or there is nothing in it.
    NoState,
}

impl From<Verdict> for Report {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, observed: Observation::Nothing }
    }
}
