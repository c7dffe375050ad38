//! `exec` plugins: programs that print a token or a client certificate.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use super::profile::Server;
use crate::credentials::CredentialCache;
use crate::net::CertifiedName;
use crate::verdict::{Shut, Verdict};
use crate::{process, text_file};

const BY_HAND: &str =
    "Run it by hand to see why: what it prints may hold secrets, and is not shown.";

#[derive(Clone)]
pub struct Plugin {
    pub api_version: String,
    pub command: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub wants_cluster: bool,
    /// Where it was given, fit to show.
    pub origin: String,
}

/// What a plugin printed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issued {
    pub token: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key_data: Option<String>,
    expiration_timestamp: Option<String>,
}

/// It is locked while the plugin runs, so that one run serves all who wait.
#[derive(Default)]
struct Latest(Mutex<Option<Arc<Issued>>>);

impl Plugin {
    /// The credentials that everyone shares. The plugin runs if they have expired or were `refused`.
    pub async fn issue(
        &self,
        server: &Server,
        cache: &CredentialCache,
        refused: Option<&Arc<Issued>>,
    ) -> Verdict<Arc<Issued>> {
        let run = (&self.api_version, &self.command, &self.args, &self.env, server.identity());
        let slot = cache.slot::<Latest>(&format!("{run:?}"));
        let mut latest = slot.0.lock().await;
        let is_good = |issued: &&Arc<Issued>| {
            !issued.has_expired() && !refused.is_some_and(|refused| Arc::ptr_eq(refused, issued))
        };
        if let Some(issued) = latest.as_ref().filter(is_good) {
            return Ok(Arc::clone(issued));
        }
        let issued = self.run(server).await.map_err(|shut| shut.during(&self.name()))?;
        Ok(Arc::clone(latest.insert(Arc::new(issued))))
    }

    pub fn name(&self) -> String {
        format!("the plugin of {}", self.origin)
    }

    async fn run(&self, server: &Server) -> Verdict<Issued> {
        #[derive(Deserialize)]
        struct Printed {
            status: Issued,
        }

        let mut command = process::command(&self.command);
        command.args(&self.args).envs(self.env.iter().cloned());
        command.env("KUBERNETES_EXEC_INFO", self.request(server));
        let output = process::output(command, process::OUTPUT_LIMIT).await.map_err(not_run)?;
        if !output.status.success() {
            return Err(Shut::hopeless(process::describe(output.status)).with_cure(BY_HAND));
        }
        // Plugins print JSON, and Kubernetes' own clients take YAML as well.
        let printed = yaml_serde::from_str::<Printed>(&text_file::decode(&output.stdout)).ok();
        printed.map(|printed| printed.status).filter(Issued::is_whole).ok_or_else(|| {
            Shut::hopeless("it printed no ExecCredential with a token or a certificate").with_cure(
                format!("Its standard output must hold that and nothing else. {BY_HAND}"),
            )
        })
    }

    fn request(&self, server: &Server) -> String {
        let cluster = self.wants_cluster.then(|| {
            let name = match &server.tls.name {
                CertifiedName::Other(name) => Some(name),
                _ => None,
            };
            json!({
                "server": server.url.as_str().trim_end_matches('/'),
                "certificate-authority-data":
                    server.tls.ca_pem.as_ref().map(|pem| BASE64_STANDARD.encode(pem)),
                "insecure-skip-tls-verify": server.tls.insecure,
                "tls-server-name": name,
            })
        });
        let spec = json!({"interactive": false, "cluster": cluster});
        json!({"kind": "ExecCredential", "apiVersion": self.api_version, "spec": spec}).to_string()
    }
}

impl Issued {
    fn is_whole(&self) -> bool {
        let has = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.is_empty());
        has(&self.token) || has(&self.client_certificate_data) && has(&self.client_key_data)
    }

    fn has_expired(&self) -> bool {
        let expiry = self.expiration_timestamp.as_ref().and_then(|time| time.parse().ok());
        expiry.is_some_and(|expiry: Timestamp| expiry <= Timestamp::now())
    }
}

fn not_run(error: io::Error) -> Shut {
    match error.kind() {
        ErrorKind::FileTooLarge => Shut::hopeless("it printed more than 1 MiB").with_cure(BY_HAND),
        _ => Shut::hopeless(format!("it cannot be started: {error}")).with_cure(
            "\"command\" is one program that is installed where the CLI runs. Its arguments go in \
             \"args\".",
        ),
    }
}
