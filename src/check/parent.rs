//! Resources that go and come back under the same name, and what their children know them by.

use std::collections::HashMap;

use super::address;
use super::attributes::{Attribute, Attributes};
use super::change::Action;
use super::link::{is_named_after, is_separator, last_token};
use super::plan::{Plan, Resource};

const NAMES: [&str; 3] = ["name", "identifier", "metadata.name"];
pub const IDS: [&str; 5] = ["id", "arn", "url", "self_link", "fully_qualified_name"];

/// Arguments that say where a resource lives, whatever its type.
pub const PLACES: [&str; 8] = [
    "region",
    "project",
    "location",
    "resource_group_name",
    "database",
    "schema",
    "namespace",
    "metadata.namespace",
];

pub struct Parent<'a> {
    pub resource: &'a Resource,
    pub fate: Fate<'a>,
    /// Its names and ids.
    pub identity: Vec<Attribute<'a>>,
    /// Where it lives: each argument with the last token of its value.
    pub scope: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate<'a> {
    Replaced,
    /// Deleted, and created at this other address, for want of a `moved` block.
    Renamed(&'a str),
    /// Lost with a parent of its own.
    Lost {
        in_rename: bool,
    },
}

impl Fate<'_> {
    pub fn comes_of_rename(self) -> bool {
        matches!(self, Self::Renamed(_) | Self::Lost { in_rename: true })
    }
}

/// The parents that the plan itself destroys.
pub fn destroyed(plan: &Plan) -> Vec<Parent<'_>> {
    let mut created = HashMap::<_, Vec<_>>::new();
    for resource in &plan.created {
        if let Some(after) = &resource.change.after
            && let Some(name) = names(&resource.kind, &after.known).first()
        {
            let namesakes = created.entry((resource.kind.as_str(), name.value)).or_default();
            namesakes.push((resource.address.as_str(), &after.known));
        }
    }
    let parents = plan.remote_resources().filter_map(|resource| {
        if !matches!(resource.action, Action::Replace | Action::Delete) {
            return None;
        }
        let parent = Parent::new(resource, Fate::Replaced)?;
        let name = *parent.identity.first()?;
        if resource.action == Action::Replace {
            let stays =
                resource.keeps(name) && parent.shares_scope(&resource.after.as_ref()?.known);
            return stays.then_some(parent);
        }
        let mut namesakes = created.get(&(resource.kind.as_str(), name.value))?.iter();
        let (successor, _) = namesakes.find(|(_, values)| parent.shares_scope(values))?;
        Some(Parent { fate: Fate::Renamed(successor), ..parent })
    });
    parents.collect()
}

impl<'a> Parent<'a> {
    /// Nothing, for a resource without a name: that comes back under another id.
    pub fn new(resource: &'a Resource, fate: Fate<'a>) -> Option<Self> {
        let values = &resource.values;
        let mut identity = names(&resource.kind, values);
        let scope = scope(values, identity.first()?.value, &identity);
        identity.extend(values.own().filter(|attribute| IDS.contains(&attribute.argument)));
        Some(Self { resource, fate, identity, scope })
    }

    pub fn is_known_as(&self, value: &str) -> bool {
        self.identity.iter().any(|attribute| attribute.value == value)
    }

    /// Whether nothing in `values` puts their resource somewhere else.
    pub fn shares_scope(&self, values: &Attributes) -> bool {
        let mut scope = self.scope.iter();
        scope
            .all(|(argument, place)| values.get(argument).is_none_or(|it| last_token(it) == *place))
    }

    pub fn is_needed_by(&self, child: &Resource) -> bool {
        child.depends_on(&self.resource.block)
            || matches!(self.fate, Fate::Renamed(successor)
                if child.depends_on(&address::block(&address::steps(successor))))
    }
}

/// Whether an argument holds the name of a resource of this type, as `bucket` does for a bucket.
pub fn is_own_name(argument: &str, kind: &str) -> bool {
    NAMES.contains(&argument) || is_named_after(argument, kind)
}

/// The best name comes first.
fn names<'a>(kind: &str, values: &'a Attributes) -> Vec<Attribute<'a>> {
    let id = values.get("id");
    let candidates = || values.own().filter(|attribute| !IDS.contains(&attribute.argument));
    // In `aws_iam_role_policy`, `policy` is named after the type and is no name.
    let is_in_id = |value| id.is_none_or(|id| has_token(id, value));
    let mut names: Vec<_> = candidates()
        .filter(|it| {
            NAMES.contains(&it.argument) || is_named_after(it.argument, kind) && is_in_id(it.value)
        })
        .collect();
    names.sort_by_key(|name| (!is_in_id(name.value), !NAMES.contains(&name.argument)));
    if names.is_empty() {
        names.extend(candidates().find(|attribute| Some(attribute.value) == id));
    }
    names
}

/// The region, the project, and each argument that the id spells out besides the name.
fn scope<'a>(values: &'a Attributes, name: &str, names: &[Attribute]) -> Vec<(&'a str, &'a str)> {
    let id = values.get("id").unwrap_or_default();
    let (before, after) = id.rsplit_once(name).unwrap_or((id, ""));
    let in_id = values.own().filter(|it| {
        let is_spelt = has_token(before, it.value) || has_token(after, it.value);
        ["region", "project"].contains(&it.argument)
            || is_spelt && !IDS.contains(&it.argument) && !names.contains(it)
    });
    let in_id: Vec<_> = in_id.collect();
    // A schema's owner may be called what its database is called.
    let is_coincidence = |attribute: &Attribute| {
        !PLACES.contains(&attribute.argument)
            && in_id.iter().any(|it| it.value == attribute.value && PLACES.contains(&it.argument))
    };
    let scope = in_id.iter().filter(|attribute| !is_coincidence(attribute));
    scope.map(|attribute| (attribute.argument, last_token(attribute.value))).collect()
}

fn has_token(id: &str, token: &str) -> bool {
    id.match_indices(token).any(|(at, _)| {
        let before = id.get(..at).and_then(|before| before.chars().next_back());
        let after = id.get(at + token.len()..).and_then(|after| after.chars().next());
        before.into_iter().chain(after).all(is_separator)
    })
}
