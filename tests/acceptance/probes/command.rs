//! The `command` probe.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use support::process::{eventually, is_alive, signal};

use super::trial::Trial;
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
    let project = Project::new(&(gate("command { argv = [var.line] }") + "variable \"line\" {}"));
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

#[test]
fn a_pass_that_went_stale_behind_a_slow_command_does_not_open_the_gate() {
    let probes = r#"
        file { path = "healthy" }
        command { argv = ["sh", "-c", "sleep 3; rm healthy"] }"#;
    let project = Project::new(&one_try(probes));
    project.write("healthy", "").apply_fails().says("file healthy: it does not exist");
}

#[test]
fn each_failure_names_its_cause_and_its_cure() {
    let run = |argv: &str| format!("command {{\nargv = [{argv}]\n}}");
    let shown = |argv: &str| run(argv).replace("\n}", "\nshow_output = true\n}");
    let trial = Trial::new(&[
        ("password", run(r#""./psql""#)),
        ("password_shown", shown(r#""./psql""#)),
        ("typo", run(r#""./typo""#)),
        ("typo_shown", shown(r#""./typo""#)),
        ("syntax", run(r#""./syntax""#)),
        ("crlf", run(r#""./crlf""#)),
        ("bare", run(r#""crlf""#)),
        ("plain", run(r#""./main.tf""#)),
        ("missing", run(r#""no-such-program""#)),
        ("line", run(r#""sh -c true""#)),
        ("chatty", shown(r#""./chatty""#)),
    ]);
    for (name, script) in [
        (
            "psql",
            "#!/bin/sh\necho 'FATAL: password authentication failed for user \"u-secret\"' >&2\nexit 2",
        ),
        ("typo", "#!/bin/sh\npg_isredy-secret"),
        ("syntax", "#!/bin/sh\nif true; fi"),
        ("crlf", "#!/bin/sh\r\ntrue\r\n"),
        (
            "chatty",
            "#!/bin/sh\necho first-secret; seq 5000; printf '\\033[31mlast\\033[0m\\a'; exit 1",
        ),
    ] {
        let path = trial.project.write(name, script).path(name);
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    let tried = trial.run();

    tried
        .shut("password")
        .says("it exited with code 2, and reported a refused login")
        .says("Check the user, and the password")
        .says("set show_output = true")
        .never_says("-secret");
    tried.shut("password_shown").says("| FATAL: password authentication failed for user");
    tried.shut("typo").says("command not found").says("misspelled").never_says("-secret");
    tried.shut("typo_shown").says("pg_isredy-secret");
    tried.shut("syntax").says("a syntax error").says("Correct the script");
    tried.shut("crlf").says("cannot be started").says("ends in CRLF");
    tried.shut("bare").says("Start it with ./");
    tried.shut("plain").says("chmod +x");
    tried.shut("missing").says("Check its spelling");
    tried.shut("line").says("There is no shell");
    tried.shut("chatty").says("| 5000 | last").never_says("first-secret").never_says("\u{1b}");
    let log = tried.log();
    assert!(log.contains("refused login") && !log.contains("-secret"), "{log}");
}

#[test]
fn a_timeout_shows_what_a_hung_command_printed() {
    let probe = r#"command {
        argv        = ["sh", "-c", "echo Password: | tr P B; sleep 600"]
        show_output = true
    }"#;
    let failure = Project::new(&gate(&format!("timeout = \"2s\"\n{probe}"))).apply_fails();
    failure.says("it has not answered Its output: | Bassword:");
}

#[test]
fn nobody_is_told_to_wait_longer_for_a_typo() {
    let probe = r#"command { argv = ["sh", "-c", "no-such-program"] }"#;
    let failure = Project::new(&gate(&format!("timeout = \"1s\"\n{probe}"))).apply_fails();
    failure.says("command not found").never_says("raise");
}
