//! The system's name lookup, on a bounded number of threads.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::blocking::Lanes;

static LOOKUPS: Lanes = Lanes::new(16);

/// The addresses of `HOST:PORT`. There is at least one.
pub async fn resolve(address: &str) -> io::Result<Vec<SocketAddr>> {
    if let Ok(literal) = address.parse() {
        return Ok(vec![literal]);
    }
    let address = address.to_owned();
    let found: Vec<_> = LOOKUPS.run(move || Ok(address.to_socket_addrs()?.collect())).await?;
    if found.is_empty() { Err(io::Error::other("the name has no address")) } else { Ok(found) }
}

/// [`resolve`], for the HTTP client.
pub struct Resolver;

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            // The client puts in the URL's port.
            let found = resolve(&format!("{}:0", name.as_str())).await?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}
