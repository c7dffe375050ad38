//! Symbolic links, followed or not.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

#[test]
fn a_loop_or_a_broken_link_is_an_error_unless_it_is_left_out() {
    // C libraries word the last one differently.
    for (target, error) in [(".", "loop"), ("nowhere", "No such file"), ("link", "ymbolic link")] {
        let project = tree(&[("main.py", ""), (".gitignore", "link\n")]);
        symlink(target, project.path("app/link")).unwrap();
        project.plan_fails().says(error).says("app/link").says("follow_links = false");
        assert_eq!(names(&project, "exclude = [\"link\"]"), [".gitignore", "main.py"]);
        assert_eq!(names(&project, "gitignore = true"), [".gitignore", "main.py"]);
    }
}

#[test]
fn a_link_that_is_not_followed_is_hashed_as_the_path_that_it_holds() {
    let project = tree(&[("lib/a", "")]);
    for (name, target) in [("dead", "nowhere"), ("dir", "lib"), ("loop", ".")] {
        symlink(target, project.path(format!("app/{name}"))).unwrap();
    }
    symlink("app", project.path("current")).unwrap();
    let unfollowed = || read(&project, "path = \"current\"\nfollow_links = false");
    let [dead, dir, empty, dot] = ["nowhere", "lib", "", "."].map(sha256);

    let found = unfollowed();

    let lines = format!("{dead} @dead\n{dir} @dir\n{empty}  lib/a\n{dot} @loop\n");
    assert_eq!(found["hash"], sha256(lines));
    assert_eq!(found["files"]["dead"], format!("{dead}+link"));
    assert_eq!(read(&project, "path = \"app\"\ndockerignore = true")["hash"], found["hash"]);

    fs::remove_file(project.path("app/dead")).unwrap();
    project.write("app/dead", "nowhere");
    assert_ne!(unfollowed()["hash"], found["hash"]);
}

#[test]
fn to_git_a_link_to_a_directory_is_no_directory() {
    let project = tree(&[(".gitignore", "/*/\n"), ("build/out", "")]);
    project.write("shared/lib.py", "");
    symlink("../shared", project.path("app/lib")).unwrap();

    assert_eq!(names(&project, "gitignore = true"), [".gitignore", "lib/lib.py"]);
    assert_eq!(names(&project, "gitignore = true\nfollow_links = false"), [".gitignore", "lib"]);
}
