//! Parents by the values that they are known as, so that no child is compared with all of them.

use std::collections::HashMap;

use super::attributes::Attributes;
use super::link::last_token;
use super::parent::Parent;

pub struct Index<'p, 'a> {
    by_value: HashMap<&'a str, Vec<Namesakes<'p, 'a>>>,
}

/// Parents that share a value and a type, such as a schema `public` in each of many databases.
struct Namesakes<'p, 'a> {
    kind: &'a str,
    scope_arguments: Vec<&'a str>,
    all: Vec<&'p Parent<'a>>,
    by_place: HashMap<(&'a str, &'a str), Vec<&'p Parent<'a>>>,
}

impl<'p, 'a> Index<'p, 'a> {
    pub fn new(parents: &'p [Parent<'a>]) -> Self {
        let mut groups = HashMap::<_, Vec<_>>::new();
        for parent in parents {
            let arguments: Vec<_> = parent.scope.iter().map(|(argument, _)| *argument).collect();
            let mut values: Vec<_> = parent.identity.iter().map(|it| it.value).collect();
            values.sort_unstable();
            values.dedup();
            for value in values {
                let key = (value, parent.resource.kind.as_str(), arguments.clone());
                groups.entry(key).or_default().push(parent);
            }
        }
        let mut by_value = HashMap::<_, Vec<_>>::new();
        for ((value, kind, scope_arguments), all) in groups {
            let mut by_place = HashMap::<_, Vec<_>>::new();
            for parent in &all {
                for place in &parent.scope {
                    by_place.entry(*place).or_default().push(*parent);
                }
            }
            let namesakes = Namesakes { kind, scope_arguments, all, by_place };
            by_value.entry(value).or_default().push(namesakes);
        }
        Self { by_value }
    }

    /// The parents known as `value`, type by type, less most of those in another place than `child`.
    pub fn known_as(
        &self,
        value: &str,
        child: &'a Attributes,
    ) -> impl Iterator<Item = (&'a str, &[&'p Parent<'a>])> {
        let groups = self.by_value.get(value).into_iter().flatten();
        groups.map(|namesakes| (namesakes.kind, namesakes.near(child)))
    }
}

impl<'p, 'a> Namesakes<'p, 'a> {
    fn near(&self, child: &'a Attributes) -> &[&'p Parent<'a>] {
        let places = self.scope_arguments.iter().filter_map(|argument| {
            let place = (*argument, last_token(child.get(argument)?));
            Some(self.by_place.get(&place).map_or([].as_slice(), Vec::as_slice))
        });
        places.min_by_key(|parents| parents.len()).unwrap_or(&self.all)
    }
}
