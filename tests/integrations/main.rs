//! Tests that need more than one CLI: storage emulators, HashiCorp's null provider, GnuPG and zip.
//! `make test-all` installs what conda-forge, npm and PyPI have of these.

#![cfg(target_os = "linux")]
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod aws_credentials;
mod azure;
mod differential;
mod encrypted;
mod gcs;
mod install;
mod missing;
mod null_resource;
mod release;
mod s3;
mod s3_on_moto;
mod stores;
mod terragrunt;
