//! A loopback HTTP server that answers by a closure and remembers what it was asked.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::{future, thread};

use bytes::Bytes;
use futures_util::stream;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and query.
    pub target: String,
    pub headers: http::HeaderMap,
    pub body: String,
}

impl Request {
    /// The header's value, or "" without one.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }
}

/// `None` never answers.
pub struct Reply(Option<http::Response<BoxBody<Bytes, Infallible>>>);

impl Reply {
    pub fn ok(body: impl Into<Bytes>) -> Self {
        Self(Some(http::Response::new(Full::new(body.into()).boxed())))
    }

    pub fn json(body: serde_json::Value) -> Self {
        Self::ok(body.to_string()).header("content-type", "application/json")
    }

    pub fn status(status: u16) -> Self {
        Self::ok("").with_status(status)
    }

    pub fn silence() -> Self {
        Self(None)
    }

    pub fn endless() -> Self {
        let chunks = stream::repeat_with(|| Ok(Frame::data(Bytes::from_static(&[b'x'; 16384]))));
        Self(Some(http::Response::new(StreamBody::new(chunks).boxed())))
    }

    pub fn with_status(mut self, status: u16) -> Self {
        *self.0.as_mut().unwrap().status_mut() = status.try_into().unwrap();
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.0.as_mut().unwrap().headers_mut().insert(name, value.parse().unwrap());
        self
    }
}

/// Stops when dropped.
pub struct Server {
    listener: Listener,
    scheme: &'static str,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        Self::serve(None, answer)
    }

    pub fn start_tls(
        tls: TlsAcceptor,
        answer: impl FnMut(&Request) -> Reply + Send + 'static,
    ) -> Self {
        Self::serve(Some(tls), answer)
    }

    fn serve(
        tls: Option<TlsAcceptor>,
        answer: impl FnMut(&Request) -> Reply + Send + 'static,
    ) -> Self {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let (seen, answer) = (requests.clone(), Arc::new(Mutex::new(answer)));
        let service = hyper::service::service_fn(move |request: http::Request<Incoming>| {
            let (seen, answer) = (seen.clone(), answer.clone());
            async move {
                let (head, body) = request.into_parts();
                let body = String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned();
                let request = Request {
                    method: head.method.to_string(),
                    target: head.uri.to_string(),
                    headers: head.headers,
                    body,
                };
                let Reply(reply) = answer.lock().unwrap()(&request);
                seen.lock().unwrap().push(request);
                match reply {
                    Some(reply) => Ok::<_, hyper::Error>(reply),
                    None => future::pending().await,
                }
            }
        });
        let listener = Listener::start(move |stream| {
            let (tls, service, http) = (tls.clone(), service.clone(), http1::Builder::new());
            async move {
                let _ = match tls {
                    Some(tls) => {
                        http.serve_connection(TokioIo::new(tls.accept(stream).await?), service)
                            .await
                    }
                    None => http.serve_connection(TokioIo::new(stream), service).await,
                };
                Ok(())
            }
        });
        Self { listener, scheme, requests }
    }

    pub fn port(&self) -> u16 {
        self.listener.address.port()
    }

    /// `127.0.0.1:PORT`
    pub fn address(&self) -> String {
        self.listener.address.to_string()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.address())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Accepts connections on its own thread until dropped.
pub(crate) struct Listener {
    pub address: SocketAddr,
    _stop: oneshot::Sender<()>,
}

impl Listener {
    pub fn start<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> Self
    where
        F: Future<Output = std::io::Result<()>> + Send + 'static,
    {
        let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let (address, (stop, stopped)) = (socket.local_addr().unwrap(), oneshot::channel());
        thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(
                async {
                    let socket = TcpListener::from_std(socket).unwrap();
                    tokio::spawn(async move {
                        while let Ok((stream, _)) = socket.accept().await {
                            tokio::spawn(serve(stream));
                        }
                    });
                    let _ = stopped.await;
                },
            );
        });
        Self { address, _stop: stop }
    }
}

/// A loopback port that nothing listens on at the moment.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
