//! `data "trigger_files"`: one hash for a directory tree.

use std::collections::BTreeMap;
use std::path::PathBuf;

use async_trait::async_trait;

use crate::diagnostic::{DESTROY_HINT, Diagnostic};
use crate::files::{self, Options, Pattern};
use crate::framework::{Context, DataSource};
use crate::schema::{Argument, Block, Field, Literal, Schema, text};
use crate::value::Value;

pub struct TriggerFiles;

static SCHEMA: Schema = Schema::new(
    "trigger_files",
    0,
    Block {
        description: "Hashes the names and contents of the files in a directory, in parallel and \
                      with constant memory per file. FIFOs and devices are skipped. A missing path or \
                      an unreadable file is an error.",
        attributes: &[
            PATH.attribute,
            INCLUDE.attribute,
            EXCLUDE.attribute,
            GITIGNORE.attribute,
            DOCKERIGNORE.attribute,
            FOLLOW_LINKS.attribute,
            NORMALIZE_NEWLINES.attribute,
            EXECUTABLE_BIT.attribute,
            LIST_FILES.attribute,
            HASH.attribute,
            FILE_COUNT.attribute,
            FILES.attribute,
        ],
        blocks: &[],
    },
);

const OFF: Literal = Literal::Bool(false);

const PATH: Field<PathBuf> = Field::required("path", "A directory, or a single file.");

const INCLUDE: Field<Vec<Pattern>> = Field::optional(
    "include",
    "Patterns as in `.gitignore`, relative to `path`, and `{a,b}` for a choice. If there are any, \
     only files that match count. The last pattern to match a file or a directory above it decides.",
);

const EXCLUDE: Field<Vec<Pattern>> = Field::optional(
    "exclude",
    "Patterns for files and directories that never count. It wins over `include`.",
);

const GITIGNORE: Field<bool> = Field::defaulted(
    "gitignore",
    OFF,
    "Skips `.git`, and honours the `.gitignore` files inside `path` and above it up to the root of \
     its repository. Git's global and per-clone excludes are not read. Nor is its index, so a file \
     that matches a rule is skipped even if Git tracks it.",
);

// These two record no default, which would change the hash of a trigger on the whole data source.
const DOCKERIGNORE: Field<bool> = Field::optional(
    "dockerignore",
    "If true, counts what Docker would send with `path` as its build context, by Docker's rules for \
     `Dockerfile.dockerignore` or else `.dockerignore`. That file and `Dockerfile` always count.",
);

const FOLLOW_LINKS: Field<bool> = Field::optional(
    "follow_links",
    "If true, a link counts as what it leads to, and a dead or looping one is an error. If false, \
     the path that it holds is hashed instead. If not set, true, but false under `dockerignore`.",
);

const NORMALIZE_NEWLINES: Field<bool> = Field::defaulted(
    "normalize_newlines",
    OFF,
    "Reads CRLF as LF. As in Git, a file with a NUL in its first 8000 bytes is binary and left alone.",
);

const EXECUTABLE_BIT: Field<bool> = Field::defaulted(
    "executable_bit",
    OFF,
    "Counts whether the owner may execute a file. On Windows no file is executable.",
);

const LIST_FILES: Field<bool> = Field::defaulted(
    "list_files",
    OFF,
    "Fills `files`. As a trigger's value, that map makes a plan show which files changed.",
);

const HASH: Field<String> = Field::computed(
    "hash",
    "The SHA-256 of what `sha256sum` prints for the files, dot files included, with paths relative \
     to `path` and sorted by their bytes.",
);

const FILE_COUNT: Field<i64> = Field::computed("file_count", "How many files were hashed.");

const FILES: Field<BTreeMap<String, String>> = Field::computed(
    "files",
    "With `list_files`, each file's SHA-256 by its relative path. `executable_bit` adds `+x` to it, \
     and a link that is not followed has `+link`.",
);

#[async_trait]
impl DataSource for TriggerFiles {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    async fn read(&self, config: &mut Value, _: &Context) -> Result<Vec<Diagnostic>, Diagnostic> {
        let dockerignore = DOCKERIGNORE.read(config)?.unwrap_or_default();
        let options = Options {
            path: PATH.get(config)?,
            include: INCLUDE.read(config)?.unwrap_or_default(),
            exclude: EXCLUDE.read(config)?.unwrap_or_default(),
            gitignore: GITIGNORE.get(config)?,
            dockerignore,
            follow_links: FOLLOW_LINKS.read(config)?.unwrap_or(!dockerignore),
            normalize_newlines: NORMALIZE_NEWLINES.get(config)?,
            executable_bit: EXECUTABLE_BIT.get(config)?,
        };
        let manifest = files::scan(options).await.map_err(report)?;

        HASH.set(config, manifest.hash());
        FILE_COUNT.set(config, manifest.file_count() as i64);
        if LIST_FILES.get(config)? {
            let files = manifest
                .listing()
                .map_err(report)?
                .into_iter()
                .map(|(path, digest)| (path, digest.into()));
            FILES.set(config, Value::Map(files.collect()));
        }
        Ok(Vec::from_iter((manifest.file_count() == 0).then(no_files)))
    }
}

fn report(error: files::Error) -> Diagnostic {
    Diagnostic::error("Cannot hash the files", error.to_string()).and(DESTROY_HINT).at(PATH.name())
}

fn no_files() -> Diagnostic {
    Diagnostic::warning(
        "No file matched",
        "The hash is that of an empty directory. Check \"path\", \"include\", \"exclude\" and the ignore files.",
    )
    .at(PATH.name())
}

impl Argument for Pattern {
    fn parse(value: &Value) -> Result<Self, String> {
        text(value)?.parse::<Self>().map_err(|error| error.to_string())
    }
}
