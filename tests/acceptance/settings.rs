//! `ignore`, `on_unknown`, `on_change` and `approve`.

use support::Action::{Replace, Update};
use support::{Project, json};

use crate::{FIRES, ONLY_PARENT, PARENT_AND_FIRES, sha256, trigger};

#[test]
fn an_ignored_field_never_fires_known_or_unknown() {
    let project = Project::applied(&trigger(
        r#"triggers = { id = "a", tags = { at = 1 }, etag = trigger_replace.parent.id }
           ignore   = ["tags.at", "etag"]"#,
    ));
    project.edit("at = 1", "at = 2").plan().does_nothing();
    project.set("generation", 2).plan().replaces(ONLY_PARENT);
    project.apply_saved();

    project.edit(r#"id = "a""#, r#"id = "b""#).plan().replaces(FIRES);
}

#[test]
fn an_ignored_field_cannot_fire_by_reordering_a_set() {
    let project = Project::applied(&trigger(
        r#"triggers = toset([{ at = "1", name = "b" }, { at = "2", name = "a" }])
           ignore   = ["*.at"]"#,
    ));
    project.edit(r#"at = "1""#, r#"at = "3""#).plan().does_nothing();
    project
        .edit(r#"at = "3""#, "at = local.server_id")
        .set("generation", 2)
        .plan()
        .replaces(ONLY_PARENT);
}

#[test]
fn removing_an_ignored_path_fires_only_if_it_changed() {
    let project =
        Project::applied(&trigger("triggers = { a = 1, b = 1 }\nignore = [\"a\", \"b\"]"));
    project.edit("b = 1", "b = 2").apply();

    project.edit(r#"["a", "b"]"#, r#"["b"]"#).plan().does_nothing();
    project.edit(r#"["b"]"#, "[]").plan().replaces(FIRES);
}

#[test]
fn an_ignored_path_that_matches_nothing_warns() {
    let project = Project::new(&trigger("triggers = { tags = {} }\nignore = [\"tags\", \"tgas\"]"));
    project.plan().says("Ignored path matches nothing").says(r#"nothing at "tgas"."#);
}

#[test]
fn an_ignored_path_that_lacks_its_parent_is_completed() {
    let project =
        Project::new(&trigger("triggers = { db = [{ tags = {} }] }\nignore = [\"tags\"]"));
    project.plan().says(r#"It lacks its parent: write "*.*.tags""#);
    project.edit(r#"["tags"]"#, r#"["*.*.tags"]"#).plan().never_says("Warning");
}

#[test]
fn each_held_instance_has_its_own_warning() {
    let project = Project::applied(
        "resource \"trigger_replace\" \"t\" {\ncount = 20\ntriggers = 1\non_change = \"hold\"\n}",
    );
    let plan = project.edit("triggers = 1", "triggers = 2").plan();
    assert_eq!(plan.text.matches("Warning: Replacement held").count(), 20);
    plan.says("with trigger_replace.t[19]").never_says("similar warning");
}

#[test]
fn a_hold_on_a_parent_that_keeps_its_id_says_how_to_replace_in_time() {
    let project = Project::applied(&trigger("triggers = local.server_id\non_change = \"hold\""));
    project
        .set("generation", 2)
        .plan()
        .says("nothing is left to approve")
        .never_says("pending hash");
    project.plan_with(&["-replace=trigger_replace.t"]).replaces(PARENT_AND_FIRES);
}

#[test]
fn changing_only_settings_plans_nothing() {
    let project = Project::applied(&trigger("triggers = { a = 1 }"));
    let settings = "triggers = { a = 1 }\nignore = [\"a\"]\non_unknown = \"defer\"\non_change = \"hold\"\napprove = \"0123abcd\"";
    project.configure(&trigger(settings)).plan().does_nothing().says("No changes");

    project.apply_with(&["-replace=trigger_replace.t"]);
    project.configure(&trigger("triggers = { a = 1 }")).plan().does_nothing().says("No changes");
}

#[test]
fn defer_lets_a_value_come_out_the_same() {
    let project =
        Project::applied(&trigger("triggers = { id = local.server_id }\non_unknown = \"defer\""));

    project.set("generation", 2).plan().replaces(ONLY_PARENT).says("Replacement deferred");
    project.apply_saved();

    project.plan().does_nothing().never_says("Warning");
}

#[test]
fn defer_fires_in_the_next_plan_if_the_value_did_change() {
    let project =
        Project::applied(&trigger("triggers = trigger_replace.parent.id\non_unknown = \"defer\""));
    // Marking it sensitive makes the CLI plan an update, and so plan again during apply.
    project.edit(
        "triggers = trigger_replace.parent.id",
        "triggers = sensitive(trigger_replace.parent.id)",
    );
    project
        .set("generation", 2)
        .plan()
        .does(&[("trigger_replace.parent", Replace), ("trigger_replace.t", Update)]);
    project.apply_saved();

    project.plan_with(&["-refresh=false"]).does_nothing().says("without -refresh=false");
    project.plan().replaces(FIRES);
}

#[test]
fn defer_fires_at_once_if_a_known_part_differs() {
    let project = Project::applied(&trigger(
        "triggers = [local.server_id, var.generation]\non_unknown = \"defer\"",
    ));
    project.set("generation", 2).plan().replaces(PARENT_AND_FIRES);
    project.apply_saved();
}

#[test]
fn accept_adds_a_value_without_firing() {
    let project = Project::applied(&trigger("triggers = { a = 1 }"));
    let before = project.state("trigger_replace.t");

    project
        .configure(&trigger("triggers = { a = 1, b = 2 }\non_change = \"accept\""))
        .plan()
        .does(&[("trigger_replace.t", Update)]);
    project.apply_saved();

    let after = project.state("trigger_replace.t");
    assert_eq!(after["triggers"]["value"], json!({"a": 1, "b": 2}));
    assert_eq!(
        [&after["id"], &after["hash"], &after["version"]],
        [&before["id"], &before["hash"], &before["version"]]
    );
    project.edit("on_change = \"accept\"", "").plan().does_nothing();
    project.edit("b = 2", "b = 3").plan().replaces(FIRES);
}

#[test]
fn a_null_recorded_under_accept_can_be_held() {
    let project = Project::applied(&trigger(
        "triggers = tolist([tostring(null)])[local.zero]\non_change = \"accept\"",
    ));
    project.set("generation", 2).apply();
    project.plan().does_nothing();

    project
        .configure(&trigger("triggers = \"new\"\non_change = \"hold\""))
        .plan()
        .does_nothing()
        .says("Replacement held");
}

#[test]
fn a_hold_serves_the_old_value_until_that_very_change_is_approved() {
    let project = Project::applied(
        &(trigger("triggers = var.image\non_change = \"hold\"\napprove = var.approve")
            + r#"
            variable "image" { default = "v1" }
            variable "approve" { default = "" }
            output "image" { value = trigger_replace.t.triggers }"#),
    );
    let [v2, v3] = [r#""v2""#, r#""v3""#].map(sha256);

    project.set("image", "v2").plan().does_nothing().says("Replacement held").says(&v2);
    project.apply();
    assert_eq!(project.output("image"), "v1");

    project
        .set("approve", v2.split_at(8).0)
        .set("image", "v3")
        .plan()
        .does_nothing()
        .says(&v3)
        .says("\"approve\" does not match");

    project
        .set("image", "v2")
        .plan_with(&["-refresh=false"])
        .does_nothing()
        .says("without -refresh=false");
    project.plan().replaces(FIRES);
    project.apply_saved();
    assert_eq!(project.output("image"), "v2");
    project.set("image", "v3").plan().says("still that of the last change");
}

#[test]
fn an_unknown_value_is_held_even_if_its_hash_is_approved() {
    let project = Project::applied(&trigger("triggers = \"old\"\non_change = \"hold\""));
    let approved =
        format!("triggers = sensitive(local.server_id)\napprove = \"{}\"", sha256(r#""server-1""#));
    let plan = project.edit("triggers = \"old\"", &approved).set("generation", 2).plan();
    plan.does(&[("trigger_replace.parent", Replace), ("trigger_replace.t", Update)])
        .says("cannot be approved");
    project.apply_saved();

    project.plan().replaces(FIRES);
}

#[test]
fn replace_and_taint_bypass_a_hold() {
    let project = Project::applied(&trigger("triggers = 1\non_change = \"hold\""));
    project
        .edit("triggers = 1", "triggers = 2")
        .plan_with(&["-replace=trigger_replace.t"])
        .replaces(FIRES);
    project.run(&["taint", "trigger_replace.t"]);
    project.plan().replaces(FIRES);
}

#[test]
fn a_mistyped_setting_is_refused_at_validate_with_the_valid_forms() {
    let project = Project::new(&trigger(""));
    for (setting, advice) in [
        (r#"on_change = "Hold""#, r#"one of "replace", "hold", "accept""#),
        (r#"on_unknown = "wait""#, r#"one of "replace", "defer""#),
        (r#"approve = "abc""#, "8 to 64 hex digits"),
        (r#"ignore = [local.server_id, "a..b"]"#, r#"a["dotted.key"]"#),
        ("ignore = [null]", "none may be null"),
    ] {
        project.configure(&trigger(setting)).validate_fails().says(advice).says(setting);
    }
    project.configure(&trigger(r#"approve = "0123abcd""#)).run(&["validate"]).says("has no effect");
}

#[test]
fn a_setting_must_be_known_at_plan() {
    let project = Project::new(&trigger("ignore = [local.server_id]"));
    project.run(&["validate"]);
    project.plan_fails().says(r#""ignore" must be known at plan"#);
}
