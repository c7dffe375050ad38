//! Decides which resources a plan leaves behind, and how sure that is.

use std::collections::{HashMap, HashSet};
use std::ptr;

use serde::Serialize;

use super::catalogue::{self, Verdict};
use super::change::Action;
use super::index::Index;
use super::link::{self, Link};
use super::pair::Pair;
use super::parent::{self, Fate, Parent};
use super::plan::{Plan, Resource};

pub struct Finding<'a> {
    pub parent: &'a Resource,
    pub fate: Fate<'a>,
    pub child: &'a Resource,
    pub level: Level,
    /// Nothing, where the parent is the server that the child's provider talks to.
    pub link: Option<Link<'a>>,
    pub reason: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Likely,
    /// It would be likely, but the child does not depend on the parent.
    Unordered,
    Possible,
}

impl Finding<'_> {
    pub fn argument(&self) -> Option<&str> {
        self.link.map(|link| link.attribute.argument)
    }

    /// Whether replacing the child saves it. Nothing orders the two halves of a rename.
    pub fn calls_for_replacement(&self) -> bool {
        self.level == Level::Likely && !self.fate.comes_of_rename()
    }
}

/// The findings, with those of each parent together, and parents before their children.
pub fn find(plan: &Plan) -> Vec<Finding<'_>> {
    let mut children: Vec<_> = plan.remote_resources().filter(|it| stays(plan, it)).collect();
    let on_servers = hosted(plan, &children);
    let mut parents = parent::destroyed(plan);
    let mut findings = Vec::new();
    // A child that is lost is a parent in the next round.
    while !parents.is_empty() {
        let (index, mut lost, mut round) = (Index::new(&parents), Vec::new(), Vec::new());
        children.retain(|child| {
            let found = parents_of(plan, child, &index);
            let is_lost = found.iter().any(|finding| finding.level == Level::Likely);
            if is_lost {
                let in_rename = !found.iter().any(Finding::calls_for_replacement);
                lost.extend(Parent::new(child, Fate::Lost { in_rename }));
            }
            round.extend(found);
            !is_lost
        });
        round.sort_by_key(|finding| &finding.parent.address);
        findings.append(&mut round);
        parents = lost;
    }
    findings.extend(on_servers);

    let firm = findings.iter().filter(|finding| finding.level != Level::Possible);
    let named: HashSet<_> = firm.map(|finding| &finding.child.address).collect();
    findings.retain(|it| it.level != Level::Possible || !named.contains(&it.child.address));
    findings
}

/// Whether the plan expects the resource to go on existing.
fn stays(plan: &Plan, resource: &Resource) -> bool {
    match resource.action {
        Action::Keep | Action::Update => true,
        // Targeting one that is no longer configured would destroy it.
        Action::LeftOut => !plan.configuration.lacks(&resource.block),
        _ => false,
    }
}

/// The strongest finding for each parent that `child` links to.
fn parents_of<'a>(plan: &Plan, child: &'a Resource, index: &Index<'_, 'a>) -> Vec<Finding<'a>> {
    let mut found = Vec::new();
    for link in link::all(child) {
        let argument = link.attribute.argument;
        for (kind, parents) in index.known_as(link.target, &child.values) {
            // Many parents may share a name as common as "default", which many values equal by chance.
            let is_chance = !link::is_named_after(argument, kind)
                && !child.dependencies().any(|dependency| dependency.contains(kind))
                && catalogue::verdict(kind, &child.kind, argument).is_none();
            if !is_chance {
                found.extend(
                    parents.iter().filter_map(|parent| Pair { parent, child, link }.judge(plan)),
                );
            }
        }
    }
    found.sort_by_key(|it| (&it.parent.address, it.level, it.argument() == Some("id")));
    found.dedup_by(|one, other| ptr::eq(one.parent, other.parent));
    found
}

/// What depends on a replaced cluster or database server, and belongs to a provider that talks to one.
fn hosted<'a>(plan: &'a Plan, children: &[&'a Resource]) -> Vec<Finding<'a>> {
    let mut servers = HashMap::new();
    for resource in &plan.resources {
        if resource.action == Action::Replace && catalogue::is_server(&resource.kind) {
            // A dependency has no keys, so one instance speaks for its block.
            servers.entry(resource.block.as_str()).or_insert(resource);
        }
    }
    let mut findings = Vec::new();
    for child in children {
        let needed = child.dependencies().filter_map(|block| servers.get(block));
        let hosts = needed
            .filter(|it| catalogue::verdict(&it.kind, &child.kind, "") == Some(Verdict::Hosted));
        findings.extend(hosts.map(|parent| Finding {
            parent,
            fate: Fate::Replaced,
            child,
            level: Level::Possible,
            link: None,
            reason: "its provider may be talking to this server",
        }));
    }
    findings.sort_by_key(|finding| &finding.parent.address);
    findings
}
