//! A guard on a database.

use crate::Project;

pub const DATABASE: &str = "trigger_replace.database";
pub const DENIED: &str = "The guard denies this";

/// A guard with this body on a database that `var.engine` replaces.
pub fn guarded(body: &str, create_before_destroy: bool) -> Project {
    Project::applied(&format!(
        r#"variable "engine" {{ default = 16 }}
        variable "enabled" {{ default = true }}
        resource "trigger_replace" "database" {{ triggers = var.engine }}
        resource "trigger_guard" "g" {{
          protects = trigger_replace.database.id
          enabled  = var.enabled
          {body}
        }}
        resource "trigger_replace" "user" {{
          depends_on = [trigger_guard.g]
          lifecycle {{ create_before_destroy = {create_before_destroy} }}
        }}"#
    ))
}
