//! Proxies. The names here are never looked up, since every request for one goes to a proxy on
//! loopback. The rules of `NO_PROXY` have unit tests.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::thread;

use super::trial::{Trial, Tried};
use super::*;

/// Tries an `http` and an `https` URL through the proxy at this URL.
fn through(proxy: &str) -> Tried {
    let trial = Trial::new(&[
        ("http", http("http://service.test/up", "")),
        ("https", http("https://service.test/up", "")),
    ]);
    trial.project.env("http_proxy", proxy).env("HTTPS_PROXY", proxy);
    trial.run()
}

#[test]
fn a_proxy_is_used_for_everything_but_loopback() {
    let (proxy, local) = (Server::start(|_| Reply::ok("")), Server::start(|_| Reply::ok("")));
    let probes = http("http://service.test/up", "") + &http(&local.url("/"), "");

    Project::new(&one_try(&probes)).env("HTTP_PROXY", format!("me:pw@{}", proxy.address())).apply();

    let requests = proxy.requests();
    assert!(requests.iter().all(|request| request.target == "http://service.test/up"));
    assert_eq!(requests[0].header("proxy-authorization"), "Basic bWU6cHc=");
    assert!(!local.requests().is_empty());
}

#[test]
fn a_dead_proxy_is_blamed_and_not_the_target() {
    let address = format!("127.0.0.1:{}", reserve_port());
    let tried = through(&format!("http://me:proxy-secret@{address}"));
    for name in ["http", "https"] {
        tried
            .shut(name)
            .says(&format!("the proxy http://{address} failed"))
            .says("Check HTTPS_PROXY and HTTP_PROXY, or add the host to NO_PROXY")
            .never_says("-secret");
    }
}

#[test]
fn a_proxy_that_wants_a_login_or_finds_no_server_says_so() {
    let strict = Server::start(|_| Reply::status(407));
    let tried = through(&strict.url(""));
    for name in ["http", "https"] {
        tried.shut(name).says("wants a login").says("USER:PASSWORD@");
    }

    let lost = Server::start(|_| Reply::status(502));
    let tried = through(&lost.url(""));
    tried.shut("http").says(&format!("via {}: it answered with status 502", lost.url("")));
    tried.shut("https").says("could not or would not connect to it").never_says("NO_PROXY");
}

#[test]
fn a_socks_proxy_is_given_the_name_to_look_up() {
    let server = Server::start(|_| Reply::ok(""));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (proxy, behind) = (listener.local_addr().unwrap(), server.address());
    let socks = thread::spawn(move || -> io::Result<()> {
        let (mut client, _) = listener.accept()?;
        for (expected, reply) in [
            (&b"\x05\x01\0"[..], &b"\x05\0"[..]),
            (b"\x05\x01\0\x03\x0cservice.test\0\x50", b"\x05\0\0\x01\0\0\0\0\0\0"),
        ] {
            let mut sent = vec![0; expected.len()];
            client.read_exact(&mut sent)?;
            assert_eq!(sent, expected);
            client.write_all(reply)?;
        }
        let mut server = TcpStream::connect(behind)?;
        let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut server, &mut client).map(drop)
    });

    let project = Project::new(&one_try(&http("http://service.test/", "")));
    project.env("HTTP_PROXY", format!("socks5://{proxy}")).apply();

    socks.join().unwrap().unwrap();
    assert_eq!(server.requests()[0].header("host"), "service.test");
}
