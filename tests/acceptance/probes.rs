//! The `http`, `tcp`, `file` and `command` probes, also under faults.

use std::net::TcpListener;

use support::server::free_port;
use support::tls::Authority;
use support::{Project, Reply, Server};

use crate::gate;

fn http(url: &str, arguments: &str) -> String {
    format!("http {{\nurl = \"{url}\"\n{arguments}\n}}\n")
}

/// A gate that makes a single try.
fn one_try(probes: &str) -> String {
    gate(&format!("timeout = \"0s\"\n{probes}"))
}

#[test]
fn a_gate_waits_until_every_probe_passes() {
    let mut answers = [Reply::status(503), Reply::status(404), Reply::ok("starting")].into_iter();
    let server =
        Server::start(move |_| answers.next().unwrap_or_else(|| Reply::ok("status: ready")));
    let port = free_port();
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
    let url = format!("http://me:url-secret@{}/up?key=query-secret", server.address());
    let probes = format!(
        "file {{ path = \"main.tf\" }}\nfile {{ path = \"ready\" }}\n{}",
        http("${var.url}", "headers = { k = var.header }")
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
        .says(&format!("http {}: it answered with status 418", server.url("/up")))
        .never_says("-secret");
    project.edit("headers", "status = [418]\nheaders").write("ready", "").apply();
}

#[test]
fn a_hung_connection_or_an_endless_body_cannot_outlast_the_timeout() {
    let server =
        Server::start(
            |request| if request.path() == "/hang" { Reply::silence() } else { Reply::endless() },
        );
    let probes =
        http(&server.url("/hang"), "") + &http(&server.url("/endless"), "body_contains = \"y\"");
    let failure = Project::new(&gate(&format!("timeout = \"3s\"\n{probes}"))).apply_fails();
    failure.says("/hang: it has not answered").says("/endless: the body does not contain");
}

#[test]
fn headers_follow_a_redirect_only_within_their_host() {
    let elsewhere = Server::start(|_| Reply::ok(""));
    let away = elsewhere.url("/end");
    let home = Server::start(move |request| {
        Reply::status(302).header("location", if request.path() == "/" { "/next" } else { &away })
    });

    Project::applied(&one_try(&http(&home.url("/"), "headers = { x-api-key = \"k\" }")));

    assert_eq!(
        home.requests().iter().map(|request| request.header("x-api-key")).collect::<Vec<_>>(),
        ["k", "k"]
    );
    assert_eq!(elsewhere.requests()[0].header("x-api-key"), "");
    Project::applied(&one_try(&http(&home.url("/"), "status = [302]\nmethod = \"HEAD\"")));
    assert_eq!((home.requests().len(), home.requests()[2].method.as_str()), (3, "HEAD"));
}

#[test]
fn a_certificate_must_be_trusted_in_one_of_three_ways() {
    let authority = Authority::default();
    for tls in [authority.server("127.0.0.1"), authority.self_signed_server()] {
        let server = Server::start_tls(tls, |_| Reply::ok(""));
        let project = Project::new(&one_try(&http(&server.url("/"), "")));
        project.write("ca.pem", authority.pem()).apply_fails().says("invalid peer certificate");
        let again = ["-replace=module_gate.g"];

        project.configure(&one_try(&http(&server.url("/"), "ca_pem = file(\"ca.pem\")"))).apply();
        project.configure(&one_try(&http(&server.url("/"), "insecure = true"))).apply_with(&again);
        project
            .configure(&one_try(&http(&server.url("/"), "")))
            .env("SSL_CERT_FILE", "ca.pem")
            .apply_with(&again);
    }
}

#[test]
fn a_trusted_certificate_for_another_name_is_refused() {
    let authority = Authority::default();
    let server = Server::start_tls(authority.server("other.test"), |_| Reply::ok(""));
    let project = Project::new(&one_try(&http(&server.url("/"), "ca_pem = file(\"ca.pem\")")));
    project.write("ca.pem", authority.pem()).apply_fails().says("not valid for name");
}

#[test]
fn the_proxy_variables_are_honoured() {
    let (proxy, direct) = (Server::start(|_| Reply::ok("")), Server::start(|_| Reply::ok("")));
    let project = Project::new(&one_try(&http(&direct.url("/up"), "")));

    project.env("HTTP_PROXY", proxy.url("")).apply();
    assert_eq!(
        (proxy.requests()[0].target.clone(), direct.requests().len()),
        (direct.url("/up"), 0)
    );

    project.env("NO_PROXY", "127.0.0.1").apply_with(&["-replace=module_gate.g"]);
    assert_eq!((proxy.requests().len(), direct.requests().len()), (1, 1));
}

#[cfg(unix)]
mod command {
    use support::process::{eventually, is_alive, signal};

    use super::*;

    /// Leaves a grandchild's process id in `pid`, and never ends.
    const HANGS: &str =
        r#"command { argv = ["sh", "-c", "sleep 600 & echo $! >pid.tmp; mv pid.tmp pid; yes"] }"#;

    fn assert_grandchild_ends(project: &Project) {
        eventually("the grandchild has ended", || !is_alive(&project.read("pid")));
    }

    #[test]
    fn it_gets_its_directory_and_environment_and_shows_neither_arguments_nor_output() {
        let probe = r#"command {
            argv = ["sh", "-c", var.script]
            dir  = "sub"
            env  = { CODE = var.code }
        }"#;
        let project = Project::new(
            &(one_try(probe) + "variable \"script\" { sensitive = true }\nvariable \"code\" {}"),
        );
        project.write("sub/here", "").env("TF_LOG_PROVIDER", "TRACE");
        project.set("script", "echo argv-secret; echo argv-secret >&2; test -f here -a -z \"$PLUGIN_CLIENT_CERT\" && exit $CODE");

        project
            .set("code", "7")
            .apply_fails()
            .says("command sh: it exited with code 7")
            .never_says("argv-secret");
        project.set("code", "0").apply();
    }

    #[test]
    fn a_missing_program_fails_at_once() {
        let project =
            Project::new(&(gate("command { argv = [var.line] }") + "variable \"line\" {}"));
        for line in ["no-such-program", "psql --password hunter2", "PGPASSWORD=hunter2 psql"] {
            project.set("line", line).plan();
            project
                .attempt(&["apply", "saved.tfplan"])
                .failed()
                .says("Waiting would not help")
                .never_says("hunter2");
        }
    }

    #[test]
    fn a_timeout_ends_the_whole_process_group() {
        let project = Project::new(&gate(&format!("timeout = \"2s\"\n{HANGS}")));
        project.apply_fails().says("command sh: it has not answered");
        assert_grandchild_ends(&project);
    }

    #[test]
    fn ctrl_c_ends_the_wait_saves_state_and_leaves_no_child() {
        let project = Project::new(&gate(&format!("upstream = local.zero\n{HANGS}")));
        let mut apply = project.start_apply(&[]);
        apply.until("the command runs", |_| project.path("pid").exists()).interrupt();

        apply.finish().failed().says("Interrupt");

        assert_grandchild_ends(&project);
        assert_eq!(project.state("module_gate.g")["passed"], false);
        assert!(!project.state("trigger_replace.parent").is_null());
    }

    #[test]
    fn a_killed_cli_leaves_no_provider_child_or_socket() {
        let project = Project::new(&gate(HANGS));
        let sockets = tempfile::tempdir_in("/tmp").unwrap();
        let mut apply = project.env("TMPDIR", sockets.path()).start_apply(&[]);
        apply.until("the command runs", |_| project.path("pid").exists());
        assert_eq!(sockets.path().read_dir().unwrap().count(), 1);

        signal("KILL", &apply.id().to_string());

        assert_grandchild_ends(&project);
        eventually("the socket is gone", || sockets.path().read_dir().unwrap().count() == 0);
    }
}

#[cfg(target_os = "linux")]
mod load {
    use support::process::{DebugProvider, status_field};

    use super::*;

    #[test]
    fn hundreds_of_waiting_gates_share_one_thread_and_all_stop_on_ctrl_c() {
        let server = Server::start(|_| Reply::status(503));
        let probes = http(&server.url("/${count.index}"), "") + "file { path = \"never\" }";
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

        assert_eq!(status_field(provider.id(), "Threads"), 1);
        apply.interrupt();
        apply.finish().failed();
    }

    #[test]
    fn an_endless_body_and_a_chatty_command_take_no_memory() {
        let server = Server::start(|_| Reply::endless());
        let probes = http(&server.url("/"), "body_contains = \"y\"")
            + r#"command { argv = ["head", "-c", "100000000", "/dev/zero"] }"#;
        let project =
            Project::new(&gate(&format!("timeout = \"2s\"\ninterval = \"1ms\"\n{probes}")));
        let provider = DebugProvider::attach(&project);
        project.apply_fails();
        assert!(provider.peak_mib() < 30.0, "{} MiB", provider.peak_mib());
    }
}
