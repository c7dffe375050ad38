//! The ways in which a child's values may name a parent.

use super::attributes::Attribute;
use super::plan::Resource;

#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub attribute: Attribute<'a>,
    /// The value, or the part of it, that may be a parent's name or id.
    pub target: &'a str,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One of the child's own arguments.
    Argument,
    /// A value in a nested block.
    Nested,
    /// The last token of an id.
    EndOfId,
    /// Any other token of an id.
    InsideId,
}

pub fn all(child: &Resource) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    for attribute in child.values.iter() {
        let Attribute { argument, value, is_nested } = attribute;
        let link = |target, form| Link { attribute, target, form };
        if argument != "id" {
            links.push(link(value, if is_nested { Form::Nested } else { Form::Argument }));
        }
        if !is_nested
            && (argument == "id" || argument.ends_with("_id") || argument.ends_with("_arn"))
        {
            let mut tokens = value.rsplit(is_separator).filter(|token| !token.is_empty());
            links.extend(tokens.next().map(|token| link(token, Form::EndOfId)));
            links.extend(tokens.map(|token| link(token, Form::InsideId)));
        }
    }
    links
}

/// Whether `argument` is called after the type `kind`, as `log_group_name` is after
/// `aws_cloudwatch_log_group`.
pub fn is_named_after(argument: &str, kind: &str) -> bool {
    let argument = argument.strip_prefix("metadata.").unwrap_or(argument);
    let mut stems =
        ["_name", "_id", "_arn", "_url"].iter().filter_map(|it| argument.strip_suffix(it));
    let rest = unversioned(kind).strip_suffix(stems.next().unwrap_or(argument));
    rest.is_some_and(|rest| rest.ends_with('_'))
}

/// Whether one type's name goes on from another's, as `aws_iam_role_policy` does from `aws_iam_role`.
pub fn extends(child: &str, parent: &str) -> bool {
    unversioned(child).strip_prefix(unversioned(parent)).is_some_and(|rest| rest.starts_with('_'))
}

/// What stands between the parts of an id. A name may itself hold `-` and `_`.
pub fn is_separator(character: char) -> bool {
    matches!(character, '/' | ':' | '.' | '|' | ',' | '@' | '"' | ' ')
}

/// The name at the end of a path or an ARN, so that either may stand for that name.
pub fn last_token(value: &str) -> &str {
    value.rsplit(['/', ':']).next().unwrap_or(value)
}

/// `kubernetes_namespace` for `kubernetes_namespace_v1`.
pub fn unversioned(kind: &str) -> &str {
    match kind.rsplit_once("_v") {
        Some((stem, version)) if version.parse::<u8>().is_ok() => stem,
        _ => kind,
    }
}
