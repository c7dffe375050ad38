//! The harness for tests and benchmarks: a real CLI in a scratch directory, and loopback servers.

#![allow(clippy::disallowed_methods)]

pub mod cluster;
pub mod dns;
pub mod docs;
pub mod fixtures;
pub mod moto;
mod output;
mod plan;
pub mod postgresql;
pub mod process;
pub mod project;
pub mod proxy;
pub mod server;
pub mod tls;
pub mod tools;

pub use output::Output;
pub use plan::{Action, Plan};
pub use project::Project;
pub use serde_json::json;
pub use server::{Reply, Server};
