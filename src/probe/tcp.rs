//! The `tcp` probe.

use std::net::SocketAddr;
use std::num::NonZeroU16;

use async_trait::async_trait;
use futures_util::future::select_ok;
use tokio::net::{TcpStream, lookup_host};

use super::{Kind, Probe};
use crate::schema::{Argument, Block, Field, NestedBlock, text};
use crate::value::Value;
use crate::verdict::{Shut, Verdict};

pub const KIND: Kind = Kind {
    block: NestedBlock {
        name: "tcp",
        repeats: true,
        block: &Block {
            description: "Passes when a connection is accepted.",
            attributes: &[ADDRESS.attribute],
            blocks: &[],
        },
    },
    target: |block| ADDRESS.of(block).clone(),
    validate: |_| Ok(()),
    build: |block| Ok(Box::new(ADDRESS.get(block)?)),
};

const ADDRESS: Field<TcpProbe> = Field::required(
    "address",
    "`HOST:PORT`, with an IPv6 address in brackets. Changing it re-arms the gate.",
);

struct TcpProbe(String);

#[async_trait]
impl Probe for TcpProbe {
    fn subject(&self) -> String {
        format!("tcp {}", self.0)
    }

    fn is_quick(&self) -> bool {
        true
    }

    async fn check(&mut self) -> Verdict {
        let not_yet = |error: std::io::Error| Shut::not_yet(error.to_string());
        let addresses = lookup_host(&self.0).await.map_err(not_yet)?;
        // All at once, so that an address which never answers cannot hide one that does.
        let attempts: Vec<_> =
            addresses.map(|address| Box::pin(TcpStream::connect(address))).collect();
        if attempts.is_empty() {
            return Err(Shut::not_yet("the name has no address"));
        }
        select_ok(attempts).await.map(drop).map_err(not_yet)
    }
}

impl Argument for TcpProbe {
    fn parse(value: &Value) -> Result<Self, String> {
        let address = text(value)?;
        let is_name = |host: &str| {
            !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c))
        };
        match address.rsplit_once(':') {
            Some((host, port))
                if port.parse::<NonZeroU16>().is_ok()
                    && (is_name(host) || address.parse::<SocketAddr>().is_ok()) =>
            {
                Ok(Self(address.to_owned()))
            }
            _ => {
                Err("It must be HOST:PORT, such as \"db.internal:5432\" or \"[::1]:22\"."
                    .to_owned())
            }
        }
    }
}
