//! The `file` probe.

use std::path::PathBuf;

use async_trait::async_trait;

use super::{Kind, Probe};
use crate::schema::{Block, Field, NestedBlock};
use crate::verdict::{Shut, Verdict};

pub const KIND: Kind = Kind {
    block: NestedBlock {
        name: "file",
        repeats: true,
        block: &Block {
            description: "Passes when a path exists.",
            attributes: &[PATH.attribute],
            blocks: &[],
        },
    },
    target: |block| PATH.of(block).clone(),
    validate: |_| Ok(()),
    build: |block| Ok(Box::new(FileProbe(PATH.get(block)?))),
};

const PATH: Field<PathBuf> =
    Field::required("path", "A file or directory. Changing it re-arms the gate.");

struct FileProbe(PathBuf);

#[async_trait]
impl Probe for FileProbe {
    fn subject(&self) -> String {
        format!("file {}", self.0.display())
    }

    async fn check(&mut self) -> Verdict {
        // One `stat` costs less than handing it to another thread.
        match self.0.try_exists() {
            Ok(true) => Ok(()),
            Ok(false) => Err(Shut::not_yet("it does not exist")),
            Err(error) => Err(Shut::not_yet(error.to_string())),
        }
    }
}
