//! The settings of the `s3` backend.

use crate::backend::USE_CLI;
use crate::backend::config::{Config, Key};

pub const KEYS: &[Key] = &[
    Key::text("bucket").locating().required(),
    Key::text("key").locating().required(),
    Key::text("region").locating(),
    Key::text("workspace_key_prefix").locating(),
    Key::section(
        "endpoints",
        &[
            Key::text("s3").locating(),
            Key::text("sts"),
            Key::text("sso"),
            Key::text("dynamodb"),
            Key::unused("iam"),
        ],
    ),
    Key::flag("use_path_style"),
    Key::text("dynamodb_table"),
    Key::text("sse_customer_key"),
    Key::text("custom_ca_bundle"),
    Key::flag("insecure"),
    Key::text("access_key"),
    Key::text("secret_key"),
    Key::text("token"),
    Key::text("profile"),
    Key::list("shared_config_files"),
    Key::list("shared_credentials_files"),
    Key::section(
        "assume_role",
        &[
            Key::text("role_arn").required(),
            Key::text("session_name"),
            Key::text("external_id"),
            Key::text("policy"),
            Key::list("policy_arns"),
            // A session that runs out is renewed.
            Key::unused("duration"),
        ],
    ),
    Key::section(
        "assume_role_with_web_identity",
        &[
            Key::text("role_arn"),
            Key::text("session_name"),
            Key::text("web_identity_token"),
            Key::text("web_identity_token_file"),
            Key::unused("duration"),
        ],
    ),
    Key::flag("skip_metadata_api_check"),
    Key::text("ec2_metadata_service_endpoint"),
    Key::text("ec2_metadata_service_endpoint_mode"),
    // The spellings from before Terraform 1.6.
    Key::text("endpoint").locating(),
    Key::text("sts_endpoint"),
    Key::text("dynamodb_endpoint"),
    Key::flag("force_path_style"),
    Key::text("shared_credentials_file"),
    Key::text("role_arn"),
    Key::text("session_name"),
    Key::text("external_id"),
    Key::unused("iam_endpoint"),
    Key::unused("acl"),
    Key::unused("encrypt"),
    Key::unused("kms_key_id"),
    Key::unused("use_lockfile"),
    Key::unused("max_retries"),
    Key::unused("retry_mode"),
    Key::unused("skip_credentials_validation"),
    Key::unused("skip_region_validation"),
    Key::unused("skip_requesting_account_id"),
    Key::unused("skip_s3_checksum"),
];

pub fn check(config: Config<'_>, _workspace: Option<&str>) -> Result<(), String> {
    if let Some(key) = ["shared_config_files", "shared_credentials_files"]
        .iter()
        .find(|key| config.list(key).len() > 1)
    {
        return Err(format!("Only one file is supported in \"{key}\". For more, {USE_CLI}."));
    }
    let is_alone = |one: &str, other: &str| config.text(one).is_some() && config.lacks(other);
    if is_alone("access_key", "secret_key") || is_alone("secret_key", "access_key") {
        return Err("Set both \"access_key\" and \"secret_key\", or neither.".to_owned());
    }
    Ok(())
}
