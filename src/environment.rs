//! The one place that reads environment variables and the home directory. `clippy.toml` holds the
//! rest of the code to that.
//!
//! A variable that is empty counts as not set, as it does for the CLI.

#![allow(clippy::disallowed_methods)]

use std::env;
use std::path::PathBuf;

/// The variable `name`.
pub fn text(name: &str) -> Option<String> {
    env::var(name).ok().filter(|text| !text.is_empty())
}

/// The first of `names` that is set.
pub fn first(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| text(name))
}

/// The variable `name` as a path, which need not be Unicode.
pub fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Every variable, with its name.
pub fn all() -> impl Iterator<Item = (String, String)> {
    env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .filter(|(_, value)| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    env::home_dir()
}

/// `path`, with the home directory in place of a leading `~`.
pub fn expand_home(path: &str) -> PathBuf {
    let rest = path.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator));
    rest.and_then(|rest| Some(home()?.join(rest))).unwrap_or_else(|| path.into())
}
