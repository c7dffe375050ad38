//! Finding the files of a tree, and hashing each on the thread that found it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkParallel, WalkState};
use tokio_util::sync::CancellationToken;

use super::content::ContentHasher;
use super::gitignore::Gitignores;
use super::manifest::{Entry, Manifest};
use super::pattern::Selection;
use super::{Error, Options};

pub fn walk(options: &Options, stop: &CancellationToken) -> Result<Manifest, Error> {
    let root = fs::canonicalize(&options.path)
        .map_err(|error| Error::Root(options.path.clone(), error))?;
    let selection = Selection::new(&options.include, &options.exclude)?;
    let hasher = || ContentHasher::new(options.normalize_newlines, stop);

    if !root.is_dir() {
        if !root.is_file() {
            return Err(Error::Special(options.path.clone()));
        }
        let name = Path::new(options.path.file_name().unwrap_or_default());
        let entry =
            selection.has_file(name).then(|| hash_file(&root, name, options, &mut hasher()));
        return Ok(Manifest::new(Vec::from_iter(entry.transpose()?)));
    }

    let gitignores = options.gitignore.then(|| Gitignores::above(&root)).transpose()?;
    let tree = Arc::new(Tree { root, selection, gitignores });
    let (results, collected) = mpsc::channel();
    tree.walker().run(|| {
        let (results, tree, mut hasher) = (results.clone(), &tree, hasher());
        Box::new(move |found| {
            let hashed = tree.visit(found).and_then(|file| {
                let hash = |file: DirEntry| {
                    hash_file(file.path(), tree.relative(file.path()), options, &mut hasher)
                };
                file.map(hash).transpose()
            });
            let next = if hashed.is_err() || stop.is_cancelled() {
                WalkState::Quit
            } else {
                WalkState::Continue
            };
            // The receiver outlives the walk, so this cannot fail.
            let _ = hashed.transpose().map(|hashed| results.send(hashed));
            next
        })
    });
    collected.try_iter().collect::<Result<_, _>>().map(Manifest::new)
}

struct Tree {
    root: PathBuf,
    selection: Selection,
    gitignores: Option<Gitignores>,
}

impl Tree {
    fn walker(self: &Arc<Self>) -> WalkParallel {
        let tree = Arc::clone(self);
        WalkBuilder::new(&self.root)
            .standard_filters(false)
            .follow_links(true)
            .filter_entry(move |entry| !tree.skips(entry.path(), is_dir(entry)))
            .build_parallel()
    }

    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(Path::new(""))
    }

    /// Whether a file does not count, or a directory is not to be entered.
    fn skips(&self, path: &Path, is_dir: bool) -> bool {
        let relative = self.relative(path);
        let is_selected = if is_dir {
            !self.selection.excludes(relative, true)
        } else {
            self.selection.has_file(relative)
        };
        !is_selected || self.gitignores.as_ref().is_some_and(|files| files.ignores(path, is_dir))
    }

    /// Takes in what the walker found, and gives it back if it is a file to hash.
    fn visit(&self, found: Result<DirEntry, ignore::Error>) -> Result<Option<DirEntry>, Error> {
        let entry = match found {
            Ok(entry) => entry,
            Err(error) if self.is_about_skipped_link(&error) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        if let Some(gitignores) = self.gitignores.as_ref().filter(|_| is_dir(&entry)) {
            gitignores.enter(entry.path())?;
        }
        Ok(entry.file_type().is_some_and(|kind| kind.is_file()).then_some(entry))
    }

    /// The walker follows a link before it asks the filter, and so reports those left out too.
    fn is_about_skipped_link(&self, error: &ignore::Error) -> bool {
        match error {
            ignore::Error::WithDepth { err, .. } => self.is_about_skipped_link(err),
            ignore::Error::Loop { child, .. } => self.skips(child, true),
            // Nothing says whether a broken link stood for a file or a directory.
            ignore::Error::WithPath { path, .. } if path.is_symlink() && !path.exists() => {
                self.skips(path, false) || self.skips(path, true)
            }
            _ => false,
        }
    }
}

fn is_dir(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn hash_file(
    path: &Path,
    relative: &Path,
    options: &Options,
    hasher: &mut ContentHasher<'_>,
) -> Result<Entry, Error> {
    let hashed = File::open(path).and_then(|file| {
        let executable = options.executable_bit && is_executable(&file)?;
        Ok(Entry::new(relative, hasher.hash(file)?, executable))
    });
    hashed.map_err(|error| Error::File(relative.to_owned(), error))
}

#[cfg(unix)]
fn is_executable(file: &File) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    Ok(file.metadata()?.mode() & 0o100 != 0)
}

#[cfg(windows)]
fn is_executable(_: &File) -> io::Result<bool> {
    Ok(false)
}
