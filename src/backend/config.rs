//! A backend's `config`: which keys it may have, and reading them with their environment fallbacks.
//!
//! `config` is sensitive, so errors name keys and never values.

use std::{env, fs};

use reqwest::Url;

use super::USE_CLI;
use crate::diagnostic::quoted_list;
use crate::net;
use crate::value::Value;

/// One key that a backend's `config` may have.
#[derive(Clone, Copy)]
pub struct Key {
    name: &'static str,
    shape: Shape,
    locates: bool,
    required: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Flag,
    List,
    Map,
    Section(&'static [Key]),
    Unused,
}

impl Key {
    pub const fn text(name: &'static str) -> Self {
        Self::new(name, Shape::Text)
    }

    pub const fn flag(name: &'static str) -> Self {
        Self::new(name, Shape::Flag)
    }

    pub const fn list(name: &'static str) -> Self {
        Self::new(name, Shape::List)
    }

    pub const fn map(name: &'static str) -> Self {
        Self::new(name, Shape::Map)
    }

    pub const fn section(name: &'static str, keys: &'static [Self]) -> Self {
        Self::new(name, Shape::Section(keys))
    }

    /// A key that matters only to a writer, or that skips a step which is not taken here anyway.
    pub const fn unused(name: &'static str) -> Self {
        Self::new(name, Shape::Unused)
    }

    const fn new(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, locates: false, required: false }
    }

    /// Marks a key that says where the state is. Changing one re-arms a gate.
    pub const fn locating(mut self) -> Self {
        self.locates = true;
        self
    }

    pub const fn required(mut self) -> Self {
        self.required = true;
        self
    }

    fn check(&self, backend: &str, value: &Value) -> Result<(), String> {
        let is_text = |value: &Value| value.is_unknown() || as_text(value).is_some();
        let (fits, form) = match self.shape {
            Shape::Unused => return Ok(()),
            Shape::Text => (is_text(value), "a string"),
            Shape::Flag => (as_flag(value).is_some(), "true or false"),
            Shape::List => {
                (value.items().is_some_and(|items| items.iter().all(is_text)), "a list of strings")
            }
            Shape::Map => {
                let is_entry = |entry: &Value| entry.is_null() || is_text(entry);
                (value.entries().is_some_and(|map| map.values().all(is_entry)), "a map of strings")
            }
            Shape::Section(keys) => match as_section(value) {
                section if section.entries().is_some() => return check(backend, keys, section),
                section => (section.is_unknown(), "an object"),
            },
        };
        if fits { Ok(()) } else { Err(format!("\"{}\" must be {form}.", self.name)) }
    }
}

/// Refuses a key that is missing, of the wrong type, or would be ignored.
pub fn check(backend: &str, keys: &[Key], config: &Value) -> Result<(), String> {
    for (name, value) in
        config.entries().into_iter().flatten().filter(|(_, value)| !value.is_null())
    {
        match keys.iter().find(|key| key.name == name) {
            _ if value.is_unknown() => {}
            Some(key) => key.check(backend, value)?,
            // A feature that is switched off needs no support.
            None if *value.bare() == Value::Bool(false) => {}
            None => {
                let read = keys.iter().filter(|key| !matches!(key.shape, Shape::Unused));
                return Err(format!(
                    "The {backend} backend does not support {name:?} here, and will not ignore it. It \
                     reads {}. For anything else, {USE_CLI}.",
                    quoted_list(read.map(|key| key.name))
                ));
            }
        }
    }
    let is_missing =
        |key: &&Key| !config.get(key.name).is_unknown() && Config(config).text(key.name).is_none();
    match keys.iter().filter(|key| key.required).find(is_missing) {
        Some(key) => Err(format!("The {backend} backend needs \"{}\".", key.name)),
        None => Ok(()),
    }
}

/// The keys of `config` that locate the state.
pub fn location(keys: &[Key], config: &Value) -> Value {
    let parts = keys.iter().filter_map(|key| {
        let value = config.get(key.name);
        let part = match key.shape {
            Shape::Section(inner) => location(inner, as_section(value)),
            _ if key.locates => net::without_login(value),
            _ => return None,
        };
        Some((key.name.to_owned(), part))
    });
    Value::Object(parts.collect())
}

/// Reads a `config` that has been checked. Empty text counts as not set, as it does for the CLI.
#[derive(Clone, Copy)]
pub struct Config<'a>(pub &'a Value);

impl Config<'_> {
    pub fn text(self, key: &str) -> Option<String> {
        as_text(self.0.get(key)).filter(|text| !text.is_empty())
    }

    pub fn text_or_env(self, key: &str, variables: &[&str]) -> Option<String> {
        self.text(key).or_else(|| env_text(variables))
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        as_flag(self.0.get(key))
    }

    pub fn flag_or_env(self, key: &str, variable: &str) -> Option<bool> {
        self.flag(key).or_else(|| as_flag(&env_text(&[variable])?.into()))
    }

    pub fn list(self, key: &str) -> Vec<String> {
        self.0.get(key).items().into_iter().flatten().filter_map(as_text).collect()
    }

    pub fn map(self, key: &str) -> Vec<(String, String)> {
        let entries = self.0.get(key).entries().into_iter().flatten();
        entries.filter_map(|(name, value)| Some((name.clone(), as_text(value)?))).collect()
    }

    pub fn section(self, key: &str) -> Self {
        Self(as_section(self.0.get(key)))
    }

    /// Whether `key` is null, as opposed to set or unknown.
    pub fn lacks(self, key: &str) -> bool {
        self.0.get(key).is_null()
    }

    /// A name that becomes part of a URL, such as a bucket's.
    pub fn name(self, key: &str) -> Result<String, String> {
        plain_name(key, self.text(key).unwrap_or_default())
    }
}

pub fn plain_name(key: &str, name: String) -> Result<String, String> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 255
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain {
        Ok(name)
    } else {
        Err(format!("\"{key}\" must be a name of letters, digits, dots and dashes."))
    }
}

/// A service's address. As for the CLI, a bare host means HTTPS.
pub fn endpoint(key: &str, text: &str) -> Result<Url, String> {
    let url = if text.contains("://") {
        net::parse_url(text)
    } else {
        net::parse_url(&format!("https://{text}"))
    };
    url.ok_or_else(|| format!("\"{key}\" must be a URL such as \"https://storage.internal:9000\"."))
}

/// The first of `variables` that is set and not empty.
pub fn env_text(variables: &[&str]) -> Option<String> {
    variables.iter().find_map(|name| env::var(name).ok().filter(|text| !text.is_empty()))
}

/// The text of the file that the setting `key` names, without the white space around it.
pub fn read_file(key: &str, path: &str) -> Result<String, String> {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    let text = fs::read_to_string(in_home.unwrap_or_else(|| path.into()));
    let text =
        text.map_err(|error| format!("The file that \"{key}\" names cannot be read: {error}."))?;
    Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
}

fn as_text(value: &Value) -> Option<String> {
    match value.bare() {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn as_flag(value: &Value) -> Option<bool> {
    match value.bare() {
        Value::Bool(flag) => Some(*flag),
        Value::String(text) if text == "1" || text.eq_ignore_ascii_case("true") => Some(true),
        Value::String(text) if text == "0" || text.eq_ignore_ascii_case("false") => Some(false),
        _ => None,
    }
}

/// Older configurations write a nested block as a list of one object.
fn as_section(value: &Value) -> &Value {
    match value.items() {
        Some([only]) => only,
        _ => value,
    }
}
