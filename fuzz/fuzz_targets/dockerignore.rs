//! A line with a file's path, then rules. No directory that holds a file to send may be skipped.

#![no_main]

use std::path::Path;

use terraform_provider_trigger::Dockerignore;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (file, rules) = text.split_once('\n').unwrap_or(("a/b", text));
    let is_relative = file.split('/').all(|name| !matches!(name, "" | "." | ".."));
    let (true, Ok(rules)) = (is_relative, Dockerignore::parse(rules)) else {
        return;
    };
    let file = Path::new(file);
    if !rules.excludes(file) {
        assert!(!file.ancestors().skip(1).any(|directory| rules.skips(directory, true)));
    }
});
