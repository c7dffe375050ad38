//! Getting a Microsoft Entra token from the settings and `ARM_*` variables that the CLI reads.
//!
//! object_store can do this for storage only, and looking up an account's key needs another audience.

use reqwest::Client;
use serde::Deserialize;

use crate::backend::config::{self, Config, env_text};
use crate::backend::{USE_CLI, unsupported};
use crate::verdict::{Shut, Verdict};
use crate::{net, process};

const FEDERATION_AUDIENCE: &str = "api://AzureADTokenExchange";
const INSTANCE_METADATA: &str = "http://169.254.169.254/metadata/identity/oauth2/token";

/// Each of these selects a way of signing in, or a cloud, that is not supported.
const UNSUPPORTED_VARIABLES: [&str; 5] = [
    "ARM_CLIENT_CERTIFICATE",
    "ARM_CLIENT_CERTIFICATE_PATH",
    "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID",
    "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
    "ARM_METADATA_HOSTNAME",
];

/// One of Azure's separate clouds.
#[derive(Clone, Copy)]
pub struct Environment {
    pub storage_suffix: &'static str,
    pub resource_manager: &'static str,
    login: &'static str,
}

impl Environment {
    pub fn named(name: &str) -> Result<Self, String> {
        let (storage_suffix, resource_manager, login) = match name.to_lowercase().as_str() {
            "public" | "global" => (
                "core.windows.net",
                "https://management.azure.com",
                "https://login.microsoftonline.com",
            ),
            "usgovernment" => (
                "core.usgovcloudapi.net",
                "https://management.usgovcloudapi.net",
                "https://login.microsoftonline.us",
            ),
            "china" => (
                "core.chinacloudapi.cn",
                "https://management.chinacloudapi.cn",
                "https://login.chinacloudapi.cn",
            ),
            _ => {
                return Err(format!(
                    "\"environment\" must be \"public\", \"usgovernment\" or \"china\". For another, {USE_CLI}."
                ));
            }
        };
        Ok(Self { storage_suffix, resource_manager, login })
    }
}

#[derive(Deserialize)]
pub struct Token {
    #[serde(alias = "accessToken")]
    pub access_token: String,
    /// The Azure CLI's current subscription.
    pub subscription: Option<String>,
}

/// The setting `key`, or else the variable `ARM_KEY`.
pub fn setting(config: Config<'_>, key: &str) -> Option<String> {
    config.text_or_env(key, &[&variable(key)])
}

fn variable(key: &str) -> String {
    format!("ARM_{}", key.to_uppercase())
}

fn switch(config: Config<'_>, key: &str) -> Option<bool> {
    config.flag_or_env(key, &variable(key))
}

/// The setting `key`, or else the text of the file that `KEY_file_path` names.
fn setting_or_file(config: Config<'_>, key: &str) -> Verdict<Option<String>> {
    let path_key = format!("{key}_file_path");
    match (setting(config, key), setting(config, &path_key)) {
        (None, Some(path)) => config::read_file(&path_key, &path).map(Some).map_err(Shut::hopeless),
        (given, _) => Ok(given),
    }
}

pub async fn token(
    config: Config<'_>,
    environment: Environment,
    resource: &str,
    client: &Client,
) -> Verdict<Token> {
    if let Some(name) = UNSUPPORTED_VARIABLES.iter().find(|name| env_text(&[name]).is_some()) {
        return Err(unsupported(name));
    }
    let on_aks = switch(config, "use_aks_workload_identity").unwrap_or_default();
    let from_aks = |name: &str| env_text(&[name]).filter(|_| on_aks);
    let client_id = setting_or_file(config, "client_id")?.or_else(|| from_aks("AZURE_CLIENT_ID"));
    let tenant = setting(config, "tenant_id").or_else(|| from_aks("AZURE_TENANT_ID"));

    let mut form = vec![
        ("grant_type", "client_credentials".to_owned()),
        ("scope", format!("{resource}/.default")),
    ];
    if let Some(secret) = setting_or_file(config, "client_secret")? {
        form.push(("client_secret", secret));
    } else if on_aks || switch(config, "use_oidc").unwrap_or_default() {
        let assertion =
            federated_token(config, from_aks("AZURE_FEDERATED_TOKEN_FILE"), client).await?;
        form.push((
            "client_assertion_type",
            "urn:ietf:params:oauth:client-assertion-type:jwt-bearer".to_owned(),
        ));
        form.push(("client_assertion", assertion));
    } else if switch(config, "use_msi").unwrap_or_default() {
        return from_managed_identity(config, client_id, resource, client).await;
    } else if switch(config, "use_cli").unwrap_or(true) {
        return from_azure_cli(setting(config, "subscription_id"), tenant, resource).await;
    } else {
        return Err(Shut::hopeless(
            "no Azure credentials were found in \"config\" or the ARM_* variables",
        ));
    }

    let (client_id, tenant) = client_id
        .zip(tenant)
        .ok_or_else(|| Shut::hopeless("signing in needs both \"client_id\" and \"tenant_id\""))?;
    form.push(("client_id", client_id));
    let request =
        client.post(format!("{}/{tenant}/oauth2/v2.0/token", environment.login)).form(&form);
    net::json(request, net::BODY_LIMIT)
        .await
        .map_err(|shut| shut.during("signing in to Microsoft Entra"))
}

async fn federated_token(
    config: Config<'_>,
    aks_file: Option<String>,
    client: &Client,
) -> Verdict<String> {
    #[derive(Deserialize)]
    struct Issued {
        value: String,
    }

    if let Some(token) = setting_or_file(config, "oidc_token")? {
        return Ok(token);
    }
    if let Some(path) = aks_file {
        return config::read_file("AZURE_FEDERATED_TOKEN_FILE", &path).map_err(Shut::hopeless);
    }
    let url =
        setting(config, "oidc_request_url").or_else(|| env_text(&["ACTIONS_ID_TOKEN_REQUEST_URL"]));
    let bearer = setting(config, "oidc_request_token")
        .or_else(|| env_text(&["ACTIONS_ID_TOKEN_REQUEST_TOKEN"]));
    let (url, bearer) = url.zip(bearer).ok_or_else(|| {
        Shut::hopeless("OIDC is switched on, but there is no token or request URL")
    })?;
    let request = client.get(url).query(&[("audience", FEDERATION_AUDIENCE)]).bearer_auth(bearer);
    let issued = net::json::<Issued>(request, net::BODY_LIMIT).await;
    issued.map(|issued| issued.value).map_err(|shut| shut.during("requesting an OIDC token"))
}

async fn from_managed_identity(
    config: Config<'_>,
    client_id: Option<String>,
    resource: &str,
    client: &Client,
) -> Verdict<Token> {
    let endpoint = setting(config, "msi_endpoint");
    let request = client
        .get(endpoint.as_deref().unwrap_or(INSTANCE_METADATA))
        .header("metadata", "true")
        .query(&[
            ("api-version", Some("2018-02-01")),
            ("resource", Some(resource)),
            ("client_id", client_id.as_deref()),
        ]);
    net::json(request, net::BODY_LIMIT)
        .await
        .map_err(|shut| shut.during("asking for the managed identity"))
}

async fn from_azure_cli(
    subscription: Option<String>,
    tenant: Option<String>,
    resource: &str,
) -> Verdict<Token> {
    let mut az = process::command(if cfg!(windows) { "az.cmd" } else { "az" });
    az.args(["account", "get-access-token", "--output", "json", "--resource", resource]);
    // It takes one of the two, not both.
    match (subscription, tenant) {
        (Some(subscription), _) => az.args(["--subscription", &subscription]),
        (None, Some(tenant)) => az.args(["--tenant", &tenant]),
        (None, None) => &mut az,
    };
    let output = process::output(az, process::OUTPUT_LIMIT).await.ok();
    output.and_then(|output| serde_json::from_slice(&output.stdout).ok()).ok_or_else(|| {
        Shut::hopeless("the Azure CLI gave no token; run `az login`, or set credentials in \"config\" or the ARM_* variables")
    })
}
