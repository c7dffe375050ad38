//! The postgresql provider on a real server, which is slow to start.

use std::process::Command;

use support::process::Running;
use support::server::free_port;
use support::{Output, Project, tools};

/// One empty server. Dropping it stops it.
fn start_server(project: &Project, port: u16) -> Running {
    let script = format!(
        "data=$(mktemp -d ./data.XXXX) && echo admin >password &&
         initdb --pgdata $data --username admin --pwfile password --auth scram-sha-256 --no-sync &&
         exec postgres -D $data -p {port} -h 127.0.0.1 -k '' -F -c shared_memory_type=mmap -c dynamic_shared_memory_type=mmap"
    );
    // PostgreSQL refuses to run as root. In a user namespace, root can pass for someone else.
    let shell = "if [ $(id -u) = 0 ]; then exec unshare --map-user=1000 sh -c \"$0\"; else exec sh -c \"$0\"; fi";
    let mut command = Command::new("sh");
    command
        .args(["-c", shell, &script])
        .env_clear()
        .env("PATH", path())
        .current_dir(project.home());
    Running::start(command, project.path("unused.log"))
}

fn path() -> String {
    format!("{}:/usr/bin:/bin", tools::tool("postgresql").display())
}

fn as_app(port: u16, password: &str) -> Output {
    let mut psql = Command::new("psql");
    psql.env_clear().env("PATH", path()).env("PGPASSWORD", password);
    psql.arg(format!("host=127.0.0.1 port={port} user=app dbname=postgres"));
    psql.args(["-XAtc", "select 'usage ' || has_schema_privilege('orders', 'USAGE')"])
        .output()
        .unwrap()
        .into()
}

/// Applies a plan that orders a new server, which starts only once the gate has found it missing.
fn apply_with_new_server(project: &Project, port: u16, old: Option<Running>) -> Running {
    let mut apply = project.start_apply(&[]);
    apply.until("the server is ordered", |_| project.path("ordered").exists());
    drop(old);
    project.write("stopped", "");
    apply.until_logged("still waiting");
    assert!(!apply.printed().contains("postgresql_schema.orders: Creating"));
    let server = start_server(project, port);
    apply.finish().succeeded();
    project.plan().does_nothing();
    server
}

#[test]
fn a_slow_server_is_recreated_with_its_schema_and_grants_and_a_password_rotates() {
    for cli in ["terraform", "tofu"] {
        let (project, port) =
            (crate::project("postgresql", cli, "postgresql-provider"), free_port());
        project.env("PATH", path()).env("TF_VAR_password", "first-secret").set("port", port).init();

        let server = apply_with_new_server(&project, port, None);
        as_app(port, "first-secret").says("usage true");

        let _server = apply_with_new_server(project.set("generation", 2), port, Some(server));
        as_app(port, "first-secret").says("usage true");

        project.edit("\"pg_isready\",", "\"pg_isready\", \"--quiet\",");
        project.plan().replaces(&["module_gate.database"]);

        let plan = project.env("TF_VAR_password", "second-secret").env("TF_LOG", "DEBUG").plan();
        project.apply_saved().never_says("second-secret");
        as_app(port, "second-secret").says("usage true");
        as_app(port, "first-secret").failed().says("authentication failed");
        for trace in [plan.text.clone(), plan.json.to_string(), project.read("terraform.tfstate")] {
            assert!(!trace.contains("first-secret") && !trace.contains("second-secret"));
        }
    }
}
