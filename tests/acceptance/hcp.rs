//! The `remote` backend, against a mock built from the documentation of HCP Terraform's API.
//!
//! The mock is reached through a proxy whose certificates `SSL_CERT_FILE` makes trusted.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use support::proxy::Proxy;
use support::{Project, Reply, Server, json};

const TOKEN: &str = "hcp-token";

#[derive(Default)]
struct Workspace {
    exists: bool,
    locked: bool,
    /// It does not share its state.
    is_private: bool,
    version: u32,
    /// As `output -json` prints them.
    outputs: Value,
    resources: Value,
    /// Statuses to answer the next requests for outputs with.
    faults: VecDeque<u16>,
}

impl Workspace {
    fn answer(&mut self, target: &str) -> Reply {
        let item = |name: &str, revealed: bool| {
            let output = &self.outputs[name];
            let value = if output["sensitive"] == true && !revealed {
                &Value::Null
            } else {
                &output["value"]
            };
            let attributes = json!({"name": name, "sensitive": output["sensitive"] == true, "value": value, "detailed-type": output["type"]});
            json!({"id": format!("wsout-{name}"), "type": "state-version-outputs", "attributes": attributes})
        };
        let (path, query) = target.split_once('?').unwrap_or((target, "=1"));
        match path.split('/').skip(3).collect::<Vec<_>>()[..] {
            ["organizations", "example", "workspaces", "network"] if self.exists => {
                let version =
                    (self.version > 0).then(|| json!({"id": format!("sv-{}", self.version)}));
                let relationships = json!({"current-state-version": {"data": version}});
                Reply::json(
                    json!({"data": {"id": "ws-1", "attributes": {"locked": self.locked}, "relationships": relationships}}),
                )
            }
            ["workspaces", ..] if self.is_private => Reply::status(403),
            ["workspaces", "ws-1", "current-state-version-outputs"] if self.version > 0 => {
                if let Some(status) = self.faults.pop_front() {
                    return Reply::status(status).header("x-ratelimit-reset", "0.05");
                }
                let page: usize = query.rsplit('=').next().unwrap().parse().unwrap();
                let names: Vec<_> = self.outputs.as_object().unwrap().keys().collect();
                let items: Vec<_> = names
                    .iter()
                    .skip(2 * (page - 1))
                    .take(2)
                    .map(|name| item(name, false))
                    .collect();
                let next = (2 * page < names.len()).then_some(page + 1);
                Reply::json(json!({"data": items, "meta": {"pagination": {"next-page": next}}}))
            }
            ["workspaces", "ws-1", "current-state-version"] if self.version > 0 => {
                let attributes =
                    json!({"hosted-state-download-url": "https://app.terraform.io/api/v2/hosted"});
                Reply::json(json!({"data": {"attributes": attributes}}))
            }
            ["hosted"] => Reply::json(
                json!({"version": 4, "outputs": self.outputs, "resources": self.resources}),
            ),
            ["state-version-outputs", id] => {
                Reply::json(json!({"data": item(id.trim_start_matches("wsout-"), true)}))
            }
            _ => Reply::json(json!({"errors": [{"status": "404", "title": "not found"}]}))
                .with_status(404),
        }
    }
}

struct Hcp {
    workspace: Arc<Mutex<Workspace>>,
    server: Server,
    _proxy: Proxy,
}

impl Hcp {
    fn start(project: &Project) -> Self {
        let workspace = Arc::<Mutex<Workspace>>::default();
        let shared = workspace.clone();
        let server = Server::start(move |request| match request.path() {
            "/.well-known/terraform.json" => Reply::status(301).header("location", "/services"),
            "/services" => Reply::json(json!({"tfe.v2": "/api/v2/"})),
            _ if request.header("authorization") != format!("Bearer {TOKEN}") => Reply::status(401),
            _ => shared.lock().unwrap().answer(&request.target),
        });
        Self {
            _proxy: Proxy::start(project, &[("app.terraform.io", server.port())]),
            workspace,
            server,
        }
    }

    fn publish(&self, outputs: Value) {
        let mut workspace = self.workspace.lock().unwrap();
        *workspace = Workspace {
            exists: true,
            version: workspace.version + 1,
            outputs,
            resources: json!([{"mode": "managed", "instances": [{}]}]),
            faults: [429, 503].into(),
            ..Workspace::default()
        };
    }

    fn count(&self, part: &str) -> usize {
        self.server.requests().iter().filter(|request| request.target.contains(part)).count()
    }
}

fn reader(arguments: &str) -> Project {
    Project::new(&format!(
        r#"data "trigger_outputs" "o" {{
          backend   = "remote"
          config    = {{ organization = "example", workspaces = {{ prefix = "net" }} }}
          workspace = "work"
          {arguments}
        }}"#
    ))
}

#[test]
fn compute_waits_for_a_workspace_that_does_not_exist_yet() {
    let example = Project::copy_of("examples/wait/two-roots");
    let (network, compute) = (example.neighbour("network"), example.neighbour("compute"));
    let hcp = Hcp::start(&compute);
    let run_network = || {
        network.apply();
        hcp.publish(network.run(&["output", "-json"]).stdout.parse().unwrap());
    };
    network.init();

    let mut apply = compute
        .env("TF_TOKEN_app_terraform_io", TOKEN)
        .init()
        .start_apply(&["-var-file=hcp.tfvars"]);
    apply.until_logged("HTTP 404");
    *hcp.workspace.lock().unwrap() =
        Workspace { exists: true, locked: true, ..Workspace::default() };
    apply.until_logged("the state is locked");
    run_network();
    apply.finish().succeeded().says(&format!("triggers = {}", network.output("vpc_id")));

    network.set("zone", "corp.example");
    run_network();
    compute.plan_with(&["-var-file=hcp.tfvars"]).replaces(&["trigger_replace.dns_record"]);
    assert!(hcp.server.requests().iter().all(|request| request.method == "GET"));
}

#[test]
fn only_the_sensitive_outputs_that_are_named_are_fetched() {
    let project = reader("outputs = [\"password\"]");
    let hcp = Hcp::start(&project);
    hcp.publish(json!({
        "old": {"value": {"a": [1]}},
        "password": {"value": "hunter2", "type": "string", "sensitive": true},
        "token": {"value": "other", "type": "string", "sensitive": true},
    }));

    project
        .env("TFE_TOKEN", TOKEN)
        .env("TF_LOG_PROVIDER", "TRACE")
        .apply()
        .never_says("hunter2")
        .never_says(TOKEN);

    let saved = project.state("data.trigger_outputs.o");
    assert_eq!(saved["values"]["value"], json!({"old": {"a": [1]}}));
    assert_eq!(saved["sensitive_values"]["value"], json!({"password": "hunter2"}));
    assert_eq!(hcp.count("wsout-token"), 0);
}

#[test]
fn an_unchanged_state_version_is_not_listed_again() {
    let project = reader("outputs = [\"later\"]\ntimeout = \"2m\"\ninterval = \"10ms\"");
    let hcp = Hcp::start(&project);
    hcp.publish(json!({"a": {"value": 1, "type": "number"}}));

    project
        .env("TFE_TOKEN", TOKEN)
        .start_apply(&[])
        .until("it has polled", |_| hcp.count("organizations") > 10);

    assert_eq!(hcp.count("current-state-version-outputs"), 3, "a 429, a 503 and one answer");
}

#[test]
fn the_token_is_found_where_the_cli_keeps_it_and_a_bad_one_fails_at_once() {
    let project = reader("timeout = \"1h\"");
    let hcp = Hcp::start(&project);
    hcp.publish(json!({"a": {"value": 1, "type": "number"}}));
    project.plan_fails().says("there is no token for app.terraform.io");

    let login = |token| json!({"credentials": {"app.terraform.io": {"token": token}}}).to_string();
    let file = project.home().join(".terraform.d/credentials.tfrc.json");
    project.write(&file, login(TOKEN)).plan();
    project
        .write(&file, login("expired"))
        .plan_fails()
        .says("the credentials were refused (HTTP 401)");

    project.configure_cli(&format!(
        "{}\ncredentials \"app.terraform.io\" {{\n  token = \"{TOKEN}\"\n}}\n",
        project.read(project.cli_config())
    ));
    project.plan();
}

#[test]
fn absent_and_optional_take_only_a_definite_answer() {
    let project = reader("optional = true");
    let hcp = Hcp::start(project.env("TF_TOKEN_app_terraform_io", TOKEN));
    let found = || {
        project.apply();
        project.state("data.trigger_outputs.o")["found"].clone()
    };
    let absent = crate::gate(
        r#"wait = false
        state {
          backend = "remote"
          config  = { organization = "example", workspaces = { name = "network" } }
          absent  = true
        }"#,
    );
    let watcher = project.neighbour("../watcher");
    watcher.module(".", &absent).init();

    project.plan_fails().says("A workspace that the token may not read gets the same answer");
    hcp.workspace.lock().unwrap().exists = true;
    assert_eq!(found(), false);
    watcher.plan_fails().says("for a typo");

    hcp.publish(json!({}));
    assert_eq!(found(), true);
    watcher.plan_fails().says("still holds resources");

    hcp.workspace.lock().unwrap().resources = json!([]);
    assert_eq!(found(), false);
    watcher.plan();
}

#[test]
fn without_the_outputs_api_the_state_is_downloaded() {
    let project = reader("");
    let hcp = Hcp::start(project.env("TF_TOKEN_app_terraform_io", TOKEN));
    hcp.publish(json!({"a": {"value": 1, "type": "number"}}));
    hcp.workspace.lock().unwrap().faults = [404].into();
    project.apply();
    assert_eq!(project.state("data.trigger_outputs.o")["values"]["value"], json!({"a": 1}));

    hcp.workspace.lock().unwrap().is_private = true;
    project.plan_fails().says("The token needs permission").never_says("raise");
    project.env("TFC_RUN_ID", "run-1").plan_fails().says("Remote state sharing");
}
