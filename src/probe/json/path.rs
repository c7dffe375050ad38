//! Paths into JSON: those of `ignore`, and selection by key besides.

use std::fmt;
use std::str::FromStr;

use super::Json;
use crate::schema::{Argument, text};
use crate::value::{Path, Value};

/// A path such as `status.addresses[type=Hostname].address`. It displays as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonPath {
    text: String,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Key(String),
    Any,
    /// Every child whose `key` reads as `text`.
    Select {
        key: String,
        text: String,
    },
}

impl JsonPath {
    /// Whether it has a `*`, and so stands for many values even where it finds one.
    pub fn has_star(&self) -> bool {
        self.steps.contains(&Step::Any)
    }

    /// Whether it can lead to `key` of the top level or into it, or ends before it.
    pub fn may_start_with(&self, key: &str) -> bool {
        !matches!(self.steps.first(), Some(Step::Key(first)) if first != key)
    }

    pub(super) fn follow<'a>(&self, top: Json<'a>) -> Vec<Option<Json<'a>>> {
        self.steps.iter().fold(vec![Some(top)], |reached, step| {
            let mut next = Vec::with_capacity(reached.len());
            for parent in reached {
                let children = parent.map(|parent| step.children(parent)).unwrap_or_default();
                next.extend(children.is_empty().then_some(None));
                next.extend(children.into_iter().map(Some));
            }
            next
        })
    }
}

impl Step {
    fn children<'a>(&self, parent: Json<'a>) -> Vec<Json<'a>> {
        match self {
            Self::Key(key) => Vec::from_iter(parent.get(key)),
            Self::Any => parent.children(),
            Self::Select { key, text } => {
                let mut children = parent.children();
                children.retain(|child| child.get(key).is_some_and(|found| found.reads_as(text)));
                children
            }
        }
    }
}

impl FromStr for JsonPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with("$.") || text.starts_with("$[") {
            return Err(
                "A path starts at the first key, without a $: status, or pools[*].phase.".into()
            );
        }
        let plain = |key: Option<String>| key.map_or(Step::Any, Step::Key);
        let steps = Path::parse_steps(text, plain, selection).ok_or_else(|| {
            format!(
                "{text:?} is not a path. The forms are a.b, a[0], a[\"dotted.key\"], a[*] for every \
                 item, and a[type=Ready] for the items with that value at that key."
            )
        })?;
        Ok(Self { text: text.to_owned(), steps })
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Argument for JsonPath {
    fn parse(value: &Value) -> Result<Self, String> {
        text(value)?.parse()
    }
}

/// `key=text]`. What would be an operator or a pattern in another language needs quotes, so that
/// it is refused and does not quietly select nothing.
fn selection(inside: &str) -> Option<(Step, &str)> {
    let (key, rest) = word(inside, '=', ".!<>~^|?()")?;
    let (text, rest) = word(rest, ']', "")?;
    Some((Step::Select { key, text }, rest))
}

/// A quoted or bare word, and what follows the `end` after it.
fn word<'a>(text: &'a str, end: char, reserved: &str) -> Option<(String, &'a str)> {
    if let Some((word, rest)) = Path::split_quoted(text) {
        return Some((word, rest.strip_prefix(end)?));
    }
    let (word, rest) = text.split_once(end)?;
    let needs_quotes = |c| char::is_whitespace(c) || "[]=*\"',".contains(c) || reserved.contains(c);
    (!word.is_empty() && !word.contains(needs_quotes)).then(|| (word.to_owned(), rest))
}
