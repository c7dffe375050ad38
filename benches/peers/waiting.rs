//! What waiting costs, and how quickly it ends.

use std::thread::sleep;
use std::time::Duration;

use support::process::{Running, eventually, status_field};
use support::{Reply, Server, fixtures};

use crate::measure::{children, cpu_milliseconds, milliseconds, peak_provider_mib, project, row};

pub fn all() {
    idle_gates();
    opening();
    large_state();
}

fn idle_gates() {
    let server = Server::start(|_| Reply::status(503));
    let project = project(&format!(
        "resource \"module_gate\" \"g\" {{\nprovider = trigger\ncount = 200\nhttp {{ url = \"{}\" }}\n}}",
        server.url("/")
    ));
    let mut apply = Running::start(
        project.command(&["apply", "-auto-approve", "-parallelism=200"]),
        project.path("no.log"),
    );
    // Eight tries each take the backoff to its ceiling.
    apply.until("the gates have settled", |_| server.requests().len() >= 200 * 8);
    let provider = children(apply.id())[0];

    let before = cpu_milliseconds(provider);
    let wall = milliseconds(|| sleep(Duration::from_secs(20)));
    let share = (cpu_milliseconds(provider) - before) / wall * 100.0;
    let detail = format!(
        "{} thread, {:.1} MiB",
        status_field(provider, "Threads"),
        status_field(provider, "VmHWM") as f64 / 1024.0
    );
    row("200 gates polling over HTTP", format!("{share:.1}% of a core"), detail);

    interrupt("Ctrl-C during that wait", apply);
}

pub fn interrupting_one_gate() {
    let project = project(
        "resource \"module_gate\" \"g\" {\nprovider = trigger\nfile { path = \"never\" }\n}",
    );
    let mut apply = project.start_apply(&[]);
    apply.until_logged("still waiting");
    interrupt("Ctrl-C with one gate waiting", apply);
}

fn interrupt(work: &str, mut apply: Running) {
    let stopping = milliseconds(|| {
        apply.interrupt();
        apply.finish().failed();
    });
    row(work, format!("{stopping:.0} ms"), "until the CLI has exited".to_owned());
}

fn opening() {
    let project = project(
        "resource \"module_gate\" \"g\" {\nprovider = trigger\ninterval = \"500ms\"\nfile { path = \"ready\" }\n}",
    );
    let mut apply = project.start_apply(&[]);
    apply.until_logged("still waiting");
    let delay = milliseconds(|| {
        project.write("ready", "");
        eventually("the gate has opened", || apply.log().contains("probe passed"));
    });
    apply.finish().succeeded();
    row(
        "A condition met just after a try",
        format!("{:.2} intervals", delay / 500.0),
        format!("{delay:.0} ms"),
    );
}

fn large_state() {
    let project = project(
        "data \"trigger_outputs\" \"o\" {\nbackend = \"local\"\nconfig = { path = \"large.tfstate\" }\n}",
    );
    project.write("large.tfstate", fixtures::state_of_200_mb());
    let time = milliseconds(|| drop(project.run(&["plan"])));
    row(
        "Outputs of a 200 MB state",
        format!("{:.1} MiB", peak_provider_mib(&project)),
        format!("{time:.0} ms for the plan"),
    );
}
