//! No text may panic the parser of any argument: durations, addresses, URLs, patterns and the rest.

#![no_main]

use terraform_provider_trigger::provider::{data_source_schemas, resource_schemas};
use terraform_provider_trigger::value::{Type, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let bodies = resource_schemas().chain(data_source_schemas()).map(|schema| &schema.block);
    let bodies =
        bodies.flat_map(|body| body.blocks.iter().map(|nested| nested.block).chain([body]));
    for attribute in bodies.flat_map(|body| body.attributes) {
        attribute.validate(&match (attribute.ty)() {
            Type::List(_) => Value::List(vec![text.into()]),
            Type::Map(_) => Value::Map([(text.to_owned(), text.into())].into()),
            _ => text.into(),
        });
    }
});
