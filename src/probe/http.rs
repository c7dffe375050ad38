//! The `http` probe.

use std::collections::BTreeMap;

use async_trait::async_trait;
use regex::bytes::Regex;
use reqwest::header::{CONNECTION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, StatusCode, Url};

use super::{Kind, Probe};
use crate::diagnostic::Diagnostic;
use crate::net::{self, TlsOptions};
use crate::schema::{Argument, Block, Field, NestedBlock, keyword, text};
use crate::value::{Type, Value};
use crate::verdict::{Shut, Verdict};

pub const KIND: Kind = Kind {
    block: NestedBlock {
        name: "http",
        repeats: true,
        block: &Block {
            description: "Passes when the status is listed and the body fits. Any other answer, 404 \
                          included, means not yet. Redirects are followed unless their status is \
                          listed. The proxy variables and the system's trust store apply.",
            attributes: &[
                URL.attribute,
                METHOD.attribute,
                STATUS.attribute,
                BODY_CONTAINS.attribute,
                BODY_MATCHES.attribute,
                HEADERS.attribute,
                HEADERS_WO.attribute,
                CA_PEM.attribute,
                INSECURE.attribute,
            ],
            blocks: &[],
        },
    },
    target: |block| net::without_login(URL.of(block)),
    validate,
    build,
};

const URL: Field<Url> =
    Field::required("url", "An `http` or `https` URL. Changing it re-arms the gate.");
const METHOD: Field<Method> = Field::optional("method", "The request's method; `GET` if not set.");
const STATUS: Field<Vec<StatusCode>> =
    Field::optional("status", "The statuses that pass; any 2xx if not set.");
const BODY_CONTAINS: Field<String> =
    Field::optional("body_contains", "Text that the first MiB of the body must contain.");
const BODY_MATCHES: Field<Regex> = Field::optional(
    "body_matches",
    "A regular expression that the first MiB of the body must match.",
);
const HEADERS: Field<HeaderMap> =
    Field::optional("headers", "Request headers. They do not follow a redirect to another host.")
        .sensitive();
const HEADERS_WO: Field<HeaderMap> = Field::optional(
    "headers_wo",
    "More headers, kept out of plan and state. They win over `headers`.",
)
.sensitive()
.write_only();
const CA_PEM: Field<CaPem> =
    Field::optional("ca_pem", "Certificates to trust besides the system's.");
const INSECURE: Field<bool> = Field::optional("insecure", "Accepts any certificate.");

/// More than any server takes, and far fewer than make `HeaderMap` panic.
const MAX_HEADERS: usize = 1000;

fn validate(block: &Value) -> Result<(), Diagnostic> {
    let checks_body =
        BODY_CONTAINS.read(block)?.is_some() || BODY_MATCHES.of(block).as_str().is_some();
    if checks_body && METHOD.read(block)? == Some(Method::HEAD) {
        return Err(METHOD.invalid("The answer to HEAD has no body to check. Use GET."));
    }
    if STATUS.read(block)?.is_some_and(|statuses| statuses.is_empty()) {
        return Err(STATUS.invalid(
            "With no status listed the probe could never pass. Leave it out to accept any 2xx.",
        ));
    }
    Ok(())
}

fn build(block: &Value) -> Result<Box<dyn Probe>, Diagnostic> {
    let mut headers = HEADERS.read(block)?.unwrap_or_default();
    headers.extend(HEADERS_WO.read(block)?.unwrap_or_default());
    // A kept connection would go on reaching the old server after DNS or a balancer has moved on.
    headers.entry(CONNECTION).or_insert(HeaderValue::from_static("close"));
    Ok(Box::new(HttpProbe {
        url: URL.get(block)?,
        method: METHOD.read(block)?.unwrap_or_default(),
        statuses: STATUS.read(block)?,
        body_contains: BODY_CONTAINS.read(block)?,
        body_matches: BODY_MATCHES.read(block)?,
        headers,
        tls: TlsOptions {
            ca_pem: CA_PEM.read(block)?.map(|CaPem(pem)| pem),
            insecure: INSECURE.read(block)?.unwrap_or_default(),
            identity: None,
        },
    }))
}

struct HttpProbe {
    url: Url,
    method: Method,
    statuses: Option<Vec<StatusCode>>,
    body_contains: Option<String>,
    body_matches: Option<Regex>,
    headers: HeaderMap,
    tls: TlsOptions,
}

#[async_trait]
impl Probe for HttpProbe {
    fn subject(&self) -> String {
        format!("http {}", net::redact(&self.url))
    }

    fn is_quick(&self) -> bool {
        true
    }

    async fn check(&mut self) -> Verdict {
        let passes = |status: StatusCode| {
            self.statuses.as_ref().map_or(status.is_success(), |listed| listed.contains(&status))
        };
        let client = net::client(&self.tls)?;
        let response =
            net::send(&client, self.method.clone(), self.url.clone(), self.headers.clone(), passes)
                .await?;
        if !passes(response.status()) {
            return Err(Shut::not_yet(format!(
                "it answered with status {}",
                response.status().as_u16()
            )));
        }
        if self.body_contains.is_none() && self.body_matches.is_none() {
            return Ok(());
        }
        let body = net::body(response, net::BODY_LIMIT).await?;
        if self
            .body_contains
            .as_ref()
            .is_some_and(|text| memchr::memmem::find(&body, text.as_bytes()).is_none())
        {
            return Err(Shut::not_yet("the body does not contain \"body_contains\""));
        }
        if self.body_matches.as_ref().is_some_and(|pattern| !pattern.is_match(&body)) {
            return Err(Shut::not_yet("the body does not match \"body_matches\""));
        }
        Ok(())
    }
}

impl Argument for Url {
    fn parse(value: &Value) -> Result<Self, String> {
        net::parse_url(text(value)?)
            .ok_or_else(|| "It must be a URL such as \"https://api.internal/healthz\".".to_owned())
    }
}

impl Argument for Method {
    fn parse(value: &Value) -> Result<Self, String> {
        let methods = [
            Self::GET,
            Self::HEAD,
            Self::POST,
            Self::PUT,
            Self::PATCH,
            Self::DELETE,
            Self::OPTIONS,
        ];
        let choices: Vec<(&str, &Self)> =
            methods.iter().map(|method| (method.as_str(), method)).collect();
        keyword(&text(value)?.to_ascii_uppercase().into(), &choices).cloned()
    }
}

impl Argument for StatusCode {
    fn ty() -> Type {
        Type::Number
    }

    fn parse(value: &Value) -> Result<Self, String> {
        let code = i64::parse(value)
            .ok()
            .and_then(|code| u16::try_from(code).ok())
            .filter(|code| *code < 600);
        code.and_then(|code| Self::from_u16(code).ok()).ok_or_else(|| {
            "Each status must be a whole number from 100 to 599, as in [200, 204].".to_owned()
        })
    }
}

impl Argument for Regex {
    fn parse(value: &Value) -> Result<Self, String> {
        Self::new(text(value)?).map_err(|error| {
            // The lines before the last quote the pattern.
            let error = error.to_string();
            let problem = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!(
                "It must be a regular expression such as \"^(ok|ready)\": {}.",
                problem.trim_end_matches('.')
            )
        })
    }
}

impl Argument for HeaderMap {
    fn ty() -> Type {
        BTreeMap::<String, String>::ty()
    }

    fn parse(value: &Value) -> Result<Self, String> {
        let mut headers = Self::new();
        for (name, content) in BTreeMap::<String, String>::parse(value)? {
            let name = HeaderName::try_from(name)
                .or(Err("A key is not a header name. Write { Authorization = \"...\" }, with no colon or space in the key."))?;
            let content = HeaderValue::try_from(content).map_err(|_| {
                format!("The value of \"{name}\" holds a line break or control character. Try trimspace().")
            })?;
            if headers.len() == MAX_HEADERS {
                return Err(format!("There may be at most {MAX_HEADERS} headers."));
            }
            headers.append(name, content);
        }
        Ok(headers)
    }
}

struct CaPem(String);

impl Argument for CaPem {
    fn parse(value: &Value) -> Result<Self, String> {
        let pem = text(value)?;
        net::certificates(pem).map(|_| Self(pem.to_owned())).ok_or_else(|| {
            "It must be the text of one or more PEM certificates, as in file(\"ca.pem\")."
                .to_owned()
        })
    }
}
