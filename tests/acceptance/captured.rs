//! Values that probes hand on, through a gate or `trigger_probe`.

use support::Action::{Replace, Update};
use support::{Project, json};

const MAIN: &str = r#"
    variable "release" { default = 1 }
    variable "enabled" { default = true }
    variable "override" { default = "" }
    resource "trigger_module_gate" "g" {
      upstream = var.release
      enabled  = var.enabled
      override = var.override
      timeout  = "0s"
      file { path = "ready" }
      command {
        argv    = ["cat", "status.json"]
        capture = { host = "ingress[type=DNS].name", ports = "ports" }
      }
    }
    resource "trigger_replace" "record" { triggers = try(trigger_module_gate.g.captured.host, null) }
"#;

const GATE: &str = "trigger_module_gate.g";

fn announce<'a>(project: &'a Project, host: &str) -> &'a Project {
    let status = json!({"ingress": [{"type": "DNS", "name": host}], "ports": [80, 443]});
    project.write("status.json", status.to_string())
}

mod every_cli {
    use super::*;

    #[test]
    fn values_are_read_when_the_gate_waits_and_stay_until_it_waits_again() {
        let project = Project::new(MAIN);
        let plan = project.set_file("ready", true).plan();
        assert_eq!(
            plan.change(GATE)["after_unknown"]["captured"],
            json!({"host": true, "ports": true})
        );
        announce(&project, "a.test").apply_saved();
        assert_eq!(project.state(GATE)["captured"], json!({"host": "a.test", "ports": "[80,443]"}));

        announce(&project, "b.test").set("enabled", false).plan().does(&[(GATE, Update)]);
        let plan = project.set("enabled", true).set("release", 2).plan();
        plan.does(&[(GATE, Replace), ("trigger_replace.record", Replace)]).never_says("b.test");
        project.apply_saved();
        assert_eq!(project.state("trigger_replace.record")["triggers"]["value"], "b.test");

        project.set("enabled", false).set("release", 3).apply();
        assert_eq!(project.state(GATE)["captured"], json!(null));
    }
}

#[test]
fn an_override_skips_the_wait_but_not_a_missing_value() {
    let project = Project::new(MAIN);
    let token = announce(&project, "").apply_fails().token("override");
    project.set("override", token).apply_fails().says("these values were not there: \"host\".");
    assert_eq!(project.state(GATE)["captured"], json!(null));

    let token = announce(&project, "a.test").set("override", "").apply_fails().token("override");
    project.set("override", token).apply().says("Apply still reads each value");
    assert_eq!(project.state(GATE)["captured"]["host"], "a.test");
}

#[test]
fn the_data_source_has_values_only_if_every_probe_passed() {
    let project = Project::new(
        r#"data "trigger_probe" "p" {
          file { path = "ready" }
          command {
            argv    = ["cat", "status.json"]
            capture = { host = "ingress[0].name" }
          }
        }"#,
    );
    for (is_ready, captured) in [(false, json!(null)), (true, json!({"host": "a.test"}))] {
        announce(&project, "a.test").set_file("ready", is_ready).apply();
        assert_eq!(project.state("data.trigger_probe.p")["captured"], captured);
    }
}
