//! What state keeps of `triggers_wo`: enough to notice a change, and costly to guess against.

use argon2::{Algorithm, Argon2, Params, Version};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::schema::DIGEST;
use crate::diagnostic::Diagnostic;
use crate::resources::random;
use crate::value::{Canonical, Comparison, Hash, Value};

// OWASP's minimum for Argon2id. They are fixed here, not read from state, so that no state can
// make the provider allocate gigabytes. Later releases must go on accepting this prefix.
const MEMORY_KIB: u32 = 19_456;
const PASSES: u32 = 2;
const PREFIX: &str = "$argon2id$v=19$m=19456,t=2,p=1$";

/// Whether `secret` counts as set. As with `triggers`, null and `{}` are the same.
pub fn is_given(secret: &Value) -> bool {
    !Canonical::new(secret, &[]).is_empty()
}

/// The digest of a known `secret`, under a new salt, in the PHC string format.
pub fn create(secret: &Value) -> Result<Value, Diagnostic> {
    match Canonical::new(secret, &[]).hash() {
        Some(hash) if is_given(secret) => derive(hash, &random::bytes::<16>()?).map(Value::from),
        _ => Ok(Value::Null),
    }
}

pub fn compare(secret: &Value, recorded: Option<&str>) -> Result<Comparison, Diagnostic> {
    let same = match (is_given(secret), recorded) {
        (false, recorded) => recorded.is_none(),
        (true, None) => {
            return Ok(Canonical::new(secret, &[]).compare(&Canonical::new(&Value::Null, &[])));
        }
        (true, Some(recorded)) => match Canonical::new(secret, &[]).hash() {
            Some(hash) => derive(hash, &salt_of(recorded).ok_or_else(unreadable)?)? == recorded,
            None => return Ok(Comparison::Unknown),
        },
    };
    Ok(if same { Comparison::Same } else { Comparison::Different })
}

fn salt_of(digest: &str) -> Option<Vec<u8>> {
    let (salt, _) = digest.strip_prefix(PREFIX)?.split_once('$')?;
    STANDARD_NO_PAD.decode(salt).ok()
}

fn derive(secret: Hash, salt: &[u8]) -> Result<String, Diagnostic> {
    let mut output = [0; 32];
    Params::new(MEMORY_KIB, PASSES, 1, None)
        .map(|params| Argon2::new(Algorithm::Argon2id, Version::V0x13, params))
        .and_then(|argon2| argon2.hash_password_into(secret.as_bytes(), salt, &mut output))
        .map_err(|_| unreadable())?;
    Ok(format!("{PREFIX}{}${}", STANDARD_NO_PAD.encode(salt), STANDARD_NO_PAD.encode(output)))
}

/// Guessing here would mean a needless replacement or a missed one.
fn unreadable() -> Diagnostic {
    Diagnostic::error(
        "Unreadable digest in state",
        format!(
            "\"{}\" is not in a form that this release writes, so it cannot tell whether the secret \
             changed. Upgrade the provider, or `taint` the trigger to fire it, or `state rm` it to \
             record the secret anew without firing.",
            DIGEST.name()
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_digest_has_its_own_salt_and_recognises_only_its_secret() {
        let secret = Value::from("hunter2");
        let (first, second) = (create(&secret).unwrap(), create(&secret).unwrap());
        assert_ne!(first, second);
        assert_eq!(compare(&secret, first.as_str()), Ok(Comparison::Same));
        assert_eq!(compare(&"hunter3".into(), first.as_str()), Ok(Comparison::Different));
        assert_eq!(compare(&Value::Null, first.as_str()), Ok(Comparison::Different));
        assert_eq!(compare(&Value::UNKNOWN, first.as_str()), Ok(Comparison::Unknown));
    }

    #[test]
    fn a_digest_with_other_parameters_is_an_error_and_not_a_firing() {
        let greedy = "$argon2id$v=19$m=4294967295,t=2,p=1$c2FsdHNhbHQ$AAAA";
        assert_eq!(compare(&"hunter2".into(), Some(greedy)), Err(unreadable()));
    }
}
