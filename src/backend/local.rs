//! The `local` backend: a file.

use std::fs::File;
use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::stream;

use super::config::{Config, Key};
use super::state::StateReader;
use super::{Backend, Request, Snapshot, Source, absent, locked};
use crate::verdict::{Shut, Verdict};

pub const BACKEND: Backend = Backend {
    name: "local",
    keys: &[Key::text("path").locating(), Key::text("workspace_dir").locating()],
    check,
    open,
};

const FILE_NAME: &str = "terraform.tfstate";
const CHUNK_BYTES: u64 = 64 << 10;

fn check(config: Config<'_>, workspace: Option<&str>) -> Result<(), String> {
    if workspace.is_some() && config.text("path").is_some() && config.lacks("workspace_dir") {
        return Err("The local backend would ignore \"path\" for a named workspace. Set \"workspace_dir\" to \
                    the other module's terraform.tfstate.d directory."
            .to_owned());
    }
    Ok(())
}

fn open(request: &Request<'_>) -> Result<Box<dyn Source>, String> {
    let setting = |key, default: &str| {
        PathBuf::from(request.config().text(key).as_deref().unwrap_or(default))
    };
    let path = match request.named_workspace() {
        Some(workspace) => {
            setting("workspace_dir", "terraform.tfstate.d").join(workspace).join(FILE_NAME)
        }
        None => setting("path", FILE_NAME),
    };
    Ok(Box::new(LocalState { path, reader: StateReader::default() }))
}

struct LocalState {
    path: PathBuf,
    reader: StateReader,
}

#[async_trait]
impl Source for LocalState {
    fn location(&self) -> String {
        self.path.display().to_string()
    }

    async fn read(&mut self) -> Verdict<Arc<Snapshot>> {
        let before = self.path.metadata().map_err(unreadable)?;
        if !before.is_file() {
            return Err(Shut::hopeless(format!(
                "it is not a file; \"path\" should end in {FILE_NAME}"
            )));
        }
        let file = File::open(&self.path).map_err(unreadable)?;
        if is_locked(&file, &self.path) {
            return Err(locked());
        }
        let chunks = iter::from_fn(|| {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
            match (&file).take(CHUNK_BYTES).read_to_end(&mut chunk) {
                Ok(0) => None,
                read => Some(read.map(|_| chunk.into()).map_err(unreadable)),
            }
        });
        let snapshot = self.reader.read(stream::iter(chunks)).await;

        // The CLI rewrites the file in place, so what was read may be a mix of old and new.
        let after = file.metadata().map_err(unreadable)?;
        if is_locked(&file, &self.path)
            || after.len() != before.len()
            || after.modified().ok() != before.modified().ok()
        {
            self.reader = StateReader::default();
            return Err(Shut::not_yet("the state is being written"));
        }
        snapshot
    }
}

fn unreadable(error: io::Error) -> Shut {
    match error.kind() {
        io::ErrorKind::NotFound => absent(),
        io::ErrorKind::PermissionDenied => Shut::hopeless(error.to_string()),
        _ => Shut::not_yet(error.to_string()),
    }
}

/// Asks the kernel about the CLI's lock without taking one. Unlike the `.lock.info` file beside
/// the state, that lock does not outlive a crash.
#[cfg(unix)]
fn is_locked(file: &File, path: &Path) -> bool {
    use rustix::process::{FlockType, fcntl_getlk};
    fcntl_getlk(file, &FlockType::ReadLock.into())
        .map_or_else(|_| has_lock_info(path), |holder| holder.is_some())
}

/// Windows cannot be asked about a lock without taking it.
#[cfg(windows)]
fn is_locked(_: &File, path: &Path) -> bool {
    has_lock_info(path)
}

fn has_lock_info(state: &Path) -> bool {
    let name = state.file_name().unwrap_or_default().to_string_lossy();
    state.with_file_name(format!(".{}.lock.info", name.trim_start_matches('.'))).exists()
}
