//! Probes: questions about the world that are answered passed, not yet, or hopeless.
//!
//! A probe asks once. Only [`wait`] knows about time.

mod absent;
mod command;
mod dns;
mod file;
mod http;
pub mod output;
pub mod state;
mod tcp;
mod wait;
mod window;

use async_trait::async_trait;
pub use wait::{Ending, Failure, Timing, wait};

use crate::diagnostic::Diagnostic;
use crate::schema::NestedBlock;
use crate::value::Value;
use crate::verdict::{Shut, Verdict};

/// Every kind of probe.
pub const KINDS: [Kind; 7] =
    [http::KIND, tcp::KIND, dns::KIND, file::KIND, command::KIND, state::KIND, window::KIND];

#[async_trait]
pub trait Probe: Send {
    /// What is being probed, fit to show: no credential, URL path or argument.
    fn subject(&self) -> String;

    /// Whether an answer should take moments, so that a slow try is best given up and made again.
    fn is_quick(&self) -> bool {
        false
    }

    async fn check(&mut self) -> Verdict;

    /// What the last try had found when it was cut short, if that says more than "no answer".
    fn unfinished(&self) -> Option<Shut> {
        None
    }
}

/// A kind of probe block, and what to make of one.
pub struct Kind {
    pub block: NestedBlock,
    /// The part of a block that says what is probed, as opposed to how. A change re-arms the gate.
    pub target: fn(&Value) -> Value,
    /// Finds what no single attribute shows, in a block that may be partly unknown.
    pub validate: fn(&Value) -> Result<(), Diagnostic>,
    /// Makes the probe from a wholly known block.
    pub build: fn(&Value) -> Result<Box<dyn Probe>, Diagnostic>,
}
