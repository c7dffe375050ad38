//! The `cli` backend: runs `output -json`, and so reads whatever that program can.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;
use std::{env, io, path};

use async_trait::async_trait;

use super::config::Key;
use super::state::{MAX_OUTPUTS_BYTES, RawOutput, outputs_too_large};
use super::{Backend, Request, Snapshot, Source, named};
use crate::process;
use crate::verdict::{Shut, Verdict};

pub const BACKEND: Backend = Backend {
    name: "cli",
    keys: &[Key::text("dir").locating().required(), Key::text("binary")],
    check: |_, _| Ok(()),
    open,
};

/// These steer the CLI that started the provider, and would misdirect another or spill its log.
const OWN_RUN_VARIABLES: [&str; 6] =
    ["TF_WORKSPACE", "TF_CLI_ARGS", "TF_CLI_ARGS_output", "TF_LOG", "TF_LOG_CORE", "TF_LOG_PATH"];

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    let config = request.config();
    Ok(Box::new(CliState {
        dir: config.text("dir").unwrap_or_default().into(),
        binary: config.text("binary").map(PathBuf::from),
        workspace: request.workspace.map(str::to_owned),
    }))
}

struct CliState {
    dir: PathBuf,
    binary: Option<PathBuf>,
    workspace: Option<String>,
}

#[async_trait]
impl Source for CliState {
    fn location(&self) -> String {
        let workspace = self.workspace.as_ref().map(|name| format!(", workspace {name}"));
        format!("in {}{}", self.dir.display(), workspace.unwrap_or_default())
    }

    async fn read(&mut self) -> Verdict<Arc<Snapshot>> {
        if !self.dir.is_dir() {
            return Err(Shut::not_yet("the directory does not exist"));
        }
        // Asked for a workspace that does not exist, some backends lock it and create it.
        if let Some(wanted) = named(self.workspace.as_deref()) {
            let listed = self.run(["workspace", "list"], None).await?;
            let is_wanted = |line: &str| line.trim_start_matches('*').trim() == wanted;
            if !String::from_utf8_lossy(&listed).lines().any(is_wanted) {
                return Err(Shut::not_yet("the workspace does not exist"));
            }
        }
        let printed = self.run(["output", "-json"], self.workspace.as_deref()).await?;
        let outputs = find_outputs(&printed).ok_or_else(|| {
            Shut::hopeless("`output -json` printed something other than outputs; check \"binary\"")
        })?;
        Snapshot::new(outputs, false).map(Arc::new)
    }
}

impl CliState {
    /// What the command printed, if it succeeded.
    async fn run(&self, arguments: [&str; 2], workspace: Option<&str>) -> Verdict<Vec<u8>> {
        let with = |binary| self.run_binary(binary, arguments, workspace);
        let output = match &self.binary {
            Some(binary) => with(binary).await,
            None => match with(Path::new("terraform")).await {
                Err(error) if error.kind() == ErrorKind::NotFound => with(Path::new("tofu")).await,
                output => output,
            },
        };
        let output = output.map_err(|error| match error.kind() {
            ErrorKind::FileTooLarge => outputs_too_large(),
            _ => Shut::hopeless(format!("the CLI cannot be started: {error}; check \"binary\"")),
        })?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(explain(&arguments.join(" "), &output))
        }
    }

    async fn run_binary(
        &self,
        binary: &Path,
        arguments: [&str; 2],
        workspace: Option<&str>,
    ) -> io::Result<Output> {
        // Like `dir`, a relative path to the program starts at this root module.
        let is_path = binary.components().count() > 1;
        let mut command =
            process::command(if is_path { path::absolute(binary)? } else { binary.to_owned() });
        command.args(arguments).current_dir(&self.dir).env("CHECKPOINT_DISABLE", "1");
        for name in OWN_RUN_VARIABLES {
            command.env_remove(name);
        }
        // An absolute data directory is this module's own, and leads to its own state.
        if env::var_os("TF_DATA_DIR").is_some_and(|dir| Path::new(&dir).is_absolute()) {
            command.env_remove("TF_DATA_DIR");
        }
        command.envs(workspace.map(|name| ("TF_WORKSPACE", name)));
        process::output(command, MAX_OUTPUTS_BYTES).await
    }
}

/// Warnings, and wrappers' own lines, can come before or after the JSON on standard output.
fn find_outputs(printed: &[u8]) -> Option<BTreeMap<String, RawOutput>> {
    let lines = printed.split_inclusive(|&byte| byte == b'\n');
    let start = lines.take_while(|line| !line.starts_with(b"{")).map(<[u8]>::len).sum();
    serde_json::Deserializer::from_slice(printed.get(start..)?).into_iter().next()?.ok()
}

/// Sorts a failure by what the CLI printed, which may hold secrets and is never repeated.
fn explain(command: &str, output: &Output) -> Shut {
    let printed = String::from_utf8_lossy(&output.stderr).to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| printed.contains(phrase));
    let failed = format!("`{command}` failed: {}", process::describe(output.status));
    if mentions(&["decryption failed", "state file is encrypted", "key provider", "key_provider"]) {
        Shut::hopeless(format!(
            "{failed}. The state is encrypted; use binary = \"tofu\" and give it the key"
        ))
    } else if mentions(&["terraform init", "tofu init"]) {
        Shut::not_yet(format!("{failed}. The directory is not initialised"))
    } else {
        Shut::not_yet(format!("{failed}. Run it there to see why"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_are_found_among_warnings() {
        let printed = b"Warning: one\r\n{\n  \"a\": {\"value\": 1}\n}\n\nWarning: two {}\n";
        assert_eq!(Vec::from_iter(find_outputs(printed).unwrap().into_keys()), ["a"]);
        assert!(find_outputs(b"Usage: wrapper").is_none());
    }
}
