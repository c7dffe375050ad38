//! A CLI configuration. A mistake is given a line that exists, and all JSON objects can be read.

#![no_main]

use terraform_provider_trigger::backend::cli_config::syntax;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Err(line) = syntax::walk(text, |_, _| {}) else { return };
    assert!((1..=text.split('\n').count()).contains(&line));
    let is_shallow = text.matches(['{', '[']).count() < 30;
    let json = serde_json::from_str::<serde_json::Value>(text);
    assert!(!(is_shallow && json.is_ok_and(|json| json.is_object())));
});
