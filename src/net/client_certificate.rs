//! Noticing that a server asks for a client certificate.
//!
//! Its refusal is no reliable sign. TLS 1.3 sends that after the handshake, where it races with the
//! end of the connection, and some servers answer with a plain status 400.

use std::cell::Cell;
use std::sync::Arc;

use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::sign::CertifiedKey;

use crate::verdict::Shut;

tokio::task_local! {
    static WAS_ASKED: Cell<bool>;
}

/// That the server asked. A response carries it as an extension.
#[derive(Clone, Copy)]
pub struct CertificateRequest;

impl CertificateRequest {
    /// Awaits `exchange`, and says whether a server asked during it.
    pub async fn during<T>(exchange: impl Future<Output = T>) -> (T, Option<Self>) {
        let noticing = async { (exchange.await, WAS_ASKED.get().get().then_some(Self)) };
        WAS_ASKED.scope(Cell::new(false), noticing).await
    }

    /// Gives this as the likely cause of a failure that has no better one.
    pub fn blame(self, shut: Shut) -> Shut {
        if shut.cure.is_some() {
            return shut;
        }
        shut.during("after it asked for a client certificate").with_cure(
            "Give one that it trusts: in an http probe, \"client_cert_pem\" and \"client_key_pem\".",
        )
    }
}

/// Answers as the resolver that it wraps, and takes note of the question.
#[derive(Debug)]
pub struct Noticing(pub Arc<dyn ResolvesClientCert>);

impl ResolvesClientCert for Noticing {
    fn resolve(&self, issuers: &[&[u8]], schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        // Outside `CertificateRequest::during`, nobody wants to know.
        let _ = WAS_ASKED.try_with(|was_asked| was_asked.set(true));
        self.0.resolve(issuers, schemes)
    }

    fn has_certs(&self) -> bool {
        self.0.has_certs()
    }
}
