//! A gate that refuses at plan: `recheck` and `override`.

use support::Action::Update;
use support::{Project, Reply, Server};

use crate::gate;

const UNCHOSEN: &str = "may refuse after dependents are destroyed";

/// Twenty nodes behind a gate that asks for the file `open`.
fn fleet(settings: &str) -> Project {
    let project = Project::new(&format!(
        r#"{}
        variable "override" {{ default = "" }}
        resource "trigger_replace" "node" {{
          count    = 20
          triggers = module_gate.g.upstream
          lifecycle {{ create_before_destroy = false }}
        }}"#,
        gate(&format!(
            "upstream = var.generation\noverride = var.override\n{settings}\nfile {{ path = \"open\" }}"
        ))
    ));
    project.set_file("open", true).apply().never_says("Warning");
    project
}

#[track_caller]
fn assert_nodes(project: &Project, generation: u8) {
    let nodes = project.objects("trigger_replace.node");
    assert_eq!(nodes.iter().filter(|node| node["triggers"]["value"] == generation).count(), 20);
}

#[test]
fn without_a_choice_the_plan_warns_and_apply_tries_again() {
    let project = fleet("wait = false");
    project.set("generation", 2).plan().says(UNCHOSEN);
    project
        .set_file("open", false)
        .attempt(&["apply", "saved.tfplan"])
        .failed()
        .says("With recheck = false");

    project.edit("wait = false", "wait = false\nrecheck = true").set_file("open", true).apply();
    project.set("generation", 3).plan().never_says(UNCHOSEN);
    project.set_file("open", false).attempt(&["apply", "saved.tfplan"]).failed();

    let token = project.set("generation", 2).plan_fails().token("override");
    project.set("override", token).apply();
    assert_nodes(&project, 2);
}

#[test]
fn without_recheck_the_verdict_of_a_saved_plan_stands() {
    let project = fleet("wait = false\nrecheck = false");
    project.set("generation", 2).plan().never_says("Warning");
    project.set_file("open", false).apply_saved();
    assert_nodes(&project, 2);

    project.set("generation", 3).apply_fails().says("The gate is shut");
    assert_nodes(&project, 2);

    project.set("generation", 2).set_file("open", true).run(&["taint", "module_gate.g"]);
    for (generation, options) in
        [(2, &[][..]), (2, &["-replace=module_gate.g"]), (4, &["-refresh=false"])]
    {
        project.set("generation", generation).set_file("open", true).plan_with(options);
        project.set_file("open", false).apply_saved();
    }
    assert_nodes(&project, 4);
}

#[test]
fn under_create_before_destroy_it_still_tries_again_and_says_why() {
    let project = fleet("wait = false\nrecheck = false");
    project
        .edit("create_before_destroy = false", "create_before_destroy = true")
        .set("generation", 2)
        .plan();
    let refused = project.set_file("open", false).attempt(&["apply", "saved.tfplan"]).failed();
    refused.says("Despite recheck = false").says("trigger_guard");
    assert_nodes(&project, 1);

    project.set_file("open", true).apply();
    assert_nodes(&project, 2);
}

#[test]
fn a_probe_that_was_unknown_at_plan_is_still_tried() {
    let project = fleet("wait = false\nrecheck = false");
    project
        .edit("\"open\"", "[\"open\"][local.zero]")
        .set("generation", 2)
        .plan()
        .says("Dependents are unprotected");
    project
        .set_file("open", false)
        .attempt(&["apply", "saved.tfplan"])
        .failed()
        .says("The gate is shut");
}

#[test]
fn a_lock_fails_a_plan_but_never_a_recheck() {
    for create_before_destroy in ["false", "true"] {
        let project = fleet("wait = false\nrecheck = true");
        let staging = project.neighbour("staging");
        let slow = "upstream = var.generation\nfile { path = \"go\" }";
        staging
            .module(".", &(gate(slow) + "output \"up\" { value = 1 }"))
            .set_file("go", true)
            .init()
            .apply();
        project.edit(
            "file { path = \"open\" }",
            "state {\nbackend = \"local\"\nconfig = { path = \"staging/terraform.tfstate\" }\n}",
        );
        // Only a call that comes before the gate's shows the provider that this is an apply.
        project.edit("wait = false", "wait = false\ndepends_on = [trigger_replace.parent]");
        project
            .edit("destroy = false", &format!("destroy = {create_before_destroy}"))
            .set("generation", 2)
            .plan();

        let mut holder = staging.set_file("go", false).set("generation", 2).start_apply(&[]);
        holder.until_logged("still waiting");
        project.plan_fails().says("locked");
        project.apply_saved();
        assert_nodes(&project, 2);
    }
}

#[test]
fn an_override_passes_one_change_once() {
    for (recheck, create_before_destroy) in [(false, false), (true, false), (true, true)] {
        let project = fleet(&format!("wait = false\nrecheck = {recheck}"));
        project.edit("destroy = false", &format!("destroy = {create_before_destroy}")).apply();
        let token =
            project.set_file("open", false).set("generation", 2).plan_fails().token("override");

        project
            .set("override", token.as_str())
            .set("generation", 3)
            .plan_fails()
            .says("is for another");
        project.set("generation", 1).plan().does(&[("module_gate.g", Update)]);
        project.apply_saved();
        project.set("generation", 2).plan().says("The gate is overridden");
        project.apply_saved();
        assert_nodes(&project, 2);
        project.plan().does_nothing();

        project.set_file("open", true).set("generation", 3).apply();
        let refusal = project.set_file("open", false).set("generation", 2).plan_fails();
        assert_ne!(refusal.says("works only once").token("override"), token);
        project.set("override", "").set("generation", 3).plan().does(&[("module_gate.g", Update)]);
    }
}

#[test]
fn an_override_ends_a_failed_wait_and_does_not_skip_a_later_one() {
    for create_before_destroy in ["false", "true"] {
        let project = fleet("timeout = \"0s\"");
        project.edit("upstream = var.generation", "upstream = local.server_id");
        project.edit("destroy = false", &format!("destroy = {create_before_destroy}"));
        let token = project.set_file("open", false).apply_fails().token("override");

        project.set("override", token).apply().says("The gate is overridden");
        project.plan().does_nothing();

        // The same upstream again, which is unknown at plan.
        project.set("generation", 2).plan().says("An old \"override\" is still set");
        if create_before_destroy == "true" {
            project.set("override", "").apply_fails().says("The gate is shut");
        } else {
            project.apply_fails().says("works only once");
            project.apply_fails().says("works only once");
        }
    }
}

#[test]
fn a_new_gate_can_be_overridden_unless_its_values_are_unknown() {
    let server = Server::start(|_| Reply::status(503));
    let probe = format!("wait = false\nrecheck = false\nhttp {{ url = \"{}\" }}", server.url("/"));
    let project = Project::new(&gate(&format!("upstream = local.server_id\n{probe}")));
    project.plan_fails().says("set enabled = false").never_says("override = ");

    let token =
        project.edit("upstream = local.server_id", "upstream = 1").plan_fails().token("override");
    let asked = server.requests().len();
    project.edit("upstream = 1", &format!("upstream = 1\noverride = \"{token}\"")).apply();
    assert_eq!(server.requests().len(), asked);

    project.edit(&token, "yes").validate_fails().says("the whole token");
}
