//! The postgresql provider on a real server, which is slow to start.

use support::postgresql::{Postgresql, path};
use support::server::reserve_port;
use support::{Output, Project};

fn as_app(server: &Postgresql, password: &str) -> Output {
    let usage = "select 'usage ' || has_schema_privilege('orders', 'USAGE')";
    server.psql("app", password, "postgres", usage)
}

/// Applies a plan that orders a new server, which starts only once the gate has found it missing.
fn apply_with_new_server(project: &Project, port: u16, old: Option<Postgresql>) -> Postgresql {
    let mut apply = project.start_apply(&[]);
    apply.until("the server is ordered", |_| project.path("ordered").exists());
    drop(old);
    project.write("stopped", "");
    apply.until_logged("still waiting");
    assert!(!apply.printed().contains("postgresql_schema.orders: Creating"));
    let server = Postgresql::start_on(port);
    apply.finish().succeeded();
    project.plan().does_nothing();
    server
}

#[test]
fn a_slow_server_is_recreated_with_its_schema_and_grants_and_a_password_rotates() {
    for cli in ["terraform", "tofu"] {
        let (project, port) =
            (crate::project("postgresql", cli, &["postgresql-provider"]), reserve_port());
        project.env("PATH", path()).env("TF_VAR_password", "first-secret").set("port", port).init();

        let server = apply_with_new_server(&project, port, None);
        as_app(&server, "first-secret").says("usage true");

        let server = apply_with_new_server(project.set("generation", 2), port, Some(server));
        as_app(&server, "first-secret").says("usage true");

        project.edit("\"pg_isready\",", "\"pg_isready\", \"--quiet\",");
        project.plan().replaces(&["module_gate.database"]);

        let plan = project.env("TF_VAR_password", "second-secret").env("TF_LOG", "DEBUG").plan();
        project.apply_saved().never_says("second-secret");
        as_app(&server, "second-secret").says("usage true");
        as_app(&server, "first-secret").failed().says("authentication failed");
        for trace in [plan.text.clone(), plan.json.to_string(), project.read("terraform.tfstate")] {
            assert!(!trace.contains("first-secret") && !trace.contains("second-secret"));
        }
    }
}
