//! Names, modes and kinds of file that not every system has.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::*;

#[test]
fn names_that_the_cli_would_merge_cannot_be_listed() {
    let tree = Tree::new(&[("e\u{301}", "decomposed"), ("é", "composed")]);
    tree.refuses(json!({}), "would both be listed as");
    assert_eq!(FILE_COUNT.get(&tree.read(json!({"list_files": false}))), Ok(2));
}

#[test]
fn links_are_followed_and_a_fifo_is_not_opened() {
    let tree = Tree::of_empty(&["main.py"]);
    tree.write("shared/lib.py", "");
    symlink("../shared", tree.path("app/lib")).unwrap();
    symlink("main.py", tree.path("app/alias.py")).unwrap();
    assert!(Command::new("mkfifo").arg(tree.path("app/pipe")).status().unwrap().success());

    assert_eq!(tree.names(json!({})), ["alias.py", "lib/lib.py", "main.py"]);
    tree.refuses(json!({"path": "app/pipe"}), "neither a directory nor a regular file");
}

#[test]
fn an_unreadable_file_is_an_error() {
    let tree = Tree::of_empty(&["main.py"]);
    // Even root cannot read this one from its start.
    symlink("/proc/self/mem", tree.path("app/unreadable")).unwrap();
    tree.refuses(json!({}), "\"unreadable\" cannot be read");
}

#[test]
fn the_executable_bit_counts_only_when_asked() {
    let (tree, empty) = (Tree::of_empty(&["run.sh"]), sha256(""));
    fs::set_permissions(tree.path("app/run.sh"), Permissions::from_mode(0o755)).unwrap();
    assert_eq!(tree.hash(json!({})), sha256(format!("{empty}  run.sh\n")));
    assert_eq!(tree.hash(json!({"executable_bit": true})), sha256(format!("{empty} *run.sh\n")));
}
