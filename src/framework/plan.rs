//! A resource's answer to a request for a plan.

use crate::diagnostic::{AttributePath, Diagnostic};
use crate::value::Value;

/// Planning the prior value plans nothing.
#[derive(Debug, Default)]
pub struct Plan {
    pub planned: Value,
    /// The attributes that force a replacement. The CLI disregards any that has not changed.
    pub replace_because: Vec<AttributePath>,
    pub warnings: Vec<Diagnostic>,
    /// With any reason here, the reply sets the protocol's `legacy_type_system` flag. The CLI then
    /// accepts a planned argument that is neither the configured nor the prior value, and only logs it.
    pub leniency: Vec<Leniency>,
}

/// The cases in which no exact answer exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leniency {
    /// A `dynamic` block may turn out to be absent, so it is planned as unknown.
    UnknownBlock,
    /// An unknown string may turn out null and be recorded as `{}`, so its type is left open.
    OpenType,
    /// A recorded value is kept, and either it or the configured one is null.
    KeptNull,
    /// The CLI may not recognise a number that it sent.
    AmbiguousNumber,
    /// The nulls of a whole resource are planned as unknown.
    UnsetAttributes,
    /// Apply may find a value unchanged and keep the recorded one, so what differs is left open.
    MayBeKept,
}

impl From<Value> for Plan {
    fn from(planned: Value) -> Self {
        Self { planned, ..Self::default() }
    }
}
