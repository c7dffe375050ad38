//! `optional` and `ignore_lock`.

use support::Action::{Create, Delete};
use support::{Project, Reply, Server, json};

use super::{LOCAL, NETWORK, reader, with_network};
use crate::gate;

#[test]
fn two_roots_each_use_the_other_if_it_exists() {
    let example = Project::copy_of("examples/wait/optional-roots");
    let (app, monitoring) = (example.neighbour("app"), example.neighbour("monitoring"));

    app.init().apply().says("traces = \"off\"");
    monitoring.init().plan().does(&[("trigger_replace.uptime_check[0]", Create)]);
    monitoring.apply_saved();
    app.apply().says("traces = \"collector.internal:4317\"");

    app.run(&["destroy", "-auto-approve"]);
    monitoring.plan().does(&[("trigger_replace.uptime_check[0]", Delete)]);
}

#[test]
fn optional_waits_first_and_then_leaves_out_what_is_missing() {
    let arguments = "optional = true\noutputs = [\"release\", \"later\"]\ninterval = \"20ms\"";
    let (compute, network) =
        with_network(&reader(&format!("{LOCAL}\n{arguments}\ntimeout = \"2m\"")), "");

    let mut apply = compute.start_apply(&[]);
    apply.until_logged("it has no output");
    network.write("later.tf", "output \"later\" { value = \"at last\" }").apply();
    apply.finish().succeeded().says("at last");

    compute.edit("later", "never").edit("2m", "300ms").apply();
    let saved = compute.state("data.trigger_outputs.o");
    assert_eq!(
        (&saved["found"], &saved["values"]["value"]["release"]),
        (&json!(true), &json!("v1"))
    );

    compute.edit("outputs = [", "expect = { release = \"v2\" }\noutputs = [").plan_fails();
}

#[test]
fn a_fault_is_never_taken_for_a_missing_state() {
    let server = Server::start(|request| match request.path() {
        "/half" => Reply::ok("{\"version\": 4, "),
        "/silent" => Reply::silence(),
        path => Reply::status(path.trim_start_matches('/').parse().unwrap()),
    });
    let compute = Project::new(&reader("backend = \"http\"\noptional = true\ntimeout = \"500ms\""));
    compute.env("TF_HTTP_ADDRESS", server.url("/404")).apply();
    assert_eq!(compute.state("data.trigger_outputs.o")["found"], false);

    for (path, reason) in [
        ("/403", "the credentials were refused"),
        ("/500", "HTTP 500"),
        ("/half", "half written"),
        ("/silent", "has not answered"),
    ] {
        let failure = compute.env("TF_HTTP_ADDRESS", server.url(path)).plan_fails();
        failure.says(reason).never_says("Apply the other root module").never_says(path);
    }
}

#[test]
fn with_ignore_lock_a_plan_succeeds_while_someone_plans_upstream() {
    let (compute, network) = with_network(&reader(LOCAL), "");
    // It waits while planning, and so holds the lock.
    let slow = "backend = \"local\"\nconfig = { path = \"never\" }\ntimeout = \"5m\"";
    let mut planning = network.configure(&(reader(slow) + NETWORK)).start_apply(&[]);
    planning.until_logged("there is no state yet");

    let refusal = compute.plan_fails();
    refusal.says("set ignore_lock = true").never_says("Apply the other root module");
    compute.configure(&reader(&format!("{LOCAL}\noptional = true"))).plan_fails().says("is locked");

    let probe = gate(&format!("wait = false\nstate {{\n{LOCAL}\nignore_lock = true\n}}"));
    compute
        .configure(&(reader(&format!("{LOCAL}\nignore_lock = true")) + &probe))
        .apply()
        .says("v1");

    compute
        .configure(&reader(&format!("{LOCAL}\nignore_lock = true\noptional = true")))
        .validate_fails()
        .says("cannot be used with \"optional\"");
}
