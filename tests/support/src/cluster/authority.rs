//! A cluster's certificate authority. Kubernetes takes a certificate's common name as the user.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// A name that the API server's certificate has besides its address.
pub const SERVER_NAME: &str = "kubernetes.test";

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Default for Authority {
    fn default() -> Self {
        let mut params = named("kubernetes");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }
}

impl Authority {
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A certificate and its key, as PEM.
    pub fn issue(&self, common_name: &str) -> (String, String) {
        let key = KeyPair::generate().unwrap();
        (named(common_name).signed_by(&key, &self.0).unwrap().pem(), key.serialize_pem())
    }
}

fn named(common_name: &str) -> CertificateParams {
    let mut params = CertificateParams::new(["127.0.0.1", SERVER_NAME].map(String::from)).unwrap();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params
}
