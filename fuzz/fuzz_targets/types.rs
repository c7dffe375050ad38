//! Whatever parses as a type must survive a round trip.

#![no_main]

use terraform_provider_trigger::value::Type;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(ty) = Type::from_json(bytes) {
        assert_eq!(Type::from_json(&ty.to_json()), Ok(ty));
    }
});
