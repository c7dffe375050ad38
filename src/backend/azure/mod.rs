//! The `azurerm` backend: Azure Blob Storage.

mod identity;

use object_store::azure::{AzureConfigKey, MicrosoftAzure, MicrosoftAzureBuilder};
use serde::Deserialize;

use self::identity::{Environment, setting};
use super::config::{Config, Key};
use super::object::{Bucket, Cloud, ObjectState, no_retries};
use super::transport::Transport;
use super::{Backend, Request, Source};
use crate::net::{self, TlsOptions};
use crate::value::Value;
use crate::verdict::{Shut, Verdict};

pub const BACKEND: Backend = Backend {
    name: "azurerm",
    keys: &[
        Key::text("storage_account_name").locating().required(),
        Key::text("container_name").locating().required(),
        Key::text("key").locating().required(),
        Key::text("environment").locating(),
        Key::text("access_key"),
        Key::text("sas_token"),
        Key::flag("use_azuread_auth"),
        Key::text("resource_group_name"),
        Key::text("subscription_id"),
        Key::text("tenant_id"),
        Key::text("client_id"),
        Key::text("client_id_file_path"),
        Key::text("client_secret"),
        Key::text("client_secret_file_path"),
        Key::flag("use_oidc"),
        Key::text("oidc_token"),
        Key::text("oidc_token_file_path"),
        Key::text("oidc_request_url"),
        Key::text("oidc_request_token"),
        Key::flag("use_aks_workload_identity"),
        Key::flag("use_msi"),
        Key::text("msi_endpoint"),
        Key::flag("use_cli"),
        Key::unused("snapshot"),
    ],
    check: |config, _| {
        config.text("environment").map_or(Ok(()), |name| Environment::named(&name).map(drop))
    },
    open,
};

const STORAGE_RESOURCE: &str = "https://storage.azure.com";

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    let config = request.config();
    let mut key = config.text("key").unwrap_or_default();
    key.extend(request.named_workspace().map(|workspace| format!("env:{workspace}")));
    let azure = Azure {
        config: request.config.clone(),
        environment: Environment::named(
            setting(config, "environment").as_deref().unwrap_or("public"),
        )?,
        account: config.name("storage_account_name")?,
        container: config.name("container_name")?,
    };
    net::parse_url(&azure.endpoint())
        .ok_or("\"storage_account_name\" must be an account's name.")?;
    let container = format!("{}/{}", azure.endpoint(), azure.container);
    ObjectState::open(request, azure, TlsOptions::default(), &container, &key)
}

struct Azure {
    config: Value,
    environment: Environment,
    account: String,
    container: String,
}

impl Cloud for Azure {
    type Store = MicrosoftAzure;

    async fn connect(&self, transport: &Transport) -> Verdict<MicrosoftAzure> {
        let (kind, secret) = self.credential(transport).await?;
        net::secret_header(&secret)?;
        MicrosoftAzureBuilder::new()
            .with_http_connector(transport.clone())
            .with_retry(no_retries())
            .with_endpoint(self.endpoint())
            .with_account(&self.account)
            .with_container_name(&self.container)
            .with_config(kind, secret)
            .build()
            .map_err(|_| Shut::hopeless("the access key or SAS token is malformed"))
    }

    /// The lease is the lock. The metadata that the CLI adds to it outlives a broken lease.
    async fn is_locked(&self, bucket: &Bucket<MicrosoftAzure>) -> Verdict<bool> {
        let headers = bucket.state_headers().await?;
        Ok(headers.get("x-ms-lease-status").is_some_and(|status| status == "locked"))
    }
}

impl Azure {
    fn endpoint(&self) -> String {
        format!("https://{}.blob.{}", self.account, self.environment.storage_suffix)
    }

    async fn credential(&self, transport: &Transport) -> Verdict<(AzureConfigKey, String)> {
        let config = Config(&self.config);
        if let Some(key) = setting(config, "access_key") {
            return Ok((AzureConfigKey::AccessKey, key));
        }
        if let Some(sas) = setting(config, "sas_token") {
            return Ok((AzureConfigKey::SasKey, sas));
        }
        let uses_entra =
            config.flag_or_env("use_azuread_auth", "ARM_USE_AZUREAD").unwrap_or_default();
        match config.text("resource_group_name").filter(|_| !uses_entra) {
            Some(group) => {
                Ok((AzureConfigKey::AccessKey, self.look_up_key(transport, &group).await?))
            }
            None => {
                let token =
                    identity::token(config, self.environment, STORAGE_RESOURCE, &transport.client)
                        .await?;
                Ok((AzureConfigKey::Token, token.access_token))
            }
        }
    }

    /// What the CLI does by default. Many identities may list an account's keys and not read its blobs.
    async fn look_up_key(&self, transport: &Transport, group: &str) -> Verdict<String> {
        #[derive(Deserialize)]
        struct Keys {
            keys: Vec<AccountKey>,
        }
        #[derive(Deserialize)]
        struct AccountKey {
            value: String,
        }

        let (config, manager) = (Config(&self.config), self.environment.resource_manager);
        let token = identity::token(config, self.environment, manager, &transport.client).await?;
        let subscription =
            setting(config, "subscription_id").or(token.subscription).ok_or_else(|| {
                Shut::hopeless("\"subscription_id\" is needed to look up the account's key")
            })?;
        let url = format!(
            "{manager}/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Storage\
             /storageAccounts/{}/listKeys?api-version=2023-01-01",
            self.account
        );
        let request = transport
            .client
            .post(url)
            .bearer_auth(token.access_token)
            .header("content-length", "0");
        let listed = net::json::<Keys>(request, net::BODY_LIMIT)
            .await
            .map_err(|shut| shut.during("looking up the account's key"))?;
        listed
            .keys
            .into_iter()
            .next()
            .map(|key| key.value)
            .ok_or_else(|| Shut::hopeless("the account has no keys"))
    }
}
