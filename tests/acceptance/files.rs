//! `data "trigger_files"`, on trees as people have them.

mod dockerignore;
#[cfg(unix)]
mod links;

use serde_json::Value;
use support::{Project, json};

use crate::sha256;

fn source(arguments: &str) -> String {
    format!("data \"trigger_files\" \"f\" {{\nlist_files = true\n{arguments}\n}}")
}

fn tree(files: &[(&str, &str)]) -> Project {
    let project = Project::new(&source("path = \"app\""));
    for (path, content) in files {
        project.write(format!("app/{path}"), content);
    }
    project
}

#[track_caller]
fn read(project: &Project, arguments: &str) -> Value {
    project.configure(&source(arguments)).apply();
    project.state("data.trigger_files.f")
}

#[track_caller]
fn names(project: &Project, arguments: &str) -> Vec<String> {
    read(project, &format!("path = \"app\"\n{arguments}"))["files"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

#[test]
fn the_hash_is_of_one_line_per_file_however_the_path_is_spelled() {
    let project = tree(&[("a/b", "2"), ("a.txt", "1"), (".env", ""), ("B é", "3")]);
    let lines = format!(
        "{}  .env\n{}  B é\n{}  a.txt\n{}  a/b\n",
        sha256(""),
        sha256("3"),
        sha256("1"),
        sha256("2")
    );
    for path in ["app", "app/", "./app", "app/a/..", "${abspath(path.module)}/app"] {
        let found = read(&project, &format!("path = \"{path}\""));
        assert_eq!(
            (&found["hash"], &found["file_count"]),
            (&json!(sha256(&lines)), &json!(4)),
            "{path}"
        );
    }
    assert_eq!(
        read(&project, "path = \"app/a.txt\"")["hash"],
        sha256(format!("{}  a.txt\n", sha256("1")))
    );
}

#[test]
fn a_rename_changes_the_hash() {
    let project = tree(&[("old.py", "same")]);
    let before = read(&project, "path = \"app\"");
    std::fs::rename(project.path("app/old.py"), project.path("app/new.py")).unwrap();
    assert_ne!(read(&project, "path = \"app\"")["hash"], before["hash"]);
}

#[test]
fn patterns_select_as_in_gitignore() {
    let project = tree(&[
        ("main.py", ""),
        ("lib/util.py", ""),
        ("lib/util.pyc", ""),
        ("build/out.py", ""),
        ("README.md", ""),
    ]);
    assert_eq!(
        names(&project, "include = [\"*.py\"]\nexclude = [\"build/\"]"),
        ["lib/util.py", "main.py"]
    );
    assert_eq!(names(&project, "include = [\"lib\"]\nexclude = [\"*.pyc\"]"), ["lib/util.py"]);
    assert_eq!(names(&project, "exclude = [\"*.py*\", \"!/main.py\"]"), ["README.md", "main.py"]);
}

#[test]
fn a_gitignore_with_a_bom_and_crlf_is_honoured() {
    let project = tree(&[
        (".gitignore", "\u{feff}*.log\r\ntmp/\r\n"),
        ("a.log", ""),
        ("tmp/x", ""),
        (".git/HEAD", ""),
        ("main.py", ""),
    ]);
    assert_eq!(names(&project, "gitignore = true"), [".gitignore", "main.py"]);
    assert_eq!(names(&project, "").len(), 5);
}

#[test]
fn a_gitignore_means_what_it_means_to_git() {
    let project = tree(&[
        (".gitignore", "*.{c,h}\n{{name}}/\n\\{x\n[unclosed\n*.log\n"),
        ("main.c", ""),
        ("{{name}}/a", ""),
        ("{x", ""),
        ("[unclosed", ""),
        ("logs/.gitignore", "!keep.log\n"),
        ("logs/keep.log", ""),
        ("logs/other.log", ""),
        ("submodule/.git", ""),
        ("submodule/own.log", ""),
    ]);
    assert_eq!(
        names(&project, "gitignore = true\nexclude = [\".gitignore\"]"),
        ["[unclosed", "logs/keep.log", "main.c", "submodule/own.log"]
    );
}

#[test]
fn a_gitignore_above_the_path_counts_only_within_the_repository() {
    let project = tree(&[("a.log", ""), ("b.tmp", ""), ("main.py", "")]);
    project.write(".gitignore", "/app/*.log\n").write("../.gitignore", "*.tmp\n");
    assert_eq!(names(&project, "gitignore = true"), ["a.log", "b.tmp", "main.py"]);
    project.write(".git/HEAD", "");
    assert_eq!(names(&project, "gitignore = true"), ["b.tmp", "main.py"]);
}

#[test]
fn a_gitignore_in_utf16_is_an_error_and_not_a_silent_miss() {
    let project = tree(&[("a.log", "")]);
    project.write("app/.gitignore", b"\xff\xfe*\0.\0l\0o\0g\0");
    project
        .configure(&source("path = \"app\"\ngitignore = true"))
        .plan_fails()
        .says("It must be UTF-8");
}

#[test]
fn newlines_can_be_normalised() {
    let project = tree(&[("unix", "a\nb\n"), ("windows", "a\r\nb\r\n")]);
    let files = &read(&project, "path = \"app\"\nnormalize_newlines = true")["files"];
    assert_eq!(*files, json!({"unix": sha256("a\nb\n"), "windows": sha256("a\nb\n")}));
}

#[test]
fn a_missing_path_is_an_error_and_no_match_a_warning() {
    let project = tree(&[("main.py", "")]);
    project.configure(&source("path = \"ap\"")).plan_fails().says("\"ap\" cannot be read");
    project
        .configure(&source("path = \"app\"\ninclude = [\"*.go\"]"))
        .plan()
        .says("No file matched");
}

#[test]
fn a_mistyped_pattern_is_refused_at_validate() {
    let project = tree(&[]);
    for pattern in ["src/[a-", "./src"] {
        project.configure(&source(&format!("path = \"app\"\nexclude = [\"{pattern}\"]")));
        project.validate_fails().says("written as in .gitignore");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::fs::{self, File, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use support::process::DebugProvider;

    use super::*;

    #[test]
    fn odd_names_hash_as_sha256sum_prints_them() {
        let project = tree(&[
            ("line\nbreak", "1"),
            ("back\\slash", "2"),
            ("tab\tand space ", "3"),
            ("日本語/ü", "4"),
        ]);
        project.write(OsStr::from_bytes(b"app/latin-\xe9"), "5");
        let recipe = "find -L . -type f -printf '%P\\0' | LC_ALL=C sort -z | xargs -0 sha256sum --";
        let lines = Command::new("sh")
            .args(["-c", recipe])
            .current_dir(project.path("app"))
            .output()
            .unwrap()
            .stdout;

        let found = read(&project, "path = \"app\"");

        assert_eq!(found["hash"], sha256(lines));
        assert_eq!(found["files"].as_object().unwrap().len(), 5);
    }

    #[test]
    fn names_that_the_cli_would_merge_cannot_be_listed() {
        let project = tree(&[("e\u{301}", "decomposed")]);
        assert_eq!(names(&project, ""), ["é"]);

        project.write("app/é", "composed").plan_fails().says("would both be listed as");

        project.edit("list_files = true", "").apply();
        assert_eq!(project.state("data.trigger_files.f")["file_count"], 2);
    }

    #[test]
    fn links_are_followed_and_a_fifo_is_not_opened() {
        let project = tree(&[("main.py", "")]);
        project.write("shared/lib.py", "");
        symlink("../shared", project.path("app/lib")).unwrap();
        symlink("main.py", project.path("app/alias.py")).unwrap();
        assert!(Command::new("mkfifo").arg(project.path("app/pipe")).status().unwrap().success());

        assert_eq!(names(&project, ""), ["alias.py", "lib/lib.py", "main.py"]);
        project
            .configure(&source("path = \"app/pipe\""))
            .plan_fails()
            .says("neither a directory nor a regular file");
    }

    #[test]
    fn an_unreadable_file_is_an_error() {
        let project = tree(&[("main.py", "")]);
        // Even root cannot read this one from its start.
        symlink("/proc/self/mem", project.path("app/unreadable")).unwrap();
        project.plan_fails().says("\"unreadable\" cannot be read");
    }

    #[test]
    fn the_executable_bit_counts_only_when_asked() {
        let project = tree(&[("run.sh", "")]);
        fs::set_permissions(project.path("app/run.sh"), Permissions::from_mode(0o755)).unwrap();
        assert_eq!(
            read(&project, "path = \"app\"")["hash"],
            sha256(format!("{}  run.sh\n", sha256("")))
        );
        assert_eq!(
            read(&project, "path = \"app\"\nexecutable_bit = true")["hash"],
            sha256(format!("{} *run.sh\n", sha256("")))
        );
    }

    #[test]
    fn a_2_gib_file_takes_no_memory() {
        const ZEROS: &str = "a7c744c13cc101ed66c29f672f92455547889cc586ce6d44fe76ae824958ea51";
        let project = tree(&[("disk.img", "")]);
        File::create(project.path("app/disk.img")).unwrap().set_len(2 << 30).unwrap();
        let provider = DebugProvider::attach(&project);

        assert_eq!(read(&project, "path = \"app\"")["files"]["disk.img"], ZEROS);
        assert!(provider.peak_mib() < 30.0, "{} MiB", provider.peak_mib());
    }
}
