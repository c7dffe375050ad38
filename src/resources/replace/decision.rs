//! Whether an existing trigger fires. This is the whole rule, as a pure function.

use super::schema::{OnChange, OnUnknown};
use crate::framework::Phase;
use crate::value::Comparison;

/// Everything that the decision depends on.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    /// `triggers` and `triggers_wo` together, against what was recorded.
    pub change: Comparison,
    pub on_change: OnChange,
    pub on_unknown: OnUnknown,
    /// The pending hash is known, and `approve` matches it.
    pub approved: bool,
    pub phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Fire,
    /// Record the configured values in place.
    Accept,
    /// Plan nothing.
    Keep(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Unchanged,
    Held,
    Deferred,
    /// It would fire, had the plan refreshed.
    NotRefreshed,
}

pub fn decide(situation: Situation) -> Decision {
    use Decision::{Accept, Fire, Keep};

    // A plan that kept an unknown value can still be an update, if the CLI itself changed what is
    // sensitive. Apply then plans again with the value known, and firing at that point would be an
    // "inconsistent plan". Only the refresh tells that second plan from a first one.
    let fire_if_refreshed =
        if situation.phase == Phase::Planning { Fire } else { Keep(Reason::NotRefreshed) };

    match (situation.on_change, situation.change, situation.on_unknown) {
        (OnChange::Accept, _, _) => Accept,
        (_, Comparison::Same, _) => Keep(Reason::Unchanged),
        (OnChange::Hold, _, _) if situation.approved => fire_if_refreshed,
        (OnChange::Hold, _, _) => Keep(Reason::Held),
        (OnChange::Replace, _, OnUnknown::Replace) => Fire,
        (OnChange::Replace, Comparison::Unknown, OnUnknown::Defer) => Keep(Reason::Deferred),
        (OnChange::Replace, Comparison::Different, OnUnknown::Defer) => fire_if_refreshed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_plan_kept_never_fires_when_apply_plans_again() {
        for on_change in [OnChange::Replace, OnChange::Hold, OnChange::Accept] {
            for on_unknown in [OnUnknown::Replace, OnUnknown::Defer] {
                let plan = Situation {
                    change: Comparison::Unknown,
                    on_change,
                    on_unknown,
                    approved: false,
                    phase: Phase::Planning,
                };
                let apply = Situation {
                    change: Comparison::Different,
                    approved: true,
                    phase: Phase::Unclear,
                    ..plan
                };
                assert_eq!(
                    decide(plan) == Decision::Fire,
                    decide(apply) == Decision::Fire,
                    "{plan:?}"
                );
            }
        }
    }
}
