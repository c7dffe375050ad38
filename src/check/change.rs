//! What a plan does to one resource.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::attributes::{Attributes, Unknowns};

pub struct Change {
    pub action: Action,
    /// Nothing, for a resource that is left alone.
    pub after: Option<Box<After>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// A targeted plan has no entry for it.
    LeftOut,
    Keep,
    Update,
    Replace,
    Create,
    Delete,
    /// Such as `forget`, after which Terraform no longer restores it.
    Other,
}

#[derive(Default)]
pub struct After {
    pub known: Attributes,
    pub unknown: Unknowns,
}

impl Action {
    fn new(words: &[String]) -> Self {
        match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["no-op"] => Self::Keep,
            ["update"] => Self::Update,
            ["delete", "create"] | ["create", "delete"] => Self::Replace,
            ["create"] => Self::Create,
            ["delete"] => Self::Delete,
            _ => Self::Other,
        }
    }
}

impl<'de> Deserialize<'de> for Change {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(ChangeVisitor)
    }
}

/// Most of a plan is left alone, and this skips those values, which a derived visitor would not.
struct ChangeVisitor;

impl<'de> Visitor<'de> for ChangeVisitor {
    type Value = Change;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a change")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Change, A::Error> {
        let (mut action, mut after) = (None, After::default());
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "actions" => action = Some(Action::new(&map.next_value::<Vec<_>>()?)),
                "after" if action != Some(Action::Keep) => after.known = map.next_value()?,
                "after_unknown" => after.unknown = map.next_value()?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        let action = action.ok_or_else(|| A::Error::missing_field("actions"))?;
        Ok(Change { action, after: (action != Action::Keep).then(|| Box::new(after)) })
    }
}
