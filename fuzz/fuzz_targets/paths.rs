//! A line with a path, then JSON. Ignoring a path that matches nothing must not change the hash.

#![no_main]

use terraform_provider_trigger::value::{Canonical, Path, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (path, value) = text.split_once('\n').unwrap_or((text, "{}"));
    let (Ok(path), Ok(value)) = (path.parse::<Path>(), json::decode_untyped(value.as_bytes()))
    else {
        return;
    };
    let matches_nothing = path.lookup(&value).iter().all(Option::is_none);
    let hash = Canonical::new(&value, &[path]).hash();
    assert!(!matches_nothing || hash == Canonical::new(&value, &[]).hash());
});
