//! What waiting costs, and that nothing holds up the runtime's one thread.

use std::process::Command;

use support::process::{DebugProvider, status_field};
use support::tls::Authority;

use super::*;

#[test]
fn hundreds_of_waiting_gates_share_a_few_threads_and_all_stop_on_ctrl_c() {
    let server = Server::start(|_| Reply::status(503));
    let probes = http(&format!("http://localhost:{}/${{count.index}}", server.port()), "")
        + "file { path = \"never\" }";
    let project = Project::new(&gate(&format!("count = 250\n{probes}")));
    let provider = DebugProvider::attach(&project);

    let mut apply = project.start_apply(&["-parallelism=300"]);
    apply.until("every gate waits", |_| {
        server
            .requests()
            .iter()
            .map(|request| &request.target)
            .collect::<std::collections::BTreeSet<_>>()
            .len()
            == 250
    });

    let threads = status_field(provider.id(), "Threads");
    assert!(threads < 50, "{threads} threads");
    apply.interrupt();
    apply.finish().failed();
}

#[test]
fn an_endless_body_and_a_chatty_command_take_no_memory() {
    let server = Server::start(|_| Reply::endless());
    let probes = http(&server.url("/"), "body_contains = \"y\"")
        + "command {\nargv = [\"head\", \"-c\", \"100000000\", \"/dev/zero\"]\nshow_output = true\n}";
    let project = Project::new(&gate(&format!("timeout = \"2s\"\ninterval = \"1ms\"\n{probes}")));
    let provider = DebugProvider::attach(&project);
    project.apply_fails();
    assert!(provider.peak_mib() < 30.0, "{} MiB", provider.peak_mib());
}

#[test]
fn a_trust_store_that_never_opens_cannot_outlast_the_timeout() {
    let server = Server::start_tls(Authority::default().server("127.0.0.1"), |_| Reply::ok(""));
    let project = Project::new(&gate(&format!("timeout = \"1s\"\n{}", http(&server.url("/"), ""))));
    // Opening it waits for a writer, as opening a file on a dead mount waits for the server.
    let store = project.path("store.pem");
    assert!(Command::new("mkfifo").arg(&store).status().unwrap().success());

    let mut apply = project.env("SSL_CERT_FILE", store).start_apply(&[]);

    apply.finish().failed().says("Timed out");
}
