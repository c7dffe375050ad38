//! A DNS server on loopback for the zone `test.`, whose records a test can change.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;

use hickory_proto::op::{Message, ResponseCode};
use hickory_proto::rr::rdata::{CNAME, NS};
use hickory_proto::rr::{Name, RData, Record, RecordType};

use crate::server::reserve_port;

/// Long enough that a cache would hold an answer for the whole test.
const TTL: u32 = 86_400;

/// It fails for `broken.test`, fails IPv6 questions for `v4only.test`, and refers to another server
/// for `delegated.test`. For `lossy.test` it drops each question once, and IPv6 ones always.
/// A long answer about `cut.test` breaks off in the middle of a record. Its threads end with the tests.
pub struct DnsServer {
    pub address: SocketAddr,
    records: Arc<Mutex<Vec<Record>>>,
}

impl DnsServer {
    pub fn start() -> Self {
        let address = SocketAddr::from(([127, 0, 0, 1], reserve_port()));
        let (tcp, udp) = (TcpListener::bind(address).unwrap(), UdpSocket::bind(address).unwrap());
        let server = Self { address, records: Arc::default() };

        let records = server.records.clone();
        thread::spawn(move || {
            let mut question = [0; 512];
            let mut seen = HashSet::new();
            while let Ok((length, client)) = udp.recv_from(&mut question) {
                let mut answer = answer(&question[..length], &records.lock().unwrap());
                let query = &answer.queries[0];
                if query.name == name("lossy.test")
                    && (query.query_type == RecordType::AAAA || seen.insert(answer.metadata.id))
                {
                    continue;
                }
                let is_long = answer.to_vec().unwrap().len() > 512;
                if is_long && query.name != name("cut.test") {
                    answer = answer.truncate();
                }
                answer.metadata.truncation = is_long;
                let bytes = answer.to_vec().unwrap();
                udp.send_to(&bytes[..bytes.len().min(512)], client).unwrap();
            }
        });
        let records = server.records.clone();
        thread::spawn(move || {
            for mut client in tcp.incoming().flatten() {
                let mut length = [0; 2];
                client.read_exact(&mut length).unwrap();
                let mut question = vec![0; u16::from_be_bytes(length).into()];
                client.read_exact(&mut question).unwrap();
                let answer = answer(&question, &records.lock().unwrap()).to_vec().unwrap();
                client.write_all(&(answer.len() as u16).to_be_bytes()).unwrap();
                client.write_all(&answer).unwrap();
            }
        });
        server
    }

    /// Gives `owner` these records in place of those it had.
    pub fn set(&self, owner: &str, data: impl IntoIterator<Item = RData>) -> &Self {
        let mut records = self.records.lock().unwrap();
        records.retain(|record| record.name != name(owner));
        records.extend(data.into_iter().map(|data| Record::from_rdata(name(owner), TTL, data)));
        self
    }
}

pub fn name(text: &str) -> Name {
    Name::from_ascii(format!("{text}.")).unwrap()
}

pub fn address(ip: &str) -> RData {
    ip.parse::<std::net::IpAddr>().unwrap().into()
}

fn answer(question: &[u8], records: &[Record]) -> Message {
    let question = Message::from_vec(question).unwrap();
    let query = &question.queries[0];
    let mut answer = Message::response(question.metadata.id, question.metadata.op_code);
    answer.add_query(query.clone());
    match (query.name.to_ascii().as_str(), query.query_type) {
        ("broken.test.", _) | ("v4only.test.", RecordType::AAAA) => {
            answer.metadata.response_code = ResponseCode::ServFail;
        }
        ("delegated.test.", _) => {
            let other = RData::NS(NS(name("ns.other")));
            answer.add_authority(Record::from_rdata(query.name.clone(), TTL, other));
        }
        _ => {
            answer.metadata.authoritative = true;
            answer.add_answers(find(records, &query.name, query.query_type));
            // The code is about the name at the end of the aliases, if that is in the zone.
            let owner = match answer.answers.last().map(|record| &record.data) {
                Some(RData::CNAME(CNAME(end))) if query.query_type != RecordType::CNAME => end,
                _ => &query.name,
            };
            if name("test").zone_of(owner) && !records.iter().any(|record| record.name == *owner) {
                answer.metadata.response_code = ResponseCode::NXDomain;
            }
        }
    }
    answer
}

fn find(records: &[Record], owner: &Name, ty: RecordType) -> Vec<Record> {
    let own = records.iter().filter(|record| record.name == *owner);
    own.flat_map(|record| match &record.data {
        _ if record.record_type() == ty => vec![record.clone()],
        RData::CNAME(CNAME(target)) => [vec![record.clone()], find(records, target, ty)].concat(),
        _ => Vec::new(),
    })
    .collect()
}
