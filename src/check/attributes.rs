//! The strings of one object that could name another, picked out as its JSON streams past.

use std::{fmt, iter};

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny};
use serde::de::{MapAccess, SeqAccess, Visitor};

/// A longer string is a document, not a name.
const MAX_BYTES: usize = 1024;
/// Deeper values are skipped, which takes no stack.
const MAX_DEPTH: usize = 12;
const TAGS: [&str; 5] = ["tags", "tags_all", "labels", "terraform_labels", "effective_labels"];

#[derive(Default)]
pub struct Attributes {
    /// Paths and values in turn, each ended by a NUL: one allocation for the whole object.
    packed: String,
    /// Whether its type takes tags, which marks a thing with a life of its own.
    pub has_tags: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Attribute<'a> {
    /// A top-level name, `metadata.name` or `metadata.namespace`. Keys below that may be the user's.
    pub argument: &'a str,
    pub value: &'a str,
    /// Whether the value is somewhere in a block or map under `argument`.
    pub is_nested: bool,
}

/// The places that `after_unknown` marks.
#[derive(Default)]
pub struct Unknowns(Attributes);

impl Attributes {
    pub fn iter(&self) -> impl Iterator<Item = Attribute<'_>> {
        let mut parts = self.packed.split('\0');
        iter::from_fn(move || {
            let (path, value) = (parts.next()?, parts.next()?);
            let nested = path.strip_suffix('.');
            Some(Attribute { argument: nested.unwrap_or(path), value, is_nested: nested.is_some() })
        })
    }

    /// Those that are not nested.
    pub fn own(&self) -> impl Iterator<Item = Attribute<'_>> {
        self.iter().filter(|attribute| !attribute.is_nested)
    }

    pub fn get(&self, argument: &str) -> Option<&str> {
        self.own().find(|attribute| attribute.argument == argument).map(|found| found.value)
    }

    fn read<'de, D: Deserializer<'de>>(json: D, wants_marks: bool) -> Result<Self, D::Error> {
        let mut found = Self::default();
        Walk { found: &mut found, path: "", depth: 0, wants_marks }.deserialize(json)?;
        found.packed.shrink_to_fit();
        Ok(found)
    }
}

impl Unknowns {
    pub fn covers(&self, argument: &str) -> bool {
        let block = argument.split('.').next();
        self.0.iter().any(|mark| mark.argument == argument)
            || self.0.own().any(|mark| Some(mark.argument) == block)
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Self::read(json, false)
    }
}

impl<'de> Deserialize<'de> for Unknowns {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Attributes::read(json, true).map(Self)
    }
}

struct Walk<'a> {
    found: &'a mut Attributes,
    /// Ends with a dot inside a nested value.
    path: &'a str,
    depth: usize,
    wants_marks: bool,
}

impl Walk<'_> {
    fn below<'a>(&'a mut self, path: &'a str) -> Walk<'a> {
        Walk { found: self.found, path, depth: self.depth + 1, wants_marks: self.wants_marks }
    }

    /// The path of the value under `key`, unless that is of no use.
    fn path_of(&self, key: String) -> Option<String> {
        match (self.path, key.as_str()) {
            (_, key) if TAGS.contains(&key) || key.contains('\0') => None,
            // `kubernetes_manifest` keeps its metadata one level down.
            ("", _) | ("manifest", "metadata") => Some(key),
            ("metadata", "name" | "namespace") => Some(format!("metadata.{key}")),
            ("metadata", _) => None,
            (path, _) => Some([path.trim_end_matches('.'), "."].concat()),
        }
    }

    fn keep(self, value: &str) {
        if (1..=MAX_BYTES).contains(&value.len()) && !value.contains('\0') {
            self.found.packed.extend([self.path, "\0", value, "\0"]);
        }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.depth > MAX_DEPTH {
            return IgnoredAny::deserialize(json).map(drop);
        }
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.found.has_tags |= self.path.is_empty() && TAGS.contains(&key.as_str());
            match self.path_of(key) {
                Some(path) => map.next_value_seed(self.below(&path))?,
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        let path = self.path;
        while list.next_element_seed(self.below(path))?.is_some() {}
        Ok(())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.keep(value);
        Ok(())
    }

    fn visit_bool<E>(self, is_marked: bool) -> Result<(), E> {
        if is_marked && self.wants_marks {
            self.keep("unknown");
        }
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
