//! How many flags are printed for each CLI. `following` shows what a wrong count would drop.

use serde_json::{Value, json};
use support::Output;

use crate::advice::check;
use crate::made_up::database;

/// Only Terraform 1.8 and later says whether a plan is `complete`.
fn advice(cli: &str, children: usize, options: &[&str]) -> Output {
    let plan = (0..children).fold(database(), |plan, index| {
        let values = json!({"id": format!("app.{index}"), "database": "app"});
        plan.with(&format!("sql_schema.s{index}"), values).needing(&["sql_database.app"])
    });
    let (name, version) = cli.split_once(' ').unwrap();
    let mut plan = plan.json();
    plan["terraform_version"] = json!(version);
    if name == "OpenTofu" || ["1.3.9", "1.7.5"].contains(&version) {
        plan.as_object_mut().unwrap().remove("complete");
    }
    check(plan.to_string(), options).1
}

#[test]
fn the_count_is_safe_with_every_go_that_can_build_the_cli() {
    let with_any_go = [1, 4, 8, 614, 614, 1024];
    let since_go_1_22 = [1, 4, 8, 17, 38, 1024];
    let children = [1, 3, 8, 9, 18, 615];
    for (cli, expected) in [
        ("Terraform 1.3.9", with_any_go),
        ("Terraform 1.7.5", with_any_go),
        ("OpenTofu 1.8.0", with_any_go),
        ("Terraform 1.8.0", since_go_1_22),
        ("Terraform 1.14.9", since_go_1_22),
        ("OpenTofu 1.9.0", since_go_1_22),
        ("Terraform 1.15.0", children),
    ] {
        let counts = children.map(|children| {
            let report: Value = advice(cli, children, &["--json"]).stdout.parse().unwrap();
            report["flags"].as_array().unwrap().len()
        });
        assert_eq!(counts, expected, "{cli}");
    }
}

#[test]
fn the_report_shows_a_few_repeats_and_points_to_many() {
    advice("Terraform 1.7.5", 3, &[])
        .says("-replace=sql_schema.s2 -replace=sql_schema.s2\nKeep the repeats");
    advice("Terraform 1.7.5", 9, &[])
        .says("the 614 flags that `check --flags` prints")
        .never_says("-replace=");
    advice("Terraform 1.15.0", 50, &[]).says("-replace=sql_schema.s49").never_says("repeats");
}
