//! The promise that state written by a release opens in every later one, and plans nothing.
//!
//! Each folder in `tests/fixtures/state` is a configuration and the state that a release wrote for
//! it. Add a folder for each release, and never change an old one.

use serde_json::Value;
use support::{Action, Project, json, tools};
use terraform_provider_trigger::provider;

use crate::sha256;

/// Each fixture, with the SHA-256 of its `main.tf` followed by its `state.json`.
const FROZEN: [(&str, &str); 4] = [
    ("v0", "ae96c9fa82ec51451d1574dc54ce6c86e5bb3d9789df800315c7b44976fac7cb"),
    ("v0-lifecycle", "053ee765b716c1bf5d07dab855995b1e66b615783a6053b10e4ebc4f5c079d00"),
    ("v0-secret-moved", "361d2283cf206c4a6c4980407762b5a18dba656ba2d87100c3c4cd059af87c07"),
    ("v0-set-order", "6996fc01a36cece16511946847f7f448ef359ec119a998a5af68400ffb922cc0"),
];

fn read(fixture: &str, file: &str) -> String {
    std::fs::read_to_string(tools::root().join("tests/fixtures/state").join(fixture).join(file))
        .unwrap()
}

/// Each instance, with its type.
fn instances(state: &str) -> Vec<(Value, Value)> {
    let resources = state.parse::<Value>().unwrap()["resources"].take();
    let resources = resources.as_array().unwrap().iter();
    resources.map(|resource| (resource["type"].clone(), resource["instances"][0].clone())).collect()
}

/// Whether `now` has all that `released` has. An attribute that was added must be null or empty.
fn holds(now: &Value, released: &Value) -> bool {
    match (now, released) {
        (Value::Object(now), Value::Object(released)) => {
            let is_unset = |value: &Value| value.is_null() || *value == json!([]);
            released.keys().all(|name| now.contains_key(name))
                && now.iter().all(|(name, value)| {
                    released.get(name).map_or(is_unset(value), |old| holds(value, old))
                })
        }
        (Value::Array(now), Value::Array(released)) => {
            now.len() == released.len()
                && now.iter().zip(released).all(|(now, old)| holds(now, old))
        }
        _ => now == released,
    }
}

fn open(fixture: &str) -> Project {
    let project = Project::copy_of(&format!("tests/fixtures/state/{fixture}"));
    project.write("terraform.tfstate", read(fixture, "state.json"));
    project.at("2026-01-02T00:00:00Z").init();
    project
}

#[track_caller]
fn assert_opens_whole(fixture: &str) {
    let project = open(fixture);
    let mut released: Value = read(fixture, "state.json").parse().unwrap();
    for refresh in ["-refresh=true", "-refresh=false"] {
        let plan = project.write("terraform.tfstate", released.to_string()).plan_with(&[refresh]);
        let warnings = plan.does_nothing().text.matches("Warning").count();
        assert_eq!(warnings, 1, "only of the clock: {}", plan.text);
        project.apply_saved();

        let now = instances(&project.read("terraform.tfstate"));
        let resources = released["resources"].as_array_mut().unwrap();
        assert_eq!(now.len(), resources.len());
        for ((_, now), resource) in now.iter().zip(resources) {
            let released = &mut resource["instances"][0];
            assert!(holds(&now["attributes"], &released["attributes"]), "{now}\n{released}");
            // The CLI's own list of what it hides, which only a refresh brings up to date.
            released["sensitive_attributes"] = now["sensitive_attributes"].clone();
        }
    }
}

/// Without a refresh, a newer CLI plans an update wherever a sensitive argument is not yet on its list.
#[test]
fn what_the_cli_updates_by_itself_keeps_every_value() {
    let plan = open("v0").plan_with(&["-refresh=false"]);
    for resource in plan.json["resource_changes"].as_array().unwrap() {
        assert_eq!(resource["change"]["before"], resource["change"]["after"]);
    }
    assert!(plan.actions().values().all(|action| *action == Action::Update));
}

#[test]
fn the_release_with_guards_rollouts_and_rotations_opens_whole() {
    assert_opens_whole("v0-lifecycle");
}

#[test]
fn the_first_release_opens_whole() {
    assert_opens_whole("v0");
}

#[test]
fn no_released_fixture_has_changed() {
    let folders = std::fs::read_dir(tools::root().join("tests/fixtures/state")).unwrap();
    assert_eq!(folders.count(), FROZEN.len(), "add the new fixture to FROZEN");
    let found = FROZEN.map(|(fixture, _)| {
        (fixture, sha256(read(fixture, "main.tf") + &read(fixture, "state.json")))
    });
    assert_eq!(found, FROZEN.map(|(fixture, hash)| (fixture, hash.to_owned())));
}

#[test]
fn todays_schemas_have_a_fixture() {
    let saved: Vec<_> =
        FROZEN.iter().flat_map(|(fixture, _)| instances(&read(fixture, "state.json"))).collect();
    for schema in provider::resource_schemas() {
        let is_it = |(kind, saved): &(Value, Value)| {
            kind == schema.name && saved["schema_version"] == schema.version
        };
        assert!(saved.iter().any(is_it), "{}", schema.name);
    }
}

mod since_1_11 {
    #[test]
    fn the_first_release_with_a_secret_and_a_move_opens_whole() {
        super::assert_opens_whole("v0-secret-moved");
    }

    #[test]
    fn sets_that_the_first_release_ordered_wrongly_do_not_fire() {
        super::assert_opens_whole("v0-set-order");
    }
}
