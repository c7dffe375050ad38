//! What the plan tells of the configuration: provider aliases, modules' sources and their outputs.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;

use super::address::{self, Step};

/// Modules and resources go by their addresses without keys.
#[derive(Default)]
pub struct Configuration {
    aliases: HashMap<String, String>,
    remote_modules: HashSet<String>,
    /// By module, and by the one thing that the output refers to.
    outputs: HashMap<(String, String), String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Root {
    root_module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    resources: Vec<Resource>,
    module_calls: BTreeMap<String, Call>,
    outputs: BTreeMap<String, Output>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    address: String,
    provider_config_key: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    source: String,
    module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    expression: Expression,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Expression {
    /// Each reference, followed by its own prefixes.
    references: Vec<String>,
}

impl Configuration {
    pub fn new(root: Root) -> Self {
        let mut configuration = Self::default();
        configuration.add("", root.root_module);
        configuration
    }

    /// Whether a resource is known to have been taken out of the configuration.
    pub fn lacks(&self, block: &str) -> bool {
        !self.aliases.is_empty() && !self.aliases.contains_key(block)
    }

    /// The alias of a resource's provider, which is empty for the default one.
    pub fn alias(&self, block: &str) -> &str {
        self.aliases.get(block).map_or("", String::as_str)
    }

    /// Whether a module, or one around it, comes from a registry or Git, and so cannot be edited.
    pub fn is_remote(&self, module: &[Step]) -> bool {
        let mut enclosing = (1..=module.len()).filter_map(|depth| module.get(..depth));
        enclosing.any(|module| self.remote_modules.contains(&address::block(module)))
    }

    /// The name of an output of `module` that depends on `reference` alone.
    pub fn output(&self, module: &[Step], reference: &str) -> Option<&str> {
        self.outputs.get(&(address::block(module), reference.to_owned())).map(String::as_str)
    }

    fn add(&mut self, path: &str, module: Module) {
        let inside = |name: &str| [path, name].join(".").trim_start_matches('.').to_owned();
        for Resource { address, provider_config_key: key } in module.resources {
            // The key is `provider.alias`, after `module.name:` where a module configures it.
            let alias = key.rsplit(':').next().and_then(|provider| provider.split_once('.'));
            self.aliases.insert(inside(&address), alias.unwrap_or_default().1.to_owned());
        }
        for (name, Output { expression }) in module.outputs {
            if let Some((first, rest)) = expression.references.split_first()
                && rest.iter().all(|other| first.starts_with(other))
            {
                let key = (path.to_owned(), first.clone());
                self.outputs.entry(key).or_insert_with(|| address::printable(&name));
            }
        }
        for (name, Call { source, module }) in module.module_calls {
            let path = inside(&format!("module.{name}"));
            if !["./", "../", ".\\", "..\\"].iter().any(|local| source.starts_with(local)) {
                self.remote_modules.insert(path.clone());
            }
            self.add(&path, module);
        }
    }
}
