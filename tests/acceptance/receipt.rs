//! `trigger_receipt`, in each way that the CLI forgets a replacement.

use support::Action::{Create, Replace, Update};
use support::Project;

use crate::PARENT;

const LOST: &str = "A replacement may have been lost";

/// The dependent's id survives its replacement, and `module_gate.step` can fail between the two.
fn applied(create_before_destroy: bool) -> Project {
    let project = Project::new(&format!(
        r#"{PARENT}
        variable "acknowledge" {{ default = null }}
        resource "trigger_replace" "t" {{ triggers = var.generation }}
        resource "module_gate" "step" {{
          provider = trigger
          upstream = trigger_replace.t.id
          timeout  = "0s"
          file {{ path = "healthy" }}
        }}
        resource "trigger_replace" "child" {{
          depends_on = [module_gate.step]
          lifecycle {{
            create_before_destroy = {create_before_destroy}
            replace_triggered_by  = [trigger_replace.t.id]
          }}
        }}
        resource "trigger_receipt" "r" {{
          trigger_id  = trigger_replace.t.id
          dependents  = {{ child = ["same-id"][length(substr(trigger_replace.child.id, 0, 0))] }}
          acknowledge = var.acknowledge
        }}"#
    ));
    project.write("healthy", "").apply();
    project
}

fn after_targeted_apply(create_before_destroy: bool) -> Project {
    let project = applied(create_before_destroy);
    project
        .set("generation", 2)
        .apply_with(&["-target=module_gate.step", "-target=trigger_replace.parent"]);
    project
}

fn after_failed_apply(create_before_destroy: bool) -> Project {
    let project = applied(create_before_destroy);
    std::fs::remove_file(project.path("healthy")).unwrap();
    project.set("generation", 2).apply_fails();
    project.write("healthy", "");
    project
}

#[test]
fn a_clean_apply_never_alarms() {
    for create_before_destroy in [false, true] {
        let project = applied(create_before_destroy);
        project.set("generation", 2).apply().never_says("Warning");
        project.set("generation", 3).plan_with(&["-refresh=false"]).never_says("Warning");
        project.apply_saved().never_says("Warning");
        project.plan().does_nothing();
    }
}

#[test]
fn without_a_receipt_the_replacement_is_lost() {
    let project = after_targeted_apply(true);
    project.plan_with(&["-target=trigger_replace.child"]).does_nothing().says("No changes");
}

#[test]
fn each_forgotten_replacement_stops_the_next_plan() {
    for project in
        [after_targeted_apply(false), after_targeted_apply(true), after_failed_apply(true)]
    {
        project
            .plan_fails()
            .says(LOST)
            .says(r#"may not have been replaced: "child""#)
            .says("destroy -refresh=false");
        project.attempt(&["plan", "-refresh=false"]).failed().says(LOST);
    }
}

#[test]
fn a_dependent_that_a_failed_apply_destroyed_is_simply_created() {
    let project = after_failed_apply(false);
    assert_eq!(project.plan().actions()["trigger_replace.child"], Create);
    project.apply_saved();
    project.plan().does_nothing();
}

/// An apply that fails between the old trigger and the new. It is left deposed, or not at all.
fn after_losing_the_trigger(create_before_destroy: bool) -> Project {
    let project = applied(create_before_destroy);
    let value = "jsondecode(trigger_replace.parent.id == \"\" ? \"\" : var.json)";
    project.edit(
        "\"t\" { triggers = var.generation }",
        &format!("\"t\" {{ triggers = {value} }}\nvariable \"json\" {{ default = \"1\" }}"),
    );
    project.apply();
    project.set("generation", 2).set("json", "{");
    if create_before_destroy {
        project.apply_fails();
    } else {
        project.attempt(&["apply", "-auto-approve", "-target=trigger_replace.t"]).failed();
    }
    project.set("json", "2");
    project
}

#[test]
fn however_the_trigger_left_state_the_plan_fails_until_it_is_repaired() {
    for create_before_destroy in [false, true] {
        let project = after_losing_the_trigger(create_before_destroy);
        let lost = project.read("terraform.tfstate");
        // The CLI comes to a deposed object in no fixed order.
        for options in [&[][..], &["-refresh=false"], &["-parallelism=1"]] {
            project
                .save_plan(options)
                .failed()
                .says(LOST)
                .says(r#"have missed that firing: "child""#);
        }

        project.apply_with(&["-replace=trigger_replace.child"]).never_says("Warning");
        project.plan().does_nothing();

        let child = project.write("terraform.tfstate", lost).state("trigger_replace.child");
        project.apply_with(&["-target=trigger_replace.t"]);
        project.apply_with(&["-replace=trigger_replace.t"]);
        assert_ne!(project.state("trigger_replace.child"), child);
        project.plan().does_nothing();
    }
}

#[test]
fn a_rename_is_cleared_by_moved_or_by_its_own_token() {
    let project = after_targeted_apply(false);
    project.set("acknowledge", project.state("trigger_replace.t")["id"].clone()).apply();
    project
        .edit("\"trigger_replace\" \"t\"", "\"trigger_replace\" \"u\"")
        .edit("trigger_replace.t.", "trigger_replace.u.");
    let token = project.plan_fails().says("add a moved block").token("acknowledge");

    project
        .write("moved.tf", "moved {\nfrom = trigger_replace.t\nto = trigger_replace.u\n}")
        .plan()
        .does_nothing();

    project.write("moved.tf", "").set("acknowledge", token).apply().never_says("Warning");
    project.plan().does_nothing();
}

#[test]
fn a_firing_with_a_dependent_that_is_known_and_unchanged_warns_and_goes_on() {
    const WARNING: &str = r#"planned with the same ids: "child""#;
    let project = applied(false);
    project.edit("[\"same-id\"][length(substr(trigger_replace.child.id, 0, 0))]", "\"same-id\"");
    project
        .set("generation", 2)
        .plan_with(&["-refresh=false"])
        .says(WARNING)
        .says("with one -replace, for the trigger");
    project.apply_saved().never_says("Warning");
    project.apply_with(&["-replace=trigger_replace.t"]).says(WARNING);
    for refresh in ["-refresh=true", "-refresh=false"] {
        project.run(&["taint", "trigger_replace.t"]);
        project.apply_with(&[refresh]).says(WARNING);
    }
}

#[test]
fn replacing_the_dependent_repairs_it() {
    let project = after_targeted_apply(true);
    project
        .plan_with(&["-replace=trigger_replace.child"])
        .does(&[("trigger_replace.child", Replace), ("trigger_receipt.r", Update)]);
    project.apply_saved();
    project.plan().does_nothing();
}

#[test]
fn replacing_the_trigger_repairs_it() {
    let project = after_failed_apply(true);
    assert_eq!(
        project.plan_with(&["-replace=trigger_replace.t"]).actions()["trigger_replace.child"],
        Replace
    );
    project.apply_saved().never_says("Warning");
    project.plan().does_nothing();
}

#[test]
fn acknowledging_the_id_in_the_error_repairs_that_firing_only() {
    let project = after_targeted_apply(false);
    let id = project.state("trigger_replace.t")["id"].clone();
    project.plan_fails().says(&format!("acknowledge = {id}"));

    project.set("acknowledge", id).plan().does(&[("trigger_receipt.r", Update)]);
    project.apply_saved();
    project.plan().does_nothing();

    project.set("generation", 3).apply_with(&["-target=trigger_replace.t"]);
    project.plan_fails().says(LOST);
}

#[test]
fn destroy_without_refresh_gets_past_it() {
    after_targeted_apply(false)
        .run(&["destroy", "-auto-approve", "-refresh=false"])
        .says("Destroy complete");
}

#[test]
fn a_trigger_from_elsewhere_at_least_warns_without_refresh() {
    let project = Project::applied(
        "resource \"trigger_receipt\" \"r\" {\ntrigger_id = \"one\"\ndependents = { a = \"1\" }\n}",
    );
    project.edit("one", "two").plan_fails().says(LOST);
    project.plan_with(&["-refresh=false"]).says("may not have been replaced");
}
