//! Inputs that are too large to keep in the repository.

use serde_json::json;

/// A state with an output `release`, placed last so that no reader can stop early.
/// Its resources are all data sources, so `absent` must look at each.
pub fn state_of_200_mb() -> String {
    let attributes: serde_json::Map<_, _> =
        (0..20).map(|index| (format!("attribute_{index}"), json!("x".repeat(20)))).collect();
    let resource = format!(
        "{:#}",
        json!({"mode": "data", "type": "t", "instances": [{"attributes": attributes}]})
    );
    let resources = vec![resource.as_str(); 200_000_000 / resource.len()].join(",\n");
    let outputs = json!({"release": {"value": "v1", "type": "string"}});
    format!("{{\"version\": 4, \"resources\": [{resources}], \"outputs\": {outputs}}}")
}
