//! What is known of particular pairs of types. The facts are in `catalogue.txt`.

use std::sync::LazyLock;

use super::pattern::matches;

const TEXT: &str = include_str!("catalogue.txt");

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| TEXT.lines().filter_map(parse).collect());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Lost,
    Survives,
    Hosted,
}

struct Entry {
    verdict: Verdict,
    parent: &'static str,
    child: &'static str,
    argument: &'static str,
}

/// What becomes of a child whose `argument` names the parent. For a server, no argument does.
pub fn verdict(parent: &str, child: &str, argument: &str) -> Option<Verdict> {
    let entry = ENTRIES.iter().find(|entry| {
        matches(entry.argument, argument)
            && matches(entry.parent, parent)
            && matches(entry.child, child)
    });
    entry.map(|entry| entry.verdict)
}

pub fn is_server(kind: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.verdict == Verdict::Hosted && matches(entry.parent, kind))
}

fn parse(line: &'static str) -> Option<Entry> {
    let (verdict, parent, child, argument) = match *line.split_whitespace().collect::<Vec<_>>() {
        ["lost", parent, child, argument, _source] => (Verdict::Lost, parent, child, argument),
        ["survives", parent, child, argument, _source] => {
            (Verdict::Survives, parent, child, argument)
        }
        ["hosted", parent, child] => (Verdict::Hosted, parent, child, ""),
        _ => return None,
    };
    Some(Entry { verdict, parent, child, argument })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_an_entry_and_every_verdict_on_a_link_has_a_source() {
        for line in TEXT.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let source = line.split_whitespace().next_back().unwrap();
            let is_sourced =
                source.starts_with("https://") || support::tools::root().join(source).exists();
            assert!(parse(line).expect(line).verdict == Verdict::Hosted || is_sourced, "{line}");
        }
    }
}
