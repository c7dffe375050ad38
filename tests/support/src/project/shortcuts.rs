//! Work that a CLI repeats for every command, and that says nothing about what a test asserts.

use std::fs;
use std::process::Command;

use hcl_edit::structure::Body;
use serde_json::{Map, Value};

use super::Project;
use crate::process::Running;
use crate::tools;

pub(super) const ENVIRONMENT: [(&str, &str); 2] = [
    // A command is too short-lived for collecting garbage to pay.
    ("GOGC", "400"),
    // Otherwise each start of a provider costs a P-521 key and a handshake.
    ("TF_DISABLE_PLUGIN_TLS", "1"),
];

/// With no checksum in the lock file, a command does not read every provider from end to end.
pub(super) fn forget_checksums(project: &Project) {
    let path = project.path(".terraform.lock.hcl");
    let Ok(locks) = fs::read_to_string(&path) else { return };
    let mut locks: Body = locks.parse().unwrap();
    for provider in locks.blocks_mut() {
        provider.body.remove_attribute("hashes");
    }
    fs::write(path, locks.to_string()).unwrap();
}

impl Project {
    /// Starts each of HashiCorp's providers once, with the environment so far, for all later commands.
    /// The largest takes seconds to start. They stop when the result is dropped.
    #[must_use]
    pub fn attach(&self, providers: &[&str]) -> Vec<Running> {
        let (cli, mut addresses) = (self.command(&[]), Map::new());
        let start = |name: &&str| {
            let mut program = tools::tool(&format!("{name}-provider"));
            while program.is_dir() {
                let entries = fs::read_dir(program).unwrap().map(|entry| entry.unwrap().path());
                program = entries.max().unwrap();
            }
            let mut command = Command::new(program);
            command.arg("-debug").current_dir(self.path("")).env_clear();
            command.envs(cli.get_envs().filter_map(|(name, value)| Some((name, value?))));
            command.env("TMPDIR", self.home()).env("TF_LOG", "ERROR");

            let mut provider = Running::start(command, self.path("unused.log"));
            let printed =
                provider.until("it listens", |it| it.printed().contains("}'\n")).printed();
            let announced: Map<_, _> = printed.split('\'').nth(1).unwrap().parse().unwrap();
            // One announces no host, which OpenTofu takes for its own registry.
            let source = format!("registry.terraform.io/hashicorp/{name}");
            addresses.insert(source, announced.into_values().next().unwrap());
            provider
        };
        let running = providers.iter().map(start).collect();
        self.env("TF_REATTACH_PROVIDERS", Value::from(addresses).to_string());
        running
    }
}
