//! Running probe blocks and reporting what they said, for gates, guards and `trigger_probe`.

mod blocks;
mod crowd;

pub use blocks::{STABLE_FOR, TIMEOUT, blocks, timing, validate, validate_waiting};

use self::crowd::Seat;
use super::Context;
use crate::diagnostic::{AttributePath, Diagnostic};
use crate::probe::{self, Ending, Failure, Kind, Probe, Timing};
use crate::value::Value;

const DEFAULT_PARALLELISM: usize = 10;

/// The probes of one resource.
#[derive(Default)]
pub struct Probes {
    known: Vec<(AttributePath, Box<dyn Probe>)>,
    /// The first block that cannot be tried, because some of it is not known yet.
    pub unknown: Option<AttributePath>,
}

/// Probes that did not pass.
pub struct Refusal {
    pub failure: Failure,
    /// The block of the first of them.
    path: AttributePath,
    /// The most waits that were in progress together with this one.
    crowd: usize,
}

/// The title of the error for each way that a wait can fail.
pub struct Titles {
    pub hopeless: &'static str,
    pub tried_once: &'static str,
    pub timed_out: &'static str,
}

impl Probes {
    pub fn build(kinds: &[Kind], config: &Value) -> Result<Self, Diagnostic> {
        let mut probes = Self::default();
        for kind in kinds {
            for (path, block) in kind.block.instances(config) {
                if block.is_wholly_known() {
                    let probe = (kind.build)(block).map_err(|error| error.within(&path))?;
                    probes.known.push((path, probe));
                } else {
                    probes.unknown.get_or_insert(path);
                }
            }
        }
        Ok(probes)
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.unknown.is_none()
    }

    /// Runs the known probes.
    pub async fn run(&mut self, timing: Timing) -> Option<Refusal> {
        if self.known.is_empty() {
            return None;
        }
        let probes = self.known.iter_mut().map(|(_, probe)| probe.as_mut() as &mut dyn Probe);
        let failure = probe::wait(probes.collect(), timing).await.err()?;
        let first = failure.shut.first().and_then(|shut| self.known.get(shut.index));
        Some(Refusal {
            path: first.map(|(path, _)| path.clone()).unwrap_or_default(),
            failure,
            crowd: 0,
        })
    }

    /// Like [`Probes::run`], for a resource. The error is Ctrl-C.
    pub async fn run_in(
        &mut self,
        context: &Context,
        timing: Timing,
    ) -> Result<Option<Refusal>, Diagnostic> {
        let seat = Seat::take(context);
        let refusal = context.unless_stopped(self.run(timing)).await?;
        Ok(refusal.map(|refusal| Refusal { crowd: seat.largest_crowd(), ..refusal }))
    }
}

impl Refusal {
    pub fn report(&self, titles: &Titles) -> Diagnostic {
        let list = self.failure.list();
        let error = match self.failure.ending {
            Ending::Hopeless => {
                Diagnostic::error(titles.hopeless, format!("Waiting would not help:\n{list}"))
            }
            Ending::TriedOnce => {
                Diagnostic::error(titles.tried_once, format!("Not ready:\n{list}"))
            }
            Ending::TimedOut => {
                let waited = self.failure.waited();
                Diagnostic::error(titles.timed_out, format!("Still shut after {waited}:\n{list}"))
                    .and(&self.advice())
            }
        };
        error.within(&self.path)
    }

    fn advice(&self) -> String {
        const RETRY: &str = "The next apply tries again.";
        const LONGER: &str = "If it needs longer, raise \"timeout\".";
        let crowd = self.crowd;
        let starved = format!(
            "{crowd} gates or guards were waiting at once, and each takes one of the CLI's \
             -parallelism slots ({DEFAULT_PARALLELISM} by default). If they took all, what they wait \
             for in this apply could not start: set -parallelism above their number, or add it to \
             their depends_on."
        );
        match crowd {
            _ if !self.failure.time_may_help() => RETRY.to_owned(),
            0 | 1 => format!("{RETRY} {LONGER}"),
            2..DEFAULT_PARALLELISM => format!("{RETRY} {LONGER}\n\n{starved}"),
            _ => format!("{starved} {RETRY}"),
        }
    }
}
