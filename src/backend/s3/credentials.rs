//! Chooses AWS credentials in the order in which the CLI does. reqsign fetches each kind.

use reqsign_aws_v4::{
    AssumeRoleCredentialProvider, AssumeRoleWithWebIdentityCredentialProvider, Credential,
    ECSCredentialProvider, EnvCredentialProvider, IMDSv2CredentialProvider,
    ProcessCredentialProvider, Profile, RequestSigner, SSOCredentialProvider, SharedConfig,
    StaticCredentialProvider,
};
use reqsign_core::Signer;

use super::Account;
use crate::backend::config::{self, Config, env_text};
use crate::backend::sign_in::SignIn;
use crate::backend::unsupported;
use crate::verdict::{Shut, Verdict};

const SESSION_NAME: &str = env!("CARGO_PKG_NAME");

/// Longer chains of `source_profile` are taken for loops.
const MAX_ROLE_CHAIN: usize = 8;

pub async fn resolve(account: &Account<'_>) -> Verdict<Credential> {
    let source = source_credential(account).await?;
    // Before Terraform 1.6 the role's settings stood at the top level.
    let sections = [account.config.section("assume_role"), account.config];
    match sections.into_iter().find_map(Role::from_config) {
        Some(role) => assume(account, role, source).await,
        None => Ok(source),
    }
}

/// The profile `name`, or else the selected one. It is empty if there is no such profile.
pub async fn load_profile(sign_in: &SignIn, name: Option<&str>) -> Verdict<Profile> {
    let files = name.map_or_else(SharedConfig::new, |name| SharedConfig::new().with_profile(name));
    files
        .load(&sign_in.context)
        .await
        .map_err(|_| Shut::hopeless("the AWS config or credentials file cannot be parsed"))
}

async fn source_credential(account: &Account<'_>) -> Verdict<Credential> {
    let Account { config, sign_in, profile, .. } = account;
    let web = config.section("assume_role_with_web_identity");
    if web.0.entries().is_some() {
        return from_web_identity_settings(account, web).await;
    }
    if let Some(keys) =
        static_keys(config.text("access_key"), config.text("secret_key"), config.text("token"))
    {
        return Ok(keys);
    }
    // A profile named in the configuration wins over the environment.
    if config.text("profile").is_none() {
        if let Some(keys) = sign_in.ask("the environment", EnvCredentialProvider::new()).await? {
            return Ok(keys);
        }
        if env_text(&["AWS_WEB_IDENTITY_TOKEN_FILE"]).is_some() {
            return from_web_identity_settings(account, web).await;
        }
    }
    if let Some(credential) = from_profile(account, profile, MAX_ROLE_CHAIN).await? {
        return Ok(credential);
    }
    if profile.name() != "default" && profile.get("region").is_none() {
        return Err(Shut::hopeless(format!(
            "the AWS profile {:?} does not exist or is empty",
            profile.name()
        )));
    }
    from_machine(account).await
}

async fn from_profile(
    account: &Account<'_>,
    profile: &Profile,
    hops_left: usize,
) -> Verdict<Option<Credential>> {
    let setting = |key: &str| profile.get(key).map(str::to_owned);
    let own_keys = static_keys(
        setting("aws_access_key_id"),
        setting("aws_secret_access_key"),
        setting("aws_session_token"),
    );
    let (sign_in, name) = (&account.sign_in, profile.name());

    let Some(arn) = setting("role_arn") else {
        return if own_keys.is_some() {
            Ok(own_keys)
        } else if setting("sso_account_id").is_some() {
            sign_in
                .get(
                    "AWS SSO (try `aws sso login`)",
                    SSOCredentialProvider::new().with_profile(name),
                )
                .await
                .map(Some)
        } else if setting("credential_process").is_some() {
            sign_in
                .get("credential_process", ProcessCredentialProvider::new().with_profile(name))
                .await
                .map(Some)
        } else {
            Ok(None)
        };
    };
    if setting("mfa_serial").is_some() {
        return Err(unsupported("a profile with mfa_serial"));
    }
    let role = Role {
        arn,
        session_name: setting("role_session_name"),
        external_id: setting("external_id"),
        ..Role::default()
    };
    if let Some(path) = setting("web_identity_token_file") {
        let token = config::read_file("web_identity_token_file", &path).map_err(Shut::hopeless)?;
        return assume_with_web_identity(account, role, token).await.map(Some);
    }
    let source = match (profile.get("source_profile"), profile.get("credential_source")) {
        (Some(source), _) if source == name => own_keys,
        (Some(source), _) if hops_left > 0 => {
            let source = load_profile(sign_in, Some(source)).await?;
            Box::pin(from_profile(account, &source, hops_left - 1)).await?
        }
        (None, Some("Environment")) => {
            sign_in.ask("the environment", EnvCredentialProvider::new()).await?
        }
        (None, Some(_)) => Some(from_machine(account).await?),
        _ => None,
    };
    let source = source.ok_or_else(|| {
        Shut::hopeless(format!("the AWS profile {name:?} has no usable source for its role"))
    })?;
    assume(account, role, source).await.map(Some)
}

/// The container's role, or else the instance's.
async fn from_machine(account: &Account<'_>) -> Verdict<Credential> {
    if env_text(&["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"])
        .is_some()
    {
        return account.sign_in.get("the container", ECSCredentialProvider::new()).await;
    }
    // reqsign itself honours AWS_EC2_METADATA_DISABLED.
    let instance = match account.config.flag("skip_metadata_api_check") {
        Some(true) => None,
        _ => account.sign_in.try_metadata(IMDSv2CredentialProvider::new()).await,
    };
    instance.ok_or_else(|| Shut::hopeless("no AWS credentials were found in \"config\", the environment, a profile or the machine's role"))
}

async fn from_web_identity_settings(account: &Account<'_>, web: Config<'_>) -> Verdict<Credential> {
    let incomplete = || Shut::hopeless("a web identity needs both a role and a token");
    let role = Role {
        arn: web.text_or_env("role_arn", &["AWS_ROLE_ARN"]).ok_or_else(incomplete)?,
        session_name: web.text_or_env("session_name", &["AWS_ROLE_SESSION_NAME"]),
        ..Role::default()
    };
    let token = match web.text_or_env("web_identity_token", &["AWS_WEB_IDENTITY_TOKEN"]) {
        Some(token) => token,
        None => {
            let path = web
                .text_or_env("web_identity_token_file", &["AWS_WEB_IDENTITY_TOKEN_FILE"])
                .ok_or_else(incomplete)?;
            config::read_file("web_identity_token_file", &path).map_err(Shut::hopeless)?
        }
    };
    assume_with_web_identity(account, role, token).await
}

#[derive(Default)]
struct Role {
    arn: String,
    session_name: Option<String>,
    external_id: Option<String>,
    policy: Option<String>,
    policy_arns: Vec<String>,
}

impl Role {
    fn from_config(config: Config<'_>) -> Option<Self> {
        Some(Self {
            arn: config.text("role_arn")?,
            session_name: config.text("session_name"),
            external_id: config.text("external_id"),
            policy: config.text("policy"),
            policy_arns: config.list("policy_arns"),
        })
    }
}

async fn assume(account: &Account<'_>, role: Role, source: Credential) -> Verdict<Credential> {
    let mut keys = StaticCredentialProvider::new(&source.access_key_id, &source.secret_access_key);
    if let Some(token) = &source.session_token {
        keys = keys.with_session_token(token);
    }
    let signer = Signer::new(
        account.sign_in.context.clone(),
        keys,
        RequestSigner::new("sts", &account.region),
    );
    let mut provider = AssumeRoleCredentialProvider::new(role.arn, signer)
        .with_region(account.region.clone())
        .with_sts_endpoint(account.endpoint("sts")?)
        .with_role_session_name(role.session_name.unwrap_or_else(|| SESSION_NAME.to_owned()));
    if let Some(id) = role.external_id {
        provider = provider.with_external_id(id);
    }
    if let Some(policy) = role.policy {
        provider = provider.with_policy(policy);
    }
    if !role.policy_arns.is_empty() {
        provider = provider.with_policy_arns(role.policy_arns);
    }
    account.sign_in.get("STS AssumeRole", provider).await
}

async fn assume_with_web_identity(
    account: &Account<'_>,
    role: Role,
    token: String,
) -> Verdict<Credential> {
    let provider = AssumeRoleWithWebIdentityCredentialProvider::new()
        .with_role_arn(role.arn)
        .with_subject_token(token)
        .with_region(account.region.clone())
        .with_sts_endpoint(account.endpoint("sts")?)
        .with_role_session_name(role.session_name.unwrap_or_else(|| SESSION_NAME.to_owned()));
    account.sign_in.get("STS AssumeRoleWithWebIdentity", provider).await
}

fn static_keys(
    id: Option<String>,
    secret: Option<String>,
    session_token: Option<String>,
) -> Option<Credential> {
    Some(Credential {
        access_key_id: id?,
        secret_access_key: secret?,
        session_token,
        expires_in: None,
    })
}
