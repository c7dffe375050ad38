//! Getting a Google access token from the settings, variables and files that the CLI reads.

use std::path::PathBuf;
use std::time::Duration;

use reqsign_core::ProvideCredential;
use reqsign_google::{
    Credential, ServiceAccountImpersonationCredentialProvider, ServiceAccountImpersonationGrant,
    ServiceAccountTokenCredentialProvider, StaticCredentialProvider, TokenCredentialProvider,
};
use reqwest::Client;
use serde::Deserialize;

use crate::backend::config::{self, Config};
use crate::backend::{service, signing, unsupported};
use crate::verdict::{Shut, Verdict};
use crate::{environment, net, text_file};

const READ_SCOPE: &str = "https://www.googleapis.com/auth/devstorage.read_only";

/// The lifetime to assume for a token that is only used at once, to impersonate.
const SOURCE_TOKEN_LIFETIME: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
struct Token {
    access_token: String,
}

/// The parts of a credentials file that reqsign does not act on.
#[derive(Deserialize)]
struct CredentialsFile {
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "token_url")]
    token_uri: Option<String>,
    client_id: Option<String>,
    client_secret: Option<String>,
    refresh_token: Option<String>,
    universe_domain: Option<String>,
}

pub async fn access_token(config: Config<'_>, client: &Client) -> Verdict<String> {
    let token = first_token(config, client).await?;
    let variables =
        ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
    let Some(account) = config.text_or_env("impersonate_service_account", &variables) else {
        return Ok(token);
    };
    let grant = ServiceAccountImpersonationGrant::new(account, [READ_SCOPE])
        .with_delegates(config.list("impersonate_service_account_delegates"));
    let source = TokenCredentialProvider::new(token).with_expires_in(SOURCE_TOKEN_LIFETIME);
    let granted = ask(ServiceAccountImpersonationCredentialProvider::new(source, grant)).await;
    granted.and_then(bearer).map_err(|shut| shut.during("impersonating the service account"))
}

async fn first_token(config: Config<'_>, client: &Client) -> Verdict<String> {
    if let Some(token) = config.text_or_env("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
        return Ok(token);
    }
    let variables =
        ["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"];
    let of_variable =
        || variables.into_iter().find_map(|name| Some((name, environment::text(name)?)));
    let mut json =
        match config.text("credentials").map(|given| ("credentials", given)).or_else(of_variable) {
            Some((_, json)) if json.trim_start().starts_with('{') => Some(json),
            Some((name, path)) => {
                Some(config::read_file(name, environment::expand_home(&path)).await?)
            }
            None if cfg!(windows) => {
                of_gcloud(environment::path("APPDATA").map(|data| data.join("gcloud"))).await?
            }
            None => of_gcloud(Some(environment::expand_home("~/.config/gcloud"))).await?,
        };
    if json.is_none() {
        if let Some(token) = of_machine(client).await? {
            return Ok(token);
        }
        // Last, because gcloud heeds this variable and the CLI does not.
        json = of_gcloud(environment::path("CLOUDSDK_CONFIG")).await?;
    }
    let json = json.ok_or_else(|| {
        Shut::hopeless("no Google credentials were found")
            .with_cure("Run `gcloud auth application-default login`.")
    })?;
    exchange(client, json).await.map_err(|shut| shut.during("using the Google credentials"))
}

async fn of_gcloud(directory: Option<PathBuf>) -> Verdict<Option<String>> {
    let Some(directory) = directory else { return Ok(None) };
    let path = directory.join("application_default_credentials.json");
    match text_file::read_if_present(&path).await {
        // As in a container with root's home. The CLI too goes on without it.
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Ok(None),
        read => read
            .map_err(|error| Shut::hopeless(format!("{} cannot be read: {error}", path.display()))),
    }
}

async fn of_machine(client: &Client) -> Verdict<Option<String>> {
    let host = environment::text("GCE_METADATA_HOST");
    let url = format!(
        "http://{}/computeMetadata/v1/instance/service-accounts/default/token",
        host.as_deref().unwrap_or("metadata.google.internal")
    );
    let answer = service::try_metadata(client.get(url).header("metadata-flavor", "Google")).await;
    let answer = answer.map_err(|shut| shut.during("the machine's service account"))?;
    Ok(answer
        .and_then(|json| serde_json::from_str(&json).ok())
        .map(|token: Token| token.access_token))
}

/// Trades any kind of credentials file for a token.
async fn exchange(client: &Client, json: String) -> Verdict<String> {
    let file: CredentialsFile = serde_json::from_str(&json)
        .map_err(|_| Shut::hopeless("they are not JSON with a \"type\""))?;
    if file
        .universe_domain
        .as_deref()
        .is_some_and(|domain| !matches!(domain, "" | "googleapis.com"))
    {
        return Err(unsupported("their universe_domain"));
    }
    if file.kind.ends_with("authorized_user") {
        return refresh(client, &file).await;
    }
    let credential = ask(StaticCredentialProvider::new(json)).await?;
    let Some(key) = credential.service_account else { return bearer(credential) };
    let mut provider = ServiceAccountTokenCredentialProvider::new(key);
    if let Some(uri) = file.token_uri {
        provider = provider.with_token_uri(uri).map_err(|_| unusable_address())?;
    }
    bearer(ask(provider).await?)
}

/// Renews a person's login, with Google itself or through workforce identity federation.
async fn refresh(client: &Client, file: &CredentialsFile) -> Verdict<String> {
    let address = file.token_uri.as_deref().unwrap_or("https://oauth2.googleapis.com/token");
    let mut request = client.post(net::parse_url(address).ok_or_else(unusable_address)?);
    let (id, secret) = (file.client_id.as_deref(), file.client_secret.as_deref());
    let mut form = vec![
        ("grant_type", Some("refresh_token")),
        ("refresh_token", file.refresh_token.as_deref()),
    ];
    if file.kind == "authorized_user" {
        form.extend([("client_id", id), ("client_secret", secret)]);
    } else {
        request = request.basic_auth(id.unwrap_or_default(), secret);
    }
    match service::json::<Token>(request.form(&form)).await {
        Err(shut) if shut.is_hopeless() && shut.cure.is_none() => {
            Err(shut.with_cure("Run `gcloud auth application-default login` again."))
        }
        answer => answer.map(|token| token.access_token),
    }
}

async fn ask(provider: impl ProvideCredential<Credential = Credential>) -> Verdict<Credential> {
    let answer = provider.provide_credential(&signing::context()).await;
    answer.map(Option::unwrap_or_default).map_err(|error| signing::explain(&error))
}

fn bearer(credential: Credential) -> Verdict<String> {
    credential.token.map(|token| token.access_token).ok_or_else(service::undocumented)
}

fn unusable_address() -> Shut {
    Shut::hopeless("their token address is not a URL")
}
