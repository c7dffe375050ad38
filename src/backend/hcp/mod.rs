//! The `remote` backend: HCP Terraform and Terraform Enterprise.
//!
//! It reads the outputs API, which needs no permission to read the whole state.

mod api;
mod token;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use reqwest::Url;

use self::api::Api;
use super::config::{self, Config, Key};
use super::{Backend, Request, Snapshot, Source, absent, locked};
use crate::verdict::{Shut, Verdict};

pub const BACKEND: Backend = Backend {
    name: "remote",
    keys: &[
        Key::text("hostname").locating(),
        Key::text("organization").locating().required(),
        Key::section("workspaces", &[Key::text("name").locating(), Key::text("prefix").locating()]),
        Key::text("token"),
    ],
    check,
    open,
};

const NEEDS_WORKSPACE: &str = "The remote backend needs either workspaces = { name = \"...\" }, or \
                               workspaces = { prefix = \"...\" } together with \"workspace\".";

fn check(config: Config<'_>, workspace: Option<&str>) -> Result<(), String> {
    let workspaces = config.section("workspaces");
    let is_ambiguous = workspaces.text("name").is_some_and(|name| {
        workspaces.text("prefix").is_some() || workspace.is_some_and(|workspace| workspace != name)
    });
    if is_ambiguous || workspaces.lacks("name") && workspaces.lacks("prefix") {
        return Err(NEEDS_WORKSPACE.to_owned());
    }
    Ok(())
}

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    let config = request.config();
    let workspaces = config.section("workspaces");
    let prefixed = || Some(workspaces.text("prefix")? + request.named_workspace()?);
    let workspace = workspaces.text("name").or_else(prefixed).ok_or(NEEDS_WORKSPACE)?;
    let hostname = config.text_or_env("hostname", &["TF_CLOUD_HOSTNAME", "TFE_HOSTNAME"]);
    let hostname = hostname.unwrap_or_else(|| "app.terraform.io".to_owned());
    if hostname.contains(['/', '@']) {
        return Err(
            "\"hostname\" must be a host such as \"app.terraform.io\", with no scheme or path."
                .to_owned(),
        );
    }
    Ok(Box::new(HcpState {
        host: config::endpoint("hostname", &hostname)?,
        organization: config.name("organization")?,
        workspace,
        token: config.text("token"),
        wanted: request.wanted.clone(),
        api: None,
        last: None,
    }))
}

struct HcpState {
    host: Url,
    organization: String,
    workspace: String,
    token: Option<String>,
    wanted: Vec<String>,
    api: Option<Api>,
    /// The id of the state version last read, and its outputs.
    last: Option<(String, Arc<Snapshot>)>,
}

#[async_trait]
impl Source for HcpState {
    fn location(&self) -> String {
        format!("{}/{}/{}", self.host.authority(), self.organization, self.workspace)
    }

    async fn read(&mut self) -> Verdict<Arc<Snapshot>> {
        let api = match &mut self.api {
            Some(api) => api,
            unset => {
                let token =
                    self.token.clone().map_or_else(|| token::find(self.host.authority()), Ok)?;
                unset.insert(Api::discover(&self.host, &token).await?)
            }
        };
        let workspace = api.workspace(&self.organization, &self.workspace).await?;
        if workspace.is_locked {
            return Err(locked());
        }
        if let Some((version, snapshot)) = &self.last
            && workspace.state_version.as_ref() == Some(version)
        {
            return Ok(Arc::clone(snapshot));
        }

        let mut outputs = BTreeMap::new();
        for mut output in api.current_outputs(&workspace.id).await? {
            if output.is_withheld() && self.wanted.iter().any(|name| name == output.name()) {
                output = api.reveal(&output).await?;
            }
            outputs.insert(output.name().to_owned(), output.into_raw());
        }
        // Not remembered: a new version also lists nothing until it has been processed.
        if outputs.is_empty() {
            return Err(if workspace.state_version.is_some() {
                Shut::not_yet("the state has no outputs")
            } else {
                absent()
            });
        }
        if api.workspace(&self.organization, &self.workspace).await? != workspace {
            return Err(Shut::not_yet("the state is being written"));
        }
        let snapshot = Arc::new(Snapshot::new(outputs, true)?);
        self.last = workspace.state_version.map(|version| (version, Arc::clone(&snapshot)));
        Ok(snapshot)
    }
}
