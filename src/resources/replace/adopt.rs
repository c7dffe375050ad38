//! Taking over a `null_resource` or `terraform_data` without firing.

use std::collections::BTreeMap;

use super::schema::{HASH, ID, SCHEMA, TRIGGERS, VERSION};
use crate::diagnostic::Diagnostic;
use crate::resources::{Foreign, State, random};
use crate::value::{Canonical, Type, Value, json};

/// The private note of a trigger whose recorded value came from `null_resource`, which turns
/// numbers and bools into strings. It lasts until a new value is recorded.
pub const FROM_NULL_RESOURCE: &[u8] = br#"{"moved_from":"null_resource"}"#;

pub fn adopt(source: &Foreign<'_>) -> Result<State, Diagnostic> {
    let provider = source.provider.rsplit('/').next().unwrap_or_default();
    let (old, triggers, private) = match (provider, source.type_name) {
        ("null", "null_resource") => {
            let old = read(source, [("triggers", Type::Map(Box::new(Type::String)))])?;
            let triggers = null_resource_value(&old);
            (old, triggers, FROM_NULL_RESOURCE)
        }
        ("terraform", "terraform_data") => {
            let old =
                read(source, [("triggers_replace", Type::Dynamic), ("input", Type::Dynamic)])?;
            let triggers = terraform_data_value(&old);
            (old, triggers, &[][..])
        }
        _ => {
            return Err(Diagnostic::error(
                format!("Cannot move {} to trigger_replace", source.type_name),
                "Only null_resource and terraform_data can be moved. Remove the moved block: \
                 simply creating the trigger replaces nothing.",
            ));
        }
    };

    let unset =
        SCHEMA.block.attributes.iter().map(|attribute| (attribute.name.to_owned(), Value::Null));
    let mut value = Value::Object(unset.collect());
    ID.set(&mut value, ID.get(&old)?);
    HASH.set(&mut value, Canonical::new(&triggers, &[]).hash().map_or(Value::Null, Value::from));
    VERSION.set(&mut value, random::version()?);
    if !triggers.is_null() {
        TRIGGERS.set(&mut value, triggers);
    }
    SCHEMA.block.fill_defaults(&mut value);
    Ok(State { value, private: private.to_vec() })
}

fn read<const N: usize>(
    source: &Foreign<'_>,
    attributes: [(&str, Type); N],
) -> Result<Value, Diagnostic> {
    let types = attributes.into_iter().chain([(ID.name(), Type::String)]);
    let types: BTreeMap<_, _> = types.map(|(name, ty)| (name.to_owned(), ty)).collect();
    json::decode(source.json, &Type::Object(types)).map_err(|error| {
        Diagnostic::error(
            format!("Cannot read the moved {}", source.type_name),
            format!("Its state cannot be read: {error}. Apply once without the moved block."),
        )
    })
}

/// An object and not a map, so that the entries of `triggers = { ... }` can stay sensitive.
fn null_resource_value(old: &Value) -> Value {
    let typed =
        |(key, text): (&String, &Value)| (key.clone(), Value::dynamic(Type::String, text.clone()));
    let entries = old.get("triggers").entries();
    entries.map_or(Value::Null, |entries| Value::dynamic_object(entries.iter().map(typed)))
}

fn terraform_data_value(old: &Value) -> Value {
    let both = ["triggers_replace", "input"].map(|name| (name.to_owned(), old.get(name).clone()));
    match both {
        [(_, only), (_, other)] | [(_, other), (_, only)] if other.is_null() => only,
        both => Value::dynamic_object(both),
    }
}
