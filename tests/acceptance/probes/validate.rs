//! Mistakes in a probe block, which `validate` refuses with the valid forms.

use support::tls::Authority;

use super::trial::Trial;
use super::*;

#[test]
fn each_mistake_is_refused_with_the_valid_forms_and_repeats_no_secret() {
    let get = |arguments| http("https://api.test/", arguments);
    let dns = |arguments| format!("dns {{\n{arguments}\n}}");
    let identity = |certificate, key| {
        let arguments =
            format!("client_cert_pem = file(\"{certificate}\")\nclient_key_pem = file(\"{key}\")");
        http("https://api.test/", &arguments)
    };
    let cases = [
        ("no_host", http("https:///path-secret", ""), "a URL such as"),
        ("two_schemes", http("https://https://api.test/", ""), "with one scheme"),
        ("path", get(r#"json = { "pools[*.phase" = "Up" }"#), "The forms are a.b, a[0]"),
        ("jsonpath", get(r#"json = { "$.status" = "UP" }"#), "without a $"),
        ("null", get("json = { status = null }"), "Leave the entry out"),
        ("head", get("json = { a = 1 }\nmethod = \"HEAD\""), "HEAD has no body"),
        ("header", get(r#"headers = { key-secret = "a\n" }"#), "holds a line break"),
        ("file_name", get(r#"client_cert_pem = "cert.pem""#), "BEGIN CERTIFICATE"),
        ("no_key", get(r#"client_cert_pem = file("a.pem")"#), "needs its private key"),
        ("no_cert", get(r#"client_key_pem = file("a.key")"#), "needs its certificate"),
        ("not_a_key", identity("a.pem", "a.pem"), "a PEM private key with no passphrase"),
        ("other_key", identity("a.pem", "b.key"), "certificate of the client key"),
        ("type", dns("name = \"a.test\"\ntype = \"PTR\""), r#"one of "A", "AAAA", "CNAME""#),
        ("url", dns("name = \"https://a.test\""), "a whole DNS name"),
        ("short", dns("name = \"db\""), "a whole DNS name"),
        ("value", dns("name = \"a.test\"\nvalues = [\"b-secret.test\"]"), "must be an IP address"),
        ("server", dns("name = \"a.test\"\nserver = \"udp://ns\""), "HOST or HOST:PORT"),
    ];
    let trial = Trial::new(&cases.clone().map(|(name, probe, _)| (name, probe)));
    let authority = Authority::default();
    let (certificate, key) = authority.client();
    trial
        .project
        .write("a.pem", certificate)
        .write("a.key", key)
        .write("b.key", authority.client().1);

    let refused = trial.validate();

    for (name, _, forms) in cases {
        refused.shut(name).says(forms).never_says("-secret").never_says("PRIVATE KEY");
    }
}
