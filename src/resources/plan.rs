//! A resource's answer to a request for a plan.

use crate::diagnostic::{AttributePath, Diagnostic};
use crate::schema::Field;
use crate::value::{Canonical, Comparison, Resources, Value};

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
    /// A recorded null is kept while the configuration has a value.
    KeptNull,
    /// The CLI may not recognise a number that it sent.
    AmbiguousNumber,
    /// The nulls of a whole resource are planned as unknown.
    UnsetAttributes,
}

impl Plan {
    /// Leaves open the nulls of each resource in `field` that is yet to be created. The plan that
    /// apply repeats would otherwise differ from this one.
    pub fn blur_unset(&mut self, field: &Field<Value>, resources: Resources) {
        if self.planned.get_mut(field.name()).is_some_and(|value| resources.blur_unset(value)) {
            self.leniency.push(Leniency::UnsetAttributes);
        }
    }

    /// Plans no update of `field` where a refresh has only filled in a resource's nulls.
    pub fn overlook_refresh(&mut self, field: &Field<Value>, prior: &Value, resources: Resources) {
        let (now, before) = (field.of(&self.planned), field.of(prior));
        let is_same = |resources| compare(now, before, resources) == Comparison::Same;
        if now.own_type() == before.own_type() && !is_same(Resources::None) && is_same(resources) {
            self.planned.copy_from(prior, &[field.name()]);
        }
    }
}

impl From<Value> for Plan {
    fn from(planned: Value) -> Self {
        Self { planned, ..Self::default() }
    }
}

/// Compares two values of which nothing is ignored.
pub fn compare(now: &Value, before: &Value, resources: Resources) -> Comparison {
    Canonical::with_resources(now, &[], resources).compare(&Canonical::new(before, &[]))
}

/// The value of a `hash` attribute.
pub fn hash_or_unknown(value: &Canonical<'_>) -> Value {
    value.hash().map_or(Value::UNKNOWN, Value::from)
}

/// The hash of a value of which nothing is ignored, if it is known.
pub fn hash_of(value: &Value) -> Option<String> {
    Canonical::new(value, &[]).hash().map(|hash| hash.to_string())
}

/// A short name for some texts, from which they cannot be read.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a str>, digits: usize) -> String {
    format!("{:.digits$}", hash_of(&Value::from_iter(parts)).unwrap_or_default())
}
