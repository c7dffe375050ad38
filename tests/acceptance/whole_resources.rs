//! Whole resources that are yet to be created. Their plans need the CLI to be lenient.

use support::Action::Update;
use support::{Project, json};

use crate::{ONLY_PARENT, PARENT, gate, trigger};

mod every_cli {
    use super::*;

    #[test]
    fn a_gate_leaves_open_the_nulls_of_a_new_resource_but_not_those_of_a_module() {
        let project = Project::new(
            &(gate(
                "upstream = {
                   id = local.server_id, peer = tostring(null)
                   inner = [{ id = local.server_id, peer = tostring(null) }]
                   queue = { id = local.server_id, policy = tostring(null), timeouts = null }
                 }",
            ) + "resource \"trigger_replace\" \"peer\" { count = module_gate.g.upstream.peer == null ? 0 : 1 }"),
        );
        let plan = project.plan();
        assert_eq!(
            plan.change("module_gate.g")["after_unknown"]["upstream"],
            json!({"id": true, "inner": [{"id": true}], "queue": {"id": true, "policy": true}})
        );
        project.apply_saved();
        project.plan().does_nothing();
    }

    #[test]
    fn a_null_that_stays_null_does_not_fire_through_an_ignored_id() {
        let body = "triggers = { id = local.server_id, note = tostring(null) }\nignore = [\"id\"]";
        let project = Project::applied(&trigger(body));
        project.set("generation", 2).plan().replaces(ONLY_PARENT);
    }

    #[test]
    fn accepting_a_new_resource_is_consistent() {
        let body =
            "triggers = { id = local.server_id, note = tostring(null) }\non_change = \"accept\"";
        let project =
            Project::applied(&format!("{PARENT}resource \"trigger_replace\" \"t\" {{\n{body}\n}}"));
        assert_eq!(project.set("generation", 2).plan().actions()["trigger_replace.t"], Update);
        project.apply_saved();
        project.plan().does_nothing();
    }
}
