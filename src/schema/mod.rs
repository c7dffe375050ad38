//! Schemas. Each is declared once, as constants, and drives decoding, validation and the docs.

mod argument;
mod field;
mod nested;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub(crate) use argument::{Argument, keyword, text};
pub(crate) use field::Field;
pub use nested::NestedBlock;

use crate::diagnostic::Diagnostic;
use crate::value::{Type, Value};

/// The shape of a resource or data source.
pub struct Schema {
    /// The type name that users write.
    pub name: &'static str,
    /// The version of the state format. Raising it needs a migration and a new fixture.
    pub version: i64,
    /// The arguments and attributes.
    pub block: Block,
    ty: OnceLock<Type>,
}

/// A body of attributes and nested blocks.
pub struct Block {
    /// What it is for, in Markdown.
    pub description: &'static str,
    /// Its attributes, in the order in which the docs list them.
    pub attributes: &'static [Attribute],
    /// The kinds of block that it may hold.
    pub blocks: &'static [NestedBlock],
}

/// An argument or a computed attribute.
#[derive(Clone, Copy)]
pub struct Attribute {
    /// The name that users write.
    pub name: &'static str,
    /// What it means, in Markdown.
    pub description: &'static str,
    /// Builds its type.
    pub ty: fn() -> Type,
    /// Who sets it.
    pub usage: Usage,
    /// Whether the CLI hides it.
    pub sensitive: bool,
    /// Whether the CLI keeps it out of plan and state.
    pub write_only: bool,
    /// Whether it steers the plan, and so cannot be "known after apply".
    pub known_at_plan: bool,
    check: fn(&Value) -> Result<(), String>,
}

/// Who sets an [`Attribute`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// The user must.
    Required,
    /// The user may.
    Optional,
    /// The user may, or else the provider records this.
    ///
    /// The CLI lets a plan keep a prior value only if that is not null. Recording defaults is
    /// what lets a trigger plan nothing when only its settings change.
    Default(Literal),
    /// The provider does.
    Computed,
}

/// A default value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Literal {
    /// `true` or `false`
    Bool(bool),
    /// A whole number.
    Number(i64),
    /// A string.
    Text(&'static str),
    /// `[]`
    EmptyList,
    /// `{}`, in a place that takes any type.
    EmptyObject,
}

/// The shape of a provider function.
pub struct Signature {
    /// The name after `provider::trigger::`.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// What it does, in Markdown.
    pub description: &'static str,
    /// The parameters that every call has. One that is not required may be null.
    pub parameters: &'static [Attribute],
    /// The parameter that may follow any number of times.
    pub variadic: Attribute,
    /// Builds the type of the result.
    pub returns: fn() -> Type,
}

impl Schema {
    pub(crate) const fn new(name: &'static str, version: i64, block: Block) -> Self {
        Self { name, version, block, ty: OnceLock::new() }
    }

    /// The type of the whole resource.
    pub fn ty(&self) -> &Type {
        self.ty.get_or_init(|| self.block.ty())
    }
}

impl Block {
    fn ty(&self) -> Type {
        let attributes = self.attributes.iter().map(|attribute| (attribute.name, (attribute.ty)()));
        let blocks = self.blocks.iter().map(|nested| (nested.name, nested.ty()));
        Type::Object(attributes.chain(blocks).map(|(name, ty)| (name.to_owned(), ty)).collect())
    }

    /// What `check` finds in each attribute of `body` and of the blocks inside it.
    pub(crate) fn inspect(
        &self,
        body: &Value,
        check: &impl Fn(&Attribute, &Value) -> Option<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let own = self.attributes.iter().filter_map(|attribute| {
            check(attribute, body.get(attribute.name)).map(|found| found.at(attribute.name))
        });
        let nested = self.blocks.iter().flat_map(|nested| {
            // Blocks that are unknown as a whole may turn out to set nothing, or not to exist.
            let known = nested.instances(body).filter(|(_, instance)| !instance.is_unknown());
            known.flat_map(|(path, instance)| {
                let found = nested.block.inspect(instance, check);
                found.into_iter().map(move |found| found.within(&path))
            })
        });
        own.chain(nested).collect()
    }

    /// A body without blocks in which nothing is set but the defaults.
    pub(crate) fn defaults(&self) -> Value {
        let unset =
            self.attributes.iter().map(|attribute| (attribute.name.to_owned(), Value::Null));
        let mut body = Value::Object(unset.collect());
        self.fill_defaults(&mut body);
        body
    }

    /// Puts each default in the place of a null. A null that brings its own type is left alone.
    pub(crate) fn fill_defaults(&self, body: &mut Value) {
        self.edit(body, &|attribute, value| match attribute.usage {
            Usage::Default(default) if *value == Value::Null => *value = default.into(),
            _ => {}
        });
    }

    /// Gives a repeated block that `body` lacks the `[]` that the CLI would send for it. Otherwise
    /// a new kind of block would be a change to all state that was saved before it existed.
    pub(crate) fn fill_missing_blocks(&self, body: &mut Value) {
        for nested in self.blocks.iter().filter(|nested| nested.repeats) {
            if body.get(nested.name).is_null() {
                body.set(nested.name, Literal::EmptyList);
            }
        }
    }

    /// Nulls each write-only attribute.
    pub(crate) fn forget_write_only(&self, body: &mut Value) {
        self.edit(body, &|attribute, value| {
            if attribute.write_only {
                *value = Value::Null;
            }
        });
    }

    /// Makes unknown, as a whole, each single block in which nothing is known. Says if there was one,
    /// or another unknown block that needs the CLI's leniency.
    ///
    /// The CLI sends such a block for a `dynamic` one whose `for_each` is unknown. It lets the
    /// block turn out to be absent only if it was planned as unknown.
    pub(crate) fn blur_placeholders(&self, body: &mut Value) -> bool {
        let mut found = self.blocks.iter().any(|nested| nested.is_unrecognisable_in(body));
        for nested in self.blocks.iter().filter(|nested| !nested.repeats) {
            let attributes = body.get(nested.name).entries().into_iter().flatten();
            let mut given = attributes.filter(|(_, value)| !value.is_null()).peekable();
            if given.peek().is_some() && given.all(|(_, value)| value.is_unknown()) {
                body.set(nested.name, Value::UNKNOWN);
                found = true;
            }
        }
        found
    }

    fn edit(&self, body: &mut Value, change: &impl Fn(&Attribute, &mut Value)) {
        for attribute in self.attributes {
            if let Some(value) = body.get_mut(attribute.name) {
                change(attribute, value);
            }
        }
        for nested in self.blocks {
            match body.get_mut(nested.name) {
                Some(Value::List(instances)) => {
                    instances.iter_mut().for_each(|instance| nested.block.edit(instance, change));
                }
                Some(instance) => nested.block.edit(instance, change),
                None => {}
            }
        }
    }
}

impl Attribute {
    /// The error in `value`, as far as it is known.
    pub fn validate(&self, value: &Value) -> Option<Diagnostic> {
        if value.is_null() || value.is_unknown() {
            return None;
        }
        (self.check)(value).err().map(|problem| self.invalid(problem))
    }

    fn invalid(&self, problem: String) -> Diagnostic {
        Diagnostic::error(format!("Invalid value for \"{}\"", self.name), problem)
    }
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Bool(flag) => flag.into(),
            Literal::Number(number) => number.into(),
            Literal::Text(text) => text.into(),
            Literal::EmptyList => Self::List(Vec::new()),
            Literal::EmptyObject => Self::dynamic_object(BTreeMap::new()),
        }
    }
}
