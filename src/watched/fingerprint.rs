//! Hashes that name things, in tokens and in progress records.

use crate::value::{Canonical, Value};

/// The hash of a value of which nothing is ignored, if it is known.
pub fn hash_of(value: &Value) -> Option<String> {
    Canonical::new(value, &[]).hash().map(|hash| hash.to_string())
}

/// A short name for some texts, from which they cannot be read.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a str>, digits: usize) -> String {
    format!("{:.digits$}", hash_of(&Value::from_iter(parts)).unwrap_or_default())
}
