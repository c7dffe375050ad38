//! Finds the API token for a host where the CLI and the tfe provider keep it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use hcl_edit::structure::Body;

use crate::backend::config::env_text;
use crate::backend::{USE_CLI, cli_data_directory};
use crate::verdict::{Shut, Verdict};

pub fn find(host: &str) -> Verdict<String> {
    let found = from_host_variable(host)
        .or_else(|| env_text(&["TFE_TOKEN"]))
        .or_else(|| config_files().iter().find_map(|file| from_file(file, host)));
    found.ok_or_else(|| {
        Shut::hopeless(format!(
            "there is no token for {host}. Run `terraform login`, or set TF_TOKEN_{} or TFE_TOKEN. For a \
             credentials helper, {USE_CLI}",
            host.replace('-', "__").replace('.', "_")
        ))
    })
}

fn from_host_variable(host: &str) -> Option<String> {
    env::vars_os().find_map(|(name, token)| {
        let named = name.to_str()?.strip_prefix("TF_TOKEN_")?.replace("__", "-").replace('_', ".");
        token
            .into_string()
            .ok()
            .filter(|token| named.eq_ignore_ascii_case(host) && !token.is_empty())
    })
}

/// A run in HCP Terraform gets its token through the first of these.
fn config_files() -> Vec<PathBuf> {
    let chosen = env_text(&["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"]).map(PathBuf::from);
    let data = cli_data_directory();
    let names =
        if cfg!(windows) { ["terraform.rc", "tofu.rc"] } else { [".terraformrc", ".tofurc"] };
    let in_home = names.into_iter().filter_map(|name| Some(data.as_ref()?.parent()?.join(name)));
    let xdg = env_text(&["XDG_CONFIG_HOME"]).map(|config| Path::new(&config).join("opentofu"));
    let logins = [data.clone(), xdg]
        .into_iter()
        .flatten()
        .map(|directory| directory.join("credentials.tfrc.json"));
    chosen.into_iter().chain(in_home).chain(logins).collect()
}

fn from_file(path: &Path, host: &str) -> Option<String> {
    token_in(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}'), host)
}

fn token_in(text: &str, host: &str) -> Option<String> {
    if let Ok(json) = serde_json::from_str::<serde_json::Value>(text) {
        return json.get("credentials")?.get(host)?.get("token")?.as_str().map(str::to_owned);
    }
    let body: Body = text.parse().ok()?;
    let block = body.get_blocks("credentials").find(|block| block.has_exact_labels(&[host]))?;
    block.body.get_attribute("token")?.value.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_is_the_one_for_this_host() {
        let hcl = "# credentials \"a.io\" { token = \"old\" }\r\ncredentials \"b.io\" {\r\n  token = \"b\"\r\n}\r\n";
        let json = r#"{"credentials": {"b.io": {"token": "b"}}}"#;
        for text in [hcl, json] {
            assert_eq!(token_in(text, "b.io").as_deref(), Some("b"));
            assert_eq!(token_in(text, "a.io"), None);
        }
    }
}
