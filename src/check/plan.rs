//! The managed resources that exist before a plan, and what it does to each.

use std::collections::HashMap;

use super::address;
use super::attributes::{Attribute, Attributes};
use super::change::{Action, After};
use super::configuration::Configuration;
use super::document::{Document, Mode, ResourceChange, StateResource};

/// Providers that own nothing remote.
const LOCAL_PROVIDERS: [&str; 8] =
    ["terraform", "null", "random", "time", "tls", "local", "archive", "trigger"];

pub struct Plan {
    /// Sorted by address.
    pub resources: Vec<Resource>,
    /// What is new in this plan.
    pub created: Vec<ResourceChange>,
    pub configuration: Configuration,
    /// The CLI's major and minor version.
    pub version: (u32, u32),
    /// OpenTofu, and Terraform before 1.8, leave out the key that tells.
    pub is_surely_terraform: bool,
}

pub struct Resource {
    pub address: String,
    /// The address without keys.
    pub block: String,
    /// Its type.
    pub kind: String,
    pub provider: String,
    pub values: Attributes,
    pub action: Action,
    pub after: Option<Box<After>>,
    pub action_reason: Option<String>,
    dependencies: String,
}

impl Plan {
    pub fn new(document: Document) -> Self {
        let is_surely_terraform = document.has("complete");
        let mut numbers = document.terraform_version.split('.').map(|it| it.parse().unwrap_or(0));
        let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));

        let (created, changes): (Vec<_>, Vec<_>) = (document.resource_changes.into_iter())
            .filter(|resource| resource.mode == Mode::Managed && resource.deposed.is_none())
            .partition(|resource| resource.change.action == Action::Create);
        let mut changes: HashMap<_, _> =
            changes.into_iter().map(|change| (change.address.clone(), change)).collect();

        let mut resources = Vec::new();
        let mut modules = vec![document.prior_state.unwrap_or_default().values.root_module];
        while let Some(module) = modules.pop() {
            modules.extend(module.child_modules);
            for saved in module.resources {
                if saved.mode == Mode::Managed && saved.deposed_key.is_none() {
                    let change = changes.remove(&saved.address);
                    resources.push(Resource::new(saved, change));
                }
            }
        }
        resources.sort_unstable_by(|one, other| one.address.cmp(&other.address));

        let configuration = Configuration::new(document.configuration.unwrap_or_default());
        Self { resources, created, configuration, version, is_surely_terraform }
    }

    pub fn resource(&self, address: &str) -> Option<&Resource> {
        let found = self.resources.binary_search_by(|it| it.address.as_str().cmp(address));
        self.resources.get(found.ok()?)
    }

    /// Those that stand for something outside the state.
    pub fn remote_resources(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(|resource| {
            !resource.provider.rsplit('/').next().is_some_and(|it| LOCAL_PROVIDERS.contains(&it))
        })
    }
}

impl Resource {
    fn new(saved: StateResource, change: Option<ResourceChange>) -> Self {
        let address = address::printable(&saved.address);
        let (action, after, action_reason) = change.map_or((Action::LeftOut, None, None), |it| {
            (it.change.action, it.change.after, it.action_reason)
        });
        Self {
            block: address::block(&address::steps(&address)),
            address,
            kind: saved.kind,
            provider: saved.provider_name,
            values: saved.values,
            action,
            after,
            action_reason,
            dependencies: saved.depends_on,
        }
    }

    /// The blocks that it depends on, however indirectly.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.dependencies.lines()
    }

    pub fn depends_on(&self, block: &str) -> bool {
        self.dependencies().any(|dependency| dependency == block)
    }

    /// Whether a value stays as it is, or may turn out to.
    pub fn keeps(&self, attribute: Attribute) -> bool {
        self.after.as_ref().is_none_or(|after| {
            after.unknown.covers(attribute.argument) || after.known.iter().any(|it| it == attribute)
        })
    }
}
