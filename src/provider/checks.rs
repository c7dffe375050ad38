//! Rules that follow from a schema and hold for every resource.

use crate::diagnostic::{DESTROY_HINT, Diagnostic};
use crate::schema::{Attribute, Schema};
use crate::value::Value;

/// An older CLI would take a write-only value for an ordinary one, and save it.
pub fn write_only(
    attribute: &Attribute,
    given: bool,
    cli_has_write_only: bool,
) -> Option<Diagnostic> {
    (attribute.write_only && given && !cli_has_write_only).then(|| {
        Diagnostic::error(
            format!("\"{}\" needs a newer CLI", attribute.name),
            "Write-only arguments need Terraform 1.11 or OpenTofu 1.11. Upgrade, or remove it.",
        )
    })
}

pub fn known_at_plan(attribute: &Attribute, value: &Value) -> Option<Diagnostic> {
    (attribute.known_at_plan && !value.is_wholly_known()).then(|| {
        Diagnostic::error(
            format!("\"{}\" must be known at plan", attribute.name),
            "It decides what is planned, so it cannot come from something that is only known \
             after apply. Use a literal, a variable or a value derived from them.",
        )
        .and(DESTROY_HINT)
    })
}

pub fn schema_version(schema: &Schema, saved: i64) -> Result<(), Diagnostic> {
    if saved <= schema.version {
        return Ok(());
    }
    Err(Diagnostic::error(
        "State was written by a newer provider",
        format!(
            "This {} has schema version {saved}, and this release of the provider reads up to \
             version {}. Upgrade the provider. The state was left as it is.",
            schema.name, schema.version
        ),
    ))
}

pub fn has_ambiguous_number(value: &Value) -> bool {
    value.any_leaf(&|leaf| matches!(leaf, Value::Number(number) if number.is_ambiguous()))
}
