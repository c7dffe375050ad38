//! The `s3` backend, for AWS and for stores that speak its API.

mod credentials;
mod dynamodb;
mod keys;

use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use reqwest::Url;

use super::config::{self, Config, env_text};
use super::object::{Bucket, Cloud, ObjectState, no_retries, object_path, unusable};
use super::sign_in::SignIn;
use super::transport::Transport;
use super::{Backend, Request, Source};
use crate::net::{self, TlsOptions};
use crate::value::Value;
use crate::verdict::{Shut, Verdict};

pub const BACKEND: Backend = Backend { name: "s3", keys: keys::KEYS, check: keys::check, open };

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    let config = request.config();
    let bucket = config.name("bucket")?;
    let mut key = config.text("key").unwrap_or_default();
    if let Some(workspace) = request.named_workspace() {
        // Here an empty string is a setting: it means no prefix at all.
        let prefix = config.0.get("workspace_key_prefix").as_str().unwrap_or("env:");
        key = [prefix, workspace, &key].join("/").trim_start_matches('/').to_owned();
    }
    let bundle = config.text_or_env("custom_ca_bundle", &["AWS_CA_BUNDLE"]);
    let tls = TlsOptions {
        ca_pem: bundle.map(|path| config::read_file("custom_ca_bundle", &path)).transpose()?,
        insecure: config.flag("insecure").unwrap_or_default(),
        identity: None,
    };
    let container = format!("s3://{bucket}");
    let lock_file = object_path(&format!("{key}.tflock"))?;
    ObjectState::open(
        request,
        S3 { config: request.config.clone(), bucket, lock_file },
        tls,
        &container,
        &key,
    )
}

struct S3 {
    config: Value,
    bucket: String,
    lock_file: Path,
}

impl Cloud for S3 {
    type Store = AmazonS3;

    async fn connect(&self, transport: &Transport) -> Verdict<AmazonS3> {
        let config = Config(&self.config);
        let account = Account::load(config, transport).await?;
        let credential = credentials::resolve(&account).await?;
        for sent_in_a_header in [Some(&credential.access_key_id), credential.session_token.as_ref()]
        {
            net::secret_header(sent_in_a_header.map_or("", String::as_str))?;
        }
        let mut store = AmazonS3Builder::new()
            .with_http_connector(transport.clone())
            .with_retry(no_retries())
            .with_bucket_name(&self.bucket)
            .with_region(&account.region)
            .with_access_key_id(credential.access_key_id)
            .with_secret_access_key(credential.secret_access_key);
        if let Some(token) = credential.session_token {
            store = store.with_token(token);
        }
        if let Some(key) = config.text_or_env("sse_customer_key", &["AWS_SSE_CUSTOMER_KEY"]) {
            let mode = "aws_server_side_encryption".parse().map_err(|_| unusable())?;
            store = store.with_config(mode, "sse-c").with_ssec_encryption(key);
        }

        let mut endpoint = account.endpoint("s3")?;
        let asks_for_path =
            config.flag("use_path_style").or(config.flag("force_path_style")).unwrap_or_default();
        // No certificate covers a name with more dots in it, and an IP address has no subdomains.
        let host =
            endpoint.domain().filter(|_| !asks_for_path && !self.bucket.contains(['.', '_']));
        if let Some(host) = host.map(|host| format!("{}.{host}", self.bucket)) {
            endpoint.set_host(Some(&host)).map_err(|_| unusable())?;
            store = store.with_virtual_hosted_style_request(true);
        }
        store.with_endpoint(endpoint.as_str().trim_end_matches('/')).build().map_err(|_| unusable())
    }

    async fn is_locked(&self, bucket: &Bucket<AmazonS3>) -> Verdict<bool> {
        // Looked for even without `use_lockfile`, which those who only read seldom set.
        if bucket.has_lock_file(&self.lock_file).await? {
            return Ok(true);
        }
        let config = Config(&self.config);
        let Some(table) = config.text("dynamodb_table") else { return Ok(false) };
        let account = Account::load(config, &bucket.transport).await?;
        let lock_id = format!("{}/{}", self.bucket, bucket.state);
        dynamodb::has_lock(&account, bucket, &table, &lock_id)
            .await
            .map_err(|shut| shut.during("reading the DynamoDB lock"))
    }
}

/// The backend's settings, joined with the environment and the AWS profile.
struct Account<'a> {
    config: Config<'a>,
    sign_in: SignIn,
    profile: reqsign_aws_v4::Profile,
    region: String,
}

impl<'a> Account<'a> {
    async fn load(config: Config<'a>, transport: &Transport) -> Verdict<Self> {
        let sso = config.section("endpoints").text_or_env("sso", &["AWS_ENDPOINT_URL_SSO"]);
        let overrides = [
            ("AWS_PROFILE", config.text("profile")),
            ("AWS_REGION", config.text("region")),
            ("AWS_CONFIG_FILE", config.list("shared_config_files").pop()),
            (
                "AWS_SHARED_CREDENTIALS_FILE",
                config
                    .list("shared_credentials_files")
                    .pop()
                    .or(config.text("shared_credentials_file")),
            ),
            ("AWS_EC2_METADATA_SERVICE_ENDPOINT", config.text("ec2_metadata_service_endpoint")),
            (
                "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
                config.text("ec2_metadata_service_endpoint_mode"),
            ),
            (
                "AWS_SSO_ENDPOINT",
                sso.map(|sso| format!("{}/federation/credentials", sso.trim_end_matches('/'))),
            ),
        ];
        let sign_in = SignIn::new(
            transport,
            overrides.into_iter().filter_map(|(name, value)| Some((name, value?))),
        );
        let profile = credentials::load_profile(&sign_in, None).await?;
        let region = profile
            .region()
            .ok_or_else(|| Shut::hopeless("no region is set; set \"region\" or AWS_REGION"))?;
        let region = config::plain_name("region", region.to_owned()).map_err(Shut::hopeless)?;
        Ok(Self { config, sign_in, profile, region })
    }

    /// The address of `service`, from the first of the places in which the CLI looks.
    fn endpoint(&self, service: &str) -> Verdict<Url> {
        let old_key =
            if service == "s3" { "endpoint".to_owned() } else { format!("{service}_endpoint") };
        let upper = service.to_uppercase();
        let custom = (self.config.section("endpoints").text(service))
            .or_else(|| self.config.text(&old_key))
            .or_else(|| {
                env_text(&[&format!("AWS_ENDPOINT_URL_{upper}"), &format!("AWS_{upper}_ENDPOINT")])
            })
            .or_else(|| self.profile.endpoint_url().map(str::to_owned));
        let suffix = if self.region.starts_with("cn-") { ".cn" } else { "" };
        let address =
            custom.unwrap_or_else(|| format!("{service}.{}.amazonaws.com{suffix}", self.region));
        config::endpoint(&format!("endpoints.{service}"), &address).map_err(Shut::hopeless)
    }
}
