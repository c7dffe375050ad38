//! Drives the CLI through random edits and mishaps, and checks each outcome against a small model.
//!
//! The harness fails any command that prints "Provider produced". `MODEL_SEEDS` (such as `1..200`)
//! and `MODEL_STEPS` set the size of the run; `make test-model` makes it long.

mod decisions;
mod firings;
mod guards;
mod rollouts;
mod rotations;

use std::env;
use std::ops::Range;

use fastrand::Rng;
use support::process::signal;
use support::{Output, Project};

fn seeds() -> impl Iterator<Item = Rng> {
    let seeds = env::var("MODEL_SEEDS").unwrap_or_else(|_| "1..3".to_owned());
    let (first, last) = seeds.split_once("..").unwrap();
    (first.parse().unwrap()..last.parse().unwrap())
        .inspect(|seed| println!("seed {seed}"))
        .map(Rng::with_seed)
}

fn steps() -> Range<usize> {
    0..env::var("MODEL_STEPS").map_or(25, |steps| steps.parse().unwrap())
}

/// How an apply ends that meets a shut probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    Timeout,
    CtrlC,
    Killed,
}

impl Ending {
    fn random(rng: &mut Rng) -> Self {
        rng.choice([Self::Timeout, Self::Timeout, Self::CtrlC, Self::Killed]).unwrap()
    }

    /// The `timeout` under which a wait ends this way.
    fn timeout(self) -> &'static str {
        if self == Self::Timeout { "0s" } else { "10m" }
    }

    /// Applies the saved plan, and ends it this way if anything keeps waiting.
    fn apply_saved(self, project: &Project) -> Output {
        let mut apply = project.start_apply(&["saved.tfplan"]);
        // By the fourth try, all else that could run has, so no write to state is cut off.
        apply.until_or_ended(|apply| {
            apply.log().matches("still waiting").count() >= 3 && apply.is_idle()
        });
        match self {
            Self::Killed => signal("KILL", &format!("-{}", apply.id())),
            Self::CtrlC | Self::Timeout => apply.interrupt(),
        }
        apply.finish()
    }
}
