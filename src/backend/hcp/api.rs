//! The few calls of the HCP Terraform API that reading outputs takes.

use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderValue};
use reqwest::{Client, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::backend::state::{MAX_OUTPUTS_BYTES, RawOutput};
use crate::net::{self, TlsOptions};
use crate::verdict::{Shut, Verdict};

/// Stops a server that never runs out of pages.
const MAX_PAGES: usize = 1000;

pub struct Api {
    client: Client,
    base: Url,
    authorization: HeaderValue,
}

#[derive(PartialEq)]
pub struct Workspace {
    pub id: String,
    /// By a run or by hand.
    pub is_locked: bool,
    pub state_version: Option<String>,
}

#[derive(Deserialize)]
pub struct ListedOutput {
    id: String,
    attributes: OutputAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct OutputAttributes {
    name: String,
    #[serde(default)]
    sensitive: bool,
    value: Option<Box<RawValue>>,
    /// Absent for states from before Terraform 1.3.
    detailed_type: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Document<T> {
    data: T,
    #[serde(default)]
    meta: serde_json::Value,
}

impl Api {
    pub async fn discover(host: &Url, token: &str) -> Verdict<Self> {
        let authorization = net::secret_header(&format!("Bearer {token}"))?;
        let client = net::client(&TlsOptions::default())?;
        let services = net::json::<serde_json::Value>(
            client.get(format!("{host}.well-known/terraform.json")),
            net::BODY_LIMIT,
        );
        let services = services.await.map_err(|shut| shut.during("service discovery"))?;
        let base = services.get("tfe.v2").and_then(|path| host.join(path.as_str()?).ok());
        let base = base.ok_or_else(|| Shut::hopeless("the host offers no HCP Terraform API"))?;
        Ok(Self { client, base, authorization })
    }

    pub async fn workspace(&self, organization: &str, name: &str) -> Verdict<Workspace> {
        let url = self.url(&["organizations", organization, "workspaces", name]);
        let found = self.get::<serde_json::Value>(url).await;
        let data = found
            .map_err(|shut| {
                shut.during("looking up the workspace, which the token must be allowed to read")
            })?
            .data;
        let text = |pointer: &str| data.pointer(pointer)?.as_str().map(str::to_owned);
        Ok(Workspace {
            id: text("/id")
                .ok_or_else(|| Shut::hopeless("the API gave a workspace without an id"))?,
            is_locked: data.pointer("/attributes/locked") == Some(&true.into()),
            state_version: text("/relationships/current-state-version/data/id"),
        })
    }

    /// Sensitive outputs are listed with a null value.
    pub async fn current_outputs(&self, workspace_id: &str) -> Verdict<Vec<ListedOutput>> {
        let mut url = self.url(&["workspaces", workspace_id, "current-state-version-outputs"]);
        let mut outputs = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = self
                .get::<Vec<ListedOutput>>(url.clone())
                .await
                .map_err(|shut| shut.during("listing the outputs"))?;
            outputs.extend(page.data);
            let Some(next) =
                page.meta.pointer("/pagination/next-page").and_then(|next| next.as_u64())
            else {
                return Ok(outputs);
            };
            url.query_pairs_mut().clear().append_pair("page[number]", &next.to_string());
        }
        Err(Shut::hopeless(format!("the list of outputs has more than {MAX_PAGES} pages")))
    }

    pub async fn reveal(&self, output: &ListedOutput) -> Verdict<ListedOutput> {
        let revealed = self.get(self.url(&["state-version-outputs", &output.id])).await;
        Ok(revealed
            .map_err(|shut| {
                shut.during(&format!("reading the sensitive output {:?}", output.name()))
            })?
            .data)
    }

    fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    async fn get<T: DeserializeOwned>(&self, url: Url) -> Verdict<Document<T>> {
        let request = self
            .client
            .get(url)
            .header(AUTHORIZATION, &self.authorization)
            .header(ACCEPT, "application/vnd.api+json");
        net::json(request, MAX_OUTPUTS_BYTES).await
    }
}

impl ListedOutput {
    pub fn name(&self) -> &str {
        &self.attributes.name
    }

    pub fn is_withheld(&self) -> bool {
        self.attributes.sensitive && self.attributes.value.is_none()
    }

    pub fn into_raw(self) -> RawOutput {
        RawOutput::new(
            self.attributes.value,
            self.attributes.detailed_type,
            self.attributes.sensitive,
        )
    }
}
