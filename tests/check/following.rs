//! The advice, followed under a real CLI on the simulated cloud.

use std::collections::BTreeSet;

use support::{Action, Project, tools};

use crate::advice::{Advice, applied};

const PROVIDERS: &str = r#"terraform {
  required_providers {
    cloud   = { source = "localhost/local/cloud" }
    trigger = { source = "localhost/local/trigger" }
  }
}"#;

const SERVER_AND_RULE: &str = r#"
resource "cloud_database_server" "main" {
  name = "orders"
}
resource "cloud_firewall_rule" "office" {
  name        = "office"
  server_name = cloud_database_server.main.name
}"#;

const REPLACE_SERVER: &str = "-replace=cloud_database_server.main";

/// Applies these modules, each given with its folder.
fn cloud(modules: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    for (folder, main) in modules {
        project.write(format!("{folder}/main.tf"), format!("{PROVIDERS}\n{main}\n"));
    }
    project.use_mirrors(&[tools::cloud_mirror()]).init().apply();
    project
}

fn advice(project: &Project, options: &[&str]) -> Advice {
    Advice::on(&project.plan_with(options).json)
}

/// Applies, sees that nothing was lost, and gives what was replaced in the cloud.
#[track_caller]
fn clean_apply(project: &Project, flags: &str) -> BTreeSet<String> {
    let mut replaced =
        applied(project.env("TF_CLI_ARGS_apply", flags), &[], &["replace", "delete"]);
    project.env("TF_CLI_ARGS_apply", "").run(&["plan", "-detailed-exitcode"]);
    replaced.retain(|address| !address.contains("trigger_replace."));
    replaced
}

#[test]
fn flags_and_wiring_cross_nested_modules_and_keys_of_any_text() {
    let root = r#"
      locals {
        names = { "it's \"a\" $(b) `c`; \\n [d].e" = "odd", "tab\tline\n\u001b\u202e$${x}" = "controls", spared = "spared" }
      }
      module "site" {
        source   = "./site"
        for_each = local.names
        name     = each.value
      }
      module "edge" {
        source   = "./edge"
        for_each = local.names
        server   = module.site[each.key].name
      }
      resource "cloud_firewall_rule" "keyed" {
        for_each    = local.names
        name        = "keyed-${each.value}"
        server_name = module.site[each.key].name
      }
      resource "cloud_firewall_rule" "fixed" {
        count       = 2
        name        = "fixed-${count.index}"
        server_name = module.site[keys(local.names)[0]].name
      }"#;
    let site = r#"
      variable "name" {}
      module "db" {
        source = "./db"
        name   = var.name
      }
      output "name" { value = module.db.name }"#;
    let db = r#"
      variable "name" {}
      resource "cloud_database_server" "main" { name = var.name }
      output "name" { value = cloud_database_server.main.name }"#;
    let edge = r#"
      variable "server" {}
      resource "cloud_firewall_rule" "office" {
        name        = "office-${var.server}"
        server_name = var.server
      }"#;
    let project = cloud(&[(".", root), ("site", site), ("site/db", db), ("edge", edge)]);
    let keys = [r#""it's \"a\" $(b) `c`; \\n [d].e""#, r#""tab\tline\n\u001b\u202e$${x}""#];
    let parents =
        keys.map(|key| format!("-replace=module.site[{key}].module.db.cloud_database_server.main"));
    let parents = parents.each_ref().map(String::as_str);

    let advice = advice(&project, &parents);
    let replaced = clean_apply(&project, &advice.flags);
    assert_eq!(replaced.len(), 8, "{replaced:?}");
    assert!(replaced.is_superset(&advice.children("likely")) && !advice.flags.contains("spared"));

    advice.paste(&project);
    let plan = project.plan_with(&parents);
    let wired = plan.actions().into_keys().filter(|address| !address.contains("trigger_replace."));
    assert_eq!(BTreeSet::from_iter(wired.map(str::to_owned)), replaced);
    assert_eq!(Advice::on(&plan.json).json["findings"], support::json!([]));

    if cfg!(unix) {
        let mut shell = std::process::Command::new("sh");
        let words =
            shell.args(["-c", &format!("printf '%s\\n' {}", advice.flags)]).output().unwrap();
        let words = String::from_utf8(words.stdout).unwrap();
        assert_eq!(support::json!(Vec::from_iter(words.lines())), advice.json["flags"]);
    }
}

#[test]
fn a_child_that_a_targeted_plan_left_out_is_targeted() {
    let project = cloud(&[(".", SERVER_AND_RULE)]);
    let target = "-target=cloud_database_server.main";
    let flags = advice(&project, &[REPLACE_SERVER, target]).flags;
    assert_eq!(clean_apply(&project, &format!("{target} {flags}")).len(), 2);

    // Targeting it now would destroy it.
    project.edit("\"cloud_firewall_rule\" \"office\"", "\"cloud_firewall_rule\" \"other\"");
    assert!(!advice(&project, &[REPLACE_SERVER, target]).flags.contains("office"));
}

#[test]
fn a_rename_is_cured_by_moved_and_a_literal_by_a_reference() {
    let project = cloud(&[(".", SERVER_AND_RULE)]);
    project.edit("\"main\"", "\"primary\"").edit(".main.", ".primary.");
    let renamed = advice(&project, &[]);
    assert_eq!((renamed.children("likely").len(), renamed.flags.as_str()), (1, ""));
    let moved = renamed.report.stdout.split_once("root module:").unwrap().1;
    assert!(clean_apply(project.write("moved.tf", moved), "").is_empty());

    let (reference, replace) =
        ("= cloud_database_server.primary.name", "-replace=cloud_database_server.primary");
    let literal = advice(project.edit(reference, "= lower(\"ORDERS\")"), &[replace]);
    literal.report.says("refer to cloud_database_server.primary, and check again");
    assert_eq!((literal.children("unordered").len(), literal.flags.as_str()), (1, ""));
    let ordered = advice(project.edit("= lower(\"ORDERS\")", reference), &[replace]);
    assert_eq!(clean_apply(&project, &ordered.flags).len(), 2);
}

/// The followers are wired to a child, so the first plan does not show them and no flag names them.
#[test]
fn no_count_of_flags_drops_a_wired_replacement() {
    let followers = r#"
      variable "rules" { default = 1 }
      resource "cloud_firewall_rule" "more" {
        count       = var.rules
        name        = "more-${count.index}"
        server_name = cloud_database_server.main.name
      }
      resource "cloud_network" "follower" {
        count = 30
        name  = "follower-${count.index}"
        lifecycle { replace_triggered_by = [cloud_firewall_rule.office.id] }
      }"#;
    let project = cloud(&[(".", &format!("{SERVER_AND_RULE}{followers}"))]);
    for rules in [1, 3, 7, 18] {
        project.env("TF_CLI_ARGS_plan", "").set("rules", rules).apply();
        let flags = advice(&project, &[REPLACE_SERVER]).flags;
        let plan = project.env("TF_CLI_ARGS_plan", &flags).plan();
        let replaced = plan.actions().into_values().filter(|action| *action == Action::Replace);
        assert_eq!(replaced.count(), 2 + rules + 30, "{flags}");
    }
}

#[test]
#[cfg(unix)]
fn the_guides_pipeline_saves_a_likely_child_and_stops_for_an_unordered_one() {
    let guide = std::fs::read_to_string(tools::root().join("docs/guides/check.md")).unwrap();
    let pipeline = guide.split("```").find_map(|block| block.strip_prefix("sh\nset -e")).unwrap();
    let project = cloud(&[(".", SERVER_AND_RULE)]);
    let cli = project.command(&[]);
    std::os::unix::fs::symlink(cli.get_program(), project.home().join("terraform")).unwrap();
    let path = [project.home(), tools::provider().parent().unwrap().to_owned()];
    let run = || {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-ec", pipeline]).current_dir(project.path("")).env_clear();
        shell.envs(cli.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("PATH", std::env::join_paths(&path).unwrap());
        support::Output::from(shell.output().unwrap())
    };

    project.edit("name = \"orders\"", "name = \"orders\"\nengine = \"new\"");
    run().succeeded().says("2 added, 0 changed, 2 destroyed");
    project.run(&["plan", "-detailed-exitcode"]);

    project.edit("\"new\"", "\"newer\"").edit("cloud_database_server.main.name", "\"orders\"");
    run().failed().says("do not depend on it").never_says("Destroying");
}
