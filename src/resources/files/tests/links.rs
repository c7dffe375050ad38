//! Symbolic links, followed or not.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn a_loop_or_a_broken_link_is_an_error_unless_it_is_left_out() {
    // C libraries word the last one differently.
    for (target, error) in [(".", "loop"), ("nowhere", "No such file"), ("link", "ymbolic link")] {
        let tree = Tree::new(&[("main.py", ""), (".gitignore", "link\n")]);
        symlink(target, tree.path("app/link")).unwrap();
        for phrase in [error, "app/link", "follow_links = false"] {
            tree.refuses(json!({}), phrase);
        }
        assert_eq!(tree.names(json!({"exclude": ["link"]})), [".gitignore", "main.py"]);
        assert_eq!(tree.names(json!({"gitignore": true})), [".gitignore", "main.py"]);
    }
}

#[test]
fn a_link_that_is_not_followed_is_hashed_as_the_path_that_it_holds() {
    let tree = Tree::of_empty(&["lib/a"]);
    for (name, target) in [("dead", "nowhere"), ("dir", "lib"), ("loop", ".")] {
        symlink(target, tree.path(format!("app/{name}"))).unwrap();
    }
    symlink("app", tree.path("current")).unwrap();
    let unfollowed = || json!({"path": "current", "follow_links": false});
    let [dead, dir, empty, dot] = ["nowhere", "lib", "", "."].map(sha256);
    let hash = sha256(format!("{dead} @dead\n{dir} @dir\n{empty}  lib/a\n{dot} @loop\n"));

    assert_eq!(tree.hash(unfollowed()), hash);
    assert_eq!(tree.files(unfollowed())["dead"], format!("{dead}+link"));
    assert_eq!(tree.hash(json!({"dockerignore": true})), hash);

    fs::remove_file(tree.path("app/dead")).unwrap();
    assert_ne!(tree.write("app/dead", "nowhere").hash(unfollowed()), hash);
}

#[test]
fn to_git_a_link_to_a_directory_is_no_directory() {
    let tree = Tree::new(&[(".gitignore", "/*/\n"), ("build/out", "")]);
    tree.write("shared/lib.py", "");
    symlink("../shared", tree.path("app/lib")).unwrap();

    assert_eq!(tree.names(json!({"gitignore": true})), [".gitignore", "lib/lib.py"]);
    assert_eq!(
        tree.names(json!({"gitignore": true, "follow_links": false})),
        [".gitignore", "lib"]
    );
}
