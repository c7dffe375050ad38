//! `absent`, as a part of a gate's target.

use super::*;

#[test]
fn turning_it_on_arms_the_gate_again_and_writing_false_does_not() {
    let project = Project::applied(&one_try("file {\npath = \"main.tf\"\n}"));
    project
        .edit("path =", "absent = false\npath =")
        .plan()
        .does(&[("module_gate.g", support::Action::Update)]);
    project.edit("absent = false", "absent = true").plan().replaces(&["module_gate.g"]);
}
