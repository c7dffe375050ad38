//! Judges one link from one child to one parent.

use super::address;
use super::catalogue::{self, Verdict};
use super::link::{self, Form, Link};
use super::parent::{self, PLACES, Parent};
use super::plan::{Plan, Resource};
use super::rule::{Finding, Level};

/// Types that end so are made to outlive what they name, and a flag would destroy their data.
const COPIES: [&str; 4] = ["_snapshot", "_backup", "_export", "_replica"];

pub struct Pair<'p, 'a> {
    pub parent: &'p Parent<'a>,
    pub child: &'a Resource,
    pub link: Link<'a>,
}

impl<'a> Pair<'_, 'a> {
    pub fn judge(&self, plan: &Plan) -> Option<Finding<'a>> {
        let (parent, child, link) = (self.parent.resource, self.child, self.link);
        let verdict = catalogue::verdict(&parent.kind, &child.kind, link.attribute.argument);
        let is_listed = verdict == Some(Verdict::Lost)
            && link.form != Form::InsideId
            && !self.names_another_kind();
        if verdict == Some(Verdict::Survives)
            || !self.parent.shares_scope(&child.values)
            || !child.keeps(link.attribute)
            || !is_listed && self.is_coincidence()
            || self.has_nearer_namesake(plan)
        {
            return None;
        }
        let evidence = if is_listed {
            Some("this pair of types is in the catalogue")
        } else {
            self.evidence()
        };
        let evidence = evidence.filter(|_| !self.may_live_elsewhere(plan));
        let is_named = self.is_named();
        let (level, reason) = match (evidence, self.parent.is_needed_by(child)) {
            (Some(reason), true) => (Level::Likely, reason),
            // What the parent needs was there before it, and so does not live in it.
            (Some(_), false) if is_named && !parent.depends_on(&child.block) => {
                (Level::Unordered, "it names the parent, but does not depend on it")
            }
            (_, true) => (Level::Possible, "it refers to the parent, but may outlive it"),
            _ if is_named && self.shares_vendor() => {
                (Level::Possible, "it names the parent, but may outlive it")
            }
            _ => return None,
        };
        Some(Finding { parent, fate: self.parent.fate, child, level, link: Some(link), reason })
    }

    /// Why the child would live in the parent.
    fn evidence(&self) -> Option<&'static str> {
        if self.is_named() && self.has_id_inside() {
            Some("its id starts with the parent's")
        } else if self.is_named() && self.shares_vendor() && !self.child.values.has_tags {
            Some("its argument is named after the parent's type")
        } else if self.link.form == Form::Argument
            && link::extends(&self.child.kind, &self.parent.resource.kind)
        {
            Some("its type extends the parent's")
        } else {
            None
        }
    }

    fn is_named(&self) -> bool {
        self.link.form == Form::Argument
            && link::is_named_after(self.link.attribute.argument, &self.parent.resource.kind)
    }

    fn has_id_inside(&self) -> bool {
        let ids = self.child.values.get("id").zip(self.parent.resource.values.get("id"));
        ids.is_some_and(|(child, parent)| {
            // Azure spells the same id in either case.
            child.split_at_checked(parent.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(parent) && rest.starts_with(link::is_separator)
            })
        })
    }

    /// By the types' prefix, which `google` and `google-beta` share.
    fn shares_vendor(&self) -> bool {
        self.child.kind.split('_').next() == self.parent.resource.kind.split('_').next()
    }

    /// `kubernetes_labels` and its like name their object by `kind` and `metadata.name` together.
    fn names_another_kind(&self) -> bool {
        let parent = link::unversioned(&self.parent.resource.kind).replace('_', "");
        let kind = self.child.values.get("kind").map(str::to_ascii_lowercase);
        self.link.attribute.argument == "metadata.name"
            && kind.is_some_and(|it| !parent.ends_with(&it))
    }

    /// People give one name to a service, its role and their namespace.
    fn is_coincidence(&self) -> bool {
        let Link { attribute, target, .. } = self.link;
        let is_own_name = |argument| parent::is_own_name(argument, &self.child.kind);
        if attribute.argument == "id" {
            let mut own = self.child.values.own();
            // The argument that the id repeats is a link of its own, and is judged as that.
            return own.any(|it| it.argument != "id" && it.value == target);
        }
        let is_shared = !self.parent.identity.contains(&attribute)
            && self.parent.resource.values.iter().any(|it| it == attribute);
        is_own_name(attribute.argument) && !self.is_named()
            || is_shared
            || PLACES.contains(&attribute.argument) && !self.is_named()
            || self.child.kind == self.parent.resource.kind
                && self.parent.identity.contains(&attribute)
    }

    /// Whether the child's module instance has a parent of its own that goes by the same value.
    fn has_nearer_namesake(&self, plan: &Plan) -> bool {
        let mut steps = address::steps(&self.child.address);
        steps.pop();
        steps.extend(address::steps(&self.parent.resource.address).pop());
        let nearer = plan.resource(&address::join(&steps));
        nearer
            .filter(|nearer| nearer.address != self.parent.resource.address)
            .and_then(|nearer| Parent::new(nearer, self.parent.fate))
            .is_some_and(|it| {
                it.is_known_as(self.link.target) && it.shares_scope(&self.child.values)
            })
    }

    /// Another alias of a provider may be another server or account, with the same names in it.
    fn may_live_elsewhere(&self, plan: &Plan) -> bool {
        let (parent, child) = (self.parent.resource, self.child);
        let alias = |resource: &Resource| plan.configuration.alias(&resource.block);
        parent.provider == child.provider && alias(parent) != alias(child)
            || COPIES.iter().any(|suffix| child.kind.ends_with(suffix))
    }
}
