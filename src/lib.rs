//! A Terraform and OpenTofu provider.

pub mod backend;
pub mod diagnostic;
mod files;
mod net;
mod probe;
mod process;
pub mod schema;
pub mod value;
pub mod verdict;
