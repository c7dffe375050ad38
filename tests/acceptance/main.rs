//! Behaviour under a real CLI. `TRIGGER_TEST_CLI` says which.
//!
//! Tests in a module named `since_X_Y` need at least that version. `scripts/test-cli` skips them
//! for an older one.

#![allow(clippy::disallowed_methods, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod examples;
mod files;
mod gate;
mod guard;
mod hash;
#[cfg(target_os = "linux")]
mod hcp;
mod mishaps;
mod model;
mod moved;
mod outputs;
mod probe_data;
mod probes;
mod receipt;
mod recheck;
mod replace;
mod rollout;
mod rotation;
mod secrets;
mod settings;
mod testing;
mod upgrade;
mod values;
mod whole_resources;

/// A parent that is re-created when `var.generation` changes. Until that is applied, `local.zero`
/// is unknown, and so is `local.server_id`, which then comes out the same as before.
const PARENT: &str = r#"
    variable "generation" { default = 1 }
    resource "trigger_replace" "parent" { triggers = var.generation }
    locals {
      zero      = length(substr(trigger_replace.parent.id, 0, 0))
      server_id = tolist(["server-1"])[local.zero]
    }
"#;

/// A resource that is replaced when `trigger_replace.t` fires, and for no other reason.
const CHILD: &str = r#"
    resource "trigger_replace" "child" {
      lifecycle { replace_triggered_by = [trigger_replace.t.id] }
    }
"#;

const FIRES: &[&str] = &["trigger_replace.t", "trigger_replace.child"];
const ONLY_PARENT: &[&str] = &["trigger_replace.parent"];
const PARENT_AND_FIRES: &[&str] =
    &["trigger_replace.parent", "trigger_replace.t", "trigger_replace.child"];

/// `trigger_replace.t` with this body, between [`PARENT`] and [`CHILD`].
fn trigger(body: &str) -> String {
    format!("{PARENT}{CHILD}\nresource \"trigger_replace\" \"t\" {{\n{body}\n}}\n")
}

/// `module_gate.g` with this body, after [`PARENT`].
fn gate(body: &str) -> String {
    format!("{PARENT}\nresource \"module_gate\" \"g\" {{\nprovider = trigger\n{body}\n}}\n")
}

fn sha256(content: impl AsRef<[u8]>) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, content.as_ref()))
}
