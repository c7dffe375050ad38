//! Whether a value that may be partly unknown has changed.

use super::Resources;
use super::node::{Fields, Node};

/// How a value, which may be partly unknown, relates to a recorded one. Later variants win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    /// Their hashes are equal, or differ only by what a refresh does to a whole resource.
    Same,
    /// They agree as far as is known.
    Unknown,
    /// They differ, whatever the unknown parts turn out to be.
    Different,
}

/// A place in the two values being compared.
#[derive(Clone, Copy)]
pub(super) struct Place {
    resources: Resources,
    in_resource: bool,
}

impl Place {
    pub fn top(resources: Resources) -> Self {
        Self { resources, in_resource: false }
    }

    pub fn compare(self, own: &Node<'_>, recorded: &Node<'_>) -> Comparison {
        use Node::{List, Map, Null, Object, Set, Unknown, Unset};
        let overall = match (own, recorded) {
            (Unknown, _) | (_, Unknown) => Some(Comparison::Unknown),
            // What its provider left null the last time, it leaves null again.
            (Unset, other) if *other == Null || other.is_empty_collection() => None,
            (Unset, _) => Some(Comparison::Unknown),
            (Null, other) | (other, Null) if self.in_resource && other.is_empty_collection() => {
                None
            }
            // Unknown members may yet move or merge, so only a known newcomer proves a difference.
            (Set(own), List(recorded) | Set(recorded)) if !own.iter().all(Node::is_known) => {
                let is_new = |member: &Node<'_>| {
                    recorded.iter().all(|old| self.compare(member, old) == Comparison::Different)
                };
                Some(if own.iter().any(is_new) {
                    Comparison::Different
                } else {
                    Comparison::Unknown
                })
            }
            (Set(own), Set(recorded))
                if own.len() == recorded.len() && self.resources != Resources::None =>
            {
                self.compare_items(by_content(own), by_content(recorded))
            }
            (List(own) | Set(own), List(recorded) | Set(recorded))
                if own.len() == recorded.len() =>
            {
                self.compare_items(own, recorded)
            }
            (Object(own), Map(recorded) | Object(recorded)) => {
                let in_resource =
                    self.in_resource || self.resources.recognise(|name| own.contains_key(name));
                Self { in_resource, ..self }.compare_fields(own, recorded)
            }
            (Map(own), Map(recorded) | Object(recorded)) => self.compare_fields(own, recorded),
            _ => (own != recorded).then_some(Comparison::Different),
        };
        overall.unwrap_or(Comparison::Same)
    }

    fn compare_items<'n>(
        self,
        own: impl IntoIterator<Item = &'n Node<'n>>,
        recorded: impl IntoIterator<Item = &'n Node<'n>>,
    ) -> Option<Comparison> {
        own.into_iter().zip(recorded).map(|(own, recorded)| self.compare(own, recorded)).max()
    }

    fn compare_fields(self, own: &Fields<'_>, recorded: &Fields<'_>) -> Option<Comparison> {
        let present = own
            .iter()
            .map(|(key, node)| self.compare(node, recorded.get(key).unwrap_or(&Node::Null)));
        let removed = recorded.iter().filter(|(key, _)| !own.contains_key(*key));
        present.chain(removed.map(|(_, node)| self.compare(&Node::Null, node))).max()
    }
}

/// The members of a set, in an order that stays the same when a null in one becomes empty.
fn by_content<'n>(members: &'n [Node<'n>]) -> Vec<&'n Node<'n>> {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_by_cached_key(|member| member.scalars());
    members
}
