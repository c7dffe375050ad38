//! `dockerignore`: the files that Docker would send.

use super::*;

const ON: &str = "dockerignore = true";

fn context() -> Project {
    let files =
        ["Dockerfile", "README.md", "docs/a.md", "tmp/a", "src/tmp/a", "vendor/keep/a", "vendor/b"];
    tree(&files.map(|path| (path, "")))
}

#[test]
fn docker_s_rules_apply_however_the_file_was_saved() {
    let project = context();
    assert_eq!(names(&project, ON).len(), 7);
    for rules in [
        "vendor\n!vendor/keep\n*.md\n./tmp\n",
        "\u{feff}vendor/ \r\n\r\n# Ours\r\n! /vendor/keep\r\n\t*.md\r\n/tmp",
    ] {
        project.write("app/.dockerignore", rules);
        assert_eq!(
            names(&project, ON),
            [".dockerignore", "Dockerfile", "docs/a.md", "src/tmp/a", "vendor/keep/a"]
        );
    }
    assert_eq!(names(&project, "").len(), 8);
}

#[test]
fn the_dockerfile_always_counts_and_its_own_rules_come_first() {
    let project = context();
    project.write("app/.dockerignore", "*\n!**/keep");
    assert_eq!(names(&project, ON), [".dockerignore", "Dockerfile", "vendor/keep/a"]);

    project.write("app/Dockerfile.dockerignore", "*\n!docs\n!src");
    assert_eq!(
        names(&project, &format!("{ON}\nexclude = [\"*.md\"]")),
        ["Dockerfile", "Dockerfile.dockerignore", "src/tmp/a"]
    );
}

#[test]
fn rules_that_cannot_be_used_are_an_error_and_not_a_silent_miss() {
    let project = context();
    project.configure(&source(&format!("path = \"app\"\n{ON}")));
    project.write("app/.dockerignore", "tmp\nsrc/[a-").plan_fails().says("line 2 is not a pattern");
    project.write("app/.dockerignore", "tmp\rdocs\r").plan_fails().says("end in CR alone");
    project.write("app/.dockerignore", b"\xff\xfet\0m\0p\0").plan_fails().says("It must be UTF-8");
}
