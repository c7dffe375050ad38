//! The `command` probe.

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
    let variables = "variable \"script\" { sensitive = true }\nvariable \"code\" {}";
    // Only over TLS does the provider have a certificate that it could pass on.
    let project = Project::new(&(one_try(probe) + variables)).without_shortcuts();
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
    let project = Project::new(&gate("command { argv = [\"no-such-program\"] }"));
    project.apply_fails().says("Waiting would not help");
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
fn a_timeout_shows_what_a_hung_command_printed_and_the_log_does_not() {
    let probe = r#"command {
        argv        = ["sh", "-c", "echo Password: | tr P B; sleep 600"]
        show_output = true
    }
    command {
        argv        = ["sh", "-c", "echo Password: | tr P B; false"]
        show_output = true
    }"#;
    let project = Project::new(&gate(&format!("timeout = \"2s\"\n{probe}")));
    let failure = project.start_apply(&[]).finish().failed();
    failure.says("it has not answered Its output: | Bassword:");
    let log = project.read("provider.log");
    let mut logged =
        log.lines().filter(|line| line.contains("provider.terraform-provider-trigger"));
    assert!(logged.clone().any(|line| line.contains("exited with code 1")), "{log}");
    assert!(!logged.any(|line| line.contains("Bassword")), "{log}");
}

#[test]
fn nobody_is_told_to_wait_longer_for_a_typo() {
    let probe = r#"command { argv = ["sh", "-c", "no-such-program"] }"#;
    let failure = Project::new(&gate(&format!("timeout = \"1s\"\n{probe}"))).apply_fails();
    failure.says("command not found").never_says("raise");
}
