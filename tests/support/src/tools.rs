//! Where the programs under test, and the tools that `make` installs, are found.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A tool from `scripts/install-tools`. A missing one fails the test.
pub fn tool(name: &str) -> PathBuf {
    let path = root().join(".tools/bin").join(name);
    assert!(path.exists(), "{name} is missing: run `scripts/install-tools {name}`");
    path
}

/// The CLI under test: `TRIGGER_TEST_CLI`, or else the one that `make` chose.
pub fn cli() -> PathBuf {
    env::var_os("TRIGGER_TEST_CLI").map_or_else(|| tool("cli"), PathBuf::from)
}

/// The provider that Cargo built together with this test.
pub fn provider() -> PathBuf {
    build_directory().join(format!("terraform-provider-trigger{}", env::consts::EXE_SUFFIX))
}

/// A filesystem mirror that holds [`provider`].
pub fn mirror() -> &'static Path {
    static MIRROR: LazyLock<PathBuf> = LazyLock::new(|| {
        let mirror = build_directory().join("test-mirror");
        let installed = Command::new(provider()).arg("install").arg(&mirror).output().unwrap();
        assert!(installed.status.success(), "{installed:?}");
        mirror
    });
    &MIRROR
}

fn build_directory() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}
