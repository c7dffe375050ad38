//! What the manual says of options that only OpenTofu has.

use support::{Project, tools};

#[test]
fn excluding_a_guard_lets_through_what_it_protects() {
    let project = Project::empty().with_cli(tools::tool("tofu"));
    let main = r#"resource "terraform_data" "db" { triggers_replace = 1 }
        resource "trigger_guard" "g" {
          protects = terraform_data.db.id
          deny     = "Ask first."
        }"#;
    project.module(".", main).init().apply();
    project.edit("= 1", "= 2").plan_fails().says("Ask first.");
    project.plan_with(&["-exclude=trigger_guard.g"]).replaces(&["terraform_data.db"]);
}
