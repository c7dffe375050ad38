//! A saved plan, as `show -json` describes it.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde_json::Value;

use crate::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    Replace,
    Delete,
}

/// Dereferences to what `plan` printed.
pub struct Plan {
    pub(crate) printed: Output,
    pub json: Value,
}

impl Plan {
    /// What will happen to each managed resource that is not left alone.
    pub fn actions(&self) -> BTreeMap<&str, Action> {
        let actions = self.resource_changes().filter_map(|resource| {
            let action = match resource["change"]["actions"].as_array().unwrap().as_slice() {
                [_, _] => Action::Replace,
                [action] if action == "create" => Action::Create,
                [action] if action == "update" => Action::Update,
                [action] if action == "delete" => Action::Delete,
                _ => return None,
            };
            Some((resource["address"].as_str().unwrap(), action))
        });
        actions.collect()
    }

    /// Asserts that exactly these actions are planned.
    #[track_caller]
    pub fn does(&self, expected: &[(&str, Action)]) -> &Self {
        assert_eq!(
            self.actions(),
            BTreeMap::from_iter(expected.iter().copied()),
            "\n{}",
            self.text
        );
        self
    }

    /// Asserts that exactly these resources are replaced, and nothing else is done.
    #[track_caller]
    pub fn replaces(&self, addresses: &[&str]) -> &Self {
        self.does(&addresses.iter().map(|address| (*address, Action::Replace)).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn does_nothing(&self) -> &Self {
        self.does(&[])
    }

    /// One resource's `before`, `after`, `after_unknown` and `replace_paths`.
    pub fn change(&self, address: &str) -> &Value {
        &self.resource_changes().find(|resource| resource["address"] == address).unwrap()["change"]
    }

    /// The arguments and attributes that force a resource's replacement, sorted.
    pub fn forced_by(&self, address: &str) -> Vec<&str> {
        let paths = self.change(address)["replace_paths"].as_array().into_iter().flatten();
        let mut names: Vec<_> = paths.map(|path| path[0].as_str().unwrap()).collect();
        names.sort();
        names
    }

    fn resource_changes(&self) -> impl Iterator<Item = &Value> {
        self.json["resource_changes"].as_array().into_iter().flatten()
    }
}

impl Deref for Plan {
    type Target = Output;

    fn deref(&self) -> &Output {
        &self.printed
    }
}
