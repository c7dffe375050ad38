//! The one loop that owns time: it asks every probe at once, round after round.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Probe;
use crate::verdict::{Outlook, Shut, Verdict};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// How long a quick probe gets at first. It doubles each time it runs out, so that a lost
/// connection costs little and a slow server can still pass.
const FIRST_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_PATIENCE: Duration = Duration::from_secs(30);

/// How long one try may take when no timeout says.
const SINGLE_TRY_LIMIT: Duration = Duration::from_secs(300);

/// How often a single try is repeated for a server that only asked for a pause.
const BUSY_RETRIES: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Zero means a single try.
    pub timeout: Duration,
    /// `None` backs off from 100 ms to 5 s.
    pub interval: Option<Duration>,
    pub stable_for: Duration,
    /// Whether to make a single try whatever the timeout.
    pub once: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub ending: Ending,
    pub waited: Duration,
    pub shut: Vec<ShutProbe>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Hopeless,
    TimedOut,
    TriedOnce,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ShutProbe {
    /// Its position among the probes given to [`wait`].
    pub index: usize,
    pub subject: String,
    pub why: Shut,
}

impl std::fmt::Display for ShutProbe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.subject, self.why.reason)
    }
}

impl Failure {
    /// An indented entry for each shut probe: its reason, then its cure and what it saw.
    pub fn list(&self) -> String {
        let entries = self.shut.iter().map(|probe| {
            let notes = probe.why.cure.iter().chain(&probe.why.evidence);
            let notes = notes.flat_map(|note| note.lines()).map(|line| format!("\n    {line}"));
            format!("  - {probe}{}", notes.collect::<String>())
        });
        entries.collect::<Vec<_>>().join("\n")
    }

    /// Whether a longer wait is worth advising: no probe has named a likelier cure.
    pub fn time_may_help(&self) -> bool {
        self.shut.iter().all(|probe| !probe.why.is_hopeless() && probe.why.cure.is_none())
    }

    /// The time waited, to a tenth of a second.
    pub fn waited(&self) -> impl std::fmt::Display {
        format!("{:.1}s", self.waited.as_secs_f64())
    }
}

/// Returns once every probe has passed in the same round, and has kept passing for `stable_for`.
pub async fn wait(probes: Vec<&mut dyn Probe>, timing: Timing) -> Result<(), Failure> {
    let once = timing.once || timing.timeout.is_zero();
    let patience = if once { LONGEST_PATIENCE } else { FIRST_PATIENCE };
    let mut watches: Vec<_> = probes.into_iter().map(|probe| Watch::new(probe, patience)).collect();

    let started = Instant::now();
    let limit = if timing.timeout.is_zero() { SINGLE_TRY_LIMIT } else { timing.timeout };
    let rounds = async {
        if once { try_once(&mut watches).await } else { poll(&mut watches, timing).await }
    };
    let ending = match timeout_at(started + limit, rounds).await {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(ending)) => ending,
        Err(_) => Ending::TimedOut,
    };
    Err(Failure { ending, waited: started.elapsed(), shut: blame(&watches, ending) })
}

async fn poll(watches: &mut [Watch<'_>], timing: Timing) -> Result<(), Ending> {
    let mut backoff = FIRST_PAUSE;
    let mut passing_since = None;
    loop {
        round(watches).await?;
        let mut pause =
            timing.interval.unwrap_or_else(|| backoff.mul_f64(1.0 - fastrand::f64() / 4.0));
        backoff = LONGEST_PAUSE.min(backoff * 2);
        if watches.iter().all(Watch::has_passed) {
            let passing_for = passing_since.get_or_insert_with(Instant::now).elapsed();
            if passing_for >= timing.stable_for {
                return Ok(());
            }
            pause = pause.min(timing.stable_for - passing_for);
        } else {
            passing_since = None;
        }
        sleep(pause.max(requested_pause(watches).unwrap_or_default())).await;
    }
}

async fn try_once(watches: &mut [Watch<'_>]) -> Result<(), Ending> {
    round(watches).await?;
    for _ in 0..BUSY_RETRIES {
        let Some(pause) = requested_pause(watches) else { break };
        sleep(pause).await;
        round(watches).await?;
    }
    if watches.iter().all(Watch::has_passed) { Ok(()) } else { Err(Ending::TriedOnce) }
}

/// Asks every probe. A hopeless one ends the round without waiting for the rest.
async fn round(watches: &mut [Watch<'_>]) -> Result<(), Ending> {
    let mut checks: FuturesUnordered<_> = watches.iter_mut().map(Watch::check).collect();
    while let Some(verdict) = checks.next().await {
        if verdict.as_ref().is_err_and(Shut::is_hopeless) {
            return Err(Ending::Hopeless);
        }
    }
    Ok(())
}

fn requested_pause(watches: &[Watch<'_>]) -> Option<Duration> {
    let pauses = watches.iter().filter_map(|watch| match watch.last {
        Some(Err(Shut { outlook: Outlook::Busy(pause), .. })) => Some(pause),
        _ => None,
    });
    pauses.max()
}

/// The probes to name for a failure.
fn blame(watches: &[Watch<'_>], ending: Ending) -> Vec<ShutProbe> {
    let all_passed = watches.iter().all(Watch::has_passed);
    let shut = watches.iter().enumerate().filter_map(|(index, watch)| {
        let why = match &watch.last {
            Some(Err(shut)) if shut.is_hopeless() => shut.clone(),
            _ if ending == Ending::Hopeless => return None,
            Some(Err(shut)) => shut.clone(),
            Some(Ok(())) if !all_passed => return None,
            Some(Ok(())) if !watch.is_busy => {
                Shut::not_yet("it passes, but has not yet kept passing for \"stable_for\"")
            }
            Some(Ok(())) | None => Shut::not_yet("it has not answered"),
        };
        Some(ShutProbe { index, subject: watch.subject.clone(), why })
    });
    shut.collect()
}

/// A probe, and what it last said.
struct Watch<'a> {
    probe: &'a mut dyn Probe,
    subject: String,
    patience: Duration,
    last: Option<Verdict>,
    is_busy: bool,
}

impl<'a> Watch<'a> {
    fn new(probe: &'a mut dyn Probe, patience: Duration) -> Self {
        Self { subject: probe.subject(), probe, patience, last: None, is_busy: false }
    }

    fn has_passed(&self) -> bool {
        self.last == Some(Ok(()))
    }

    async fn check(&mut self) -> &Verdict {
        self.is_busy = true;
        let verdict = if self.probe.is_quick() {
            timeout(self.patience, self.probe.check()).await.unwrap_or_else(|_| {
                let shut =
                    Shut::not_yet(format!("it did not answer within {}s", self.patience.as_secs()));
                self.patience = LONGEST_PATIENCE.min(self.patience * 2);
                Err(shut)
            })
        } else {
            self.probe.check().await
        };
        self.is_busy = false;

        let (probe, is_news) = (self.subject.as_str(), self.last.as_ref() != Some(&verdict));
        match &verdict {
            Ok(()) if is_news => tracing::info!(probe, "probe passed"),
            Err(shut) if is_news => tracing::info!(probe, reason = shut.reason.as_str(), "waiting"),
            Ok(()) => tracing::debug!(probe, "probe still passes"),
            Err(shut) => tracing::debug!(probe, reason = shut.reason.as_str(), "still waiting"),
        }
        self.last.insert(verdict)
    }
}

#[cfg(test)]
mod tests;
