//! What the triggers have told the receipts in this walk. The CLI always comes to a trigger first.
//!
//! - Written by each trigger, as it is opened, planned, planned for a destroy, or created.
//! - Read by a receipt whose trigger has another id than the one that it recorded.
//! - Missing if the trigger belongs to another alias of the provider. The receipt then takes it to
//!   be replaced, and warns where it cannot be sure.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Ledger {
    /// By the trigger's id.
    entries: BTreeMap<String, Entry>,
    /// Whether a trigger that has no predecessor, or a tainted one, was planned.
    has_newcomer: bool,
    /// The triggers that this apply has created.
    created: BTreeSet<String>,
}

enum Entry {
    /// It is in state and has not been planned, so it is tainted, deposed or no longer configured.
    /// If a destroy is planned for it after all, it was not tainted, and this is the error.
    Opened(Option<Diagnostic>),
    /// It stays as it is, unless `-replace` says otherwise.
    Kept,
    Changed,
    Destroyed,
}

/// What became of a trigger whose successor is being planned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It fires, or is out of this process's sight.
    Replaced,
    /// A new trigger takes its place, and that replaces nothing.
    Gone,
    /// Either. The CLI plans the destroy of a deposed object in no fixed order.
    TaintedOrGone,
}

impl Ledger {
    pub fn opened(&mut self, id: &str) {
        self.entries.entry(id.to_owned()).or_insert(Entry::Opened(None));
    }

    pub fn planned(&mut self, id: &str, is_kept: bool) {
        self.entries.insert(id.to_owned(), if is_kept { Entry::Kept } else { Entry::Changed });
    }

    pub fn planned_newcomer(&mut self) {
        self.has_newcomer = true;
    }

    /// Gives the error of a receipt that came earlier and could not yet tell.
    pub fn planned_destroy(&mut self, id: &str) -> Result<(), Diagnostic> {
        match self.entries.insert(id.to_owned(), Entry::Destroyed) {
            Some(Entry::Opened(Some(error))) => Err(error),
            _ => Ok(()),
        }
    }

    pub fn created(&mut self, id: &str) {
        self.created.insert(id.to_owned());
    }

    /// If the answer is [`Fate::TaintedOrGone`], `error` is kept for [`Ledger::planned_destroy`].
    pub fn fate(&mut self, id: &str, error: &Diagnostic) -> Fate {
        match self.entries.get_mut(id) {
            _ if !self.has_newcomer => Fate::Replaced,
            Some(Entry::Kept | Entry::Changed) => Fate::Replaced,
            Some(Entry::Destroyed) | None => Fate::Gone,
            Some(Entry::Opened(pending)) => {
                *pending = Some(error.clone());
                Fate::TaintedOrGone
            }
        }
    }

    pub fn is_kept(&self, id: &str) -> bool {
        matches!(self.entries.get(id), Some(Entry::Kept))
    }

    pub fn was_created(&self, id: &str) -> bool {
        self.created.contains(id)
    }
}
