//! Serves any [`Kind`] as a resource.

use std::collections::BTreeMap;
use std::io;

use async_trait::async_trait;
use tf_provider::schema::{Attribute, AttributeConstraint, AttributeType, Block, Schema};
use tf_provider::value::{Value, ValueAny, ValueEmpty};
use tf_provider::{AttributePath, Diagnostics, Resource};

use crate::kinds::{Kind, Role};
use crate::store::{Object, Store};

type Attributes = BTreeMap<String, ValueAny>;

/// An instance and its private data, of which there is none.
type Answer = Option<(Value<Attributes>, ValueEmpty)>;

#[async_trait]
impl Resource for &'static Kind {
    type State<'a> = Value<Attributes>;
    type PrivateState<'a> = ValueEmpty;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        let attribute = |name: &str, attr_type, constraint| {
            (name.to_owned(), Attribute { attr_type, constraint, ..Attribute::default() })
        };
        let arguments = self.arguments.iter().map(|(name, role)| match role {
            Role::Holds => attribute(
                name,
                AttributeType::List(AttributeType::String.into()),
                AttributeConstraint::Required,
            ),
            _ => attribute(name, AttributeType::String, AttributeConstraint::Optional),
        });
        let common = [
            attribute("name", AttributeType::String, AttributeConstraint::Required),
            attribute("id", AttributeType::String, AttributeConstraint::Computed),
        ];
        Some(Schema {
            version: 0,
            block: Block { attributes: arguments.chain(common).collect(), ..Block::default() },
        })
    }

    async fn read<'a>(
        &self,
        diagnostics: &mut Diagnostics,
        state: Self::State<'a>,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Answer {
        let mut state = state.unwrap_or_default();
        let Some(object) = call(diagnostics, |store| store.get(&self.id(&state)))? else {
            return Some((Value::Null, Value::Null));
        };
        state.extend(
            object.settings.into_iter().map(|(name, value)| (name, ValueAny::String(value))),
        );
        Some((Value::Value(state), Value::Null))
    }

    async fn plan_create<'a>(
        &self,
        _: &mut Diagnostics,
        proposed: Self::State<'a>,
        _: Self::State<'a>,
        _: ValueEmpty,
    ) -> Answer {
        Some((with_id(proposed.unwrap_or_default(), ValueAny::Unknown), Value::Null))
    }

    async fn plan_update<'a>(
        &self,
        _: &mut Diagnostics,
        _: Self::State<'a>,
        proposed: Self::State<'a>,
        _: Self::State<'a>,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<(Self::State<'a>, ValueEmpty, Vec<AttributePath>)> {
        // The CLI works out which of these have changed.
        let fixed = self
            .arguments
            .iter()
            .filter(|(_, role)| matches!(role, Role::Fixed | Role::Image | Role::Parent(_)));
        Some((
            proposed,
            Value::Null,
            fixed.map(|(name, _)| *name).chain(["name"]).map(AttributePath::new).collect(),
        ))
    }

    async fn plan_destroy<'a>(
        &self,
        _: &mut Diagnostics,
        _: Self::State<'a>,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<ValueEmpty> {
        Some(Value::Null)
    }

    async fn create<'a>(
        &self,
        diagnostics: &mut Diagnostics,
        planned: Self::State<'a>,
        _: Self::State<'a>,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Answer {
        let planned = planned.unwrap_or_default();
        let id = self.id(&planned);
        call(diagnostics, |store| store.create(&id, &self.object(&planned)))?;
        Some((with_id(planned, ValueAny::String(id)), Value::Null))
    }

    async fn update<'a>(
        &self,
        diagnostics: &mut Diagnostics,
        _: Self::State<'a>,
        planned: Self::State<'a>,
        _: Self::State<'a>,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Answer {
        let planned = planned.unwrap_or_default();
        let id = self.id(&planned);
        call(diagnostics, |store| {
            store.update(&id, &self.object(&planned))?;
            if self.update_wipes_children { store.wipe_children(&id) } else { Ok(()) }
        })?;
        Some((Value::Value(planned), Value::Null))
    }

    async fn destroy<'a>(
        &self,
        diagnostics: &mut Diagnostics,
        prior: Self::State<'a>,
        _: ValueEmpty,
        _: ValueEmpty,
    ) -> Option<()> {
        call(diagnostics, |store| store.delete(&self.id(&prior.unwrap_or_default())))
    }
}

impl Kind {
    fn id(&self, attributes: &Attributes) -> String {
        format!("{}.{}", self.name, attributes.get("name").and_then(text).unwrap_or_default())
    }

    fn object(&self, attributes: &Attributes) -> Object {
        let mut object = Object::default();
        for (name, role) in self.arguments {
            match (role, attributes.get(*name)) {
                (Role::Parent(kind), Some(ValueAny::String(parent))) => {
                    object.parent = Some(format!("{kind}.{parent}"))
                }
                (Role::Holds, Some(ValueAny::List(ids))) => {
                    object.holds = ids.iter().filter_map(text).collect()
                }
                (Role::Image, Some(ValueAny::String(image))) => {
                    object.is_healthy = !image.contains("broken")
                }
                (Role::FinalSnapshot, Some(snapshot)) => object.final_snapshot = text(snapshot),
                (Role::Updatable, Some(value)) => {
                    object.settings.extend(text(value).map(|value| (name.to_string(), value)))
                }
                _ => {}
            }
        }
        object
    }
}

fn call<T>(
    diagnostics: &mut Diagnostics,
    request: impl FnOnce(&mut Store) -> io::Result<T>,
) -> Option<T> {
    let outcome = Store::open().and_then(|mut store| request(&mut store));
    outcome.map_err(|error| diagnostics.root_error("The cloud refused", error.to_string())).ok()
}

fn with_id(mut attributes: Attributes, id: ValueAny) -> Value<Attributes> {
    attributes.insert("id".to_owned(), id);
    Value::Value(attributes)
}

fn text(value: &ValueAny) -> Option<String> {
    if let ValueAny::String(text) = value { Some(text.clone()) } else { None }
}
