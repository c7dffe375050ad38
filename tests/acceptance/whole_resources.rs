//! Whole resources as values. `tests/real_providers` has the same under the AWS provider.

use support::Action::Update;
use support::{Project, json};

use crate::{FIRES, PARENT, gate, trigger};

const TAGS: &str = "variable \"tags\" {\ntype = map(string)\ndefault = null\n}\n";

#[test]
fn a_refresh_that_empties_null_tags_plans_nothing() {
    let project = Project::applied(&format!(
        r#"{}{TAGS}
        locals {{ role = {{ id = "app", tags = var.tags, tags_all = var.tags }} }}
        resource "module_gate" "g" {{
          provider = trigger
          upstream = {{ roles = [local.role] }}
        }}
        resource "trigger_guard" "g" {{
          protects = local.role
          deny     = "No."
        }}
        resource "trigger_rollout" "r" {{
          publish = local.role
          members = ["a"]
        }}
        resource "trigger_rotation" "r" {{ triggers = local.role }}"#,
        trigger("triggers = local.role")
    ));
    project.set("tags", json!({})).plan().does_nothing();
    project.set("tags", json!({"team": "a"})).plan_fails().says("The guard denies this");
}

#[test]
fn a_refresh_that_fills_in_zeros_fires_nothing_but_a_users_zero_does() {
    let project = Project::applied(
        r#"variable "unset" {
          type = object({
            note = optional(string), ttl = optional(number), open = optional(bool)
            tags = optional(map(string))
          })
          default = {}
        }
        resource "trigger_replace" "resource" { triggers = merge(var.unset, { id = 1, region = "a" }) }
        resource "trigger_replace" "module" { triggers = merge(var.unset, { id = 1 }) }"#,
    );
    let both = &["trigger_replace.module", "trigger_replace.resource"];
    for zero in [json!({"note": ""}), json!({"ttl": 0}), json!({"open": false})] {
        project.set("unset", zero).plan().replaces(&["trigger_replace.module"]);
    }
    for change in [json!({"open": true}), json!({"tags": {"team": ""}})] {
        project.set("unset", change).plan().replaces(both);
    }
    project.set("unset", json!({"ttl": 1})).apply();
    project.set("unset", json!({"ttl": 0})).plan().replaces(both);
}

#[test]
fn an_ignored_tag_does_not_fire_when_it_is_the_first() {
    let project = Project::applied(
        &(trigger("triggers = { id = 1, tags = var.tags }\nignore = [\"tags.scan\"]") + TAGS),
    );
    project.set("tags", json!({"scan": "today"})).plan().does_nothing();
    project.set("tags", json!({"team": "a"})).plan().replaces(FIRES);
}

#[test]
fn outside_a_resource_empty_is_still_not_null() {
    let project = Project::applied(&(trigger("triggers = { tags = var.tags }") + TAGS));
    project.set("tags", json!({})).plan().replaces(FIRES);
}

#[test]
fn a_gate_leaves_open_the_nulls_of_a_new_resource_but_not_those_of_a_module() {
    let project = Project::new(
        &(gate(
            "upstream = {
               id = local.server_id, peer = tostring(null)
               inner = [{ id = local.server_id, peer = tostring(null) }]
               queue = { id = local.server_id, policy = tostring(null), timeouts = null }
             }",
        ) + "resource \"trigger_replace\" \"peer\" { count = module_gate.g.upstream.peer == null ? 0 : 1 }"),
    );
    let plan = project.plan();
    assert_eq!(
        plan.change("module_gate.g")["after_unknown"]["upstream"],
        json!({"id": true, "inner": [{"id": true}], "queue": {"id": true, "policy": true}})
    );
    project.apply_saved();
    project.plan().does_nothing();
}

#[test]
fn a_null_that_stays_null_does_not_fire_through_an_ignored_id() {
    let body = "triggers = { id = local.server_id, note = tostring(null) }\nignore = [\"id\"]";
    let project = Project::applied(&trigger(body));
    project.set("generation", 2).plan().replaces(crate::ONLY_PARENT);
}

#[test]
fn accepting_a_new_resource_is_consistent() {
    let body = "triggers = { id = local.server_id, note = tostring(null) }\non_change = \"accept\"";
    let project =
        Project::applied(&format!("{PARENT}resource \"trigger_replace\" \"t\" {{\n{body}\n}}"));
    assert_eq!(project.set("generation", 2).plan().actions()["trigger_replace.t"], Update);
    project.apply_saved();
    project.plan().does_nothing();
}
