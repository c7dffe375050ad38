//! The `http`, `tcp`, `dns`, `file` and `command` probes under a CLI: the recipes, and what needs a
//! process of its own. Their rules have unit tests.

mod absent;
#[cfg(unix)]
mod command;
#[cfg(target_os = "linux")]
mod load;
mod proxy;
mod ready;
mod tls;
mod trial;

use std::fs;
use std::net::TcpListener;

use support::server::reserve_port;
use support::{Project, Reply, Server, tools};

use crate::gate;

fn http(url: &str, arguments: &str) -> String {
    format!("http {{\nurl = \"{url}\"\n{arguments}\n}}\n")
}

/// A gate that makes a single try.
fn one_try(probes: &str) -> String {
    gate(&format!("timeout = \"0s\"\n{probes}"))
}

/// The first block of HCL in a guide.
pub fn first_example(guide: &str) -> String {
    let page = fs::read_to_string(tools::root().join(format!("docs/guides/{guide}.md"))).unwrap();
    page.split("```hcl\n").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

#[test]
fn a_gate_waits_until_every_probe_passes() {
    let mut answers = [Reply::status(503), Reply::status(404), Reply::ok("starting")].into_iter();
    let server =
        Server::start(move |_| answers.next().unwrap_or_else(|| Reply::ok("status: ready")));
    let port = reserve_port();
    let project = Project::new(&gate(&format!(
        "interval = \"20ms\"\ntcp {{ address = \"127.0.0.1:{port}\" }}\nfile {{ path = \"ready\" }}\n{}",
        http(&server.url("/up"), "body_contains = \"status\"\nbody_matches = \"(?i)READY$\""),
    )));

    let mut apply = project.start_apply(&[]);
    apply.until_logged("the body does not contain").until_logged("it does not exist");
    project.write("ready", "");
    apply.until_logged("probe still passes");
    let _listener = TcpListener::bind(("127.0.0.1", port)).unwrap();

    apply.finish().succeeded();
    assert!(server.requests().iter().all(|request| request.header("connection") == "close"));
}

#[test]
fn stable_for_starts_again_after_a_relapse() {
    let mut statuses = [200, 500].into_iter();
    let server = Server::start(move |_| Reply::status(statuses.next().unwrap_or(200)));
    Project::applied(&gate(&format!("stable_for = \"200ms\"\n{}", http(&server.url("/"), ""))));
    assert!(server.requests().len() >= 4, "it must pass at least twice after the relapse");
}

#[test]
fn a_timeout_names_each_shut_probe_and_the_next_apply_tries_again() {
    let server = Server::start(|_| Reply::ok("body-secret").with_status(418));
    let url = format!("http://me:url-secret@{}/path-secret?key=query-secret", server.address());
    let probes = format!(
        "file {{ path = \"main.tf\" }}\nfile {{ path = \"ready\" }}\n{}",
        http("${var.url}", "headers = { (var.header) = var.header }")
    );
    let project = Project::new(
        &(gate(&format!("timeout = \"2s\"\n{probes}"))
            + "variable \"url\" { sensitive = true }\nvariable \"header\" {}"),
    );
    project.set("url", url).set("header", "header-secret").env("TF_LOG_PROVIDER", "TRACE");

    let failure = project.apply_fails();

    failure
        .says("Still shut after")
        .says("file ready: it does not exist")
        .never_says("- file main.tf");
    failure
        .says(&format!("http {}: it answered with status 418", server.url("")))
        .never_says("-secret");
    project.edit("headers", "status = [418]\nheaders").write("ready", "").apply();
}

#[test]
fn a_hung_connection_or_an_endless_body_cannot_outlast_the_timeout() {
    let server = Server::start(|request| match request.path() {
        "/hang" => Reply::silence(),
        "/open" => Reply::left_open("ok"),
        _ => Reply::endless(),
    });
    let probes = http(&server.url("/hang"), "")
        + &http(&server.url("/endless"), "body_contains = \"y\"")
        + &http(&server.url("/open"), "body_matches = \"^ok$\"\nshow_output = true");
    let failure = Project::new(&gate(&format!("timeout = \"3s\"\n{probes}"))).apply_fails();
    failure.says(": it has not answered").says(": the body does not contain");
    failure.says("the body has not ended").says("Its body: | ok");
}

#[test]
fn the_last_try_is_made_at_the_deadline() {
    let mut statuses = [503].into_iter();
    let server = Server::start(move |_| Reply::status(statuses.next().unwrap_or(200)));
    let timing = "timeout = \"2s\"\ninterval = \"1h\"\n";
    Project::applied(&gate(&(timing.to_owned() + &http(&server.url("/"), ""))));
    assert_eq!(server.requests().len(), 2);
}
