//! `trigger_module_gate`, which is how the Terraform Registry's sidebar labels the gate.
//!
//! It exists only to say so. It takes the gate's arguments because the CLI would otherwise report
//! those, and never ask the provider.

use std::sync::LazyLock;

use async_trait::async_trait;

use crate::diagnostic::Diagnostic;
use crate::framework::{Context, Plan, Resource};
use crate::schema::{Block, Schema};
use crate::value::Value;

pub struct MisnamedGate;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let description = "Not a usable type. Write `module_gate`, with `provider = trigger`.";
    Schema::new("trigger_module_gate", 0, Block { description, ..super::SCHEMA.block })
});

#[async_trait]
impl Resource for MisnamedGate {
    fn schema(&self) -> &'static Schema {
        &SCHEMA
    }

    fn validate(&self, _config: &Value) -> Vec<Diagnostic> {
        vec![correction()]
    }

    async fn plan(&self, _: Option<Value>, _: Value, _: &mut Context) -> Result<Plan, Diagnostic> {
        Err(correction())
    }
}

fn correction() -> Diagnostic {
    Diagnostic::error(
        "The type is \"module_gate\"",
        "The registry's sidebar puts \"trigger_\" before every name, and this one has no such \
         prefix. Write:\n\n  \
         resource \"module_gate\" \"NAME\" {\n    \
         provider = trigger\n    \
         ...\n  \
         }",
    )
}
