//! `absent` on the `tcp` and `file` probes.

use super::trial::Trial;
use super::*;

fn absent(kind: &str, target: &str) -> String {
    format!("{kind} {{\n{target}\nabsent = true\n}}")
}

#[test]
fn only_a_refusal_or_a_missing_file_passes() {
    let server = Server::start(|_| Reply::ok(""));
    let tcp = |port| absent("tcp", &format!("address = \"localhost:{port}\""));
    let file = |path: &str| absent("file", &format!("path = \"{path}\""));

    let tried = Trial::new(&[
        ("refused", tcp(reserve_port())),
        ("listening", tcp(server.port())),
        ("gone", file("lock")),
        ("there", file("main.tf")),
        ("unanswerable", file(&"x".repeat(300))),
    ])
    .run();

    tried.open(&["refused", "gone"]);
    tried.shut("listening").says("it still accepts connections");
    tried.shut("there").says("it still exists");
    tried.shut("unanswerable").says("os error");
}

#[cfg(unix)]
#[test]
fn a_dead_link_neither_exists_nor_is_absent() {
    let trial = Trial::new(&[
        ("exists", "file { path = \"lock\" }".to_owned()),
        ("absent", absent("file", "path = \"lock\"")),
    ]);
    std::os::unix::fs::symlink("host:1234", trial.project.path("lock")).unwrap();
    let tried = trial.run();
    tried.shut("exists").says("it does not exist");
    tried.shut("absent").says("it still exists");
}

#[test]
fn turning_it_on_arms_the_gate_again_and_writing_false_does_not() {
    let project = Project::applied(&one_try("file {\npath = \"main.tf\"\n}"));
    project
        .edit("path =", "absent = false\npath =")
        .plan()
        .does(&[("module_gate.g", support::Action::Update)]);
    project.edit("absent = false", "absent = true").plan().replaces(&["module_gate.g"]);
}
