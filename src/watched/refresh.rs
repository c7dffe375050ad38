//! Keeping a recorded value that has changed in nothing that counts, so that nothing is planned.

use crate::value::Value;

/// Makes unknown each part of `now` that differs from `before`. Says if there was one.
///
/// Once the rest of the value is known, apply may find it unchanged and keep the recorded one. The
/// plan must then have promised nothing else.
pub fn blur_differences(now: &mut Value, before: &Value) -> bool {
    use Value::{Dynamic, List, Map, Object, Unknown};
    let any = |found, (now, old)| blur_differences(now, old) | found;
    match (&mut *now, before.bare()) {
        (Unknown(_), _) => false,
        (Dynamic(typed), _) => blur_differences(&mut typed.1, before),
        (List(items), List(old)) if items.len() == old.len() => {
            items.iter_mut().zip(old).fold(false, any)
        }
        (Map(entries), Map(old)) | (Object(entries), Object(old))
            if entries.keys().eq(old.keys()) =>
        {
            entries.values_mut().zip(old.values()).fold(false, any)
        }
        (same, old) if same == old => false,
        _ => {
            *now = Value::UNKNOWN;
            true
        }
    }
}
