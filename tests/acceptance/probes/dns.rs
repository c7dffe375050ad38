//! The `dns` probe.

use hickory_proto::rr::RData;
use hickory_proto::rr::rdata::{CNAME, MX, NS, SRV, TXT};

use super::dns_server::{DnsServer, address, name};
use super::trial::Trial;
use super::*;

fn dns(server: &DnsServer, name: &str, arguments: &str) -> String {
    format!("dns {{\nname = \"{name}\"\nserver = \"{}\"\n{arguments}\n}}\n", server.address)
}

fn zone() -> DnsServer {
    let server = DnsServer::start();
    let text = |pieces: &[&str]| {
        RData::TXT(TXT::try_new(pieces.iter().map(|piece| piece.as_bytes())).unwrap())
    };
    let long = "x".repeat(250);
    server
        .set("api.test", ["192.0.2.1", "192.0.2.2", "2001:db8::1"].map(address))
        .set("v6.test", [address("2001:db8::2")])
        .set("lossy.test", [address("192.0.2.5")])
        .set("v4only.test", [address("192.0.2.4")])
        .set("www.test", [RData::CNAME(CNAME(name("API.test")))])
        .set("cdn.test", [RData::CNAME(CNAME(name("edge.other")))])
        .set("_proof.test", [text(&["token-", "secret"]), text(&[&long, &long, &long])])
        .set("_ldap._tcp.test", [RData::SRV(SRV::new(0, 5, 389, name("ldap.test")))])
        .set(
            "zone.test",
            [RData::MX(MX::new(10, name("mail.test"))), RData::NS(NS(name("ns.test")))],
        );
    server
}

#[test]
fn a_record_must_exist_and_have_every_value() {
    let server = zone();
    let of = |name, ty: &str, values: &str| {
        dns(&server, name, &format!("type = \"{ty}\"\nvalues = [{values}]"))
    };
    let dead =
        format!("dns {{\nname = \"api.test\"\nserver = \"127.0.0.1:{}\"\n}}", reserve_port());

    let tried = Trial::new(&[
        ("any", dns(&server, "v6.test.", "")),
        ("both", dns(&server, "API.test", r#"values = ["2001:DB8::0001", "192.0.2.2"]"#)),
        ("half_broken", dns(&server, "v4only.test", "")),
        ("lossy", dns(&server, "lossy.test", "")),
        ("alias", of("www.test", "A", r#""192.0.2.1""#)),
        ("cname", of("www.test", "cname", r#""api.test.""#)),
        ("txt_over_tcp", of("_proof.test", "TXT", r#""token-secret""#)),
        ("mx", of("zone.test", "MX", r#""10 mail.test", "mail.test""#)),
        ("ns", of("zone.test", "NS", r#""ns.test""#)),
        ("srv", of("_ldap._tcp.test", "SRV", r#""0 5 389 ldap.test""#)),
        ("no_name", dns(&server, "new.test", "")),
        ("no_type", of("v6.test", "A", "")),
        ("one_missing", of("api.test", "A", r#""192.0.2.1", "192.0.2.3""#)),
        ("part_of_txt", of("_proof.test", "TXT", r#""secret""#)),
        ("preference", of("zone.test", "MX", r#""20 mail.test""#)),
        ("broken", dns(&server, "broken.test", "")),
        ("dead", dead),
    ])
    .run();

    tried.open(&[
        "any",
        "both",
        "half_broken",
        "lossy",
        "alias",
        "cname",
        "txt_over_tcp",
        "mx",
        "ns",
        "srv",
    ]);
    tried.shut("no_name").says("dns new.test at 127.0.0.1").says("it has no A or AAAA record");
    tried.shut("no_type").says("it has no A record");
    tried.shut("one_missing").says("values[1] is not among its A records");
    tried.shut("part_of_txt").says("values[0] is not among").never_says("secret");
    tried.shut("preference").says("values[0] is not among");
    tried.shut("broken").says("the DNS server answered \"Server Failure\"");
    tried.shut("dead").says("the DNS server failed");
}

#[test]
fn only_a_definite_answer_shows_that_a_record_is_absent() {
    let server = zone();
    let absent = |name, arguments| dns(&server, name, &format!("absent = true\n{arguments}"));

    let tried = Trial::new(&[
        ("no_name", absent("old.test", "")),
        ("no_type", absent("api.test", "type = \"TXT\"")),
        ("value_gone", absent("api.test", r#"values = ["192.0.2.9"]"#)),
        ("there", absent("v6.test", "")),
        ("one_left", absent("api.test", r#"values = ["192.0.2.9", "192.0.2.2"]"#)),
        ("broken", absent("broken.test", "")),
        ("half_broken", absent("v4only.test", r#"values = ["192.0.2.9"]"#)),
        ("delegated", absent("delegated.test", "")),
        ("alias_elsewhere", absent("cdn.test", "")),
    ])
    .run();

    tried.open(&["no_name", "no_type", "value_gone"]);
    tried.shut("there").says("it still has a record");
    tried.shut("one_left").says("values[1] is still among");
    for name in ["broken", "half_broken"] {
        tried.shut(name).says("Server Failure");
    }
    for name in ["delegated", "alias_elsewhere"] {
        tried.shut(name).says("does not answer for that name").says("Set \"server\"");
    }
}

#[test]
fn a_new_value_arms_the_gate_again_and_a_new_order_does_not() {
    let server = zone();
    let values = r#"values = ["192.0.2.1", "192.0.2.2"]"#;
    let project = Project::applied(&one_try(&dns(&server, "api.test", values)));

    project
        .edit(values, r#"values = ["192.0.2.2", "192.0.2.1"]"#)
        .plan()
        .does(&[("module_gate.g", support::Action::Update)]);
    project.edit("192.0.2.1", "192.0.2.3").plan().replaces(&["module_gate.g"]);
}
