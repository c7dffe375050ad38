//! Tests that need more than one CLI: storage emulators and servers, HashiCorp's null provider, GnuPG and zip.
//! `make test-all` installs what conda-forge, npm and PyPI have of these.

#![cfg(target_os = "linux")]
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod aws_credentials;
mod azure;
mod consul;
mod differential;
mod encrypted;
mod gcs;
mod install;
mod kubernetes;
mod missing;
mod null_resource;
mod pg;
mod release;
mod s3;
mod s3_on_moto;
mod sign_in;
mod stores;
mod terragrunt;
