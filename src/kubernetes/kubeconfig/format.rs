//! What a kubeconfig file holds. kubectl writes null for whatever is empty, so all is optional.

use serde::Deserialize;
use serde::de::IgnoredAny;

/// The content of one kubeconfig file.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Kubeconfig {
    pub(super) current_context: Option<String>,
    contexts: Option<Vec<Entry>>,
    clusters: Option<Vec<Entry>>,
    users: Option<Vec<Entry>>,
}

/// An item of any of the three lists.
#[derive(Deserialize)]
struct Entry {
    name: Option<String>,
    context: Option<Context>,
    cluster: Option<Cluster>,
    user: Option<User>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Context {
    pub cluster: Option<String>,
    pub user: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Cluster {
    pub server: Option<String>,
    pub certificate_authority: Option<String>,
    pub certificate_authority_data: Option<String>,
    pub insecure_skip_tls_verify: Option<bool>,
    pub tls_server_name: Option<String>,
    pub proxy_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct User {
    pub token: Option<String>,
    #[serde(rename = "tokenFile")]
    pub token_file: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
    pub client_certificate: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key: Option<String>,
    pub client_key_data: Option<String>,
    pub exec: Option<Exec>,
    pub auth_provider: Option<IgnoredAny>,
    #[serde(rename = "as")]
    pub as_user: Option<String>,
    pub as_uid: Option<String>,
    pub as_groups: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exec {
    pub api_version: String,
    pub command: String,
    pub args: Option<Vec<String>>,
    pub env: Option<Vec<Variable>>,
    pub provide_cluster_info: Option<bool>,
}

#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

impl Kubeconfig {
    /// Reads YAML or JSON. The error is a predicate, and gives a line but none of its text.
    pub fn parse(text: &str) -> Result<Self, String> {
        let at = |error: yaml_serde::Error| {
            error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default()
        };
        let mut document: yaml_serde::Value = yaml_serde::from_str(text)
            .map_err(|error| format!("is not valid YAML{}", at(error)))?;
        let parsed = document.apply_merge().and_then(|()| yaml_serde::from_value(document));
        parsed.map(Option::unwrap_or_default).map_err(|_| {
            // Only reading from the text gives a line.
            let line = yaml_serde::from_str::<Self>(text).err().map(at).unwrap_or_default();
            format!("lacks a key, or has a value of the wrong type{line}")
        })
    }

    pub(super) fn context(&self, name: &str) -> Option<&Context> {
        named(&self.contexts, name)?.context.as_ref()
    }

    pub(super) fn cluster(&self, name: &str) -> Option<&Cluster> {
        named(&self.clusters, name)?.cluster.as_ref()
    }

    pub(super) fn user(&self, name: &str) -> Option<&User> {
        named(&self.users, name)?.user.as_ref()
    }
}

fn named<'a>(entries: &'a Option<Vec<Entry>>, name: &str) -> Option<&'a Entry> {
    entries.iter().flatten().find(|entry| entry.name.as_deref().unwrap_or_default() == name)
}
