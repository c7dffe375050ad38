//! Why a request got no answer, and who is to blame: the server, its certificate or the proxy.

use std::error::Error;
use std::{io, iter};

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use rustls::{CertificateError, InvalidMessage};
use url::Url;

use super::{proxy_for, redact};
use crate::verdict::Shut;

type Cause<'a> = &'a (dyn Error + 'static);
type TunnelError = <Tunnel<HttpConnector> as tower::Service<http::Uri>>::Error;

/// Words a failure by its root cause, which comes from the system or from TLS and quotes no URL.
pub fn failure(error: Cause<'_>) -> Shut {
    let root = causes(error).skip(1).last();
    let root = root.map_or_else(|| "the request failed".to_owned(), ToString::to_string);
    let request = find::<reqwest::Error>(error);
    let url = request.and_then(reqwest::Error::url);
    let tls = find::<rustls::Error>(error);

    // TLS errors are the server's, unless they kept us from opening a tunnel to it.
    let tunnel = find::<TunnelError>(error);
    if let Some(proxy) = url.and_then(proxy_for)
        && request.is_some_and(reqwest::Error::is_connect)
        && (tunnel.is_some() || tls.is_none() && !is_tunnelled(url, proxy))
    {
        return proxy_failure(proxy, tunnel, &root);
    }
    if let Some(shut) = tls.and_then(tls_failure) {
        return shut;
    }
    if find::<hyper::Error>(error).is_some_and(hyper::Error::is_parse) {
        return Shut::not_yet("the answer is not HTTP")
            .with_cure("Check the port. If it speaks TLS, start the address with https://.");
    }
    match url.and_then(proxy_for) {
        Some(proxy) => Shut::not_yet(format!("{root}, through the proxy {}", redact(proxy))),
        None => Shut::not_yet(root),
    }
}

fn causes(error: Cause<'_>) -> impl Iterator<Item = Cause<'_>> {
    iter::successors(Some(error), |&cause| match cause.downcast_ref::<io::Error>() {
        // Its `source` would skip the error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as Cause<'_>),
        None => cause.source(),
    })
}

fn find<T: Error + 'static>(error: Cause<'_>) -> Option<&T> {
    causes(error).find_map(<dyn Error>::downcast_ref)
}

fn is_tunnelled(url: Option<&Url>, proxy: &Url) -> bool {
    url.is_some_and(|url| url.scheme() == "https") && proxy.scheme().starts_with("http")
}

fn proxy_failure(proxy: &Url, tunnel: Option<&TunnelError>, root: &str) -> Shut {
    let proxy = format!("the proxy {}", redact(proxy));
    match tunnel {
        Some(TunnelError::ProxyAuthRequired) => Shut::not_yet(format!("{proxy} wants a login"))
            .with_cure("Put one in HTTPS_PROXY, as in http://USER:PASSWORD@HOST:PORT."),
        // This is also how a proxy says that the server is not up yet.
        Some(TunnelError::TunnelUnsuccessful) => {
            Shut::not_yet(format!("{proxy} could not or would not connect to it"))
        }
        _ => Shut::not_yet(format!("{proxy} failed: {root}"))
            .with_cure("Check HTTPS_PROXY and HTTP_PROXY, or add the host to NO_PROXY."),
    }
}

fn tls_failure(error: &rustls::Error) -> Option<Shut> {
    match error {
        rustls::Error::InvalidCertificate(problem) => Some(certificate_failure(problem)),
        rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType) => Some(
            Shut::not_yet("the port does not speak TLS")
                .with_cure("Start the address with http://, or use the port that serves HTTPS."),
        ),
        _ => None,
    }
}

fn certificate_failure(problem: &CertificateError) -> Shut {
    use CertificateError::*;
    let (reason, cure) = match problem {
        _ if matches!(problem, UnknownIssuer) || super::tls::is_ca_as_leaf(problem) => (
            "its certificate is not signed by an authority that this machine trusts".to_owned(),
            "Trust its CA: set \"ca_pem\" in an http probe, or name the CA's file in SSL_CERT_FILE.",
        ),
        NotValidForName | NotValidForNameContext { .. } => (
            "its certificate is for another name".to_owned(),
            "Use a name that the certificate lists as a subject alternative name.",
        ),
        Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => (
            "its certificate has expired or is not valid yet".to_owned(),
            "Renew the certificate, or set this machine's clock.",
        ),
        other => (
            format!("its certificate cannot be verified: {other}"),
            "Give the server an X.509 version 3 certificate, and have it send its whole chain.",
        ),
    };
    Shut::not_yet(reason).with_cure(cure)
}
