//! Certificates from the environment, and keys that are kept out of state.

use support::tls::Authority;

use super::*;

#[test]
fn ssl_cert_file_replaces_the_system_s_trust_store() {
    let authority = Authority::default();
    let servers = [authority.server("127.0.0.1"), authority.self_signed_server()]
        .map(|tls| Server::start_tls(tls, |_| Reply::ok("")));
    let probes: String = servers.iter().map(|server| http(&server.url("/"), "")).collect();
    let project = Project::new(&one_try(&probes));
    project.write("ca.pem", authority.pem()).env("SSL_CERT_FILE", "ca.pem").apply();
    assert!(servers.iter().all(|server| !server.requests().is_empty()));
}

mod since_1_11 {
    use super::*;

    #[test]
    fn a_write_only_client_key_is_used_and_not_saved() {
        let authority = Authority::default();
        let server = Server::start_tls(authority.mutual_server("127.0.0.1"), |_| Reply::ok(""));
        let identity = "ca_pem = file(\"ca.pem\")\nclient_cert_pem = file(\"cert.pem\")\nclient_key_pem_wo = file(\"key.pem\")";
        let project = Project::new(&one_try(&http(&server.url("/"), identity)));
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
