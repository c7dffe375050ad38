//! Certificates, both the server's and ours, and HTTP/2.

use support::tls::{Authority, offering};

use super::trial::Trial;
use super::*;

const TRUSTING: &str = "ca_pem = file(\"ca.pem\")\n";

#[test]
fn a_certificate_must_be_trusted_in_one_of_three_ways() {
    let authority = Authority::default();
    for tls in [authority.server("127.0.0.1"), authority.self_signed_server()] {
        let server = Server::start_tls(tls, |_| Reply::ok(""));
        let project = Project::new(&one_try(&http(&server.url("/"), "")));
        project
            .write("ca.pem", authority.pem())
            .apply_fails()
            .says("not signed by an authority")
            .says("set \"ca_pem\"");
        let again = ["-replace=module_gate.g"];

        project.configure(&one_try(&http(&server.url("/"), "ca_pem = file(\"ca.pem\")"))).apply();
        project.configure(&one_try(&http(&server.url("/"), "insecure = true"))).apply_with(&again);
        project
            .configure(&one_try(&http(&server.url("/"), "")))
            .env("SSL_CERT_FILE", "ca.pem")
            .apply_with(&again);
    }
}

#[test]
fn a_trusted_certificate_for_another_name_is_refused() {
    let authority = Authority::default();
    let server = Server::start_tls(authority.server("other.test"), |_| Reply::ok(""));
    let project = Project::new(&one_try(&http(&server.url("/"), "ca_pem = file(\"ca.pem\")")));
    project.write("ca.pem", authority.pem()).apply_fails().says("is for another name");
}

#[test]
fn https_to_a_plain_port_and_the_reverse_are_called_that() {
    let plain = Server::start(|_| Reply::ok(""));
    let tls = Server::start_tls(Authority::default().server("127.0.0.1"), |_| Reply::ok(""));
    let tried = Trial::new(&[
        ("https", http(&format!("https://{}/", plain.address()), "")),
        ("http", http(&format!("http://{}/", tls.address()), "")),
    ])
    .run();
    tried.shut("https").says("the port does not speak TLS").says("Start the address with http://");
    tried.shut("http").says("the answer is not HTTP").says("start the address with https://");
}

#[test]
fn http2_is_spoken_unless_it_would_override_the_host_header() {
    let authority = Authority::default();
    let serve = |protocols| {
        Server::start_tls(offering(protocols, &authority.server("127.0.0.1")), |_| Reply::ok("up"))
    };
    let (only_h2, both) = (serve(&["h2"]), serve(&["h2", "http/1.1"]));
    let trial = Trial::new(&[
        ("h2", http(&only_h2.url("/"), &format!("{TRUSTING}body_contains = \"up\""))),
        ("host", http(&both.url("/"), &format!("{TRUSTING}headers = {{ Host = \"site.test\" }}"))),
    ]);
    trial.project.write("ca.pem", authority.pem());

    trial.run().open(&["h2", "host"]);

    // Only HTTP/2 carries the whole URL.
    assert_eq!(only_h2.requests()[0].target, only_h2.url("/"));
    let request = &both.requests()[0];
    assert_eq!((request.target.as_str(), request.header("host")), ("/", "site.test"));
}

#[test]
fn an_endpoint_that_wants_a_client_certificate_gets_one_or_is_said_to() {
    let authority = Authority::default();
    let serve = |protocol| {
        let tls = offering(&[protocol], &authority.mutual_server("127.0.0.1"));
        Server::start_tls(tls, |_| Reply::ok(""))
    };
    let (h1, h2) = (serve("http/1.1"), serve("h2"));
    let late = Server::start_tls(authority.mutual_server("127.0.0.1"), |_| Reply::status(400));
    let presenting = |name: &str| {
        format!(
            "{TRUSTING}client_cert_pem = file(\"{name}.pem\")\nclient_key_pem = file(\"{name}.key\")"
        )
    };
    let trial = Trial::new(&[
        ("known", http(&h1.url("/"), &presenting("known"))),
        ("known_h2", http(&h2.url("/"), &presenting("known"))),
        ("stranger", http(&h1.url("/"), &presenting("stranger"))),
        ("late", http(&late.url("/"), &presenting("known"))),
        ("none", http(&h1.url("/"), TRUSTING)),
        ("none_h2", http(&h2.url("/"), TRUSTING)),
    ]);
    trial.project.write("ca.pem", authority.pem());
    for (name, (certificate, key)) in
        [("known", authority.client()), ("stranger", Authority::default().client())]
    {
        let as_on_windows = |pem: String| format!("\u{feff}{}", pem.replace('\n', "\r\n"));
        trial.project.write(format!("{name}.pem"), as_on_windows(certificate));
        trial.project.write(format!("{name}.key"), as_on_windows(key));
    }

    let tried = trial.run();

    tried.open(&["known", "known_h2"]);
    for name in ["stranger", "none", "none_h2", "late"] {
        tried.shut(name).says("it asked for a client certificate").says("\"client_cert_pem\"");
    }
}

mod since_1_11 {
    use super::*;

    #[test]
    fn a_write_only_client_key_is_used_and_not_saved() {
        let authority = Authority::default();
        let server = Server::start_tls(authority.mutual_server("127.0.0.1"), |_| Reply::ok(""));
        let identity =
            "client_cert_pem = file(\"cert.pem\")\nclient_key_pem_wo = file(\"key.pem\")";
        let project =
            Project::new(&one_try(&http(&server.url("/"), &format!("{TRUSTING}{identity}"))));
        let (certificate, key) = authority.client();

        project
            .write("ca.pem", authority.pem())
            .write("cert.pem", certificate)
            .write("key.pem", key);
        project.apply();

        assert!(!project.read("terraform.tfstate").contains("PRIVATE KEY"));
        project.plan().does_nothing();
    }
}

/// Servers that our own TLS library cannot play.
#[cfg(target_os = "linux")]
mod openssl {
    use std::net::TcpStream;
    use std::process::Command;

    use support::process::Running;

    use super::*;

    fn command(project: &Project, arguments: &str) -> Command {
        let mut command = Command::new("openssl");
        command.args(arguments.split(' ')).current_dir(project.path(""));
        command
    }

    fn run(project: &Project, arguments: &str) {
        let output = command(project, arguments).output();
        let output = output.unwrap_or_else(|error| panic!("this test needs openssl: {error}"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn serve(project: &Project, options: &str) -> (Running, String) {
        let address = format!("127.0.0.1:{}", reserve_port());
        let server = command(project, &format!("s_server -www -accept {address} {options}"));
        let mut server = Running::start(server, project.path("unused.log"));
        server.until("it listens", |_| TcpStream::connect(&address).is_ok());
        (server, format!("https://{address}/"))
    }

    #[test]
    fn p521_servers_pass_and_so_does_a_version_1_certificate_under_insecure() {
        let keys = Project::empty();
        let p521 = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-521";
        run(&keys, &format!("{p521} -subj /CN=ca -keyout ca.key -out ca.pem"));
        run(&keys, &format!("{p521} -subj /CN=ca -keyout other.key -out other.pem"));
        let leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
        run(
            &keys,
            &format!("{p521} -subj /CN=s {leaf} -CA ca.pem -CAkey ca.key -keyout s.key -out s.pem"),
        );
        let (_tls13, tls13) = serve(&keys, "-cert s.pem -key s.key -tls1_3 -groups P-521");
        let (_tls12, tls12) = serve(&keys, "-cert s.pem -key s.key -tls1_2");
        run(&keys, "req -new -subj /CN=old -key s.key -out v1.csr");
        // From OpenSSL 3.2 only a flag, which older ones lack, gives version 1.
        let version_1 = "req -x509v1 -in v1.csr -key s.key -config /dev/null -out v1.pem";
        if !command(&keys, version_1).output().unwrap().status.success() {
            run(&keys, "x509 -req -in v1.csr -signkey s.key -out v1.pem");
        }
        let (_v1, v1) = serve(&keys, "-cert v1.pem -key s.key");

        let trial = Trial::new(&[
            ("tls13", http(&tls13, TRUSTING)),
            ("tls12", http(&tls12, TRUSTING)),
            ("impostor", http(&tls13, "ca_pem = file(\"other.pem\")")),
            ("v1", http(&v1, "insecure = true")),
            ("v1_checked", http(&v1, "")),
        ]);
        trial
            .project
            .write("ca.pem", keys.read("ca.pem"))
            .write("other.pem", keys.read("other.pem"));
        let tried = trial.run();

        tried.open(&["tls13", "tls12", "v1"]);
        tried.shut("impostor").says("its certificate");
        tried.shut("v1_checked").says("version 3");
    }
}
