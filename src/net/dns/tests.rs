use hickory_proto::op::OpCode;
use hickory_proto::rr::rdata::{CNAME, NS, SOA};
use support::server::reserve_port;

use super::*;

fn name(text: &str) -> Name {
    Name::from_ascii(format!("{text}.test.")).unwrap()
}

fn record(owner: &str, data: RData) -> Record {
    Record::from_rdata(name(owner), 60, data)
}

fn alias(owner: &str, target: &str) -> Record {
    record(owner, RData::CNAME(CNAME(name(target))))
}

fn address() -> RData {
    Ipv4Addr::new(192, 0, 2, 1).into()
}

/// What a resolver's answer with these sections says about the addresses of `www.test`.
fn resolved(answers: Vec<Record>, authorities: Vec<Record>) -> Option<Vec<RData>> {
    let mut answer = Message::response(0, OpCode::Query);
    answer.metadata.recursion_available = true;
    answer.add_answers(answers).add_authorities(authorities);
    read_answer(&answer, &name("www"), RecordType::A).ok()
}

#[test]
fn only_the_records_at_the_end_of_the_aliases_count() {
    let chain = vec![record("b", address()), alias("a", "b"), alias("www", "a")];
    assert_eq!(resolved(chain, vec![]), Some(vec![address()]));
    assert_eq!(resolved(vec![record("other", address())], vec![]), Some(vec![]));
    assert_eq!(resolved(vec![alias("www", "a"), alias("a", "www")], vec![]), Some(vec![]));
}

#[test]
fn an_empty_answer_that_only_names_other_servers_is_no_denial() {
    let ns = record("www", RData::NS(NS(name("ns"))));
    let soa = record("www", RData::SOA(SOA::new(name("ns"), name("admin"), 1, 1, 1, 1, 1)));
    assert_eq!(resolved(vec![], vec![ns.clone()]), None);
    assert_eq!(resolved(vec![], vec![ns, soa]), Some(vec![]));
}

#[tokio::test]
async fn a_dead_server_and_an_answer_to_another_question_are_passed_over() {
    let dead = dead_server();
    let live = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let servers = [dead, live.local_addr().unwrap()];
    tokio::spawn(async move {
        let mut question = Vec::with_capacity(512);
        let (_, client) = live.recv_buf_from(&mut question).await.unwrap();
        let mut answer = Message::from_vec(&question).unwrap().into_response();

        let mut stray = answer.clone();
        stray.metadata.id ^= 1;
        stray.metadata.response_code = ResponseCode::NXDomain;
        answer.add_answer(record("www", address()));
        for message in [stray, answer] {
            live.send_to(&message.to_vec().unwrap(), client).await.unwrap();
        }
    });

    assert_eq!(lookup(&servers, &name("www"), RecordType::A).await, Ok(vec![address()]));
}

fn dead_server() -> SocketAddr {
    (Ipv4Addr::LOCALHOST, reserve_port()).into()
}

/// Waits for a question, and answers it with `code` and an address.
async fn answer_with(server: &UdpSocket, code: ResponseCode) {
    let mut question = Vec::with_capacity(512);
    let (_, client) = server.recv_buf_from(&mut question).await.unwrap();
    let mut answer = Message::from_vec(&question).unwrap().into_response();
    answer.add_answer(record("www", address())).metadata.response_code = code;
    server.send_to(&answer.to_vec().unwrap(), client).await.unwrap();
}

#[tokio::test]
async fn what_a_server_said_wins_over_one_that_was_not_reached() {
    let live = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let (servers, www) = ([dead_server(), live.local_addr().unwrap(), dead_server()], name("www"));
    let (found, ()) = tokio::join!(
        lookup(&servers, &www, RecordType::A),
        answer_with(&live, ResponseCode::ServFail)
    );
    assert_eq!(found.unwrap_err().reason, "the DNS server answered \"Server Failure\"");
}

#[tokio::test]
async fn a_slow_server_is_still_heard_after_the_next_was_asked() {
    let slow = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let next = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let (servers, www) = ([&slow, &next].map(|server| server.local_addr().unwrap()), name("www"));
    let (found, ()) = tokio::join!(lookup(&servers, &www, RecordType::A), async {
        answer_with(&next, ResponseCode::Refused).await;
        answer_with(&slow, ResponseCode::NoError).await;
    });
    assert_eq!(found, Ok(vec![address()]));
}
