//! What the probes that take `absent` share.

use crate::schema::Field;
use crate::value::Value;

/// `target`, with the block's `absent` as a part of it. Without `absent` it is `target` itself, so
/// that a gate which passed before the argument existed is not armed again.
pub fn target(absent: &Field<bool>, block: &Value, target: Value) -> Value {
    match absent.of(block) {
        Value::Null | Value::Bool(false) => target,
        set => Value::List(vec![target, set.clone()]),
    }
}
