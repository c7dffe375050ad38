//! `module_gate` between modules, with a server, and with `dynamic` blocks.

use support::Action::{Create, Replace, Update};
use support::{Project, Reply, Server};

use crate::gate;

const GATE: &[&str] = &["module_gate.g"];

#[test]
fn a_downstream_module_starts_only_after_the_upstream_one_ends() {
    let logs = |line: &str| {
        format!("provisioner \"local-exec\" {{ command = \"echo {line}>> order.log\" }}")
    };
    let project = Project::empty();
    project.module(
        "network",
        &format!(
            r#"output "vpc_id" {{ value = "vpc-1" }}
            resource "module_gate" "slow" {{
              provider   = trigger
              stable_for = "500ms"
              file {{ path = "." }}
              {}
            }}"#,
            logs("network")
        ),
    );
    project.module("compute", &format!("variable \"vpc_id\" {{}}\nresource \"trigger_replace\" \"vm\" {{\ntriggers = var.vpc_id\n{}\n}}", logs("compute")));
    let modules = r#"
        module "network" { source = "./network" }
        module "compute" {
          source = "./compute"
          vpc_id = module_gate.g.upstream.vpc_id
        }"#;

    project.module(".", &(gate("upstream = module.network") + modules)).init().apply();

    assert_eq!(
        project.read("order.log").split_whitespace().collect::<Vec<_>>(),
        ["network", "compute"]
    );
}

#[test]
fn only_a_new_question_arms_the_gate_again() {
    let server = Server::start(|_| Reply::ok(""));
    let original = gate(&format!(
        r#"upstream = {{ zones = ["a"] }}
        timeout = "1m"
        file {{ path = "main.tf" }}
        http {{
          url     = "http://user:one@{}/up"
          headers = {{ token = "one" }}
        }}"#,
        server.address()
    ));
    let project = Project::applied(&original);
    let id = project.state("module_gate.g")["id"].clone();

    for (from, to) in [
        ("[\"a\"]", "[\"b\"]"),
        ("/up", "/ready"),
        ("main.tf", "providers.tf"),
        ("timeout", "file { path = \".\" }\ntimeout"),
    ] {
        project
            .configure(&original)
            .edit(from, to)
            .plan()
            .replaces(GATE)
            .says("forces replacement");
    }
    drop(server);
    for (from, to) in [
        ("[\"a\"]", "tolist([\"a\"]), added = null"),
        ("1m", "2m"),
        ("token = \"one\"", "token = \"two\""),
        ("user:one", "user:two"),
        ("file { path = \"main.tf\" }", "enabled = false"),
    ] {
        project.configure(&original).edit(from, to).plan().does(&[("module_gate.g", Update)]);
        project.apply_saved();
        assert_eq!(project.state("module_gate.g")["id"], id);
    }
    project.edit("enabled = false", "").plan().replaces(GATE);
}

#[test]
fn without_wait_the_probes_are_tried_once_at_plan_and_once_at_apply() {
    let server = Server::start(|_| Reply::ok(""));
    let project = Project::new(&gate(&format!(
        "upstream = var.generation\nwait = false\nhttp {{ url = \"{}\" }}",
        server.url("/")
    )));
    for (generation, action) in [(1, Create), (2, Replace)] {
        assert_eq!(project.set("generation", generation).plan().actions()["module_gate.g"], action);
        assert_eq!(server.requests().len(), 2 * generation - 1);
        project.apply_saved();
        assert_eq!(server.requests().len(), 2 * generation);
    }
}

mod every_cli {
    use super::*;

    #[test]
    fn an_unknown_target_or_number_of_probes_arms_the_gate() {
        for probe in [
            "file { path = [\"main.tf\"][local.zero] }",
            "dynamic \"file\" {\nfor_each = tolist([tolist([\"main.tf\"])])[local.zero]\ncontent { path = file.value }\n}",
        ] {
            let project = Project::applied(&gate(probe));
            project
                .set("generation", 2)
                .plan()
                .replaces(&["trigger_replace.parent", "module_gate.g"]);
            project.apply_saved();
            project.plan().does_nothing();
        }
    }

    #[test]
    fn a_dynamic_probe_may_turn_out_present_or_absent() {
        let upstream =
            "{\"version\": 4, \"outputs\": {\"a\": {\"value\": 1, \"type\": \"number\"}}}";
        for (kind, content) in [
            ("file", "path = \"up.tfstate\""),
            ("state", "backend = \"local\"\nconfig = { path = \"up.tfstate\" }"),
        ] {
            let project = Project::new(&gate(&format!(
                "dynamic \"{kind}\" {{\nfor_each = range(var.generation % 2 + local.zero)\ncontent {{\n{content}\n}}\n}}"
            )));
            project.write("up.tfstate", upstream);
            // Absent on creation, then each change from absent or present to either.
            for generation in [0, 2, 3, 5, 6] {
                let applied = project.set("generation", generation).apply();
                assert!(kind == "file" || !applied.contains("up.tfstate"), "{}", applied.text);
                let saved = project.state("module_gate.g")[kind].to_string();
                assert_eq!(saved.contains("up.tfstate"), generation % 2 == 1, "{saved}");
            }
            project.plan().does_nothing();
        }
    }
}
