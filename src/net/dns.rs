//! One question to a DNS server, with no cache and no hosts file in the way.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use hickory_proto::op::{Edns, Message, MessageType, Query, ResponseCode};
use hickory_proto::rr::{Name, RData, Record, RecordType};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::timeout;

use crate::blocking::Lanes;
use crate::verdict::{Shut, Verdict};

pub const PORT: u16 = 53;

/// The largest answer that no network needs to fragment.
const UDP_PAYLOAD: u16 = 1232;

/// How long a server gets while there is another to ask.
const PATIENCE: Duration = Duration::from_secs(2);

/// The records of a type that `name` has, according to the first of `servers` that knows. An empty
/// list means that there definitely is none.
pub async fn lookup(servers: &[SocketAddr], name: &Name, ty: RecordType) -> Verdict<Vec<RData>> {
    let Some((last, others)) = servers.split_last() else {
        return Err(Shut::not_yet("this machine names no DNS server").with_cure("Set \"server\"."));
    };
    for server in others {
        if let Ok(Ok(records)) = timeout(PATIENCE, ask(*server, name, ty)).await {
            return Ok(records);
        }
    }
    ask(*last, name, ty).await
}

/// The servers that this machine is set up to ask, in its order.
pub async fn system_servers() -> io::Result<Vec<SocketAddr>> {
    static READS: Lanes = Lanes::new(1);
    let addresses = READS.run(system::addresses).await?;
    Ok(addresses.into_iter().map(|ip| (ip, PORT).into()).collect())
}

async fn ask(server: SocketAddr, name: &Name, ty: RecordType) -> Verdict<Vec<RData>> {
    let mut question = Message::query();
    question.metadata.recursion_desired = true;
    question.add_query(Query::query(name.clone(), ty));
    question.edns.insert(Edns::new()).set_max_payload(UDP_PAYLOAD);
    let answer = exchange(server, &question).await;
    let answer =
        answer.map_err(|error| Shut::not_yet(format!("the DNS server failed: {error}")))?;
    read_answer(&answer, name, ty)
}

async fn exchange(server: SocketAddr, question: &Message) -> io::Result<Message> {
    let bytes = question.to_vec().map_err(io::Error::other)?;
    let decode = |bytes: &[u8]| {
        Message::from_vec(bytes).ok().filter(|answer| {
            let is_ours = answer.metadata.id == question.metadata.id;
            // A server that refuses a question need not repeat it.
            let is_refusal = answer.queries.is_empty() && !is_conclusive(answer);
            let is_response = answer.metadata.message_type == MessageType::Response;
            is_ours && is_response && (answer.queries == question.queries || is_refusal)
        })
    };

    let any: IpAddr =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let udp = UdpSocket::bind((any, 0)).await?;
    udp.connect(server).await?;
    udp.send(&bytes).await?;
    loop {
        let mut datagram = Vec::with_capacity(4096);
        udp.recv_buf(&mut datagram).await?;
        match decode(&datagram) {
            Some(answer) if answer.metadata.truncation => break,
            Some(answer) => return Ok(answer),
            None => {}
        }
    }

    let mut tcp = TcpStream::connect(server).await?;
    let length = u16::try_from(bytes.len()).map_err(io::Error::other)?;
    tcp.write_all(&[&length.to_be_bytes(), bytes.as_slice()].concat()).await?;
    let mut answer = vec![0; tcp.read_u16().await?.into()];
    tcp.read_exact(&mut answer).await?;
    decode(&answer)
        .filter(|answer| !answer.metadata.truncation)
        .ok_or_else(|| io::Error::other("its answer is malformed"))
}

fn is_conclusive(answer: &Message) -> bool {
    matches!(answer.metadata.response_code, ResponseCode::NoError | ResponseCode::NXDomain)
}

fn read_answer(answer: &Message, name: &Name, ty: RecordType) -> Verdict<Vec<RData>> {
    let header = &answer.metadata;
    if !is_conclusive(answer) {
        return Err(Shut::not_yet(format!("the DNS server answered \"{}\"", header.response_code)));
    }
    let owner = if ty == RecordType::CNAME { name } else { follow_aliases(&answer.answers, name) };
    let records = answer.answers.iter().filter(|one| one.name == *owner && one.record_type() == ty);
    let records: Vec<_> = records.map(|record| record.data.clone()).collect();

    // An empty answer may only mean "ask someone else" (RFC 2308, section 2.2).
    let cites = |ty| answer.authorities.iter().any(|record| record.record_type() == ty);
    let speaks_for_owner = header.recursion_available && !cites(RecordType::NS)
        || header.authoritative && owner == name;
    let denies = header.response_code == ResponseCode::NXDomain || cites(RecordType::SOA);
    if records.is_empty() && !denies && !speaks_for_owner {
        return Err(Shut::not_yet("the DNS server does not answer for that name").with_cure(
            "Set \"server\" to a resolver, or to a name server of the zone that holds the record.",
        ));
    }
    Ok(records)
}

/// The name at the end of the CNAME records that start at `name`.
fn follow_aliases<'a>(records: &'a [Record], name: &'a Name) -> &'a Name {
    let target = |name: &Name| {
        records.iter().find_map(|record| match &record.data {
            RData::CNAME(alias) if record.name == *name => Some(&alias.0),
            _ => None,
        })
    };
    // Longer than any real chain, and an end to one that loops.
    let chain = std::iter::successors(Some(name), |name| target(name)).take(32);
    chain.last().unwrap_or(name)
}

#[cfg(unix)]
mod system {
    use std::net::IpAddr;
    use std::{fs, io};

    pub fn addresses() -> io::Result<Vec<IpAddr>> {
        fs::read("/etc/resolv.conf").map(|file| name_servers(&file))
    }

    fn name_servers(file: &[u8]) -> Vec<IpAddr> {
        // The system passes over the lines that it does not know, too.
        let (config, _unknown_lines) = resolv_conf::Config::parse_with_errors(file);
        config.get_nameservers_or_local().into_iter().map(IpAddr::from).collect()
    }

    #[test]
    fn the_servers_are_those_of_resolv_conf_in_order() {
        let file =
            b"# generated\r\nnameserver 192.0.2.2\r\noptions novel\nnameserver 2001:db8::1\n";
        let expected = ["192.0.2.2", "2001:db8::1"].map(|ip| ip.parse::<IpAddr>().unwrap());
        assert_eq!(name_servers(file), expected);
        assert!(name_servers(b"").first().unwrap().is_loopback());
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::net::IpAddr;

    pub fn addresses() -> io::Result<Vec<IpAddr>> {
        let adapters = ipconfig::get_adapters().map_err(io::Error::other)?;
        let up = adapters
            .iter()
            .filter(|adapter| adapter.oper_status() == ipconfig::OperStatus::IfOperStatusUp);
        // Windows lists addresses in fec0::/16 for an adapter that has no IPv6 server.
        let is_real =
            |ip: &IpAddr| !matches!(ip, IpAddr::V6(ip) if matches!(ip.segments(), [0xfec0, ..]));
        Ok(up.flat_map(|adapter| adapter.dns_servers()).copied().filter(is_real).collect())
    }
}
