//! Finding the files of a tree, and hashing each on the thread that found it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, IncrementalIgnore, WalkBuilder, WalkState};
use tokio_util::sync::CancellationToken;

use super::content::ContentHasher;
use super::manifest::{Entry, Manifest};
use super::pattern::Selection;
use super::{Error, Options};

pub fn walk(options: &Options, stop: &CancellationToken) -> Result<Manifest, Error> {
    let root = fs::canonicalize(&options.path)
        .map_err(|error| Error::Root(options.path.clone(), error))?;
    let selection = Selection::new(&options.include, &options.exclude)?;
    let tree = Arc::new(Tree { root, selection, gitignore: options.gitignore });
    let hasher = || ContentHasher::new(options.normalize_newlines, stop);

    if !tree.root.is_dir() {
        if !tree.root.is_file() {
            return Err(Error::Special(options.path.clone()));
        }
        let name = Path::new(options.path.file_name().unwrap_or_default());
        let entry = tree
            .selection
            .has_file(name)
            .then(|| hash_file(&tree.root, name, options, &mut hasher()));
        return Ok(Manifest::new(Vec::from_iter(entry.transpose()?)));
    }

    let (results, collected) = mpsc::channel();
    tree.walker().build_parallel().run(|| {
        let (results, tree, mut hasher) = (results.clone(), &tree, hasher());
        Box::new(move |found| {
            let hashed = tree.selected_file(found).and_then(|file| {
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
    gitignore: bool,
}

impl Tree {
    fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(Path::new(""))
    }

    fn selected_file(
        &self,
        found: Result<DirEntry, ignore::Error>,
    ) -> Result<Option<DirEntry>, Error> {
        let entry = match found {
            Ok(entry) => entry,
            Err(error) if self.is_about_unselected_link(&error) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        if let Some(error) = entry.error() {
            return Err(Error::Gitignore(error.to_string()));
        }
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        if is_file && self.gitignore && entry.file_name() == ".gitignore" && is_utf16(entry.path())
        {
            return Err(Error::Gitignore(format!("{:?} is UTF-16", self.relative(entry.path()))));
        }
        Ok((is_file && self.selection.has_file(self.relative(entry.path()))).then_some(entry))
    }

    /// The walker follows a link before it asks the filter, and so reports those left out too.
    fn is_about_unselected_link(&self, error: &ignore::Error) -> bool {
        match error {
            ignore::Error::WithDepth { err, .. } => self.is_about_unselected_link(err),
            ignore::Error::Loop { child, .. } => {
                let link = self.relative(child);
                let is_ignored =
                    |mut rules: IncrementalIgnore| rules.matched(link, true).is_ignore();
                self.selection.excludes(link, true)
                    || self.rules().build_matchers().into_iter().any(is_ignored)
            }
            ignore::Error::WithPath { path, .. } if path.is_symlink() && !path.exists() => {
                let link = self.relative(path);
                !self.selection.has_file(link) || self.selection.excludes(link, true)
            }
            _ => false,
        }
    }

    /// A walker that knows the `.gitignore` files, but not yet `exclude`.
    fn rules(&self) -> WalkBuilder {
        // Outside a repository nothing marks where the files above stop applying, so none do.
        let in_repository = self.gitignore
            && self.root.ancestors().any(|directory| directory.join(".git").exists());
        let mut rules = WalkBuilder::new(&self.root);
        rules
            .standard_filters(false)
            .git_ignore(self.gitignore)
            .parents(in_repository)
            .require_git(in_repository);
        rules
    }

    fn walker(self: &Arc<Self>) -> WalkBuilder {
        let (mut walker, tree) = (self.rules(), Arc::clone(self));
        walker.follow_links(true).filter_entry(move |entry| {
            let is_dir = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_git_data = tree.gitignore && entry.file_name() == ".git";
            !(is_git_data || is_dir && tree.selection.excludes(tree.relative(entry.path()), true))
        });
        walker
    }
}

/// PowerShell's `>` writes such files, and the walker would silently find no pattern in one.
fn is_utf16(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && matches!(start, [0xff, 0xfe] | [0xfe, 0xff])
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
