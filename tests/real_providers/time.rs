//! `moved` from HashiCorp's `time_rotating`.

use support::Action::Update;
use support::{Project, tools};

fn main_tf(rotation: &str, stamp: &str) -> String {
    format!(
        r#"terraform {{
          required_providers {{
            time    = {{ source = "registry.terraform.io/hashicorp/time" }}
            trigger = {{ source = "localhost/local/trigger" }}
          }}
        }}
        {rotation}
        resource "trigger_replace" "key" {{ triggers = {stamp} }}"#
    )
}

#[test]
fn a_move_keeps_the_due_date_and_rotates_nothing() {
    for (cli, triggers) in
        [("terraform", "{ port = 80 }"), ("tofu", "{ port = 80 }"), ("terraform", "null")]
    {
        let project = Project::empty().with_cli(tools::tool(cli));
        let old = format!(
            "resource \"time_rotating\" \"r\" {{\nrotation_months = 2\ntriggers = {triggers}\n}}"
        );
        project
            .use_mirrors(&[tools::tool("time-provider")])
            .configure(&main_tf(&old, "time_rotating.r.id"))
            .init()
            .apply();
        let due = project.state("time_rotating.r")["rotation_rfc3339"].take();

        let new = format!(
            "resource \"trigger_rotation\" \"r\" {{\nevery = \"30d\"\ntriggers = {triggers}\n}}
             moved {{\nfrom = time_rotating.r\nto = trigger_rotation.r\n}}"
        );
        project
            .configure(&main_tf(&new, "trigger_rotation.r.rotated_at"))
            .plan()
            .does(&[("trigger_rotation.r", Update)]);
        project.apply_saved();

        project.plan().does_nothing();
        let moved = project.state("trigger_rotation.r");
        assert_eq!((&moved["due_at"], &moved["version"]), (&due, &1.into()));
        project.env("TRIGGER_FAKE_NOW", due.as_str().unwrap()).apply();
        assert_eq!(project.state("trigger_rotation.r")["version"], 2);
    }
}
