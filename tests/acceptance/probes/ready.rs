//! Ready means ready: checks that a service which is only half up cannot pass.

use std::sync::{Arc, Mutex};

use support::dns::{DnsServer, address};
use support::tls::Authority;

use super::trial::Trial;
use super::*;

/// `terraform_data` came with 1.4.
mod since_1_4 {
    use super::*;

    #[test]
    fn the_guide_s_first_example_waits_for_its_file() {
        let project = Project::new(&first_example("probes"));
        let mut apply = project.start_apply(&[]);
        apply.until_logged("it does not exist");
        assert!(!apply.printed().contains("terraform_data.app: Creating"));
        project.write("ready", "");
        apply.finish().succeeded().says("terraform_data.app: Creation complete");
    }

    #[test]
    fn the_window_guide_s_first_example_holds_a_change_until_saturday_night() {
        let project = Project::new(&first_example("windows"));
        project.at("2026-12-16T12:00:00Z").apply();
        project.edit("\"16\"", "\"17\"").apply().says("Replacement held");
        assert_eq!(project.state("terraform_data.database")["triggers_replace"]["value"], "16");
        let plan = project.at("2026-12-19T22:00:00Z").plan();
        plan.replaces(&["trigger_replace.engine", "terraform_data.database"]);
    }
}

#[test]
fn the_example_waits_for_every_pool_the_record_and_the_admin_endpoint() {
    let project = Project::copy_of("examples/wait/ready-means-ready");
    let starting = project.read("site/status.json");
    let status = Arc::new(Mutex::new(starting.clone()));
    let served = status.clone();
    let service = Server::start(move |_| Reply::ok(served.lock().unwrap().clone()));
    let dns = DnsServer::start();
    dns.set("api.example.test", [address("192.0.2.9")]);
    let authority = Authority::default();
    let admin = Server::start_tls(authority.mutual_server("127.0.0.1"), |_| Reply::ok(""));
    let (certificate, key) = authority.client();
    project
        .write("ca.pem", authority.pem())
        .write("client.pem", certificate)
        .write("client.key", key);
    project.init().set("service_address", service.address());
    project.set("dns_server", dns.address.to_string()).set("admin_url", admin.url("/"));

    let mut apply = project.start_apply(&[]);
    apply.until_logged("pools[*].phase is not as expected in 1 of 2 places");
    apply.until_logged("values[0] is not among its A or AAAA records");
    *status.lock().unwrap() = starting.replace("Starting", "Up");
    let asked = service.requests().len();
    apply.until("it has seen every pool up", |_| service.requests().len() >= asked + 2);
    assert!(!apply.printed().contains("trigger_replace.compute: Creating"));
    dns.set("api.example.test", [address("192.0.2.10")]);

    apply.finish().succeeded().says("trigger_replace.compute: Creation complete");
    assert!(!admin.requests().is_empty());
    project.plan().does_nothing();
}

#[test]
fn the_checks_that_the_guide_recommends_refuse_what_only_looks_ready() {
    let server = Server::start(|request| match request.path() {
        "/ok" => Reply::ok("ok\n"),
        "/not-ok" => Reply::ok("not ok\n"),
        "/private" => Reply::status(302).header("location", "/login"),
        "/up" => Reply::ok(r#"{"ready": true, "nodes": 3, "pools": [{"phase": "Up"}]}"#),
        "/empty" => Reply::ok(r#"{"ready": true, "nodes": 3, "pools": []}"#),
        "/few" => Reply::ok(r#"{"ready": true, "nodes": 30, "pools": [{"phase": "Up"}]}"#),
        _ => Reply::ok("Sign in"),
    });
    let whole = r#"body_matches = "^ok\\s*$""#;
    let json = r#"json = { ready = true, nodes = 3, "pools[*].phase" = "Up" }"#;
    let get = |path, arguments| http(&server.url(path), arguments);

    let tried = Trial::new(&[
        ("ok", get("/ok", whole)),
        ("not_ok", get("/not-ok", whole)),
        ("login", get("/private", "follow_redirects = false")),
        ("up", get("/up", json)),
        ("empty", get("/empty", json)),
        ("few", get("/few", json)),
        ("list", get("/up", "json = { pools = \"Up\" }")),
    ])
    .run();

    tried.open(&["ok", "up"]);
    tried.shut("not_ok").says("does not match");
    tried.shut("login").says("status 302");
    tried.shut("empty").says("the body has nothing at pools[*].phase");
    tried.shut("few").says("the body has another value at nodes");
    tried.shut("list").says("a list or an object at pools").says("[*] takes every item");
}
