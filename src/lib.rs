//! A Terraform and OpenTofu provider that replaces resources when their dependencies change, and
//! holds modules until what they need is ready.
//!
//! Each layer uses only those below it:
//!
//! | Layer | Modules | Job |
//! |-|-|-|
//! | Process | [`cli`], `plugin` | Arguments, handshake, TLS, logs, exit |
//! | Wire | `protocol` | Protobuf messages to plain values and back |
//! | Catalogue | [`provider`] | What is offered, and the steps that all resources share |
//! | Behaviour | `resources` | One module per resource, data source and function |
//! | Tools | `probe`, [`backend`], `files`, `net`, `process` | Looking at the world |
//! | Machine | `clock`, `environment`, `text_file` | The time, variables, the home directory and small files |
//! | Vocabulary | [`value`], [`schema`], [`diagnostic`], [`verdict`] | Values, arguments, outcomes |
//!
//! The library exists for the executable, its tests and its fuzzers. It is not a stable API.

pub mod backend;
mod blocking;
pub mod cli;
mod clock;
pub mod diagnostic;
mod environment;
mod files;
mod install;
mod net;
mod plugin;
mod probe;
mod process;
mod protocol;
pub mod provider;
mod resources;
pub mod schema;
mod text_file;
pub mod value;
pub mod verdict;

pub use files::dockerignore::Dockerignore;
pub use net::ProxyRules;
