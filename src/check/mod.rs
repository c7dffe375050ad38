//! `terraform-provider-trigger check`: names what a plan will leave behind.
//!
//! `input` streams a plan's JSON into a `Plan`, which keeps only the strings that could name another
//! resource. `rule` pairs each replaced `parent` with the children that `link` to it. `flags` and
//! `wiring` work out the advice, and `report` words it. Only addresses and argument names are
//! printed, because the JSON holds secrets in clear.

mod address;
mod attributes;
mod catalogue;
mod change;
mod configuration;
mod document;
mod flags;
mod index;
mod input;
mod link;
mod pair;
mod parent;
mod pattern;
mod plan;
mod report;
mod route;
mod rule;
mod wiring;

use std::io::Read;

pub use self::input::BadInput;
use self::report::Report;
use self::rule::{Finding, Level};

/// What to look for, and how to print it.
#[derive(Default)]
pub struct Options {
    /// How to print it.
    pub format: Format,
    /// Whether `possible` findings are listed, and count as something found.
    pub all: bool,
    /// Patterns for a child's address, or for `PARENT_TYPE:CHILD_TYPE`.
    pub ignore: Vec<String>,
}

/// The forms of the report.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// Findings and advice, for a person.
    #[default]
    Text,
    /// Every finding, and the flags.
    Json,
    /// Only the flags, quoted for a shell.
    Flags,
}

/// What a check came to.
pub struct Outcome {
    /// The text to print.
    pub report: String,
    /// Whether a pipeline should stop.
    pub has_findings: bool,
}

/// Checks what `terraform show -json` printed for a saved plan.
pub fn check(json: impl Read, options: &Options) -> Result<Outcome, BadInput> {
    let plan = input::read(json)?;
    let (ignored, findings): (Vec<_>, Vec<_>) = rule::find(&plan)
        .into_iter()
        .partition(|finding| options.ignore.iter().any(|pattern| covers(pattern, finding)));
    let report = Report { plan: &plan, findings: &findings };
    Ok(Outcome {
        report: match options.format {
            Format::Text => report.text(options.all, &ignored),
            Format::Json => report.json(),
            Format::Flags => flags::for_shell(&flags::of(&plan, &findings)),
        },
        has_findings: findings.iter().any(|found| options.all || found.level != Level::Possible),
    })
}

/// As with `-target`, an address without keys stands for all of its instances.
fn covers(pattern: &str, Finding { parent, child, .. }: &Finding) -> bool {
    match pattern.split_once(':') {
        Some((of_parent, of_child)) if !pattern.contains(['[', '"']) => {
            pattern::matches(of_parent, &parent.kind) && pattern::matches(of_child, &child.kind)
        }
        _ => [&child.address, &child.block].iter().any(|name| pattern::matches(pattern, name)),
    }
}
