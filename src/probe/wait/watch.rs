//! One probe during a wait.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use crate::probe::Probe;
use crate::verdict::{Shut, Verdict};

/// How long a quick probe gets at first. It doubles each time it runs out, so that a lost
/// connection costs little and a slow server can still pass.
pub const FIRST_PATIENCE: Duration = Duration::from_secs(5);
pub const LONGEST_PATIENCE: Duration = Duration::from_secs(30);

/// A probe, and what it last said.
pub struct Watch<'a> {
    pub probe: &'a mut dyn Probe,
    pub subject: String,
    pub last: Option<Verdict>,
    pub answered_at: Instant,
    pub is_busy: bool,
    patience: Duration,
}

impl<'a> Watch<'a> {
    pub fn new(probe: &'a mut dyn Probe, patience: Duration) -> Self {
        let subject = probe.subject();
        Self { probe, subject, last: None, answered_at: Instant::now(), is_busy: false, patience }
    }

    pub fn has_passed(&self) -> bool {
        self.last == Some(Ok(()))
    }

    pub async fn check(&mut self) -> &Verdict {
        self.is_busy = true;
        let verdict = if self.probe.is_quick() {
            let outcome = timeout(self.patience, self.probe.check()).await;
            outcome.unwrap_or_else(|_| Err(self.give_up()))
        } else {
            self.probe.check().await
        };
        self.is_busy = false;
        self.answered_at = Instant::now();
        self.log(&verdict);
        self.last.insert(verdict)
    }

    fn give_up(&mut self) -> Shut {
        let silence = format!("it did not answer within {}s", self.patience.as_secs());
        self.patience = LONGEST_PATIENCE.min(self.patience * 2);
        self.probe.unfinished().unwrap_or_else(|| Shut::not_yet(silence))
    }

    /// Logs the reason alone: what a probe saw may be secret.
    fn log(&self, verdict: &Verdict) {
        fn reason(verdict: &Verdict) -> Option<&str> {
            verdict.as_ref().err().map(|shut| shut.reason.as_str())
        }
        let probe = self.subject.as_str();
        let is_news = self.last.as_ref().map(reason) != Some(reason(verdict));
        match reason(verdict) {
            None if is_news => tracing::info!(probe, "probe passed"),
            Some(reason) if is_news => tracing::info!(probe, reason, "waiting"),
            None => tracing::debug!(probe, "probe still passes"),
            Some(reason) => tracing::debug!(probe, reason, "still waiting"),
        }
    }
}
