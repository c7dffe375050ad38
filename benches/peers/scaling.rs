//! The provider's own CPU time as the work grows tenfold.

use support::Project;
use support::process::DebugProvider;

use crate::fleets::nodes;
use crate::measure::{cpu_milliseconds, interleaved, plan_milliseconds, project, row, write_tree};

pub fn all() {
    tenfold("instances", 100, |count| {
        project(&format!(
            "resource \"trigger_replace\" \"t\" {{\ncount = {count}\ntriggers = {{ key = count.index }}\n}}"
        ))
    });
    tenfold("keys in a value", 2000, |keys| {
        let project = project(
            "resource \"trigger_replace\" \"t\" { triggers = sensitive(jsondecode(file(\"value.json\"))) }",
        );
        let value: serde_json::Map<_, _> =
            (0..keys).map(|key| (format!("key-{key}"), "x".repeat(100).into())).collect();
        project.write("value.json", serde_json::to_vec(&value).unwrap());
        project
    });
    tenfold("ignored paths, on five times as many keys", 400, |paths| {
        let project = project(
            r#"resource "trigger_replace" "t" {
              triggers = jsondecode(file("value.json"))
              ignore   = jsondecode(file("ignore.json"))
            }"#,
        );
        let keys = |count| (0..count).map(|key| format!("key-{key}"));
        let value: serde_json::Map<_, _> = keys(paths * 5).map(|key| (key, "x".into())).collect();
        project.write("value.json", serde_json::to_vec(&value).unwrap());
        project.write("ignore.json", serde_json::to_vec(&Vec::from_iter(keys(paths))).unwrap());
        project
    });
    tenfold("rollout members", 500, |members| {
        let rollout = "resource \"trigger_rollout\" \"r\" {\npublish = 1\nmembers = local.nodes\n}";
        project(&format!("{}\n{rollout}", nodes(members)))
    });
    tenfold("files", 1000, |files| {
        let project = project("data \"trigger_files\" \"f\" { path = \"src\" }");
        write_tree(&project, files);
        project
    });
}

fn tenfold(what: &str, size: usize, set_up: impl Fn(usize) -> Project) {
    // The small case repeats, so that both span about as many clock ticks.
    let cases = [(size, 20), (size * 10, 2)].map(|(size, repeats)| {
        let project = set_up(size);
        project.apply();
        (DebugProvider::attach(&project), project, repeats)
    });
    let [small, large] = interleaved(&cases, 9, |(provider, project, repeats)| {
        let before = cpu_milliseconds(provider.id());
        for _ in 0..*repeats {
            plan_milliseconds(project);
        }
        (cpu_milliseconds(provider.id()) - before) / f64::from(*repeats)
    });
    row(
        &format!("{} against {size} {what}", size * 10),
        format!("{:.1}x the CPU time", large / small),
        format!("{large:.0} ms, {small:.0} ms"),
    );
}
