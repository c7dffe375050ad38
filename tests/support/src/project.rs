//! A root module in a scratch directory, with a CLI that can reach nothing but local mirrors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Map, Value};
use tempfile::TempDir;

use crate::process::Running;
use crate::{Output, Plan, Reply, Server, tools};

const REQUIRED_PROVIDERS: &str = "terraform {\n  required_providers {\n    trigger = { source = \"localhost/local/trigger\" }\n  }\n}\n";

/// Cloud clients that lack credentials ask a metadata service. This one knows nothing.
static METADATA: LazyLock<Server> = LazyLock::new(|| Server::start(|_| Reply::status(404)));

pub struct Project {
    scratch: Rc<TempDir>,
    directory: PathBuf,
    cli: PathBuf,
    variables: RefCell<Map<String, Value>>,
    environment: RefCell<BTreeMap<String, OsString>>,
}

impl Project {
    /// An initialised root module with this `main.tf`.
    #[track_caller]
    pub fn new(main: &str) -> Self {
        let project = Self::empty();
        project.module(".", main).init();
        project
    }

    /// An initialised root module that has been applied once.
    #[track_caller]
    pub fn applied(main: &str) -> Self {
        let project = Self::new(main);
        project.apply();
        project
    }

    /// A directory with nothing in it yet.
    pub fn empty() -> Self {
        let scratch = Rc::new(TempDir::new().unwrap());
        let project = Self::inside(scratch, "root", tools::cli());
        fs::create_dir(project.home()).unwrap();
        project.use_mirrors(&[]);
        project
    }

    /// A copy of a directory of the checkout, not yet initialised.
    pub fn copy_of(directory: &str) -> Self {
        let project = Self::empty();
        copy_tree(&tools::root().join(directory), &project.directory);
        project
    }

    /// Another root module, at `relative` to this one.
    pub fn neighbour(&self, relative: &str) -> Self {
        let neighbour = Self::inside(self.scratch.clone(), self.path(relative), self.cli.clone());
        neighbour.environment.replace(self.environment.borrow().clone());
        neighbour
    }

    fn inside(scratch: Rc<TempDir>, directory: impl AsRef<Path>, cli: PathBuf) -> Self {
        let directory = scratch.path().join(directory);
        fs::create_dir_all(&directory).unwrap();
        Self {
            scratch,
            directory,
            cli,
            variables: RefCell::default(),
            environment: RefCell::default(),
        }
    }

    pub fn with_cli(self, cli: PathBuf) -> Self {
        Self { cli, ..self }
    }

    /// Lets the CLI find providers in these mirrors besides the one that holds ours.
    pub fn use_mirrors(&self, others: &[PathBuf]) -> &Self {
        let mirrors = others.iter().map(PathBuf::as_path).chain([tools::mirror()]);
        let mirrors: String =
            mirrors.map(|path| format!("  filesystem_mirror {{ path = {path:?} }}\n")).collect();
        self.configure_cli(&format!("provider_installation {{\n{mirrors}}}\n"))
    }

    pub fn configure_cli(&self, config: &str) -> &Self {
        fs::write(self.cli_config(), config).unwrap();
        self
    }

    pub fn cli_config(&self) -> PathBuf {
        self.scratch.path().join("cli.tfrc")
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.directory.join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Makes an empty file exist, or not.
    pub fn set_file(&self, relative: &str, exists: bool) -> &Self {
        self.write(relative, "");
        if !exists {
            fs::remove_file(self.path(relative)).unwrap();
        }
        self
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Writes a module that may use the provider.
    pub fn module(&self, directory: &str, main: &str) -> &Self {
        self.write(format!("{directory}/providers.tf"), REQUIRED_PROVIDERS)
            .write(format!("{directory}/main.tf"), main)
    }

    /// Replaces `main.tf`.
    pub fn configure(&self, main: &str) -> &Self {
        self.write("main.tf", main)
    }

    /// Replaces some text of `main.tf`.
    #[track_caller]
    pub fn edit(&self, from: &str, to: &str) -> &Self {
        let main = self.read("main.tf");
        assert!(main.contains(from), "main.tf has no {from:?}");
        self.configure(&main.replace(from, to))
    }

    /// Sets an input variable for every later command.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> &Self {
        self.variables.borrow_mut().insert(name.to_owned(), value.into());
        self.write("test.auto.tfvars.json", serde_json::to_vec(&self.variables).unwrap())
    }

    /// Sets an environment variable for every later command.
    pub fn env(&self, name: &str, value: impl AsRef<OsStr>) -> &Self {
        self.environment.borrow_mut().insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    /// Stops the provider's clock at this time for every later command.
    pub fn at(&self, time: &str) -> &Self {
        self.env("TRIGGER_FAKE_NOW", time)
    }

    /// The CLI, in an environment that holds none of the developer's settings or credentials.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.cli);
        let inherited = ["PATH", "SystemRoot", "ComSpec", "PATHEXT", "TEMP", "TMP"];
        command
            .args(arguments)
            .current_dir(&self.directory)
            .stdin(Stdio::null())
            .env_clear()
            .envs(inherited.into_iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(["HOME", "USERPROFILE", "APPDATA"].map(|name| (name, self.home())))
            .env("TF_CLI_CONFIG_FILE", self.cli_config())
            .envs([
                ("CHECKPOINT_DISABLE", "1"),
                ("TF_IN_AUTOMATION", "1"),
                ("TF_INPUT", "0"),
                ("TF_CLI_ARGS", "-no-color"),
            ])
            .envs(
                ["AWS_EC2_METADATA_SERVICE_ENDPOINT", "ARM_MSI_ENDPOINT"]
                    .map(|name| (name, METADATA.url(""))),
            )
            .envs(["GCE_METADATA_HOST", "GCE_METADATA_IP"].map(|name| (name, METADATA.address())))
            .envs(self.environment.borrow().iter());
        command
    }

    /// Runs the CLI, whether it succeeds or not.
    pub fn attempt(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap().into()
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.attempt(arguments).succeeded()
    }

    #[track_caller]
    pub fn init(&self) -> &Self {
        self.run(&["init"]);
        self
    }

    #[track_caller]
    pub fn plan(&self) -> Plan {
        self.plan_with(&[])
    }

    /// Saves a plan for [`Project::apply_saved`], whether that succeeds or not.
    pub fn save_plan(&self, options: &[&str]) -> Output {
        self.attempt(&[&["plan", "-out=saved.tfplan"], options].concat())
    }

    /// Saves a plan, and reads it.
    #[track_caller]
    pub fn plan_with(&self, options: &[&str]) -> Plan {
        let printed = self.save_plan(options).succeeded();
        let json =
            serde_json::from_str(&self.run(&["show", "-json", "saved.tfplan"]).stdout).unwrap();
        Plan { printed, json }
    }

    #[track_caller]
    pub fn apply_saved(&self) -> Output {
        self.run(&["apply", "saved.tfplan"])
    }

    #[track_caller]
    pub fn apply(&self) -> Output {
        self.apply_with(&[])
    }

    #[track_caller]
    pub fn apply_with(&self, options: &[&str]) -> Output {
        self.run(&[&["apply", "-auto-approve"], options].concat())
    }

    #[track_caller]
    pub fn validate_fails(&self) -> Output {
        self.attempt(&["validate"]).failed()
    }

    #[track_caller]
    pub fn plan_fails(&self) -> Output {
        self.attempt(&["plan"]).failed()
    }

    #[track_caller]
    pub fn apply_fails(&self) -> Output {
        self.attempt(&["apply", "-auto-approve"]).failed()
    }

    /// Starts an apply whose provider logs each try of a probe, for [`Running::until_logged`].
    pub fn start_apply(&self, options: &[&str]) -> Running {
        let log = self.path("provider.log");
        let _ = fs::remove_file(&log);
        let mut command = self.command(&[&["apply", "-auto-approve"], options].concat());
        command.env("TF_LOG_PROVIDER", "DEBUG").env("TF_LOG_PATH", &log);
        Running::start(command, log)
    }

    /// A root output's value, or null.
    #[track_caller]
    pub fn output(&self, name: &str) -> Value {
        serde_json::from_str::<Value>(&self.run(&["output", "-json"]).stdout).unwrap()[name]["value"].take()
    }

    /// The saved attributes of a resource in the root module, or null.
    #[track_caller]
    pub fn state(&self, address: &str) -> Value {
        self.objects(address).into_iter().next().unwrap_or_default()
    }

    /// The saved attributes of each instance of a resource, deposed ones included.
    #[track_caller]
    pub fn objects(&self, address: &str) -> Vec<Value> {
        let state: Value = serde_json::from_str(&self.read("terraform.tfstate")).unwrap();
        let (kind, name) = address.trim_start_matches("data.").split_once('.').unwrap();
        let mut resources = state["resources"].as_array().unwrap().iter();
        let found = resources.find(|resource| resource["type"] == kind && resource["name"] == name);
        let instances =
            found.into_iter().flat_map(|resource| resource["instances"].as_array().unwrap());
        instances.map(|instance| instance["attributes"].clone()).collect()
    }
}

/// Leaves out what a developer's own runs in that directory left behind.
fn copy_tree(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with('.') || name.starts_with("terraform.tfstate") {
            continue;
        }
        if entry.path().is_dir() {
            copy_tree(&entry.path(), &to.join(name));
        } else {
            fs::copy(entry.path(), to.join(name)).unwrap();
        }
    }
}
