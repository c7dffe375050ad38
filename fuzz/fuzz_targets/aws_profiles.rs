//! An AWS config file. No line, however broken, may hide or alter the profile after it.

#![no_main]

use terraform_provider_trigger::backend::aws::ini;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sections = ini::parse(&format!("{text}\n[profile last]\n  key = value\n"));
    assert_eq!(sections["profile last"]["key"], "value");
    if !text.contains('\r') {
        assert_eq!(ini::parse(&text.replace('\n', "\r\n")), ini::parse(text));
    }
});
