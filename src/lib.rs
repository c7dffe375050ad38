//! A Terraform and OpenTofu provider.

pub mod value;
