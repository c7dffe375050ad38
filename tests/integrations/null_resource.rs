//! `moved` from HashiCorp's `null_resource`.

use support::{Project, tools};

fn main_tf(kind: &str, triggers: &str) -> String {
    format!(
        r#"terraform {{
          required_providers {{
            trigger = {{ source = "localhost/local/trigger" }}
            null    = {{ source = "registry.terraform.io/hashicorp/null" }}
          }}
        }}
        resource "{kind}" "t" {{ triggers = {triggers} }}
        resource "trigger_replace" "child" {{
          lifecycle {{ replace_triggered_by = [{kind}.t.id] }}
        }}
        "#
    )
}

#[test]
fn a_move_replaces_nothing_although_numbers_and_bools_were_saved_as_strings() {
    const MOVED: &str = "moved {\nfrom = null_resource.t\nto = trigger_replace.t\n}";
    for cli in ["terraform", "tofu"] {
        for triggers in
            ["{ port = 80, ratio = 0.5, public = true, name = \"a\", unset = null }", "null"]
        {
            let project = Project::empty().with_cli(tools::tool(cli));
            project
                .use_mirrors(&[tools::tool("null-provider")])
                .configure(&main_tf("null_resource", triggers))
                .init()
                .apply();
            let id = project.state("null_resource.t")["id"].clone();

            let plan = project.configure(&(main_tf("trigger_replace", triggers) + MOVED)).plan();
            assert!(!plan.actions().contains_key("trigger_replace.child"), "{}", plan.text);
            project.apply_saved();

            assert_eq!(project.state("trigger_replace.t")["id"], id);
            project.configure(&main_tf("trigger_replace", triggers)).apply();
            project.plan().does_nothing();
            project
                .configure(&main_tf("trigger_replace", "{ port = 81 }"))
                .plan()
                .replaces(&["trigger_replace.t", "trigger_replace.child"]);
        }
    }
}
