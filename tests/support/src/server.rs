//! A loopback HTTP server that answers by a closure and remembers what it was asked.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::{future, io, mem, thread};

use bytes::Bytes;
use futures_util::stream;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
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

pub struct Reply(Answer);

enum Answer {
    Response(http::Response<BoxBody<Bytes, Infallible>>),
    Silence,
    HangUp,
}

impl Reply {
    pub fn ok(body: impl Into<Bytes>) -> Self {
        Self::with_body(Full::new(body.into()).boxed())
    }

    pub fn json(body: serde_json::Value) -> Self {
        Self::ok(body.to_string()).header("content-type", "application/json")
    }

    pub fn status(status: u16) -> Self {
        Self::ok("").with_status(status)
    }

    pub fn silence() -> Self {
        Self(Answer::Silence)
    }

    /// Closes the connection without an answer.
    pub fn hang_up() -> Self {
        Self(Answer::HangUp)
    }

    /// Sends `start`, and then neither sends more nor ends the body.
    pub fn left_open(start: &'static str) -> Self {
        let start = stream::iter([Ok(Frame::data(Bytes::from(start)))]);
        Self::with_body(StreamBody::new(stream::StreamExt::chain(start, stream::pending())).boxed())
    }

    pub fn endless() -> Self {
        let chunks = stream::repeat_with(|| Ok(Frame::data(Bytes::from_static(&[b'x'; 16384]))));
        Self::with_body(StreamBody::new(chunks).boxed())
    }

    pub fn with_status(mut self, status: u16) -> Self {
        *self.response().status_mut() = status.try_into().unwrap();
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.response().headers_mut().insert(name, value.as_bytes().try_into().unwrap());
        self
    }

    fn with_body(body: BoxBody<Bytes, Infallible>) -> Self {
        Self(Answer::Response(http::Response::new(body)))
    }

    fn response(&mut self) -> &mut http::Response<BoxBody<Bytes, Infallible>> {
        let Answer::Response(response) = &mut self.0 else { panic!("this reply has no response") };
        response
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
                let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
                let request = Request {
                    method: head.method.to_string(),
                    target: head.uri.to_string(),
                    headers: head.headers,
                    body: String::from_utf8_lossy(&body).into_owned(),
                };
                let Reply(reply) = answer.lock().unwrap()(&request);
                seen.lock().unwrap().push(request);
                match reply {
                    Answer::Response(response) => Ok(response),
                    Answer::Silence => future::pending().await,
                    Answer::HangUp => Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                }
            }
        });
        let listener = Listener::start(move |stream| {
            let (tls, service, http) = (tls.clone(), service.clone(), http1::Builder::new());
            async move {
                let served = match tls {
                    None => http.serve_connection(TokioIo::new(stream), service).await,
                    Some(tls) => {
                        let stream = TokioIo::new(tls.accept(stream).await?);
                        if stream.inner().get_ref().1.alpn_protocol() == Some(b"h2") {
                            let http = http2::Builder::new(TokioExecutor::new());
                            http.serve_connection(stream, service).await
                        } else {
                            http.serve_connection(stream, service).await
                        }
                    }
                };
                served.map_err(io::Error::other)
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
        F: Future<Output = io::Result<()>> + Send + 'static,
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

/// A loopback port that nothing listens on, and that is the caller's until this process ends.
///
/// It is below the range from which systems pick a port unasked. Test processes keep out of each
/// other's way by holding its twin, so the port itself is free for any server, TCP or UDP.
pub fn reserve_port() -> u16 {
    const PORTS: Range<u16> = 20_000..26_000;
    let claim = |port: u16| {
        let twin = UdpSocket::bind((Ipv4Addr::LOCALHOST, port + PORTS.len() as u16)).ok()?;
        // Another program may have it. Binding without listening lets nobody connect meanwhile.
        let trial = TcpSocket::new_v4().unwrap();
        trial.set_reuseaddr(cfg!(unix)).unwrap();
        trial.bind((Ipv4Addr::LOCALHOST, port).into()).ok()?;
        mem::forget(twin);
        Some(port)
    };
    PORTS.into_iter().find_map(claim).expect("every port for tests is taken")
}
