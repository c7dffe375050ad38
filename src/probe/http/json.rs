//! `json`: the scalars that a body must hold, by their paths.

use std::collections::BTreeMap;

use crate::schema::Argument;
use crate::value::{Number, Path, Type, Value, json};
use crate::verdict::{Shut, Verdict};

pub struct Expectations(pub Vec<(Path, String)>);

impl Expectations {
    /// A reason names a path, and neither what was expected nor what was found.
    pub fn judge(&self, body: &[u8]) -> Verdict {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let document = json::decode_untyped(body).map_err(|_| {
            Shut::not_yet("the body is not JSON")
                .with_cure("If the service is up, check the path in \"url\" and the Accept header.")
        })?;
        self.0.iter().try_for_each(|(path, expected)| judge(&document, path, expected))
    }
}

fn judge(document: &Value, path: &Path, expected: &str) -> Verdict {
    let found = path.lookup(document);
    if found.iter().all(Option::is_none) {
        return Err(Shut::not_yet(format!("the body has nothing at {path}")));
    }
    if found.iter().flatten().any(|value| value.items().is_some() || value.entries().is_some()) {
        return Err(Shut::not_yet(format!("the body has a list or an object at {path}"))
            .with_cure("Lead the path on to a string, number or bool. [*] takes every item."));
    }
    let differs = |value: &&Option<&Value>| !value.is_some_and(|value| reads_as(value, expected));
    match (found.iter().filter(differs).count(), found.len()) {
        (0, _) => Ok(()),
        (_, 1) => Err(Shut::not_yet(format!("the body has another value at {path}"))),
        (wrong, all) => {
            Err(Shut::not_yet(format!("{path} is not as expected in {wrong} of {all} places")))
        }
    }
}

fn reads_as(scalar: &Value, expected: &str) -> bool {
    match scalar.bare() {
        Value::String(text) => text == expected,
        Value::Number(number) => Number::parse(expected).as_ref() == Ok(number),
        Value::Bool(flag) => expected.parse() == Ok(*flag),
        other => other.is_null() && expected == "null",
    }
}

impl Argument for Expectations {
    fn ty() -> Type {
        BTreeMap::<String, String>::ty()
    }

    fn parse(value: &Value) -> Result<Self, String> {
        Self::check(value)?;
        let entries = BTreeMap::<String, String>::parse(value)?.into_iter();
        let parsed = entries.map(|(path, expected)| Ok((parse_path(&path)?, expected)));
        parsed.collect::<Result<_, _>>().map(Self)
    }

    fn check(value: &Value) -> Result<(), String> {
        for (path, expected) in value.entries().into_iter().flatten() {
            let path = parse_path(path)?;
            // Leaving the entry out, as is usual for a null, would let the probe pass unchecked.
            if expected.is_null() {
                return Err(format!(
                    "The value for {path} is null. Leave the entry out, or write \"null\" to expect \
                     JSON's null."
                ));
            }
        }
        Ok(())
    }
}

fn parse_path(text: &str) -> Result<Path, String> {
    if text.starts_with("$.") || text.starts_with("$[") {
        return Err(
            "A path starts at the first key, without a $: status, or pools[*].phase.".into()
        );
    }
    Path::parse(&text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(body: &str, path: &str, expected: &str) -> bool {
        Expectations(vec![(path.parse().unwrap(), expected.into())]).judge(body.as_bytes()).is_ok()
    }

    #[test]
    fn a_scalar_is_compared_whole() {
        for (scalar, same, other) in [
            (r#""UP""#, "UP", "up"),
            (r#""not ok""#, "not ok", "ok"),
            (r#""1.10""#, "1.10", "1.1"),
            ("3.0", "3", "30"),
            ("9007199254740993", "9007199254740993", "9007199254740992"),
            ("true", "true", "false"),
            ("null", "null", ""),
        ] {
            let body = format!("\u{feff}{{\"a\": {scalar}}}\r\n");
            assert!(passes(&body, "a", same) && !passes(&body, "a", other), "{scalar}");
        }
    }

    #[test]
    fn a_star_needs_at_least_one_and_all() {
        let all_up = |body| passes(body, "[*].up", "true");
        assert!(all_up(r#"[{"up": true}, {"up": true}]"#));
        for body in [
            "[]",
            "null",
            r#"[{"up": true}, {"up": false}]"#,
            r#"[{"up": true}, {}]"#,
            r#"[{"up": [true]}]"#,
            r#"[{"up": true}"#,
        ] {
            assert!(!all_up(body), "{body}");
        }
    }

    #[test]
    fn a_missing_key_is_not_null() {
        assert!(!passes("{}", "error", "null"));
    }
}
