//! The way that a parent's id takes to a child: out of its modules, and into the child's.

use std::fmt;

use super::address::{self, Step};
use super::configuration::Configuration;

pub struct Route<'a> {
    /// The parent's address.
    from: &'a [Step<'a>],
    /// The child's.
    to: &'a [Step<'a>],
    /// How many module instances the two share.
    shared: usize,
    /// Whether the two have the same key where their addresses part, as under one `for_each`.
    is_paired: bool,
}

/// Where a line goes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Module(String),
    Call(String),
}

type Additions = Vec<(Place, String)>;

impl<'a> Route<'a> {
    /// The routes that fit these two instances, the more general first.
    pub fn candidates(from: &'a [Step<'a>], to: &'a [Step<'a>]) -> impl Iterator<Item = Self> {
        let shared = from.iter().zip(to).take_while(|(one, other)| one == other).count();
        // An instance of a block cannot refer to another of the same block.
        let fork = from.get(shared).zip(to.get(shared)).filter(|(up, down)| up.name != down.name);
        let paired = fork.filter(|(up, down)| !up.key.is_empty() && up.key == down.key);
        let ways = [paired.map(|_| true), fork.map(|_| false)].into_iter().flatten();
        ways.map(move |is_paired| Self { from, to, shared, is_paired })
    }

    /// Where the route leads from another instance of the child's block.
    pub fn parent_of(&self, sibling: &'a str) -> Vec<Step<'a>> {
        let sibling = address::steps(sibling);
        let following = self.shared + usize::from(self.is_paired);
        let mut parent = self.from.to_vec();
        for (step, own) in parent.iter_mut().zip(sibling).take(following) {
            step.key = own.key;
        }
        parent
    }

    /// The entry for `replace_triggered_by`, and what must be added for that to exist.
    pub fn lines(
        &self,
        signal: Option<&str>,
        configuration: &Configuration,
    ) -> Option<(String, Additions)> {
        let (up, down) = (self.from.get(self.shared..)?, self.to.get(self.shared..)?);
        let fork = up.first()?;
        let is_counted = !fork.key.starts_with("[\"");
        let each = if is_counted { "[count.index]" } else { "[each.key]" };
        let start = Step { key: if self.is_paired { each } else { fork.key }, ..*fork };
        if let ([_], [_]) = (up, down) {
            return Some((
                signal.map_or(start.to_string(), |it| format!("{start}.{it}")),
                Vec::new(),
            ));
        }

        let mut additions = Vec::new();
        let signal = signal?;
        let mut value = format!("{start}.{}", self.export(signal, configuration, &mut additions)?);
        let fork = Step { key: if self.is_paired { "" } else { fork.key }, ..*fork };
        let name = label(&[&[fork], up.get(1..)?].concat());
        for depth in self.shared + 1..self.to.len() {
            let module = address::block(self.to.get(..depth)?);
            let variable = format!("{name}_{signal}");
            additions.push((Place::Call(module.clone()), format!("{variable} = {value}")));
            // Other calls of the same source need not set it.
            additions.push((
                Place::Module(module),
                format!("variable \"{variable}\" {{ default = null }}"),
            ));
            value = format!("var.{variable}");
        }

        let (body, key) = match (self.is_paired && down.len() == 1, is_counted) {
            (false, _) => (format!(" triggers = {value} "), ""),
            (true, true) => {
                (format!("\n  count    = length({})\n  triggers = {value}\n", fork.name), each)
            }
            (true, false) => {
                (format!("\n  for_each = {}\n  triggers = {value}\n", fork.name), each)
            }
        };
        let module = Place::Module(address::block(self.to.split_last()?.1));
        additions.push((module, format!("resource \"trigger_replace\" \"{name}\" {{{body}}}")));
        Some((format!("trigger_replace.{name}{key}.id"), additions))
    }

    /// Leads the signal out to the shared module, and gives the attribute that holds it there.
    fn export(
        &self,
        signal: &str,
        configuration: &Configuration,
        additions: &mut Additions,
    ) -> Option<String> {
        let mut attribute = signal.to_owned();
        for depth in (self.shared + 1..self.from.len()).rev() {
            let (module, inside) = self.from.split_at_checked(depth)?;
            let value = format!("{}.{attribute}", inside.first()?);
            attribute = match configuration.output(module, &value) {
                Some(existing) => existing.to_owned(),
                None if configuration.is_remote(module) => return None,
                None => {
                    let name = format!("{}_{signal}", label(inside));
                    let line = format!("output \"{name}\" {{ value = {value} }}");
                    additions.push((Place::Module(address::block(module)), line));
                    name
                }
            };
        }
        Some(attribute)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Module(module) if module.is_empty() => f.write_str("the root module"),
            Self::Module(module) => write!(f, "the source of {module}"),
            Self::Call(module) => write!(f, "the call of {module}"),
        }
    }
}

/// An identifier made of the words of an address.
fn label(steps: &[Step]) -> String {
    let text: String = steps
        .iter()
        .map(|step| format!("{}{}.", step.name.trim_start_matches("module."), step.key))
        .collect();
    let words =
        text.split(|character: char| !character.is_ascii_alphanumeric() && character != '-');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
