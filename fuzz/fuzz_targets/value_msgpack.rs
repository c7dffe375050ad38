//! Whatever decodes must hash without a panic, and survive a round trip.

#![no_main]

use terraform_provider_trigger::value::{Canonical, Comparison, Type, msgpack};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(value) = msgpack::decode(bytes, &Type::Dynamic) else { return };
    let again = msgpack::decode(&msgpack::encode(&value), &Type::Dynamic).unwrap();
    assert_eq!(again, value);

    let canonical = Canonical::new(&value, &[]);
    assert_eq!(canonical.hash().is_some(), canonical.compare(&canonical) == Comparison::Same);
});
