//! `module_gate`: ordering, arming and `require`.

use support::Action::{Create, Replace, Update};
use support::{Project, Reply, Server, json};

use crate::{gate, sha256};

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
fn one_changed_key_leaves_the_others_known() {
    let project = Project::applied(
        &(gate("upstream = { vpc = \"vpc-1\", server = local.server_id }")
            + r#"
            resource "trigger_replace" "uses_vpc" { triggers = module_gate.g.upstream.vpc }
            resource "trigger_replace" "uses_server" { triggers = module_gate.g.upstream.server }"#),
    );
    let plan = project.set("generation", 2).plan();

    plan.replaces(&["trigger_replace.parent", "module_gate.g", "trigger_replace.uses_server"]);
    assert_eq!(plan.forced_by("module_gate.g"), ["hash", "upstream"]);
    assert_eq!(plan.change("module_gate.g")["after_unknown"]["passed"], true);
    project.apply_saved();
    let saved = project.state("module_gate.g");
    assert_eq!(
        (&saved["passed"], &saved["hash"]),
        (&json!(true), &json!(sha256(r#"{"server":"server-1","vpc":"vpc-1"}"#)))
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
fn an_unknown_target_or_number_of_probes_arms_the_gate() {
    for probe in [
        "file { path = [\"main.tf\"][local.zero] }",
        "dynamic \"file\" {\nfor_each = tolist([tolist([\"main.tf\"])])[local.zero]\ncontent { path = file.value }\n}",
    ] {
        let project = Project::applied(&gate(probe));
        project.set("generation", 2).plan().replaces(&["trigger_replace.parent", "module_gate.g"]);
        project.apply_saved();
        project.plan().does_nothing();
    }
}

#[test]
fn a_gate_that_failed_stays_armed_although_its_upstream_comes_out_the_same() {
    for (create_before_destroy, wait) in [(false, true), (true, true), (true, false)] {
        let dependent = format!(
            "resource \"trigger_replace\" \"vm\" {{\ntriggers = module_gate.g.id\nlifecycle {{ create_before_destroy = {create_before_destroy} }}\n}}"
        );
        let body = format!(
            "upstream = local.server_id\nwait = {wait}\ntimeout = \"0s\"\nfile {{ path = \"ready\" }}"
        );
        let project = Project::new(&(gate(&body) + &dependent));
        project.write("ready", "").apply();
        project.set("generation", 2).plan();
        std::fs::remove_file(project.path("ready")).unwrap();
        project.attempt(&["apply", "saved.tfplan"]).failed();

        project.apply_fails().says("it does not exist");
        // A refusal while planning the new gate leaves only the old one, deposed.
        assert_eq!(project.attempt(&["untaint", "module_gate.g"]).success, wait);
        project.apply_fails().says("it does not exist");

        project.write("ready", "").apply();
        project.plan().does_nothing();
    }
}

#[test]
fn require_fails_the_plan_and_names_each_path() {
    let project = Project::applied(&gate(
        "upstream = { a = \"x\", b = [1], c = false }\nrequire = [\"a\", \"b\", \"c\"]",
    ));
    project.edit("a = \"x\", b = [1], c = false", "a = null, b = []");

    project
        .plan_fails()
        .says("a is null")
        .says("b is empty")
        .says("c does not exist")
        .says("destroy -refresh=false");

    project.run(&["destroy", "-auto-approve", "-refresh=false"]);
}

#[test]
fn require_is_checked_at_apply_if_it_is_unknown_until_then() {
    let dependent = "resource \"trigger_replace\" \"vm\" { triggers = module_gate.g.upstream }";
    let project = Project::new(
        &(gate("upstream = { id = [\"\"][local.zero] }\nrequire = [\"id\"]") + dependent),
    );
    project.plan();
    project.apply_fails().says("id is empty");
    assert!(project.state("trigger_replace.vm").is_null());
}

#[test]
fn a_disabled_gate_passes_without_require_or_probes() {
    let project = Project::applied(&gate(
        "enabled = false\nwait = false\nrequire = [\"id\"]\nfile { path = \"never\" }\ntcp { address = \":5432\" }",
    ));
    assert_eq!(project.state("module_gate.g")["passed"], true);
}

#[test]
fn without_wait_a_shut_gate_fails_the_plan_and_nothing_is_touched() {
    let project =
        Project::new(&gate("upstream = var.generation\nwait = false\nfile { path = \"ready\" }"));
    project.write("ready", "").apply();
    std::fs::remove_file(project.path("ready")).unwrap();
    project.plan().does_nothing();
    let before = project.state("trigger_replace.parent");

    project
        .set("generation", 2)
        .apply_fails()
        .says("file ready: it does not exist")
        .says("destroy -refresh=false");

    assert_eq!(project.state("trigger_replace.parent"), before);
    project.run(&["destroy", "-auto-approve", "-refresh=false"]);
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

#[test]
fn without_wait_a_gate_that_shuts_after_the_plan_fails_the_apply() {
    let project = Project::new(&gate("wait = false\nfile { path = \"ready\" }"));
    project.write("ready", "").plan();
    std::fs::remove_file(project.path("ready")).unwrap();
    project.attempt(&["apply", "saved.tfplan"]).failed().says("The gate is shut");
}

#[test]
fn without_wait_an_unknown_target_warns() {
    let project = Project::new(&gate("wait = false\nfile { path = local.server_id }"));
    project.plan().says("Dependents are unprotected");
    project.apply_fails().says("file server-1: it does not exist");
}

#[test]
fn a_dynamic_probe_may_turn_out_present_or_absent() {
    let upstream = "{\"version\": 4, \"outputs\": {\"a\": {\"value\": 1, \"type\": \"number\"}}}";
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

#[test]
fn gates_that_take_every_slot_say_so() {
    let project = Project::new(&gate("count = 10\ntimeout = \"3s\"\nfile { path = \"never\" }"));
    project
        .apply_fails()
        .says("10 gates or guards were waiting at once")
        .says("set -parallelism above")
        .never_says("raise \"timeout\"");
    project
        .edit("count = 10", "")
        .apply_fails()
        .says("raise \"timeout\"")
        .never_says("-parallelism");
}

#[test]
fn a_mistyped_argument_is_refused_at_validate() {
    let project = Project::new(&gate(""));
    for (body, advice) in [
        ("timeout = \"10\"", "such as \"500ms\""),
        ("interval = \"0s\"", "longer than zero"),
        ("stable_for = \"1h\"", "shorter than \"timeout\""),
        ("require = [\"a b\"]", "is not a path"),
        ("tcp { address = \"db\" }", "HOST:PORT"),
        ("http { url = \"host/up\" }", "must be a URL"),
        ("http {\nurl = \"http://127.0.0.1\"\nstatus = [20]\n}", "from 100 to 599"),
        ("http {\nurl = \"http://127.0.0.1\"\nbody_matches = \"(\"\n}", "unclosed group"),
        ("http {\nurl = \"http://127.0.0.1\"\nca_pem = \"ca.pem\"\n}", "PEM certificates"),
        ("command { argv = [] }", "start with a program"),
        ("state { backend = \"oss\" }", "\"cli\" reads any other backend"),
    ] {
        project.configure(&gate(body)).validate_fails().says(advice);
    }
}

#[test]
fn the_name_in_the_registrys_sidebar_is_put_right() {
    let project = Project::new(
        r#"resource "trigger_module_gate" "g" {
          upstream = { id = 1 }
          file { path = "ready" }
        }
        output "id" { value = trigger_module_gate.g.upstream.id }"#,
    );
    for refusal in [project.validate_fails(), project.plan_fails()] {
        refusal.says(r#"resource "module_gate" "NAME" { provider = trigger"#);
    }
}
