//! `trigger_replace` with its default settings: its recipes, and what the CLI makes of it.

use support::Action::{Create, Replace, Update};
use support::{Project, json};

use crate::{CHILD, FIRES, PARENT_AND_FIRES, sha256, trigger};

#[test]
fn a_variable_fires_and_the_plan_shows_why() {
    let project = Project::applied(
        &(trigger("triggers = var.image") + r#"variable "image" { default = "v1" }"#),
    );

    let plan = project.set("image", "v2").plan();

    plan.replaces(FIRES).says(r#""v1" -> "v2""#).says("# forces replacement");
    assert_eq!(plan.forced_by("trigger_replace.t"), ["hash", "triggers"]);
    assert_eq!(plan.change("trigger_replace.t")["after"]["hash"], sha256(r#""v2""#));
}

#[test]
fn a_module_output_fires() {
    let project = Project::empty();
    project.module("network", r#"output "vpc_id" { value = "vpc-1" }"#);
    project.module(
        ".",
        &(trigger("triggers = module.network") + r#"module "network" { source = "./network" }"#),
    );
    project.init().apply();

    project.module("network", r#"output "vpc_id" { value = "vpc-2" }"#).plan().replaces(FIRES);
}

#[test]
fn a_data_source_fires() {
    let main = trigger("triggers = data.trigger_files.app")
        + r#"data "trigger_files" "app" { path = "app" }"#;
    let project = Project::new(&main);
    project.write("app/main.py", "one").apply();
    project.plan().does_nothing();

    project.write("app/main.py", "two").plan().replaces(FIRES);
}

#[test]
fn each_instance_of_count_and_for_each_fires_alone() {
    let project = Project::applied(
        r#"
        variable "images" { default = { api = "v1", web = "v1" } }
        resource "trigger_replace" "by_key" {
          for_each = var.images
          triggers = each.value
        }
        resource "trigger_replace" "by_index" {
          count    = 2
          triggers = values(var.images)[count.index]
        }
        resource "trigger_replace" "child" {
          for_each = var.images
          lifecycle { replace_triggered_by = [trigger_replace.by_key[each.key].id] }
        }"#,
    );

    project.set("images", json!({"api": "v1", "web": "v2"})).plan().replaces(&[
        r#"trigger_replace.by_key["web"]"#,
        r#"trigger_replace.child["web"]"#,
        "trigger_replace.by_index[1]",
    ]);
}

#[test]
fn create_before_destroy_is_followed() {
    let project = Project::new(&trigger("triggers = local.server_id"));
    project.edit("lifecycle { replace_triggered_by = [trigger_replace.t.id] }", "lifecycle {\ncreate_before_destroy = true\nreplace_triggered_by = [trigger_replace.t.id]\n}").apply();

    let plan = project.set("generation", 2).plan();

    assert_eq!(
        plan.replaces(PARENT_AND_FIRES).change("trigger_replace.child")["actions"],
        json!(["create", "delete"])
    );
    project.apply_saved();
    project.plan().does_nothing();
}

#[test]
fn import_says_to_create_instead() {
    let project = Project::new(&trigger(""));
    project.attempt(&["import", "trigger_replace.t", "x"]).failed().says("nothing to import");
}

mod every_cli {
    use super::*;

    #[test]
    fn a_parent_recreated_under_the_same_id_replaces_its_child_in_one_apply() {
        let project = Project::applied(&trigger("triggers = local.server_id"));
        let before = project.state("trigger_replace.t");

        project.set("generation", 2).plan().replaces(PARENT_AND_FIRES);
        project.apply();

        let after = project.state("trigger_replace.t");
        assert_eq!(after["hash"], before["hash"]);
        assert_ne!(after["id"], before["id"]);
        assert_ne!(after["version"], before["version"]);
        assert!((1..=i64::from(i32::MAX)).contains(&after["version"].as_i64().unwrap()));
        project.plan().does_nothing();
    }

    #[test]
    fn an_unknown_string_may_turn_out_null() {
        let project = Project::applied(&trigger("triggers = tolist([tostring(null)])[local.zero]"));
        project.set("generation", 2).plan().replaces(PARENT_AND_FIRES);
        project.apply_saved();
        project.plan().does_nothing();
    }

    #[test]
    fn a_trigger_that_is_applied_before_it_is_wired_in_replaces_nothing() {
        let project = Project::applied(r#"resource "trigger_replace" "child" {}"#);
        let new = "resource \"trigger_replace\" \"t\" { triggers = 1 }";
        project
            .configure(&format!("{}\n{new}", project.read("main.tf")))
            .plan()
            .does(&[("trigger_replace.t", Create)]);
        project.apply_saved();
        project.configure(&format!("{CHILD} {new}")).plan().does_nothing();
    }

    #[test]
    fn making_a_value_sensitive_does_not_fire() {
        let project = Project::applied(&trigger("triggers = 1"));
        project
            .edit("triggers = 1", "triggers = sensitive(1)")
            .plan()
            .does(&[("trigger_replace.t", Update)]);
        project
            .edit("sensitive(1)", "sensitive(2)")
            .plan()
            .does(&[("trigger_replace.t", Replace), ("trigger_replace.child", Replace)]);
    }

    #[test]
    fn ignore_changes_is_honoured() {
        for ignored in ["[triggers]", "all"] {
            let project = Project::applied(&trigger(&format!(
                "triggers = 1\nlifecycle {{ ignore_changes = {ignored} }}"
            )));
            project.edit("triggers = 1", "triggers = 2").plan().does_nothing();
        }
    }
}
