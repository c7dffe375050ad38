//! What a value means for a trigger: the part that is hashed and compared.
//!
//! Hashes end up in users' resource names, so no result of this file may ever change.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use ring::digest::{Context, SHA256};

use super::path::Step;
use super::{Entries, Path, Value, set_order};

/// A value without its types, its ignored paths and its null-valued keys.
#[derive(Debug)]
pub struct Canonical<'a>(Node<'a>);

/// The SHA-256 of a [`Canonical`] value's JSON. It displays in hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hash([u8; 32]);

/// How a value, which may be partly unknown, relates to a recorded one. Later variants win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    /// Their hashes are equal.
    Same,
    /// They agree as far as is known.
    Unknown,
    /// They differ, whatever the unknown parts turn out to be.
    Different,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node<'a> {
    Null,
    Unknown,
    Bool(bool),
    Number(String),
    String(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Set(Vec<Node<'a>>),
    Map(Fields<'a>),
    /// Keeps its null attributes, which count in the order of a set but nowhere else.
    Object(Fields<'a>),
}

type Fields<'a> = BTreeMap<&'a str, Node<'a>>;

impl<'a> Canonical<'a> {
    /// Reduces `value`. A null counts as `{}`.
    pub fn new(value: &'a Value, ignore: &[Path]) -> Self {
        let ignore: Vec<&[Step]> = ignore.iter().map(|path| path.steps.as_slice()).collect();
        match reduce(value, &ignore) {
            Node::Null => Self(Node::Map(Fields::new())),
            node => Self(node),
        }
    }

    /// Terraform's `sha256(jsonencode(value))`, unless some part is unknown.
    pub fn hash(&self) -> Option<Hash> {
        let mut json = Context::new(&SHA256);
        self.0.write_json(&mut json)?;
        json.finish().as_ref().try_into().ok().map(Hash)
    }

    /// Whether nothing is left: the value hashes as `{}`.
    pub fn is_empty(&self) -> bool {
        self.0.fields().is_some_and(|fields| fields.values().all(|field| *field == Node::Null))
    }

    /// Compares this value with `recorded`.
    pub fn compare(&self, recorded: &Canonical<'_>) -> Comparison {
        compare(&self.0, &recorded.0)
    }

    /// The top-level keys that are not known to be the same in `recorded`.
    pub fn changed_keys<'b>(&'b self, recorded: &'b Canonical<'b>) -> Vec<&'b str> {
        let (Some(own), Some(recorded)) = (self.0.fields(), recorded.0.fields()) else {
            return Vec::new();
        };
        let changed = compare_fields(own, recorded).filter(|(_, how)| *how != Comparison::Same);
        changed.map(|(key, _)| key).collect()
    }

    /// The value as a `map(string)` would hold it: top-level numbers and bools become text.
    pub fn with_string_entries(mut self) -> Self {
        if let Node::Map(fields) | Node::Object(fields) = &mut self.0 {
            for field in fields.values_mut() {
                match field {
                    Node::Bool(flag) => *field = Node::String(flag.to_string().into()),
                    Node::Number(text) => *field = Node::String(std::mem::take(text).into()),
                    _ => {}
                }
            }
        }
        self
    }
}

impl Hash {
    /// The raw digest.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// `ignore` holds what is left of each ignored path that leads here.
fn reduce<'a>(value: &'a Value, ignore: &[&[Step]]) -> Node<'a> {
    if ignore.iter().any(|steps| steps.is_empty()) {
        return Node::Null;
    }
    match value {
        Value::Null => Node::Null,
        Value::Unknown(_) => Node::Unknown,
        Value::Bool(flag) => Node::Bool(*flag),
        Value::Number(number) => Node::Number(number.to_string()),
        Value::String(text) => Node::String(text.into()),
        Value::List(items) => Node::List(reduce_items(items, ignore)),
        Value::Set(items) => reduce_set(items, ignore),
        Value::Map(entries) => Node::Map(
            reduce_entries(entries, ignore).filter(|(_, node)| *node != Node::Null).collect(),
        ),
        Value::Object(entries) => Node::Object(reduce_entries(entries, ignore).collect()),
        Value::Dynamic(typed) => reduce(&typed.1, ignore),
    }
}

fn reduce_items<'a>(items: &'a [Value], ignore: &[&[Step]]) -> Vec<Node<'a>> {
    let reduce_item =
        |(index, item)| reduce(item, &follow(ignore, |step| step.matches_index(index)));
    items.iter().enumerate().map(reduce_item).collect()
}

fn reduce_entries<'a>(
    entries: &'a Entries,
    ignore: &[&[Step]],
) -> impl Iterator<Item = (&'a str, Node<'a>)> {
    entries.iter().map(move |(key, entry)| {
        let ignore = follow(ignore, |step| step.matches_key(key));
        (key.as_str(), reduce(entry, &ignore))
    })
}

fn reduce_set<'a>(items: &'a [Value], ignore: &[&[Step]]) -> Node<'a> {
    let by_position = ignore
        .iter()
        .any(|steps| matches!(steps, [Step::Key(key), ..] if key.parse::<usize>().is_ok()));
    if by_position && !items.iter().all(Value::is_wholly_known) {
        // Positions in a set are settled only once all of it is known.
        return Node::Unknown;
    }
    let mut nodes = reduce_items(items, ignore);
    // The CLI ordered the set by parts that are now gone. They must not count through the order.
    if !ignore.is_empty() || items.iter().any(has_null_map_entry) {
        set_order::restore(&mut nodes);
    }
    Node::Set(nodes)
}

fn has_null_map_entry(value: &Value) -> bool {
    match value.bare() {
        Value::Map(entries) if entries.values().any(Value::is_null) => true,
        Value::Map(entries) | Value::Object(entries) => entries.values().any(has_null_map_entry),
        Value::List(items) | Value::Set(items) => items.iter().any(has_null_map_entry),
        _ => false,
    }
}

fn follow<'p>(paths: &[&'p [Step]], matches: impl Fn(&Step) -> bool) -> Vec<&'p [Step]> {
    let heads = paths.iter().filter_map(|steps| steps.split_first());
    heads.filter(|(step, _)| matches(step)).map(|(_, rest)| rest).collect()
}

fn compare(own: &Node<'_>, recorded: &Node<'_>) -> Comparison {
    use Node::{List, Map, Object, Set};
    let overall = match (own, recorded) {
        (Node::Unknown, _) | (_, Node::Unknown) => Some(Comparison::Unknown),
        // Unknown members may yet move or merge, so only a known newcomer proves a difference.
        (Set(own), List(recorded) | Set(recorded)) if !own.iter().all(Node::is_known) => {
            let is_new = |member: &Node<'_>| {
                recorded.iter().all(|old| compare(member, old) == Comparison::Different)
            };
            Some(if own.iter().any(is_new) { Comparison::Different } else { Comparison::Unknown })
        }
        (List(own) | Set(own), List(recorded) | Set(recorded)) if own.len() == recorded.len() => {
            own.iter().zip(recorded).map(|(own, recorded)| compare(own, recorded)).max()
        }
        (Map(own) | Object(own), Map(recorded) | Object(recorded)) => {
            compare_fields(own, recorded).map(|(_, how)| how).max()
        }
        _ => (own != recorded).then_some(Comparison::Different),
    };
    overall.unwrap_or(Comparison::Same)
}

fn compare_fields<'a>(
    own: &Fields<'a>,
    recorded: &Fields<'a>,
) -> impl Iterator<Item = (&'a str, Comparison)> {
    let present = own
        .iter()
        .map(|(key, node)| (*key, compare(node, recorded.get(key).unwrap_or(&Node::Null))));
    let removed = recorded.iter().filter(|(key, _)| !own.contains_key(*key));
    present.chain(removed.map(|(key, node)| (*key, compare(&Node::Null, node))))
}

impl<'a> Node<'a> {
    fn fields(&self) -> Option<&Fields<'a>> {
        match self {
            Self::Map(fields) | Self::Object(fields) => Some(fields),
            _ => None,
        }
    }

    fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(items) | Self::Set(items) => items.iter().all(Self::is_known),
            Self::Map(fields) | Self::Object(fields) => fields.values().all(Self::is_known),
            _ => true,
        }
    }

    fn write_json(&self, json: &mut Context) -> Option<()> {
        let separator = |index: usize| if index == 0 { &b""[..] } else { b"," };
        match self {
            Self::Unknown => return None,
            Self::Null => json.update(b"null"),
            Self::Bool(flag) => json.update(if *flag { b"true" } else { b"false" }),
            Self::Number(text) => json.update(text.as_bytes()),
            Self::String(text) => write_json_string(text, json),
            Self::List(items) | Self::Set(items) => {
                json.update(b"[");
                for (index, item) in items.iter().enumerate() {
                    json.update(separator(index));
                    item.write_json(json)?;
                }
                json.update(b"]");
            }
            Self::Map(fields) | Self::Object(fields) => {
                json.update(b"{");
                let present = fields.iter().filter(|(_, field)| **field != Self::Null);
                for (index, (key, field)) in present.enumerate() {
                    json.update(separator(index));
                    write_json_string(key, json);
                    json.update(b":");
                    field.write_json(json)?;
                }
                json.update(b"}");
            }
        }
        Some(())
    }
}

/// `jsonencode` escapes more than JSON requires: also what is unsafe inside HTML or JavaScript.
fn write_json_string(text: &str, json: &mut Context) {
    let is_escaped =
        |c: char| c < ' ' || matches!(c, '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    json.update(b"\"");
    for run in text.split_inclusive(is_escaped) {
        let mut plain = run.chars();
        let Some(last) = plain.next_back().filter(|last| is_escaped(*last)) else {
            json.update(run.as_bytes());
            continue;
        };
        json.update(plain.as_str().as_bytes());
        match last {
            '"' => json.update(br#"\""#),
            '\\' => json.update(br"\\"),
            '\u{8}' => json.update(br"\b"),
            '\u{c}' => json.update(br"\f"),
            '\n' => json.update(br"\n"),
            '\r' => json.update(br"\r"),
            '\t' => json.update(br"\t"),
            other => json.update(format!("\\u{:04x}", u32::from(other)).as_bytes()),
        }
    }
    json.update(b"\"");
}

#[cfg(test)]
mod tests;
