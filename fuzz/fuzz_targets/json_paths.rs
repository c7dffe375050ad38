//! A line with a probe's path, then JSON. What it finds reads as its own text, and compacting
//! the JSON keeps its meaning.

#![no_main]

use serde_json::Value;
use terraform_provider_trigger::{Json, JsonPath};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (path, json) = text.split_once('\n').unwrap_or((text, "{}"));
    let (Ok(path), Ok(body)) = (path.parse::<JsonPath>(), Json::parse(json.as_bytes(), "", ""))
    else {
        return;
    };
    let found = body.find(&path);
    assert!(!found.is_empty());
    for value in found.into_iter().flatten() {
        assert!(value.is_collection() || value.reads_as(&value.text()));
    }
    let read = |text: &str| serde_json::from_str::<Value>(text).ok();
    let original = read(json);
    assert!(original.is_none() || original == read(&body.compact()));
});
