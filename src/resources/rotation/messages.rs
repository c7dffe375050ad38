//! What a rotation tells the user when a plan does less than they may expect.

use super::schema::{PAUSED, SLOTS, TRIGGERS_WO};
use crate::diagnostic::{DESTROY_HINT, Diagnostic};

pub fn held() -> Diagnostic {
    Diagnostic::warning(
        "Rotation paused",
        "It is due, or what it watches may have changed. It rotates in the first apply without paused = true.",
    )
    .at(PAUSED.name())
}

pub fn not_refreshed() -> Diagnostic {
    Diagnostic::warning(
        "Rotation due",
        "It became due after the last refresh, which is when it reads the clock. Plan again, without -refresh=false.",
    )
}

pub fn undecided() -> Diagnostic {
    Diagnostic::warning(
        "The version is not known until apply",
        "\"triggers\" or \"triggers_wo\" is not known yet, and it rotates only if that comes out different. \
         Some providers fail on an unknown *_wo_version, and an unknown value in keepers forces a \
         replacement either way. To avoid both, apply once with paused = true, and then again without.",
    )
}

/// `ignore_changes` puts the prior value in a write-only argument's place, and that is always null.
pub fn secret_removed() -> Diagnostic {
    Diagnostic::warning(
        "Rotating because \"triggers_wo\" is gone",
        "If you did not remove it, ignore_changes did: it hides write-only arguments from the \
         provider. Use paused = true in its place.",
    )
    .at(TRIGGERS_WO.name())
}

pub fn drops_newest(newest: usize, count: usize) -> Diagnostic {
    let detail = format!(
        "The newest secret is in slot {newest}, and only the slots below {count} would be left. Keep \
         \"slots\" as it was, and rotate, by changing \"triggers\", until \"slot\" is below {count}. Then lower it."
    );
    Diagnostic::error("Lowering \"slots\" would drop the newest secret", detail)
        .and(DESTROY_HINT)
        .at(SLOTS.name())
}
