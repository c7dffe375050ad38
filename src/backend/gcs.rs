//! The `gcs` backend: Google Cloud Storage.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::gcp::{GcpCredential, GoogleCloudStorage, GoogleCloudStorageBuilder};
use object_store::path::Path;
use reqsign_google::{
    Credential, ServiceAccountImpersonationCredentialProvider, ServiceAccountImpersonationGrant,
    ServiceAccountTokenCredentialProvider, TokenCredentialProvider, VmMetadataCredentialProvider,
};
use serde::Deserialize;

use super::config::{self, Config, Key, env_text};
use super::object::{Bucket, Cloud, ObjectState, no_retries, object_path, unusable};
use super::sign_in::SignIn;
use super::transport::Transport;
use super::{Backend, DEFAULT_WORKSPACE, Request, Source, USE_CLI};
use crate::net::{self, TlsOptions};
use crate::value::Value;
use crate::verdict::{Shut, Verdict};

pub const BACKEND: Backend = Backend {
    name: "gcs",
    keys: &[
        Key::text("bucket").locating().required(),
        Key::text("prefix").locating(),
        Key::text("storage_custom_endpoint").locating(),
        Key::text("credentials"),
        Key::text("access_token"),
        Key::text("impersonate_service_account"),
        Key::list("impersonate_service_account_delegates"),
        Key::unused("kms_encryption_key"),
    ],
    check: |_, _| Ok(()),
    open,
};

const READ_SCOPE: &str = "https://www.googleapis.com/auth/devstorage.read_only";

/// The lifetime to assume for a token that is only used at once, to impersonate.
const SOURCE_TOKEN_LIFETIME: std::time::Duration = std::time::Duration::from_secs(600);

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    if env_text(&["GOOGLE_ENCRYPTION_KEY"]).is_some() {
        return Err(format!(
            "GOOGLE_ENCRYPTION_KEY is set, and such keys are not supported; {USE_CLI}."
        ));
    }
    let config = request.config();
    let prefix = config.text("prefix").unwrap_or_default();
    let stem =
        format!("{}/{}", prefix.trim_matches('/'), request.workspace.unwrap_or(DEFAULT_WORKSPACE));
    let stem = stem.trim_start_matches('/');
    let variables = ["GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"];
    let endpoint = config.text_or_env("storage_custom_endpoint", &variables);
    // The setting names the JSON API, under /storage/v1/. Objects are read from the host's root.
    let endpoint = config::endpoint(
        "storage_custom_endpoint",
        endpoint.as_deref().unwrap_or("storage.googleapis.com"),
    )?;
    let gcs = Gcs {
        config: request.config.clone(),
        origin: endpoint.origin().ascii_serialization(),
        bucket: config.name("bucket")?,
        lock_file: object_path(&format!("{stem}.tflock"))?,
    };
    let container = format!("gs://{}", gcs.bucket);
    ObjectState::open(request, gcs, TlsOptions::default(), &container, &format!("{stem}.tfstate"))
}

struct Gcs {
    config: Value,
    origin: String,
    bucket: String,
    lock_file: Path,
}

impl Cloud for Gcs {
    type Store = GoogleCloudStorage;

    async fn connect(&self, transport: &Transport) -> Verdict<GoogleCloudStorage> {
        let bearer = access_token(Config(&self.config), &SignIn::new(transport, [])).await?;
        net::secret_header(&bearer)?;
        GoogleCloudStorageBuilder::new()
            .with_http_connector(transport.clone())
            .with_retry(no_retries())
            .with_base_url(&self.origin)
            .with_bucket_name(&self.bucket)
            .with_credentials(Arc::new(StaticCredentialProvider::new(GcpCredential { bearer })))
            .build()
            .map_err(|_| unusable())
    }

    async fn is_locked(&self, bucket: &Bucket<GoogleCloudStorage>) -> Verdict<bool> {
        bucket.has_lock_file(&self.lock_file).await
    }
}

async fn access_token(config: Config<'_>, sign_in: &SignIn) -> Verdict<String> {
    let token = match config.text_or_env("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
        Some(token) => token,
        None => match credentials_json(config).map_err(Shut::hopeless)? {
            Some(json) => bearer(exchange(sign_in, json).await?)?,
            None => bearer(
                sign_in.try_metadata(VmMetadataCredentialProvider::new()).await.unwrap_or_default(),
            )?,
        },
    };
    let variables =
        ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
    let Some(account) = config.text_or_env("impersonate_service_account", &variables) else {
        return Ok(token);
    };
    let grant = ServiceAccountImpersonationGrant::new(account, [READ_SCOPE])
        .with_delegates(config.list("impersonate_service_account_delegates"));
    let source = TokenCredentialProvider::new(token).with_expires_in(SOURCE_TOKEN_LIFETIME);
    bearer(
        sign_in
            .get("impersonation", ServiceAccountImpersonationCredentialProvider::new(source, grant))
            .await?,
    )
}

/// The configured credentials, or else Google's application default ones.
fn credentials_json(config: Config<'_>) -> Result<Option<String>, String> {
    let variables =
        ["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"];
    let gcloud_file = || {
        let home = if cfg!(windows) {
            env_text(&["APPDATA"])?.into()
        } else {
            std::env::home_dir()?.join(".config")
        };
        let directory =
            env_text(&["CLOUDSDK_CONFIG"]).map_or_else(|| home.join("gcloud"), Into::into);
        let file = directory.join("application_default_credentials.json");
        file.exists().then(|| file.to_string_lossy().into_owned())
    };
    match config.text_or_env("credentials", &variables).or_else(gcloud_file) {
        Some(json) if json.trim_start().starts_with('{') => Ok(Some(json)),
        path => path.map(|path| config::read_file("credentials", &path)).transpose(),
    }
}

/// Trades any kind of credentials file for a token.
async fn exchange(sign_in: &SignIn, json: String) -> Verdict<Credential> {
    const SOURCE: &str = "the Google credentials file";

    #[derive(Deserialize)]
    struct KeyFile {
        token_uri: String,
    }

    let token_uri = serde_json::from_str(&json).map(|KeyFile { token_uri }| token_uri);
    let credential =
        sign_in.get(SOURCE, reqsign_google::StaticCredentialProvider::new(json)).await?;
    let Some(key) = credential.service_account else { return Ok(credential) };
    let mut provider = ServiceAccountTokenCredentialProvider::new(key);
    if let Ok(uri) = token_uri {
        provider = provider
            .with_token_uri(uri)
            .map_err(|_| Shut::hopeless(format!("{SOURCE} has an unusable token_uri")))?;
    }
    sign_in.get(SOURCE, provider).await
}

fn bearer(credential: Credential) -> Verdict<String> {
    credential.token.map(|token| token.access_token).ok_or_else(|| {
        Shut::hopeless(
            "no Google credentials were found; try `gcloud auth application-default login`",
        )
    })
}
