//! The `state` probe with `absent`. The object stores and HCP Terraform have it in their own tests.

use support::Action::Update;
use support::{Project, tools};

use super::LOCAL;
use crate::gate;

const SERVER: &str = r#"
    variable "servers" { default = 1 }
    resource "trigger_replace" "server" { count = var.servers }
    data "trigger_outputs" "other" {
      backend  = "local"
      config   = { path = "none" }
      optional = true
    }
"#;

fn once_absent(location: &str) -> String {
    gate(&format!("wait = false\nstate {{\n{location}\nabsent = true\n}}"))
}

#[test]
fn only_a_state_that_was_read_and_manages_nothing_passes() {
    let cli = format!(
        "backend = \"cli\"\nconfig = {{ dir = \"../network\", binary = {:?} }}",
        tools::cli()
    );
    let watcher = Project::new(&once_absent(LOCAL));
    let network = watcher.neighbour("../network");
    let each_backend = |check: &dyn Fn(&Project)| {
        for location in [LOCAL, &cli] {
            check(watcher.configure(&once_absent(location)));
        }
    };

    network.module(".", SERVER).init();
    each_backend(&|watcher| {
        watcher.plan_fails().says("for a typo");
    });

    network.apply();
    each_backend(&|watcher| {
        watcher.plan_fails().says("still holds resources");
    });

    network.set("servers", 0).apply();
    assert!(network.read("terraform.tfstate").contains("trigger_outputs"));
    each_backend(&|watcher| drop(watcher.plan()));
}

#[test]
fn a_state_that_the_cli_makes_up_is_no_proof() {
    let server = super::state_server();
    let watcher = Project::new(&once_absent(&format!(
        "backend = \"cli\"\nconfig = {{ dir = \"../network\", binary = {:?} }}",
        tools::cli()
    )));
    let login =
        format!("address = \"{}\"\nusername = \"me\"\npassword = \"pw\"", server.url("/typo"));
    let backend = format!("terraform {{\nbackend \"http\" {{\n{login}\n}}\n}}");
    watcher.neighbour("../network").configure(&backend).init();

    watcher.plan_fails().says("for a typo");
}

#[test]
fn absent_is_part_of_the_target_and_stands_alone() {
    let watcher = Project::new(&gate(&format!("state {{\n{LOCAL}\n}}")));
    watcher.neighbour("../network").configure("output \"a\" { value = 1 }").init().apply();
    watcher.apply();

    watcher.edit("backend", "absent = false\nbackend").plan().does(&[("module_gate.g", Update)]);
    watcher.edit("absent = false", "absent = true").plan().replaces(&["module_gate.g"]);

    let refusal = watcher.edit("backend", "ignore_lock = true\nbackend").validate_fails();
    refusal.says("cannot be used with \"absent\"");
    watcher
        .edit("ignore_lock = true", "outputs = [\"a\"]")
        .validate_fails()
        .says("Remove \"outputs\"");
}
