//! Requests to a test cluster, as its controllers and its administrator make them.

use std::error::Error;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio_rustls::TlsConnector;

use super::ADMIN_TOKEN;
use crate::tls::crypto;

type Connection = http1::SendRequest<Full<Bytes>>;
type Outcome<T> = Result<T, Box<dyn Error>>;

/// Its methods block, so they are not for use inside an async runtime.
#[derive(Clone)]
pub struct Api {
    port: u16,
    tls: TlsConnector,
}

impl Api {
    pub(super) fn new(port: u16, ca_pem: &str) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(ca_pem.as_bytes()).unwrap()).unwrap();
        let tls = ClientConfig::builder_with_provider(crypto());
        let tls = tls.with_safe_default_protocol_versions().unwrap();
        let tls = tls.with_root_certificates(roots).with_no_client_auth();
        Self { port, tls: Arc::new(tls).into() }
    }

    /// The object or list at `path`, or null if there is none. Text comes as a string.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        match self.attempt("GET", path, None).unwrap() {
            (200, found) => found,
            (404, _) => Value::Null,
            (status, answer) => panic!("GET {path}: {status} {answer}"),
        }
    }

    #[track_caller]
    pub fn create(&self, collection: &str, object: &Value) -> Value {
        self.change("POST", collection, Some(object))
    }

    /// Like [`Api::create`] for many, over one connection.
    pub fn create_all(&self, collection: &str, objects: impl Iterator<Item = Value>) {
        runtime().block_on(async {
            let mut connection = self.connect().await.unwrap();
            for object in objects {
                let created = exchange(&mut connection, "POST", collection, Some(&object)).await;
                assert_eq!(created.unwrap().0, 201);
            }
        });
    }

    /// Merges `changes` into an object, or into its `/status`.
    #[track_caller]
    pub fn patch(&self, path: &str, changes: &Value) -> Value {
        self.change("PATCH", path, Some(changes))
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.change("DELETE", path, None);
    }

    #[track_caller]
    fn change(&self, method: &str, path: &str, body: Option<&Value>) -> Value {
        let (status, answer) = self.attempt(method, path, body).unwrap();
        assert!(status < 300, "{method} {path}: {status} {answer}");
        answer
    }

    /// The status and body of the answer, whatever they are.
    pub fn attempt(&self, method: &str, path: &str, body: Option<&Value>) -> Outcome<(u16, Value)> {
        runtime().block_on(async { exchange(&mut self.connect().await?, method, path, body).await })
    }

    async fn connect(&self) -> Outcome<Connection> {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).await?;
        stream.set_nodelay(true)?;
        let stream = self.tls.connect("127.0.0.1".try_into()?, stream).await?;
        let (connection, driver) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(driver);
        Ok(connection)
    }
}

async fn exchange(
    connection: &mut Connection,
    method: &str,
    path: &str,
    body: Option<&Value>,
) -> Outcome<(u16, Value)> {
    let format = if method == "PATCH" { "merge-patch+json" } else { "json" };
    let request = http::Request::builder()
        .method(method)
        .uri(path)
        .header("host", "127.0.0.1")
        .header("authorization", format!("Bearer {ADMIN_TOKEN}"))
        .header("content-type", format!("application/{format}"))
        .body(body.map(Value::to_string).unwrap_or_default().into())?;
    connection.ready().await?;
    let (head, body) = connection.send_request(request).await?.into_parts();
    let body = body.collect().await?.to_bytes();
    let text = |_| String::from_utf8_lossy(&body).into();
    Ok((head.status.as_u16(), serde_json::from_slice(&body).unwrap_or_else(text)))
}

fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap()
}
