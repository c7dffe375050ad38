//! A simulated cloud, as a provider. Its objects are files in `.cloud`, beside the root module.
//!
//! It misbehaves as real clouds do:
//!
//! - An id comes from the name, and so survives re-creation.
//! - Deleting a parent silently deletes its children.
//! - An object that is in use cannot be deleted.
//!
//! Being built on tf-provider, it is also a second implementation of the plugin protocol.

mod kinds;
mod resource;
mod store;

use std::collections::HashMap;

use tf_provider::schema::{Block, Schema};
use tf_provider::value::ValueEmpty;
use tf_provider::{Diagnostics, DynamicResource, Provider};

struct Cloud;

impl Provider for Cloud {
    type Config<'a> = ValueEmpty;
    type MetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(Schema { version: 0, block: Block::default() })
    }

    fn get_resources(
        &self,
        _: &mut Diagnostics,
    ) -> Option<HashMap<String, Box<dyn DynamicResource>>> {
        Some(kinds::KINDS.iter().map(|kind| (kind.name.to_owned(), kind.into())).collect())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(tf_provider::serve("cloud", Cloud).await?)
}
