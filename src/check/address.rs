//! Resource addresses, whose keys may hold any text.

use std::fmt::{self, Write};

/// One module call, or the resource at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// `module.app`, or `aws_iam_role.app`.
    pub name: &'a str,
    /// `["a"]`, `[0]`, or nothing.
    pub key: &'a str,
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.name, self.key)
    }
}

pub fn steps(mut address: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    while !address.is_empty() {
        let name_end = address.match_indices(['.', '[']).nth(1).map_or(address.len(), |(at, _)| at);
        let (name, rest) = address.split_at(name_end);
        let (key, rest) = rest.split_at(key_length(rest));
        steps.push(Step { name, key });
        address = rest.strip_prefix('.').unwrap_or(rest);
    }
    steps
}

/// The address of an instance.
pub fn join(steps: &[Step]) -> String {
    steps.iter().map(Step::to_string).collect::<Vec<_>>().join(".")
}

/// The address without keys, as `depends_on` and the configuration spell it.
pub fn block(steps: &[Step]) -> String {
    steps.iter().map(|step| step.name).collect::<Vec<_>>().join(".")
}

/// Escapes what a terminal would act on. Inside a key, the CLI reads the escape as the same text.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        let steers_text = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || steers_text {
            let _ = write!(printable, "\\u{:04x}", u32::from(character));
        } else {
            printable.push(character);
        }
    }
    printable
}

fn key_length(text: &str) -> usize {
    if !text.starts_with('[') {
        return 0;
    }
    let (mut is_quoted, mut bytes) = (false, text.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b']' if !is_quoted => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_look_like_more_of_the_address() {
        let address = r#"module.a["x.y\"].z[0]\\"].module.b.t.n[3]"#;
        assert_eq!(block(&steps(address)), "module.a.module.b.t.n");
        assert_eq!(join(&steps(address)), address);
    }
}
