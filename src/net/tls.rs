//! Whom an HTTPS client trusts.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

/// Read at the first TLS handshake, so that plain HTTP needs no trust store at all.
static SYSTEM_TRUST: LazyLock<Trust> =
    LazyLock::new(|| Trust::new(rustls_native_certs::load_native_certs().certs));

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TlsOptions {
    /// Certificates to trust besides the system's.
    pub ca_pem: Option<String>,
    pub insecure: bool,
    /// A client certificate and its key, as PEM.
    pub identity: Option<(String, String)>,
}

/// The algorithms for all TLS. rustls prefers aws-lc-rs, which has post-quantum key exchange but by
/// default takes 40 ms to start, and the CLI starts the provider three times for one plan.
pub fn crypto() -> CryptoProvider {
    #[allow(deprecated)]
    crypto::ring::default_provider()
}

/// The certificates in `pem`, if at least one is usable.
pub fn certificates(pem: &str) -> Option<Vec<CertificateDer<'static>>> {
    let found: Vec<_> =
        CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>().ok()?;
    let usable =
        found.iter().any(|certificate| webpki::anchor_from_trusted_cert(certificate).is_ok());
    usable.then_some(found)
}

pub fn config(options: &TlsOptions) -> Result<ClientConfig, String> {
    let extra = options
        .ca_pem
        .as_deref()
        .map(|pem| certificates(pem).ok_or("the CA bundle holds no PEM certificate"));
    let provider = crypto();
    let verifier = Verifier {
        extra: Trust::new(extra.transpose()?.unwrap_or_default()),
        insecure: options.insecure,
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let Some((chain, key)) = &options.identity else {
        return Ok(builder.with_no_client_auth());
    };
    let identity = certificates(chain).zip(PrivateKeyDer::from_pem_slice(key.as_bytes()).ok());
    let config = identity.and_then(|(chain, key)| builder.with_client_auth_cert(chain, key).ok());
    config.ok_or_else(|| "the client certificate and key are not a matching PEM pair".to_owned())
}

#[derive(Debug)]
struct Trust {
    certificates: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
}

impl Trust {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(
            certificates.iter().map(|certificate| certificate.as_ref().into()),
        );
        Self { certificates, roots }
    }
}

#[derive(Debug)]
struct Verifier {
    extra: Trust,
    insecure: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.insecure {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(presented)?;
        let verify = |trust: &Trust| {
            let chain = verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &trust.roots,
                intermediates,
                now,
                self.algorithms.all,
            );
            // `openssl req -x509` makes a CA, and servers present it as it is. The CLI and curl
            // accept one that is itself trusted. Its dates were checked before this error arose.
            chain.or_else(|error| {
                if is_ca_as_leaf(&error) && trust.certificates.contains(presented) {
                    Ok(())
                } else {
                    Err(error)
                }
            })
        };
        verify(&self.extra).or_else(|_| verify(&SYSTEM_TRUST))?;
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn is_ca_as_leaf(error: &Error) -> bool {
    let Error::InvalidCertificate(CertificateError::Other(other)) = error else {
        return false;
    };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}
