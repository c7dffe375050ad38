//! The answer to "is it ready?": passed, not yet, or hopeless.

use std::time::Duration;

/// `Ok` is "passed".
pub type Verdict<T = ()> = Result<T, Shut>;

/// Why something is not ready. The reason is shown to the user, so it never holds a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shut {
    /// Waiting may help.
    NotYet(String),
    /// Not yet, and the server has asked for a pause of this length.
    Busy(String, Duration),
    /// Waiting cannot help.
    Hopeless(String),
}

impl Shut {
    pub(crate) fn not_yet(reason: impl Into<String>) -> Self {
        Self::NotYet(reason.into())
    }

    pub(crate) fn hopeless(reason: impl Into<String>) -> Self {
        Self::Hopeless(reason.into())
    }

    /// What stands in the way, as a clause without a full stop.
    pub fn reason(&self) -> &str {
        let (Self::NotYet(reason) | Self::Busy(reason, _) | Self::Hopeless(reason)) = self;
        reason
    }

    /// Says which step the reason belongs to.
    pub(crate) fn during(mut self, step: &str) -> Self {
        let (Self::NotYet(reason) | Self::Busy(reason, _) | Self::Hopeless(reason)) = &mut self;
        *reason = format!("{step}: {reason}");
        self
    }
}
