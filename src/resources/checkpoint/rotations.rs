//! When a checkpoint stops a rotation.

use super::Objection;
use crate::diagnostic::Diagnostic;
use crate::framework::Phase;
use crate::resources::rotation::Progress;
use crate::watched::fingerprint;

/// `recorded` is the last version that was applied in full, so one step from it is safe.
pub fn objection(planned: Progress, recorded: Progress, phase: Phase) -> Option<Objection> {
    let (next, finished) = (planned.version, recorded.version);
    let token = || fingerprint(["rotation", &finished.to_string(), &next.to_string()], 16);
    // During apply the secrets come first, so it would be too late.
    if phase == Phase::Applying {
        return None;
    }
    if next < finished {
        return Some(Objection {
            title: "Every secret would be renewed at once",
            cause: "The rotation has been replaced, renamed or removed from state, and a new one \
                    counts from 1 again."
                .to_owned(),
            cures: &[
                "keep the old rotation: leave out -replace, untaint it, or add a moved block if you renamed it",
                "to rotate now, change its \"triggers\" instead",
            ],
            token: token(),
            footnote: None,
        });
    }
    (!planned.paused && next > finished.saturating_add(1)).then(|| Objection {
        title: "The last rotation did not finish",
        cause: format!(
            "Version {finished} is the last that was applied in full: the apply of a later one failed, \
             was interrupted or was targeted. Going on to version {next} could destroy the last secret \
             that works."
        ),
        cures: &["apply with paused = true on the rotation, to retry the last one; then go on"],
        token: token(),
        footnote: None,
    })
}

pub fn cannot_protect() -> Diagnostic {
    Diagnostic::warning(
        "The checkpoint cannot protect this plan",
        "The rotation's version is not known until apply, so it may rotate although the last rotation \
         did not finish. Apply once with paused = true on the rotation, and then again without.",
    )
}
