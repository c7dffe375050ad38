//! A PostgreSQL connection string or password file. Quoted, any value must come back as it was.

#![no_main]

use terraform_provider_trigger::backend::pg::conn_str;

libfuzzer_sys::fuzz_target!(|text: &str| {
    conn_str::parse(text);
    conn_str::password(text, ["db", "5432", "app", "me"]);

    let quoted = text.replace('\\', "\\\\").replace('\'', "\\'");
    let keywords = conn_str::parse(&format!("password='{quoted}' host=db")).unwrap();
    assert_eq!(Vec::from_iter(keywords.values()), ["db", text]);
});
