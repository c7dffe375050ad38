//! The data source, on trees as people have them.

mod ignore_files;
#[cfg(unix)]
mod links;
#[cfg(target_os = "linux")]
mod linux;

use std::fs;
use std::path::{Path, PathBuf};

use ring::digest::{SHA256, digest};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::*;
use crate::value::literal;

/// A scratch directory, in which `path` is `app` unless a test says otherwise.
struct Tree(TempDir);

impl Tree {
    fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(TempDir::new().unwrap());
        for (path, content) in files {
            tree.write(format!("app/{path}"), content);
        }
        tree
    }

    fn of_empty(files: &[&str]) -> Self {
        Self::new(&Vec::from_iter(files.iter().map(|path| (*path, ""))))
    }

    fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join("root").join(relative)
    }

    fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn attempt(&self, mut arguments: Json) -> Result<(Value, Vec<Diagnostic>), Diagnostic> {
        arguments["path"] = json!(self.path(arguments["path"].as_str().unwrap_or("app")));
        let mut config = SCHEMA.block.defaults();
        LIST_FILES.set(&mut config, true);
        for (name, value) in literal(arguments).entries().unwrap() {
            config.set(name, value.clone());
        }
        let context = Context::new(Default::default(), Default::default());
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let warnings = runtime.block_on(TriggerFiles.read(&mut config, &context))?;
        Ok((config, warnings))
    }

    /// The result, which must come without a warning.
    #[track_caller]
    fn read(&self, arguments: Json) -> Value {
        let (found, warnings) = self.attempt(arguments).unwrap();
        assert_eq!(warnings, []);
        found
    }

    #[track_caller]
    fn hash(&self, arguments: Json) -> String {
        HASH.get(&self.read(arguments)).unwrap()
    }

    #[track_caller]
    fn files(&self, arguments: Json) -> BTreeMap<String, String> {
        FILES.get(&self.read(arguments)).unwrap()
    }

    #[track_caller]
    fn names(&self, arguments: Json) -> Vec<String> {
        self.files(arguments).into_keys().collect()
    }

    #[track_caller]
    fn refuses(&self, arguments: Json, phrase: &str) {
        let detail = self.attempt(arguments).unwrap_err().detail;
        assert!(detail.contains(phrase), "{detail}");
    }
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(digest(&SHA256, bytes.as_ref()))
}

#[test]
fn the_hash_is_of_one_line_per_file_however_the_path_is_spelled() {
    let tree = Tree::new(&[("a/b", "2"), ("a.txt", "1"), (".env", ""), ("B é", "3")]);
    let [empty, one, two, three] = ["", "1", "2", "3"].map(sha256);
    let lines = format!("{empty}  .env\n{three}  B é\n{one}  a.txt\n{two}  a/b\n");
    for path in ["app", "app/", "./app", "app/a/.."] {
        let found = tree.read(json!({ "path": path }));
        assert_eq!(
            (HASH.get(&found), FILE_COUNT.get(&found)),
            (Ok(sha256(&lines)), Ok(4)),
            "{path}"
        );
    }
    assert_eq!(tree.hash(json!({"path": "app/a.txt"})), sha256(format!("{one}  a.txt\n")));
}

#[test]
fn a_rename_changes_the_hash() {
    let tree = Tree::new(&[("old.py", "same")]);
    let before = tree.hash(json!({}));
    fs::rename(tree.path("app/old.py"), tree.path("app/new.py")).unwrap();
    assert_ne!(tree.hash(json!({})), before);
}

#[test]
fn patterns_select_as_in_gitignore() {
    let tree =
        Tree::of_empty(&["main.py", "lib/util.py", "lib/util.pyc", "build/out.py", "README.md"]);
    assert_eq!(
        tree.names(json!({"include": ["*.py"], "exclude": ["build/"]})),
        ["lib/util.py", "main.py"]
    );
    assert_eq!(tree.names(json!({"include": ["lib"], "exclude": ["*.pyc"]})), ["lib/util.py"]);
    assert_eq!(tree.names(json!({"exclude": ["*.py*", "!/main.py"]})), ["README.md", "main.py"]);
}

#[test]
fn newlines_can_be_normalised() {
    let tree = Tree::new(&[("unix", "a\nb\n"), ("windows", "a\r\nb\r\n")]);
    let files = tree.files(json!({"normalize_newlines": true}));
    assert_eq!(json!(files), json!({"unix": sha256("a\nb\n"), "windows": sha256("a\nb\n")}));
}

#[test]
fn a_mistyped_pattern_is_refused_at_validate() {
    for pattern in ["src/[a-", "./src"] {
        let error = EXCLUDE.attribute.validate(&literal(json!([pattern]))).unwrap();
        assert!(error.detail.contains("written as in .gitignore"), "{pattern}");
    }
}
