//! Words the findings, for a person and for a program.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use serde_json::json;

use super::parent::Fate;
use super::plan::Plan;
use super::rule::{Finding, Level};
use super::wiring::Wiring;
use super::{address, flags};

pub struct Report<'r, 'a> {
    pub plan: &'a Plan,
    pub findings: &'r [Finding<'a>],
}

impl Report<'_, '_> {
    pub fn json(&self) -> String {
        let findings = self.findings.iter().map(|finding| {
            json!({
                "parent": finding.parent.address,
                "child": finding.child.address,
                "level": finding.level,
                "argument": finding.argument(),
                "reason": finding.reason,
            })
        });
        let flags = flags::of(self.plan, self.findings).into_iter();
        let flags: Vec<_> = flags.map(|flag| format!("{}={}", flag.option, flag.address)).collect();
        let report =
            json!({"format_version": "1.0", "findings": Vec::from_iter(findings), "flags": flags});
        format!("{report:#}")
    }

    pub fn text(&self, lists_all: bool, ignored: &[Finding]) -> String {
        let mut paragraphs = self.lists(Level::Likely);
        paragraphs.extend(self.this_time());
        paragraphs.extend(for_good(&Wiring::new(self.plan, self.findings)));
        paragraphs.extend(self.lists(Level::Unordered));
        let more = if paragraphs.is_empty() { "" } else { " more" };
        if lists_all {
            paragraphs.extend(self.lists(Level::Possible));
        }
        if paragraphs.is_empty() {
            paragraphs.push("Found nothing that this plan is likely to leave behind.".to_owned());
        }
        let possible = count(self.findings.iter().filter(|it| it.level == Level::Possible));
        if possible > 0 && !lists_all {
            let them = if possible == 1 { "it" } else { "them" };
            paragraphs.push(format!("{possible}{more} may be affected; --all lists {them}."));
        }
        if !ignored.is_empty() {
            paragraphs.push(format!("--ignore left out {}.", count(ignored.iter())));
        }
        paragraphs.join("\n\n")
    }

    /// Each parent with its children at this level.
    fn lists(&self, level: Level) -> Vec<String> {
        let findings: Vec<_> = self.findings.iter().filter(|it| it.level == level).collect();
        let families = findings.chunk_by(|one, other| ptr::eq(one.parent, other.parent));
        families.filter_map(|family| Some(list(family.first()?, family))).collect()
    }

    fn this_time(&self) -> Option<String> {
        const MOST_REPEATS_SHOWN: usize = 40;
        let flags = flags::of(self.plan, self.findings);
        let repeats = flags.len() - BTreeSet::from_iter(&flags).len();
        let line = if repeats > MOST_REPEATS_SHOWN {
            format!("the {} flags that `check --flags` prints", flags.len())
        } else {
            flags::for_shell(&flags)
        };
        let note = if repeats > 0 {
            "\nKeep the repeats, and add no -replace: with other counts, this CLI can drop a wired replacement."
        } else {
            ""
        };
        (!flags.is_empty()).then(|| {
            format!("This time, apply and then apply again, or plan again with:\n  {line}{note}")
        })
    }
}

fn list(first: &Finding, family: &[&Finding]) -> String {
    let parent = &first.parent.address;
    let fate = match first.fate {
        Fate::Replaced if first.link.is_none() => "will be replaced".to_owned(),
        Fate::Replaced => "will be replaced under the same name".to_owned(),
        Fate::Renamed(to) => {
            format!("will be destroyed, and created again as {}", address::printable(to))
        }
        Fate::Lost { .. } => "will go with its parent".to_owned(),
    };
    let harm = match first.level {
        Level::Likely => "The plan does not restore what lives in it",
        Level::Unordered => "These name it, but do not depend on it",
        Level::Possible => "These may be affected",
    };
    let width =
        family.iter().map(|it| it.child.address.chars().count()).max().unwrap_or(0).min(100);
    let rows = family.iter().map(|finding| {
        let link = finding
            .argument()
            .map_or("provider".to_owned(), |name| format!("\"{}\"", address::printable(name)));
        format!("\n  {:width$}    by its {link}", finding.child.address)
    });
    let advice = match (first.level, first.fate) {
        (Level::Likely | Level::Unordered, Fate::Renamed(to)) => format!(
            "\n\nIf that is a rename, keep it all by adding to the root module:\n  \
             moved {{\n    from = {parent}\n    to   = {}\n  }}",
            address::printable(to)
        ),
        (Level::Unordered, _) => format!(
            "\n\nThis time, apply and then apply again: -replace cannot order them.\n\
             For good, make each of those arguments refer to {parent}, and check again."
        ),
        _ => String::new(),
    };
    format!("{parent} {fate}. {harm}:\n{}{advice}", rows.collect::<String>())
}

fn for_good(wiring: &Wiring) -> Vec<String> {
    let mut children_by_references = BTreeMap::<_, Vec<_>>::new();
    for (child, references) in &wiring.references {
        children_by_references.entry(references).or_default().push(*child);
    }
    let suits_all = children_by_references.len() == 1
        && wiring.out_of_reach.is_empty()
        && wiring.by_hand.is_empty();
    let lifecycles = children_by_references.into_iter().map(|(references, children)| {
        let place = if suits_all { "each".to_owned() } else { children.join(", ") };
        let references = joined(references, ", ");
        (place, format!("lifecycle {{ replace_triggered_by = [{references}] }}"))
    });
    let additions =
        wiring.additions.iter().map(|(place, lines)| (place.to_string(), joined(lines, "\n")));
    let edits = lifecycles.chain(additions).enumerate().map(|(index, (place, lines))| {
        let opening = if index == 0 { "For good, add" } else { "And" };
        format!("{opening} to {place}:\n  {}", lines.replace('\n', "\n  "))
    });

    let mut paragraphs: Vec<_> = edits.collect();
    if !wiring.additions.is_empty() {
        paragraphs.push(
            "A trigger_replace needs this provider in its module's required_providers. It acts only once it\n\
             exists, so apply it first, and add the lifecycle afterwards."
                .to_owned(),
        );
    }
    paragraphs.extend(wiring.by_hand.iter().map(|(child, parent)| {
        format!(
            "No line fits every instance of {child}. Wire each to a trigger_replace of its own,\n\
             whose triggers is the id of the {parent} that it lives in."
        )
    }));
    if !wiring.out_of_reach.is_empty() {
        let children = joined(&wiring.out_of_reach, "\n  ");
        paragraphs.push(format!(
            "These are in a module from a registry or Git, where only the flags help:\n  {children}"
        ));
    }
    paragraphs
}

fn joined(items: &BTreeSet<impl AsRef<str>>, separator: &str) -> String {
    items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(separator)
}

/// How many children the findings name.
fn count<'r, 'a: 'r>(findings: impl Iterator<Item = &'r Finding<'a>>) -> usize {
    findings.map(|finding| &finding.child.address).collect::<BTreeSet<_>>().len()
}
