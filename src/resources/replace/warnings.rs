//! What a trigger tells the user when a plan does less, or more, than they may expect.

use super::Change;
use super::decision::Reason;
use super::schema::{APPROVE, IGNORE, ON_CHANGE, ON_UNKNOWN, TRIGGERS, TRIGGERS_WO};
use crate::diagnostic::{Diagnostic, quoted_list};
use crate::value::{Comparison, Path, Value};

const KEYS_NAMED: usize = 10;

/// Enough of a hash to approve it by, and short enough to read out.
const APPROVAL_DIGITS: usize = 12;

/// Why nothing is planned, unless that is because nothing changed.
pub fn kept(reason: Reason, change: &Change) -> Option<Diagnostic> {
    let what = describe(change);
    let warning = match reason {
        Reason::Unchanged => return None,
        Reason::Held => {
            Diagnostic::warning("Replacement held", format!("{what} {}", release(change))).at(ON_CHANGE.name())
        }
        Reason::Deferred => Diagnostic::warning(
            "Replacement deferred",
            format!("{what} Plan again after this apply: the trigger fires then if the value did change."),
        )
        .at(ON_UNKNOWN.name()),
        Reason::NotRefreshed => Diagnostic::warning(
            "Replacement pending",
            format!(
                "{what} A deferred or approved trigger fires only in a plan that refreshes. Plan \
                 again, without -refresh=false."
            ),
        ),
    };
    Some(warning)
}

/// The paths in `ignore` that are in none of `values`: most likely typing mistakes.
pub fn unmatched(ignore: &[Path], values: &[&Value]) -> Option<Diagnostic> {
    let matches =
        |path: &Path| values.iter().any(|value| path.lookup(value).iter().any(Option::is_some));
    let unmatched: Vec<&Path> = ignore.iter().filter(|path| !matches(path)).collect();
    (!unmatched.is_empty()).then(|| {
        Diagnostic::warning(
            "Ignored path matches nothing",
            format!(
                "\"triggers\" has nothing at {}. Paths start inside the value: write tags, not \
                 triggers.tags.",
                quoted_list(unmatched)
            ),
        )
        .at(IGNORE.name())
    })
}

/// `ignore_changes` puts the prior value in a write-only argument's place, and that is always null.
pub fn secret_removed() -> Diagnostic {
    Diagnostic::warning(
        "Firing because \"triggers_wo\" is gone",
        "If you did not remove it, ignore_changes did: it hides write-only arguments from the \
         provider. Use on_change = \"hold\" in its place.",
    )
    .at(TRIGGERS_WO.name())
}

pub fn marks_may_be_lost() -> Diagnostic {
    Diagnostic::warning(
        "Sensitive entries would not stay hidden",
        "\"triggers\" and the recorded value differ in type: an object and a map, or a list and a \
         set. That fires nothing, but the CLI cannot mark single entries of the recorded value as \
         sensitive. Record the new type first, in one apply with on_change = \"accept\".",
    )
    .at(TRIGGERS.name())
}

pub fn approval_without_hold() -> Diagnostic {
    Diagnostic::warning(
        "\"approve\" has no effect",
        "Nothing waits for approval unless on_change = \"hold\". Set that, or remove \"approve\".",
    )
    .at(APPROVE.name())
}

fn describe(change: &Change) -> String {
    let state = |comparison| match comparison {
        Comparison::Same => None,
        Comparison::Unknown => Some("is not known until apply"),
        Comparison::Different => Some("has changed"),
    };
    let place = match change.keys.len() {
        0 => String::new(),
        1..=KEYS_NAMED => format!(" (at {})", quoted_list(&change.keys)),
        count => format!(" (at {count} keys)"),
    };
    let sentences = [
        state(change.triggers).map(|state| format!("\"triggers\" {state}{place}.")),
        state(change.secret).map(|state| format!("\"triggers_wo\" {state}.")),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn release(change: &Change) -> String {
    match change.pending_hash {
        _ if change.has_secret => "To release it, apply with -replace on this trigger.".to_owned(),
        None => "An unknown value cannot be approved. Plan again after this apply to get the \
                 pending hash, or use -replace on this trigger."
            .to_owned(),
        Some(hash) => {
            let hash = hash.to_string();
            format!(
                "The pending hash is\n\n  {hash}\n\nTo release this change and no other, set\n\n  \
                 approve = \"{hash:.APPROVAL_DIGITS$}\""
            )
        }
    }
}
