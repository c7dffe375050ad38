//! The provider's rules, case by case and over random histories, on an imitation of the CLI.

#![allow(clippy::disallowed_methods, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod conformance;
mod driver;
mod gate;
mod guard;
mod mishaps;
mod model;
mod passing_on;
mod probe_data;
mod receipt;
mod recheck;
mod replace;
mod rollout;
mod rotation;
mod settings;
#[path = "../setups/mod.rs"]
mod setups;
mod snapshot;
mod whole_resources;

use driver::Project;
use setups::{CHILD, FIRES, ONLY_PARENT, PARENT, PARENT_AND_FIRES, gate, sha256, trigger};
