//! What this process has seen of the current plan or apply.
//!
//! The CLI plans each change again during apply, in a new process, and the request looks the same.
//! What came before it in the process is the only way to tell the two apart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

/// The memory of one walk of the CLI's graph.
#[derive(Default)]
pub struct Run {
    sightings: Mutex<BTreeMap<Sighting, BTreeSet<String>>>,
}

/// An event concerning a trigger's `id`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sighting {
    /// The trigger was refreshed, which never happens during apply.
    TriggerRefreshed,
    /// The trigger was planned, so it is still in state.
    TriggerPlanned,
    /// The trigger was planned and has no change of its own to apply.
    TriggerKept,
    /// The trigger was created here, so this is the apply in which it fired.
    TriggerCreated,
    /// A receipt that records the id was refreshed.
    ReceiptRefreshed,
}

impl Run {
    pub fn note(&self, sighting: Sighting, id: &str) {
        let mut sightings = self.sightings.lock().unwrap_or_else(PoisonError::into_inner);
        sightings.entry(sighting).or_default().insert(id.to_owned());
    }

    pub fn has_seen(&self, sighting: Sighting, id: &str) -> bool {
        let sightings = self.sightings.lock().unwrap_or_else(PoisonError::into_inner);
        sightings.get(&sighting).is_some_and(|ids| ids.contains(id))
    }
}
