//! Runs `check`, and does what it says, as a user would. `tests/losses` uses this too.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;
use support::{Output, Project, tools};

/// The exit status and the output of `check` with this on its standard input.
pub fn check(input: impl AsRef<[u8]>, options: &[&str]) -> (i32, Output) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    let mut command = Command::new(tools::provider());
    let output = command.arg("check").args(options).env_clear().stdin(file).output().unwrap();
    (output.status.code().unwrap(), output.into())
}

/// All that `check` says of one plan.
pub struct Advice {
    pub report: Output,
    pub flags: String,
    pub json: Value,
}

impl Advice {
    pub fn on(plan: &Value) -> Self {
        let print = |options| check(plan.to_string(), options).1;
        let json = print(&["--json"]);
        Self {
            json: json.stdout.parse().expect(&json.text),
            report: print(&[]),
            flags: print(&["--flags"]).stdout.trim().to_owned(),
        }
    }

    pub fn children(&self, level: &str) -> BTreeSet<String> {
        let findings = self.json["findings"].as_array().unwrap().iter();
        let findings = findings.filter(|finding| finding["level"] == level);
        findings.map(|finding| finding["child"].as_str().unwrap().to_owned()).collect()
    }

    /// Pastes the wiring, with an apply that may only create triggers before the `lifecycle` blocks.
    /// Each module is one `main.tf`, in a folder that has the name of its call.
    pub fn paste(&self, project: &Project) {
        let edits = self.report.stdout.split("\n\n").filter_map(|paragraph| {
            let edit =
                paragraph.strip_prefix("For good, add to ").or(paragraph.strip_prefix("And to "));
            edit?.split_once(":\n")
        });
        let (lifecycles, additions): (Vec<_>, Vec<_>) =
            edits.partition(|(_, lines)| lines.starts_with("  lifecycle"));
        for (place, lines) in &additions {
            match place.strip_prefix("the call of ") {
                Some(call) => insert(project, call, lines),
                None => {
                    let file = source(place.strip_prefix("the source of ").unwrap_or_default());
                    project.write(&file, format!("{}\n{lines}\n", project.read(&file)));
                }
            }
        }
        let changed = applied(project, &[], &["create", "update", "replace", "delete"]);
        assert!(changed.iter().all(|address| address.contains("trigger_replace.")), "{changed:?}");
        for (place, lines) in lifecycles {
            let blocks: BTreeSet<_> = match place {
                "each" => self.children("likely").iter().map(|child| without_keys(child)).collect(),
                _ => place.split(", ").map(str::to_owned).collect(),
            };
            blocks.iter().for_each(|block| insert(project, block, lines));
        }
    }
}

/// Applies, and gives the addresses of what was planned with one of these actions.
#[track_caller]
pub fn applied(project: &Project, options: &[&str], actions: &[&str]) -> BTreeSet<String> {
    let log = project.apply_with(&[&["-json"], options].concat()).stdout;
    let lines = log.lines().map(|line| line.parse::<Value>().unwrap());
    let changes = lines.filter(|line| {
        line["type"] == "planned_change" && actions.iter().any(|it| line["change"]["action"] == *it)
    });
    changes.map(|line| line["change"]["resource"]["addr"].as_str().unwrap().to_owned()).collect()
}

fn source(module: &str) -> String {
    let folders: String =
        module.split('.').skip(1).step_by(2).map(|name| format!("{name}/")).collect();
    format!("{folders}main.tf")
}

/// Adds lines to the block of a resource or of a module call.
fn insert(project: &Project, block: &str, lines: &str) {
    let words: Vec<_> = block.split('.').collect();
    let (module, opening) = match words.as_slice() {
        [module @ .., "module", name] => (module, format!("module \"{name}\" {{\n")),
        [module @ .., kind, name] => (module, format!("resource \"{kind}\" \"{name}\" {{\n")),
        _ => panic!("{block} is no address"),
    };
    let file = source(&module.join("."));
    let text = project.read(&file);
    assert!(text.contains(&opening), "{file} has no {opening}");
    project.write(&file, text.replace(&opening, &format!("{opening}{lines}\n")));
}

fn without_keys(address: &str) -> String {
    address.split(['[', ']']).step_by(2).collect()
}
