//! An HTTPS proxy that serves real host names from loopback ports, and refuses every other name.
//!
//! With it, both the CLI and the provider reach an emulator at the address of the real service.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use crate::Project;
use crate::server::Listener;
use crate::tls::Authority;

type Routes = BTreeMap<String, (TlsAcceptor, u16)>;

pub struct Proxy {
    _listener: Listener,
}

impl Proxy {
    /// Sends `project`'s HTTPS for each host to the plain HTTP server on that port.
    pub fn start(project: &Project, hosts: &[(&str, u16)]) -> Self {
        let authority = Authority::default();
        let routes = hosts
            .iter()
            .map(|(host, port)| (format!("{host}:443"), (authority.server(host), *port)));
        let routes: Arc<Routes> = Arc::new(routes.collect());
        let listener = Listener::start(move |stream| tunnel(stream, routes.clone()));

        let trusted = project.home().join("proxy-ca.pem");
        project.write(&trusted, authority.pem());
        project
            .env("SSL_CERT_FILE", trusted)
            .env("HTTPS_PROXY", format!("http://{}", listener.address));
        Self { _listener: listener }
    }
}

async fn tunnel(client: TcpStream, routes: Arc<Routes>) -> io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
    let Some((tls, port)) = head.split(' ').nth(1).and_then(|host| routes.get(host)) else {
        return client.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n").await;
    };
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    let mut server = TcpStream::connect(("127.0.0.1", *port)).await?;
    tokio::io::copy_bidirectional(&mut tls.accept(client).await?, &mut server).await.map(drop)
}
