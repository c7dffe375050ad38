//! Many gates, and many objects.

use support::cluster::{ADMIN_TOKEN, Cluster};
use support::json;
use support::process::DebugProvider;

use crate::{CONFIG_MAPS, project, signed_in};

#[test]
fn two_hundred_gates_sign_in_once_and_five_thousand_objects_fit_in_64_mib() {
    let main = r#"
        variable "cluster" {}
        resource "module_gate" "each" {
          provider = trigger
          count    = 200
          kubernetes {
            cluster     = var.cluster
            api_version = "v1"
            kind        = "ConfigMap"
            namespace   = "default"
            name        = "item-${count.index}"
          }
        }
    "#;
    let cluster = Cluster::start();
    // Together they are larger than the limit.
    let filling = "x".repeat(14_000);
    let items = (0..5000).map(|index| {
        let metadata = json!({"name": format!("item-{index}"), "labels": {"app": "many"}});
        json!({"metadata": metadata, "data": {"filling": filling}})
    });
    cluster.api.create_all(CONFIG_MAPS, items);

    let script = format!("echo run >>runs; echo '{}'", json!({"status": {"token": ADMIN_TOKEN}}));
    let exec = json!({"api_version": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script]});
    let project = project("terraform", main);
    project.set("cluster", signed_in(&cluster, json!({"exec": exec}))).apply();
    assert_eq!(project.read("runs"), "run\n");

    let provider = DebugProvider::attach(&project);
    project.edit("count    = 200", "count = 1\ntimeout = \"0s\"");
    project.edit(
        "name        = \"item-${count.index}\"",
        "selector = \"app=many\"\nfields = { \"data.ready\" = true }",
    );
    project.apply_fails().says("5000 of 5000 not ready");
    println!("The provider's peak was {:.0} MiB.", provider.peak_mib());
    assert!(provider.peak_mib() < 64.0);
}
