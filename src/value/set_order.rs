//! Puts a set back in Terraform's order after parts of its members were dropped.
//!
//! The hash is then the one that `toset` of the trimmed members would have. This order is part of
//! the hash, so it may never change.

use std::fmt::Write;

use super::canonical::Node;

/// Sorts members that are collections, and merges members that have become equal.
pub(super) fn restore(members: &mut Vec<Node<'_>>) {
    let is_scalar =
        |node: &Node<'_>| matches!(node, Node::Bool(_) | Node::Number(_) | Node::String(_));
    if !members.iter().any(is_scalar) {
        members.sort_by_cached_key(|member| {
            let mut key = String::new();
            write_sort_key(member, &mut key);
            key
        });
    }
    members.dedup();
}

/// Terraform orders collections in a set by a text of this shape.
fn write_sort_key(node: &Node<'_>, key: &mut String) {
    let member = |node, key: &mut String| {
        write_sort_key(node, key);
        key.push(';');
    };
    match node {
        Node::Null => key.push('~'),
        Node::Unknown => key.push('?'),
        Node::Bool(flag) => key.push(if *flag { 'T' } else { 'F' }),
        Node::Number(text) => key.push_str(text),
        Node::String(text) => write_quoted(text, key),
        Node::List(items) | Node::Set(items) => {
            key.push('[');
            items.iter().for_each(|item| member(item, key));
            key.push(']');
        }
        Node::Map(fields) => {
            key.push('{');
            for (name, field) in fields {
                write_quoted(name, key);
                key.push(':');
                member(field, key);
            }
            key.push('}');
        }
        Node::Object(fields) => {
            key.push('<');
            fields.values().for_each(|field| member(field, key));
            key.push('>');
        }
    }
}

// Not `{:?}`, whose escapes follow the Unicode version of the Rust release.
fn write_quoted(text: &str, key: &mut String) {
    key.push('"');
    for c in text.chars() {
        let _ = match c {
            '\0'..='\x1f' | '\x7f' | '"' | '\\' => write!(key, "{}", (c as u8).escape_ascii()),
            '\u{80}'..='\u{a0}'
            | '\u{2000}'..='\u{200f}'
            | '\u{2028}'..='\u{202f}'
            | '\u{feff}' => {
                write!(key, "\\u{:04x}", u32::from(c))
            }
            printable => key.write_char(printable),
        };
    }
    key.push('"');
}
