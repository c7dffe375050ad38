//! Plans written by hand, for providers that cannot run here and for single points of the rule.

use serde_json::{Value, json};
use terraform_provider_trigger::check::{self, Format, Options};

/// Its methods act on the resource that was added last.
#[derive(Clone, Default)]
pub struct MadeUp {
    state: Vec<Value>,
    changes: Vec<Value>,
    configuration: Option<Value>,
}

impl MadeUp {
    /// A resource that the plan leaves alone. Its provider is its type's first word.
    pub fn with(mut self, address: &str, values: Value) -> Self {
        let kind = address.split('[').next().unwrap().rsplit('.').nth(1).unwrap();
        let provider = format!("example.com/vendor/{}", kind.split('_').next().unwrap());
        let mut resource =
            json!({"address": address, "mode": "managed", "type": kind, "provider_name": provider});
        let mut change = resource.clone();
        change["change"] =
            json!({"actions": ["no-op"], "before": values, "after": values, "after_unknown": {}});
        resource["values"] = values;
        self.state.push(resource);
        self.changes.push(change);
        self
    }

    pub fn needing(mut self, blocks: &[&str]) -> Self {
        self.state.last_mut().unwrap()["depends_on"] = json!(blocks);
        self
    }

    pub fn replaced(self) -> Self {
        self.planned(&["delete", "create"]).becoming("id", None)
    }

    pub fn planned(mut self, actions: &[&str]) -> Self {
        self.changes.last_mut().unwrap()["change"]["actions"] = json!(actions);
        if actions == ["create"] {
            self.state.pop();
        }
        self
    }

    /// Plans a new value for an argument, or an unknown one.
    pub fn becoming(mut self, argument: &str, value: Option<&str>) -> Self {
        let change = &mut self.changes.last_mut().unwrap()["change"];
        change["after"][argument] = json!(value);
        change["after_unknown"][argument] = json!(value.is_none());
        self
    }

    /// Sets a key of both its change and its state.
    pub fn marked(mut self, key: &str, value: &str) -> Self {
        self.changes.last_mut().unwrap()[key] = json!(value);
        self.state.last_mut().unwrap()[key] = json!(value);
        self
    }

    pub fn configured(self, root_module: Value) -> Self {
        Self { configuration: Some(json!({"root_module": root_module})), ..self }
    }

    pub fn json(&self) -> Value {
        json!({
            "format_version": "1.2",
            "terraform_version": "1.15.5",
            "complete": true,
            "planned_values": {},
            "resource_changes": self.changes,
            "prior_state": {"values": {"root_module": {"resources": self.state}}},
            "configuration": self.configuration,
        })
    }

    pub fn report(&self, format: Format) -> String {
        let options = Options { format, ..Options::default() };
        check::check(self.json().to_string().as_bytes(), &options).unwrap().report
    }

    /// Asserts all of the findings, each as "LEVEL CHILD in PARENT".
    #[track_caller]
    pub fn finds(&self, expected: &[&str]) -> &Self {
        let report: Value = self.report(Format::Json).parse().unwrap();
        let findings = report["findings"].as_array().unwrap().iter().map(|finding| {
            let [level, child, parent] =
                ["level", "child", "parent"].map(|key| finding[key].as_str().unwrap());
            format!("{level} {child} in {parent}")
        });
        assert_eq!(Vec::from_iter(findings), expected);
        self
    }
}

/// A plan that replaces the database `app`.
pub fn database() -> MadeUp {
    MadeUp::default()
        .with("sql_database.app", json!({"id": "app", "name": "app", "owner": "app"}))
        .replaced()
}

/// The same, with a schema in it at `address`.
pub fn database_and_schema(address: &str) -> MadeUp {
    let values = json!({"id": "app.orders", "name": "orders", "database": "app", "owner": "clerk"});
    database().with(address, values).needing(&["sql_database.app"])
}
