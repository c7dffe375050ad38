//! The `state` probe, which `trigger_outputs` shares.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Kind, Probe};
use crate::backend::{self, Backend, Request, Snapshot, Source};
use crate::diagnostic::{Diagnostic, quoted_list};
use crate::schema::{Argument, Block, Field, NestedBlock, keyword, text};
use crate::value::{Canonical, Comparison, Entries, Type, Value};
use crate::verdict::{Shut, Verdict};

pub const KIND: Kind = Kind {
    block: NestedBlock {
        name: "state",
        repeats: false,
        block: &Block {
            description: "Passes when another root module's state is not locked, has every name in \
                          `outputs`, and matches `expect`. Absent, empty or half-written state means \
                          not yet. Changing any of this but the credentials re-arms the gate.",
            attributes: &[
                BACKEND.attribute,
                CONFIG.attribute,
                WORKSPACE.attribute,
                OUTPUTS.attribute,
                EXPECT.attribute,
            ],
            blocks: &[],
        },
    },
    target,
    validate,
    build: |block| Ok(Box::new(StateProbe::new(block)?)),
};

pub const BACKEND: Field<&Backend> = Field::required(
    "backend",
    "One of `local`, `http`, `s3`, `gcs`, `azurerm`, `remote` and `cli`.",
);
pub const CONFIG: Field<Object> =
    Field::optional("config", "The backend's settings, as `terraform_remote_state` takes them.")
        .sensitive();
pub const WORKSPACE: Field<Workspace> =
    Field::optional("workspace", "The workspace, if not the default one.");
pub const OUTPUTS: Field<Vec<String>> =
    Field::optional("outputs", "Outputs that must exist. A null output does not.");
pub const EXPECT: Field<Object> = Field::optional(
    "expect",
    "Outputs that must have these values, compared by hash. Null expects no such output.",
);

fn target(block: &Value) -> Value {
    let location = match BACKEND.read(block) {
        Ok(Some(backend)) => backend.location(CONFIG.of(block), WORKSPACE.of(block)),
        _ => Value::UNKNOWN,
    };
    // Null, empty and another order all ask for the same.
    let mut outputs = OUTPUTS.of(block).items().unwrap_or_default().to_vec();
    outputs.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    // As pairs, because a null entry is an expectation too and the hash would drop it.
    let expected = EXPECT.of(block).entries().into_iter().flatten();
    let expected =
        expected.map(|(name, value)| Value::List(vec![name.as_str().into(), value.clone()]));
    if OUTPUTS.of(block).is_unknown() || EXPECT.of(block).is_unknown() {
        return Value::UNKNOWN;
    }
    Value::List(vec![location, Value::List(outputs), Value::List(expected.collect())])
}

pub fn validate(block: &Value) -> Result<(), Diagnostic> {
    let Some(backend) = BACKEND.read(block)? else {
        return Ok(());
    };
    backend
        .check(CONFIG.of(block), WORKSPACE.of(block).as_str())
        .map_err(|problem| CONFIG.invalid(problem))
}

pub struct StateProbe {
    source: Box<dyn Source>,
    outputs: Vec<String>,
    expect: Entries,
    passed_with: Option<Arc<Snapshot>>,
}

impl StateProbe {
    pub fn new(block: &Value) -> Result<Self, Diagnostic> {
        let outputs = OUTPUTS.read(block)?.unwrap_or_default();
        let expect = EXPECT.read(block)?.map(|Object(entries)| entries).unwrap_or_default();
        let workspace = WORKSPACE.read(block)?;
        let request = Request {
            config: CONFIG.of(block),
            workspace: workspace.as_ref().map(|Workspace(name)| name.as_str()),
            wanted: outputs.iter().chain(expect.keys()).cloned().collect(),
        };
        let source =
            BACKEND.get(block)?.open(&request).map_err(|problem| CONFIG.invalid(problem))?;
        Ok(Self { source, outputs, expect, passed_with: None })
    }

    /// The outputs that passed: the ordinary ones, and the sensitive ones that were asked for.
    pub fn into_values(self) -> (Value, Value) {
        let select = |sensitive: bool| {
            let outputs = self.passed_with.iter().flat_map(|snapshot| &snapshot.outputs);
            let selected = outputs.filter(|(name, output)| {
                output.sensitive == sensitive && (!sensitive || self.outputs.contains(name))
            });
            Value::dynamic_object(
                selected.map(|(name, output)| (name.clone(), output.value.clone())),
            )
        };
        (select(false), select(true))
    }

    fn judge(&self, snapshot: &Snapshot) -> Verdict {
        if snapshot.is_empty {
            return Err(Shut::not_yet("the state is empty"));
        }
        let output =
            |name: &str| snapshot.outputs.get(name).map_or(&Value::Null, |output| &output.value);
        let expected =
            self.expect.iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name);
        let mut missing: Vec<_> =
            self.outputs.iter().chain(expected).filter(|name| output(name).is_null()).collect();
        missing.sort();
        missing.dedup();
        if !missing.is_empty() {
            return Err(Shut::not_yet(format!("it has no output {}", quoted_list(missing))));
        }
        let differs = |(name, expected): &(&String, &Value)| {
            Canonical::new(expected, &[]).compare(&Canonical::new(output(name), &[]))
                != Comparison::Same
        };
        match self.expect.iter().filter(differs).map(|(name, _)| name).collect::<Vec<_>>() {
            different if different.is_empty() => Ok(()),
            different => {
                Err(Shut::not_yet(format!("output {} is not as expected", quoted_list(different))))
            }
        }
    }
}

#[async_trait]
impl Probe for StateProbe {
    fn subject(&self) -> String {
        format!("state {}", self.source.location())
    }

    async fn check(&mut self) -> Verdict {
        let snapshot = self.source.read().await?;
        self.judge(&snapshot)?;
        self.passed_with = Some(snapshot);
        Ok(())
    }
}

impl Argument for &'static Backend {
    fn parse(value: &Value) -> Result<Self, String> {
        keyword(value, &backend::BACKENDS.map(|backend| (backend.name, backend)))
            .map_err(|choices| format!("{choices} \"cli\" reads any other backend, and \"remote\" reads a cloud block's workspace."))
    }
}

/// A workspace's name, which becomes part of a path.
pub struct Workspace(String);

impl Argument for Workspace {
    fn parse(value: &Value) -> Result<Self, String> {
        match text(value)? {
            name if name.is_empty() || name.contains(['/', '\\']) => {
                Err("It must be a name such as \"staging\", or null for the default.".to_owned())
            }
            name => Ok(Self(name.to_owned())),
        }
    }
}

/// An object or map whose entries may be of any type.
pub struct Object(Entries);

impl Argument for Object {
    fn ty() -> Type {
        Type::Dynamic
    }

    fn parse(value: &Value) -> Result<Self, String> {
        Self::check(value).map(|()| Self(value.entries().cloned().unwrap_or_default()))
    }

    fn check(value: &Value) -> Result<(), String> {
        value.entries().ok_or("It must be an object, as in { name = value }.")?;
        Value::check(value)
    }
}
