//! The `http` backend. Its locks cannot be seen without taking them, so they are not consulted.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::TryStreamExt;
use reqwest::header::{AUTHORIZATION, ETAG, HeaderMap, HeaderValue, IF_NONE_MATCH};
use reqwest::{Method, StatusCode, Url};

use super::config::{Config, Key};
use super::state::StateReader;
use super::{Backend, Request, Snapshot, Source, absent};
use crate::net::{self, TlsOptions};
use crate::verdict::Verdict;

pub const BACKEND: Backend = Backend {
    name: "http",
    keys: &[
        Key::text("address").locating(),
        Key::text("username"),
        Key::text("password"),
        Key::flag("skip_cert_verification"),
        Key::text("client_ca_certificate_pem"),
        Key::text("client_certificate_pem"),
        Key::text("client_private_key_pem"),
        Key::unused("update_method"),
        Key::unused("lock_address"),
        Key::unused("lock_method"),
        Key::unused("unlock_address"),
        Key::unused("unlock_method"),
        Key::unused("retry_max"),
        Key::unused("retry_wait_min"),
        Key::unused("retry_wait_max"),
    ],
    check,
    open,
};

const NEEDS_ADDRESS: &str =
    "The http backend needs an \"address\" such as \"https://host/state/network\".";

fn check(config: Config<'_>, workspace: Option<&str>) -> Result<(), String> {
    if workspace.is_some() {
        return Err("The http backend has no workspaces. Remove \"workspace\"; \"address\" alone selects the state.".to_owned());
    }
    match config.text("address") {
        Some(address) if net::parse_url(&address).is_none() => Err(NEEDS_ADDRESS.to_owned()),
        _ => Ok(()),
    }
}

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    let config = request.config();
    let setting =
        |key: &str| config.text_or_env(key, &[&format!("TF_HTTP_{}", key.to_uppercase())]);
    let identity =
        match (setting("client_certificate_pem"), setting("client_private_key_pem")) {
            (Some(certificate), Some(key)) => Some((certificate, key)),
            (None, None) => None,
            _ => return Err(
                "Set both \"client_certificate_pem\" and \"client_private_key_pem\", or neither."
                    .to_owned(),
            ),
        };
    Ok(Box::new(HttpState {
        address: setting("address").as_deref().and_then(net::parse_url).ok_or(NEEDS_ADDRESS)?,
        login: setting("username")
            .map(|user| format!("{user}:{}", setting("password").unwrap_or_default())),
        tls: TlsOptions {
            ca_pem: setting("client_ca_certificate_pem"),
            insecure: config.flag("skip_cert_verification").unwrap_or_default(),
            identity,
        },
        reader: StateReader::default(),
        last: None,
    }))
}

struct HttpState {
    address: Url,
    login: Option<String>,
    tls: TlsOptions,
    reader: StateReader,
    last: Option<(HeaderValue, Arc<Snapshot>)>,
}

#[async_trait]
impl Source for HttpState {
    fn location(&self) -> String {
        net::redact(&self.address)
    }

    async fn read(&mut self) -> Verdict<Arc<Snapshot>> {
        let mut headers = HeaderMap::new();
        if let Some(login) = &self.login {
            headers.insert(
                AUTHORIZATION,
                net::secret_header(&format!("Basic {}", STANDARD.encode(login)))?,
            );
        }
        // Not If-Modified-Since: it cannot see a second write within the same second.
        headers.extend(self.last.as_ref().map(|(etag, _)| (IF_NONE_MATCH, etag.clone())));

        let response =
            net::send(&net::client(&self.tls)?, Method::GET, self.address.clone(), headers, |_| {
                false
            })
            .await?;
        match (response.status(), &self.last) {
            (StatusCode::OK, _) => {}
            (StatusCode::NOT_MODIFIED, Some((_, snapshot))) => return Ok(Arc::clone(snapshot)),
            (StatusCode::NO_CONTENT | StatusCode::NOT_FOUND, _) => return Err(absent()),
            (status, _) => return Err(net::refusal(status, response.headers())),
        }
        let etag = response.headers().get(ETAG).cloned();
        let snapshot =
            self.reader.read(response.bytes_stream().map_err(|error| net::failure(&error))).await?;
        self.last = etag.map(|etag| (etag, Arc::clone(&snapshot)));
        Ok(snapshot)
    }
}
