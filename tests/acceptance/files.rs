//! `data "trigger_files"` under a CLI. Its rules have unit tests.

use serde_json::Value;
use support::Project;

use crate::probes::first_example;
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

/// `terraform_data` came with 1.4.
mod since_1_4 {
    use super::*;

    #[test]
    fn the_guide_s_first_example_builds_again_only_after_an_edit() {
        let project = Project::new(&first_example("files"));
        project.write("src/main.py", "1").write("src/.gitignore", "*.pyc").apply();
        project.write("src/main.pyc", "").plan().does_nothing();
        let plan = project.write("src/main.py", "2").plan();
        plan.replaces(&["trigger_replace.source", "terraform_data.build"]).says("main.py");
    }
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

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::os::unix::ffi::OsStrExt;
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
            ("e\u{301}", "6"),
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
        assert_eq!(found["files"].as_object().unwrap().len(), 6);
        assert_eq!(found["files"]["é"], sha256("6"));
    }

    #[test]
    fn a_2_gib_file_takes_no_memory() {
        const ZEROS: &str = "a7c744c13cc101ed66c29f672f92455547889cc586ce6d44fe76ae824958ea51";
        let project = tree(&[("disk.img", "")]);
        File::create(project.path("app/disk.img")).unwrap().set_len(2 << 30).unwrap();
        let provider = DebugProvider::attach(&project);

        assert_eq!(read(&project, "path = \"app\"")["files"]["disk.img"], ZEROS);
        assert!(provider.peak_mib() < 10.0, "{} MiB", provider.peak_mib());
    }
}
