//! `trigger_guard`. Its examples are run in `tests/stories`.

use support::Action::Update;
use support::{Project, Reply, Server};

const DATABASE: &str = "trigger_replace.database";
const DENIED: &str = "The guard denies this";

/// A guard with this body on a database that `var.engine` replaces.
fn guarded(body: &str, create_before_destroy: bool) -> Project {
    Project::applied(&format!(
        r#"variable "engine" {{ default = 16 }}
        variable "enabled" {{ default = true }}
        resource "trigger_replace" "database" {{ triggers = var.engine }}
        resource "trigger_guard" "g" {{
          protects = trigger_replace.database.id
          enabled  = var.enabled
          {body}
        }}
        resource "trigger_replace" "user" {{
          depends_on = [trigger_guard.g]
          lifecycle {{ create_before_destroy = {create_before_destroy} }}
        }}"#
    ))
}

#[test]
fn deny_fails_each_plan_that_would_destroy_or_replace() {
    let project = guarded("deny = \"Ask first.\"", false);
    project.plan().does_nothing();
    for options in [
        &["-var=engine=17"][..],
        &["-var=engine=17", "-var=enabled=false"],
        &["-replace=trigger_replace.database"],
        &["-replace=trigger_guard.g"],
        &["-destroy"],
        &["-destroy", "-refresh=false"],
        &["-destroy", "-target=trigger_replace.database"],
    ] {
        project.save_plan(options).failed().says(DENIED).says("Ask first.").says("state rm");
    }
    project.configure("").plan_fails().says(DENIED);
}

#[test]
fn a_tainted_guard_still_denies_at_apply() {
    let project = guarded("deny = \"Ask first.\"", false);
    project.run(&["taint", "trigger_guard.g"]);
    project.set("engine", 17).apply_fails().says(DENIED);
    assert_eq!(project.state(DATABASE)["triggers"]["value"], 16);
}

#[test]
fn each_way_out_of_a_refusal_works() {
    let bodies = ["deny = \"No.\"", "wait = false\nfile { path = \"never\" }"];
    for (body, create_before_destroy) in
        bodies.into_iter().flat_map(|body| [(body, false), (body, true)])
    {
        let project = guarded(body, create_before_destroy);
        project.set("engine", 17).plan_fails().says("-target=ADDRESS");
        project
            .set("engine", 16)
            .set("enabled", false)
            .plan_with(&["-target=trigger_guard.g"])
            .does(&[("trigger_guard.g", Update)]);
        project.apply_saved();
        project.set("engine", 17).set("enabled", true).apply();

        project.set("engine", 18).plan_fails();
        project.run(&["state", "rm", "trigger_guard.g"]);
        project.apply();
        project.plan().does_nothing();
        assert_eq!(project.state(DATABASE)["triggers"]["value"], 18);
    }
}

#[test]
fn under_create_before_destroy_the_old_object_waits_beside_the_new() {
    for is_forgotten in [false, true] {
        let project = guarded("timeout = \"0s\"\nfile { path = \"drained\" }", true);
        project.set("engine", 17).apply_fails().says("The guard is shut");
        project.set("enabled", false).apply_fails().says("For a deposed guard");
        assert_eq!(project.objects(DATABASE).len(), 2);

        if is_forgotten {
            project.run(&["state", "rm", "trigger_guard.g"]);
        }
        project.set_file("drained", !is_forgotten).apply();
        assert_eq!(project.objects(DATABASE).len(), 1);
        project.plan().does_nothing();
    }
}

#[test]
fn without_wait_it_tries_at_plan_and_again_before_anything_is_destroyed() {
    let project = guarded("wait = false\nfile { path = \"open\" }", false);
    project.set("engine", 17).plan_fails().says("file open: it does not exist");
    project.set_file("open", true).plan();
    project
        .set_file("open", false)
        .attempt(&["apply", "saved.tfplan"])
        .failed()
        .says("The guard is shut");
    assert_eq!(project.state(DATABASE)["triggers"]["value"], 16);
}

#[test]
fn it_asks_about_the_old_object_and_only_on_the_way_down() {
    let server = Server::start(|_| Reply::ok(""));
    let project =
        guarded(&format!("http {{ url = \"{}/${{var.engine}}\" }}", server.url("")), false);
    project.edit("http {", "timeout = \"1m\"\nhttp {").plan().does(&[("trigger_guard.g", Update)]);
    project.apply_saved();
    assert!(server.requests().is_empty());

    project.set("engine", 17).apply();
    project.run(&["destroy", "-auto-approve"]);
    assert_eq!(
        server.requests().iter().map(|request| request.path()).collect::<Vec<_>>(),
        ["/16", "/17"]
    );
}

#[test]
fn mistakes_are_refused_before_they_are_recorded() {
    let project = guarded("", false);
    let main = project.read("main.tf");
    for (body, advice) in [
        ("destroy_delay = \"5 minutes\"", "such as \"500ms\""),
        ("tcp { address = \"db\" }", "HOST:PORT"),
        ("http {\nurl = \"http://127.0.0.1\"\nheaders_wo = {}\n}", "Unsupported argument"),
        ("deny = tostring(timestamp())", "must be known at plan"),
    ] {
        project.configure(&main).edit("enabled  = var.enabled", body).plan_fails().says(advice);
    }
}
