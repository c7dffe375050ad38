//! The gate examples, run as their comments say.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use support::{Project, Reply, Server};

use crate::gate;

#[test]
fn quick_start_replaces_only_what_uses_the_changed_output() {
    let project = Project::copy_of("examples/quick-start");
    project.init().apply();

    let plan = project.set("cidr", "10.1.0.0/16").plan();

    plan.replaces(&[
        "module.network.trigger_replace.vpc",
        "module_gate.network",
        "module.compute.trigger_replace.server",
    ]);
    project.apply_saved();
    project.plan().does_nothing();
}

#[test]
fn compute_waits_until_the_service_answers() {
    let is_ready = Arc::new(AtomicBool::new(false));
    let seen = is_ready.clone();
    let service =
        Server::start(move |_| Reply::status(if seen.load(Ordering::SeqCst) { 200 } else { 503 }));
    let project = Project::copy_of("examples/wait/ready-not-created");
    project.init().set("service_address", service.address());

    let mut apply = project.start_apply(&[]);
    apply.until("it has asked twice", |_| service.requests().len() >= 2);
    assert!(
        apply.log().contains("status 503")
            && !apply.printed().contains("trigger_replace.compute: Creating")
    );
    is_ready.store(true, Ordering::SeqCst);

    apply.finish().succeeded().says("trigger_replace.compute: Creation complete");
}

#[test]
fn compute_started_first_waits_for_the_network_and_then_follows_it() {
    let example = Project::copy_of("examples/wait/two-roots");
    let (network, compute) = (example.neighbour("network"), example.neighbour("compute"));

    let mut apply = compute.init().start_apply(&[]);
    apply.until_logged("there is no state yet");
    network.init().apply();

    apply.finish().succeeded().says(&format!("triggers = {}", network.output("vpc_id")));
    network.set("zone", "corp.example").apply();
    compute.plan().replaces(&["trigger_replace.dns_record"]);
}

#[test]
fn the_network_cannot_go_while_compute_lives_in_it() {
    let example = Project::copy_of("examples/wait/two-roots");
    let (network, compute) = (example.neighbour("network"), example.neighbour("compute"));
    network.init().apply();
    compute.init().apply();

    for change in ["-destroy", "-var=cidr=10.1.0.0/16"] {
        network
            .attempt(&["apply", "-auto-approve", change])
            .failed()
            .says("The guard is shut")
            .never_says("Destroying");
    }

    compute.apply_with(&["-destroy"]);
    network.set("cidr", "10.1.0.0/16").apply();
    network.apply_with(&["-destroy"]);
}

#[test]
fn prod_refuses_a_release_until_staging_has_finished_it() {
    let project = Project::copy_of("examples/wait/promotion");
    let health_check = "resource \"module_gate\" \"healthy\" {\nprovider = trigger\nupstream = var.image\ntimeout = \"0s\"\nfile { path = \"healthy\" }\n}";
    project.write("service/health.tf", health_check).write("healthy", "").init();
    for environment in ["integration", "staging", "prod"] {
        project.run(&["workspace", "new", environment]);
    }
    let apply = |environment: &str, release: &str| {
        project.env("TF_WORKSPACE", environment).set("release", release);
        project.attempt(&["apply", "-auto-approve", &format!("-var-file={environment}.tfvars")])
    };
    let assert_prod_refuses = |release: &str| {
        apply("prod", release)
            .failed()
            .says("The gate is shut")
            .never_says("Destroying")
            .never_says("Creating");
    };

    assert_prod_refuses("v1");
    apply("integration", "v1").succeeded();
    assert_prod_refuses("v1");
    apply("staging", "v1").succeeded().says("module.service[\"reports\"]");
    apply("prod", "v1").succeeded().never_says("module.service[\"reports\"]");

    apply("integration", "v2").succeeded();
    std::fs::remove_file(project.path("healthy")).unwrap();
    apply("staging", "v2").failed().says("deployment: Creation complete");
    assert_prod_refuses("v2");
    // Nor may this publish the release. Some CLIs run it, and others refuse to.
    project.write("healthy", "").env("TF_WORKSPACE", "staging");
    project.attempt(&["apply", "-auto-approve", "-refresh-only", "-var-file=staging.tfvars"]);
    assert_prod_refuses("v2");

    apply("staging", "v2").succeeded();
    apply("prod", "v1").succeeded().says("No changes");
    apply("prod", "v2").succeeded();
    assert_eq!(project.output("release"), "v2");

    let token = apply("prod", "v1").failed().token("override");
    project.set("override", token);
    apply("prod", "v1").succeeded().says("The gate is overridden");
    apply("prod", "v1").succeeded().says("No changes");

    // Staging moves on between prod's plan and its apply.
    project.set("release", "v2").plan_with(&["-var-file=prod.tfvars"]).never_says("Warning");
    apply("integration", "v3").succeeded();
    apply("staging", "v3").succeeded();
    project.set("release", "v2").env("TF_WORKSPACE", "prod").apply_saved();
    assert_eq!(project.output("release"), "v2");

    // One dependent makes the gate try again during apply, and staging is locked just then.
    let blue_green = "resource \"trigger_replace\" \"api\" {\ntriggers = var.image\nlifecycle { create_before_destroy = true }\n}";
    project.write("service/api.tf", blue_green);
    apply("prod", "v2").succeeded();
    project.set("release", "v3").plan_with(&["-var-file=prod.tfvars"]);
    project.write("slow.tf", gate("file { path = \"never\" }")).env("TF_WORKSPACE", "staging");
    let mut staging = project.start_apply(&["-var-file=staging.tfvars"]);
    staging.until_logged("still waiting");
    project.env("TF_WORKSPACE", "prod").apply_saved();
    assert_eq!(project.output("release"), "v3");
}
