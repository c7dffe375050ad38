//! Whatever is read from JSON must be something that can be sent to the CLI.

#![no_main]

use terraform_provider_trigger::value::{Canonical, Type, json, msgpack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for value in
        [json::decode(bytes, &Type::Dynamic), json::decode_untyped(bytes)].into_iter().flatten()
    {
        assert!(Canonical::new(&value, &[]).hash().is_some());
        assert_eq!(msgpack::decode(&msgpack::encode(&value), &Type::Dynamic), Ok(value));
    }
});
