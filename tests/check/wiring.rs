//! Wiring that must not be offered, and outputs that need not be added.

use serde_json::json;
use terraform_provider_trigger::check::Format;

use crate::made_up::{MadeUp, database_and_schema};

#[track_caller]
fn assert_advises(plan: &MadeUp, phrase: &str, has_lifecycle: bool) {
    let report = plan.report(Format::Text);
    assert!(report.contains(phrase) && report.contains("-replace="), "{report}");
    assert_eq!(report.contains("lifecycle {"), has_lifecycle, "{report}");
}

#[test]
fn no_line_is_offered_that_would_replace_a_sibling_in_another_parent() {
    let plan = database_and_schema("sql_schema.all[0]")
        .with(
            "sql_schema.all[1]",
            json!({"id": "other.orders", "name": "orders", "database": "other"}),
        )
        .needing(&["sql_database.app"]);
    assert_advises(&plan, "No line fits every instance of sql_schema.all.", false);
}

#[test]
fn a_child_in_a_module_from_a_registry_or_git_gets_only_flags() {
    let plan = database_and_schema("module.outer.module.inner.sql_schema.orders");
    let inner = json!({"module_calls": {"inner": {"source": "./inner"}}});
    let from = |source| {
        plan.clone()
            .configured(json!({"module_calls": {"outer": {"source": source, "module": inner}}}))
    };
    for source in ["acme/schemas/sql", "git::https://example.com/schemas.git"] {
        assert_advises(&from(source), "only the flags help", false);
    }
    assert_advises(&from("../outer"), "the call of module.outer.module.inner:", true);
}

#[test]
fn a_parent_in_such_a_module_is_followed_through_an_output_that_it_has() {
    let plan = |references: &[&str]| {
        let module = json!({"outputs": {"the_id": {"expression": {"references": references}}}});
        MadeUp::default()
            .with("module.db.sql_database.app", json!({"id": "app", "name": "app"}))
            .replaced()
            .with("sql_schema.orders", json!({"id": "app.orders", "database": "app"}))
            .needing(&["module.db.sql_database.app"])
            .configured(
                json!({"module_calls": {"db": {"source": "acme/db/sql", "module": module}}}),
            )
    };
    assert_advises(
        &plan(&["sql_database.app.id", "sql_database.app"]),
        "triggers = module.db.the_id",
        true,
    );
    assert_advises(
        &plan(&["sql_database.app.id", "sql_database.app", "var.other"]),
        "No line fits",
        false,
    );
}

#[test]
fn a_parent_whose_id_is_known_is_followed_whole() {
    let plan = MadeUp::default()
        .with("sql_database.app", json!({"id": "app", "name": "app"}))
        .planned(&["delete", "create"])
        .with("sql_schema.orders", json!({"id": "app.orders", "database": "app"}))
        .needing(&["sql_database.app"]);
    assert_advises(&plan, "replace_triggered_by = [sql_database.app] }", true);
}
