//! `trigger_receipt`: notices a replacement that the CLI has forgotten.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{Plan, PlanRequest, Resource, Run, Sighting, State};
use crate::diagnostic::{DESTROY_HINT, Diagnostic, quoted_list};
use crate::schema::{Block, Field, Schema};
use crate::value::Value;

pub struct TriggerReceipt;

static SCHEMA: Schema = Schema::new(
    "trigger_receipt",
    0,
    Block {
        description: "Fails the plan when a trigger has fired but its dependents were not replaced. \
                      Terraform forgets a pending replacement when an apply fails or is targeted \
                      between the two, and then reports no changes. The receipt comes after the \
                      dependents, so it is updated only when they all were.",
        attributes: &[TRIGGER_ID.attribute, DEPENDENTS.attribute, ACKNOWLEDGE.attribute],
        blocks: &[],
    },
);

const TRIGGER_ID: Field<String> = Field::required("trigger_id", "The trigger's `id`.");

const DEPENDENTS: Field<BTreeMap<String, String>> = Field::required(
    "dependents",
    "The id of each resource that the trigger replaces, under a name that the error will show. \
     Resource addresses make good names.",
);

const ACKNOWLEDGE: Field<String> = Field::optional(
    "acknowledge",
    "A trigger id whose firing you declare complete. It has no effect on later firings.",
);

const LOST: &str = "A replacement may have been lost";

#[async_trait]
impl Resource for TriggerReceipt {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn refreshed(&self, state: &Value, run: &Run) {
        run.note(Sighting::ReceiptRefreshed, TRIGGER_ID.of(state).as_str().unwrap_or_default());
    }

    async fn plan(&self, request: PlanRequest, run: &Run) -> Result<Plan, Diagnostic> {
        let PlanRequest { prior, config, .. } = request;
        let prior = prior.unwrap_or_default();
        let mut warnings = Vec::from_iter(trigger_left_state(&prior, &config, run));
        if let Some(gap) = Gap::find(&prior, &config) {
            // During apply the new id is known and a re-created dependent may have its old id, so
            // a sound apply shows the same gap. It is certain only while planning.
            let planning = run.has_seen(Sighting::ReceiptRefreshed, gap.recorded_id)
                || run.has_seen(Sighting::TriggerKept, gap.current_id);
            if planning {
                return Err(gap.error());
            }
            if !run.has_seen(Sighting::TriggerCreated, gap.current_id) {
                warnings.push(gap.warning());
            }
        }
        Ok(Plan { warnings, ..State::from(config).into() })
    }
}

/// Warns if the trigger is about to be created and not replaced, which replaces no dependent.
///
/// It is no error, because a trigger that was renamed on purpose looks the same.
fn trigger_left_state(prior: &Value, config: &Value, run: &Run) -> Option<Diagnostic> {
    if !TRIGGER_ID.of(config).is_unknown() {
        return None;
    }
    let recorded_id = TRIGGER_ID.of(prior).as_str()?;
    // A tainted trigger is planned without its id, so only its refresh shows it.
    let is_in_state = [Sighting::TriggerPlanned, Sighting::TriggerRefreshed]
        .into_iter()
        .any(|sighting| run.has_seen(sighting, recorded_id));
    let unchanged = unchanged_dependents(prior, config);
    if is_in_state || unchanged.is_empty() {
        return None;
    }
    let detail = format!(
        "The trigger that this receipt recorded is no longer in state, and creating one replaces \
         nothing. If an apply failed while replacing it, these dependents have missed that firing: \
         {}. Add -replace=ADDRESS for each of them.",
        quoted_list(unchanged)
    );
    Some(Diagnostic::warning(LOST, detail).at(DEPENDENTS.name()))
}

fn unchanged_dependents<'a>(prior: &Value, config: &'a Value) -> Vec<&'a str> {
    let dependents = DEPENDENTS.of(config).entries().into_iter().flatten();
    dependents
        .filter(|(name, id)| !id.is_null() && *id == DEPENDENTS.of(prior).get(name))
        .map(|(name, _)| name.as_str())
        .collect()
}

/// A trigger that has fired since the receipt was written, and the dependents that show no sign of it.
struct Gap<'a> {
    recorded_id: &'a str,
    current_id: &'a str,
    unchanged: Vec<&'a str>,
}

impl<'a> Gap<'a> {
    fn find(prior: &'a Value, config: &'a Value) -> Option<Self> {
        let recorded_id = TRIGGER_ID.of(prior).as_str()?;
        let current_id = TRIGGER_ID.of(config).as_str()?;
        if current_id == recorded_id || ACKNOWLEDGE.of(config).as_str() == Some(current_id) {
            return None;
        }
        let unchanged = unchanged_dependents(prior, config);
        (!unchanged.is_empty()).then_some(Self { recorded_id, current_id, unchanged })
    }

    fn error(&self) -> Diagnostic {
        let detail = format!(
            "The trigger fired in an apply that failed or was targeted. These dependents still have \
             the same ids, so they may not have been replaced: {}.\n\n\
             Do one of these:\n  \
             - apply with -replace=ADDRESS for each of those dependents\n  \
             - apply with -replace=ADDRESS for the trigger, to fire it again\n  \
             - if they were replaced, or need not be, add to this receipt:\n      \
             acknowledge = \"{}\"",
            quoted_list(&self.unchanged),
            self.current_id
        );
        Diagnostic::error(LOST, detail).and(DESTROY_HINT).at(DEPENDENTS.name())
    }

    fn warning(&self) -> Diagnostic {
        let detail = format!(
            "The trigger has fired, and these dependents still have the same ids: {}. \
             If this run replaces them, or you have checked them, all is well. If not, they may not \
             have been replaced: use -replace on each of them, or on the trigger.",
            quoted_list(&self.unchanged)
        );
        Diagnostic::warning("Could not confirm a replacement", detail).at(DEPENDENTS.name())
    }
}
