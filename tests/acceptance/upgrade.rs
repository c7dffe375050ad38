//! The promise that state written by a release opens in every later one, and plans nothing.
//!
//! Each folder in `tests/fixtures/state` is a configuration and the state that a release wrote for
//! it. Add a folder for each new schema version, and never change an old one.

use serde_json::Value;
use support::Project;
use terraform_provider_trigger::provider;

fn opened(fixture: &str) -> Project {
    let project = Project::copy_of(&format!("tests/fixtures/state/{fixture}"));
    project.write("terraform.tfstate", project.read("state.json")).init();
    project
}

fn instances(state: &str) -> Vec<(Value, Value)> {
    let resources = state.parse::<Value>().unwrap()["resources"].take();
    resources
        .as_array()
        .unwrap()
        .iter()
        .map(|resource| (resource["type"].clone(), resource["instances"][0].clone()))
        .collect()
}

#[track_caller]
fn assert_opens_whole(fixture: &str) {
    let project = opened(fixture);
    project.plan().does_nothing().never_says("Warning");
    project.apply_saved();
    let attributes = |file| {
        instances(&project.read(file))
            .into_iter()
            .map(|(_, mut saved)| saved["attributes"].take())
            .collect::<Vec<_>>()
    };
    assert_eq!(attributes("terraform.tfstate"), attributes("state.json"));
}

#[test]
fn version_0_opens_whole() {
    assert_opens_whole("v0");
}

#[test]
fn todays_schemas_have_a_fixture() {
    for schema in provider::resource_schemas() {
        let saved = instances(&opened(&format!("v{}", schema.version)).read("state.json"));
        assert!(
            saved
                .iter()
                .any(|(kind, saved)| kind == schema.name
                    && saved["schema_version"] == schema.version)
        );
    }
}

mod since_1_11 {
    #[test]
    fn version_0_with_a_secret_and_a_move_opens_whole() {
        super::assert_opens_whole("v0-secret-moved");
    }
}
