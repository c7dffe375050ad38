//! The lines that tie a child to its parent for good.
//!
//! They go into a block, and so act on all of its instances. They are offered only where they lead
//! each instance to its own parent: anything else would replace the others' children.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::address::{self, Step};
use super::change::Action;
use super::link;
use super::parent::{IDS, Parent};
use super::plan::{Plan, Resource};
use super::route::{Place, Route};
use super::rule::Finding;

/// Children go by their addresses without keys.
#[derive(Default)]
pub struct Wiring<'a> {
    /// What belongs in each child's `replace_triggered_by`.
    pub references: BTreeMap<&'a str, BTreeSet<String>>,
    /// What carries ids across modules.
    pub additions: BTreeMap<Place, BTreeSet<String>>,
    /// Children in a module that cannot be edited.
    pub out_of_reach: BTreeSet<&'a str>,
    /// Children, each with a parent, for which no lines can be given.
    pub by_hand: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Wiring<'a> {
    pub fn new(plan: &'a Plan, findings: &[Finding<'a>]) -> Self {
        let mut instances = HashMap::<_, Vec<_>>::new();
        for resource in &plan.resources {
            instances.entry(&resource.block).or_default().push(resource);
        }
        let (mut wiring, mut seen) = (Self::default(), BTreeSet::new());
        for finding in findings.iter().filter(|finding| finding.calls_for_replacement()) {
            let Finding { parent, child, .. } = finding;
            if seen.insert((&child.block, &parent.block, finding.argument())) {
                wiring.add(plan, finding, instances.get(&child.block).map_or(&[], Vec::as_slice));
            }
        }
        wiring
    }

    fn add(&mut self, plan: &Plan, finding: &Finding<'a>, siblings: &[&Resource]) {
        let Finding { parent, child, .. } = *finding;
        let (to, from) = (address::steps(&child.address), address::steps(&parent.address));
        if to.split_last().is_some_and(|(_, module)| plan.configuration.is_remote(module)) {
            self.out_of_reach.insert(&child.block);
            return;
        }
        let route = Route::candidates(&from, &to).find(|route| {
            siblings.iter().all(|sibling| {
                is_linked(plan, finding, sibling, &route.parent_of(&sibling.address))
            })
        });
        match route.and_then(|route| route.lines(signal(parent), &plan.configuration)) {
            Some((reference, additions)) => {
                self.references.entry(&child.block).or_default().insert(reference);
                for (place, line) in additions {
                    self.additions.entry(place).or_default().insert(line);
                }
            }
            None => _ = self.by_hand.insert((&child.block, &parent.block)),
        }
    }
}

/// Whether `sibling` names the resource at `parent` in the way that the finding's child names its own.
fn is_linked(plan: &Plan, finding: &Finding, sibling: &Resource, parent: &[Step]) -> bool {
    let parent = plan.resource(&address::join(parent)).and_then(|it| Parent::new(it, finding.fate));
    parent.zip(finding.link).is_some_and(|(parent, like)| {
        let mut links = link::all(sibling).into_iter();
        parent.shares_scope(&sibling.values)
            && links.any(|it| {
                (it.attribute.argument, it.form) == (like.attribute.argument, like.form)
                    && parent.is_known_as(it.target)
            })
    })
}

/// An attribute that is unknown when the parent is replaced, and that an update leaves alone.
fn signal(parent: &Resource) -> Option<&'static str> {
    let renewal = parent.after.as_ref().filter(|_| parent.action == Action::Replace);
    IDS.into_iter().find(|id| {
        parent.values.get(id).is_some() && renewal.is_none_or(|after| after.unknown.covers(id))
    })
}
