//! HTTP for probes and backends. Nothing here exists until the first request.
//!
//! Libraries' errors quote URLs and bodies, so none is ever shown. This module words them instead.

mod tls;

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use serde::de::DeserializeOwned;
pub use tls::{TlsOptions, certificates, crypto};

use crate::value::Value;
use crate::verdict::{Shut, Verdict};

/// How much of a body is kept, where the caller has no reason to want more.
pub const BODY_LIMIT: usize = 1 << 20;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 10;
const DEFAULT_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE_SECONDS: f64 = 30.0;

/// The client for these options, shared by all who use the same. It honours the proxy variables.
pub fn client(options: &TlsOptions) -> Verdict<Client> {
    static CLIENTS: Mutex<BTreeMap<TlsOptions, Client>> = Mutex::new(BTreeMap::new());
    let mut clients = CLIENTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(client) = clients.get(options) {
        return Ok(client.clone());
    }
    let client = Client::builder()
        .tls_backend_preconfigured(tls::config(options).map_err(Shut::hopeless)?)
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(SILENCE_TIMEOUT)
        .build()
        .map_err(|error| Shut::hopeless(failure(&error).reason))?;
    clients.insert(options.clone(), client.clone());
    Ok(client)
}

/// Sends a request without a body, and follows each redirect whose status is not `wanted`.
///
/// `headers` go to the first host only. reqwest would forward all but the few it knows are secret.
pub async fn send(
    client: &Client,
    mut method: Method,
    mut url: Url,
    mut headers: HeaderMap,
    wanted: impl Fn(StatusCode) -> bool,
) -> Verdict<Response> {
    for _ in 0..=MAX_REDIRECTS {
        let request = client.request(method.clone(), url.clone()).headers(headers.clone());
        let response = request.send().await.map_err(|error| failure(&error))?;
        let status = response.status();
        let location =
            response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
        let Some(next) = location.filter(|_| status.is_redirection() && !wanted(status)) else {
            return Ok(response);
        };
        if !may_forward_headers(&url, &next) {
            headers.clear();
        }
        if matches!(status.as_u16(), 301..=303) && method != Method::HEAD {
            method = Method::GET;
        }
        url = next;
    }
    Err(Shut::not_yet(format!("it redirected more than {MAX_REDIRECTS} times")))
}

fn may_forward_headers(from: &Url, to: &Url) -> bool {
    let upgrade =
        to.scheme() == "https" && from.host() == to.host() && from.port().or(to.port()).is_none();
    from.origin() == to.origin() || upgrade
}

/// Calls a JSON API.
pub async fn json<T: DeserializeOwned>(request: RequestBuilder, limit: usize) -> Verdict<T> {
    let response = request.send().await.map_err(|error| failure(&error))?;
    if !response.status().is_success() {
        return Err(refusal(response.status(), response.headers()));
    }
    let body = body(response, limit).await?;
    serde_json::from_slice(&body).map_err(|_| match body.len() {
        length if length < limit => {
            Shut::hopeless("the answer is not the JSON that this API documents")
        }
        _ => Shut::hopeless(format!("the answer is larger than {} MiB", limit >> 20)),
    })
}

/// The first `limit` bytes of a body. The rest is never downloaded.
pub async fn body(mut response: Response, limit: usize) -> Verdict<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(chunk) = response.chunk().await.map_err(|error| failure(&error))?
    {
        body.extend_from_slice(&chunk);
    }
    body.truncate(limit);
    Ok(body)
}

/// What an API's unsuccessful status means for a wait.
pub fn refusal(status: StatusCode, headers: &HeaderMap) -> Shut {
    let code = status.as_u16();
    match code {
        401 | 403 => Shut::hopeless(format!("the credentials were refused (HTTP {code})")),
        404 => Shut::not_yet("it was not found (HTTP 404)"),
        429 | 503 => {
            Shut::busy(format!("the server is busy (HTTP {code})"), requested_pause(headers))
        }
        408 | 409 | 423 | 500.. => Shut::not_yet(format!("the server answered HTTP {code}")),
        300..=399 => Shut::hopeless(format!(
            "the server redirected (HTTP {code}); check the region or address"
        )),
        _ => Shut::hopeless(format!("the request was refused (HTTP {code})")),
    }
}

fn requested_pause(headers: &HeaderMap) -> Duration {
    let seconds = headers.get(RETRY_AFTER).or_else(|| headers.get("x-ratelimit-reset"));
    let seconds = seconds.and_then(|seconds| seconds.to_str().ok()?.parse::<f64>().ok());
    let pause = seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds.min(MAX_PAUSE_SECONDS)).ok());
    pause.unwrap_or(DEFAULT_PAUSE)
}

/// A request that got no answer, worded by its root cause, which comes from the system or from TLS.
pub fn failure(error: &(dyn Error + 'static)) -> Shut {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    Shut::not_yet(
        causes.last().map_or_else(|| "the request failed".to_owned(), ToString::to_string),
    )
}

/// Parses an `http` or `https` URL.
pub fn parse_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    // The HTTP library is stricter than the URL parser, and some of its callers assume it is not.
    url.as_str().parse::<http::Uri>().is_ok().then_some(url)
}

/// A URL without its credentials and query, to show to the user.
pub fn redact(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// `value` less the user and password, if it is a URL: a new password is not a new target.
pub fn without_login(value: &Value) -> Value {
    let Some(mut url) = value.as_str().and_then(parse_url) else {
        return value.clone();
    };
    // Every http URL can have these set.
    let _ = (url.set_username(""), url.set_password(None));
    url.as_str().into()
}

/// A credential as a header's value.
pub fn secret_header(text: &str) -> Verdict<HeaderValue> {
    let mut value =
        HeaderValue::from_str(text).ok().filter(|_| text.is_ascii()).ok_or_else(|| {
            Shut::hopeless(
                "a credential holds a line break or another character that HTTP cannot carry",
            )
        })?;
    value.set_sensitive(true);
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        parse_url(text).unwrap()
    }

    #[test]
    fn headers_stay_with_their_host() {
        for (from, to, forwarded) in [
            ("http://a/x", "http://a/y", true),
            ("http://a/", "https://a/", true),
            ("https://a/", "http://a/", false),
            ("http://a/", "http://a:8080/", false),
            ("https://a/", "https://b.a/", false),
        ] {
            assert_eq!(may_forward_headers(&url(from), &url(to)), forwarded, "{from} to {to}");
        }
    }

    #[test]
    fn a_shown_url_has_no_credentials_or_query() {
        assert_eq!(redact(&url("https://me:pw@host:8443/up?token=t#f")), "https://host:8443/up");
    }
}
