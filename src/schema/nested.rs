//! Blocks inside a resource, and the shapes in which the CLI sends them.

use super::{Attribute, Block, Literal};
use crate::diagnostic::{AttributePath, PathStep};
use crate::value::{Type, Value};

/// A kind of block inside another.
#[derive(Clone, Copy)]
pub struct NestedBlock {
    /// The name that users write.
    pub name: &'static str,
    /// Whether there may be more than one.
    pub repeats: bool,
    /// Its body.
    pub block: &'static Block,
}

impl NestedBlock {
    /// Repeated blocks with an attribute of any type may differ in type, which the items of a list
    /// cannot. They come as a tuple that brings its own.
    pub(super) fn ty(&self) -> Type {
        let takes_any = |attribute: &Attribute| (attribute.ty)() == Type::Dynamic;
        match self.block.ty() {
            ty if !self.repeats => ty,
            _ if self.block.attributes.iter().any(takes_any) => Type::Dynamic,
            ty => Type::List(Box::new(ty)),
        }
    }

    /// What the CLI sends for a repeated block that is not written.
    pub(super) fn none(&self) -> Value {
        match self.ty() {
            Type::Dynamic => Value::dynamic(Type::Tuple(Vec::new()), Literal::EmptyList.into()),
            _ => Literal::EmptyList.into(),
        }
    }

    /// The blocks of this kind in `body`, with their paths. A `dynamic` block whose `for_each` is
    /// unknown gives one unknown block.
    pub(crate) fn instances<'a>(
        &self,
        body: &'a Value,
    ) -> impl Iterator<Item = (AttributePath, &'a Value)> + use<'a> {
        let (name, value) = (PathStep::Name(self.name), body.get(self.name));
        let repeated = value.items().into_iter().flatten().enumerate();
        let single = (value.items().is_none() && !value.is_null()).then(|| (vec![name], value));
        repeated
            .map(move |(index, block)| (vec![name, PathStep::Index(index)], block))
            .chain(single)
    }
}
