//! `trigger_rollout` and `trigger_checkpoint`. The fleet's stories are in `tests/stories`.

use support::{Project, json};

use crate::PARENT;

const CHECKPOINT: &str = r#"
    resource "trigger_checkpoint" "c" {
      progress    = trigger_rollout.r.progress
      acknowledge = var.acknowledge
    }"#;
const UNFINISHED: &str = "The last batch did not finish";

fn main_tf(body: &str) -> String {
    format!(
        "{PARENT}{CHECKPOINT}
         variable \"value\" {{ default = \"v1\" }}
         variable \"paused\" {{ default = false }}
         variable \"acknowledge\" {{ default = null }}
         resource \"trigger_rollout\" \"r\" {{\npaused = var.paused\n{body}\n}}"
    )
}

fn applied(publish: &str) -> Project {
    Project::applied(&main_tf(&format!("publish = {publish}\nmembers = [\"c\", \"b\", \"a\"]")))
}

/// The members' values in rollout order, `pending` and `done`.
fn status(project: &Project) -> serde_json::Value {
    let saved = project.state("trigger_rollout.r");
    json!([
        (["c", "b", "a"].map(|name| &saved["published"]["value"][name])),
        saved["pending"],
        saved["done"]
    ])
}

#[test]
fn it_goes_in_the_order_of_members_and_closes_in_one_more_apply() {
    let project = applied("var.value");
    project.plan().does_nothing();
    for expected in [
        json!([["v2", "v1", "v1"], ["b", "a"], false]),
        json!([["v2", "v2", "v1"], ["a"], false]),
        json!([["v2", "v2", "v2"], [], false]),
        json!([["v2", "v2", "v2"], [], true]),
    ] {
        project.set("value", "v2").apply().never_says("Warning");
        assert_eq!(status(&project), expected);
    }
    project.plan().does_nothing();
    assert!(!project.state("trigger_checkpoint.c").to_string().contains("v2"));
}

#[test]
fn a_value_may_change_its_type_and_only_its_hash_counts() {
    let project = applied("var.value");
    project.set("value", json!({"ports": [80, 0.1]})).apply();
    assert_eq!(status(&project)[0], json!([{"ports": [80, 0.1]}, "v1", "v1"]));
    for _ in 0..3 {
        project.apply();
    }
    project
        .edit("publish = var.value", "publish = { ports = tolist(var.value.ports), more = null }")
        .apply();
    assert_eq!(status(&project)[2], true);
    project.plan().does_nothing();
}

#[test]
fn an_unknown_value_goes_to_the_first_batch_and_may_come_out_the_same() {
    let project = applied("tolist([var.value])[local.zero]");
    let plan = project.set("generation", 2).plan();
    assert_eq!(
        plan.change("trigger_rollout.r")["after"]["published"],
        json!({"a": "v1", "b": "v1"})
    );
    project.apply_saved();
    project.plan().does_nothing();

    project.set("generation", 3).set("value", "v2").apply();
    assert_eq!(status(&project), json!([["v2", "v1", "v1"], ["b", "a"], false]));

    project
        .set("generation", 4)
        .plan_fails()
        .says("must be known while a rollout is open")
        .says("paused = true");
    project.apply_with(&["-var=paused=true"]);
    assert_eq!(status(&project)[1], json!(["b", "a"]));
    project.apply();
    assert_eq!(status(&project)[1], json!(["a"]));
}

#[test]
fn a_pause_holds_even_the_first_batch() {
    let project = applied("var.value");
    project.set("value", "v2").set("paused", true).apply();
    assert_eq!(status(&project), json!([["v1", "v1", "v1"], ["c", "b", "a"], false]));
    project.plan().does_nothing();
    project.set("paused", false).apply();
    assert_eq!(status(&project)[1], json!(["b", "a"]));
}

#[test]
fn a_token_acknowledges_one_batch() {
    let project = applied("var.value");
    project.set("value", "v2").apply_with(&["-target=trigger_rollout.r"]);
    let token =
        project.plan_fails().says(UNFINISHED).says("Its members: \"c\".").token("acknowledge");
    project.save_plan(&["-refresh=false"]).failed().says(UNFINISHED);

    project.set("acknowledge", token).apply();
    project.apply_with(&["-target=trigger_rollout.r"]);
    project.plan_fails().says("Its members: \"a\".");
    project.run(&["destroy", "-auto-approve", "-refresh=false"]);
}

#[test]
fn a_new_checkpoint_takes_only_a_first_batch_or_a_closed_rollout() {
    let project = applied("var.value");
    let forget = || project.run(&["state", "rm", "trigger_checkpoint.c"]);
    forget();
    project.set("value", "v2").apply();
    forget();
    project.plan_fails().says("This checkpoint is new");
    project.apply_with(&["-var=paused=true"]);
    for _ in 0..3 {
        project.apply();
    }
    forget();
    project.apply();
    project.plan().does_nothing();
}

#[test]
fn a_rollout_that_starts_afresh_does_not_change_every_member_unasked() {
    const AT_ONCE: &str = "Every member would get the value at once";
    const REPLACE: &[&str] = &["-replace=trigger_rollout.r"];
    let project = applied("var.value");
    project.apply_with(REPLACE);
    project.set("value", "v2").save_plan(REPLACE).failed().says(AT_ONCE);

    project.apply();
    project.edit("\"trigger_rollout\" \"r\"", "\"trigger_rollout\" \"s\"");
    project.edit("trigger_rollout.r", "trigger_rollout.s").plan_fails().says(AT_ONCE);
    project
        .write("moved.tf", "moved {\nfrom = trigger_rollout.r\nto = trigger_rollout.s\n}")
        .apply();
    assert_eq!(project.state("trigger_rollout.s")["pending"], json!(["a"]));

    project.run(&["state", "rm", "trigger_rollout.s"]);
    project.set("acknowledge", project.plan_fails().says(AT_ONCE).token("acknowledge")).apply();
    project.plan().does_nothing();

    // The plan cannot see this one, and the apply must not refuse after the members have changed.
    project.edit("= var.value", "= tolist([var.value])[local.zero]");
    project.set("value", "v3").set("generation", 2).apply_with(&["-replace=trigger_rollout.s"]);
    project.plan().does_nothing();
}

#[test]
fn mistakes_are_refused_with_the_valid_form() {
    let project = Project::new(&main_tf("publish = 1\nmembers = []"));
    project.apply();
    for (body, advice) in [
        ("members = [\"a\", \"b\", \"a\"]", "index 2 is a repeat"),
        ("members = [null]", "none may be null"),
        ("members = []\nbatches = [\"0%\"]", "as in [1, \"25%\"]"),
        ("members = []\nbatches = [0]", "as in [1, \"25%\"]"),
        ("members = []\nbatches = [1.5]", "as in [1, \"25%\"]"),
        ("members = []\nbatches = [\"101%\"]", "as in [1, \"25%\"]"),
        ("members = []\nbatches = []", "at least one size"),
    ] {
        project.configure(&main_tf(&format!("publish = 1\n{body}"))).validate_fails().says(advice);
    }
    project
        .configure(&main_tf("publish = 1\nmembers = [timestamp()]"))
        .plan_fails()
        .says("must be known at plan");
    project
        .edit("trigger_rollout.r.progress", "\"50%\"")
        .validate_fails()
        .says("trigger_rollout.NAME.progress");
}
