//! The `kubernetes` backend, on a real server where only the right identity may read.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::GzEncoder;
use support::cluster::{ADMIN_TOKEN, Cluster};
use support::{Reply, json};

use super::{Row, Table, reads, refused, state_json};

/// Saves a state that says where it is.
fn save(cluster: &Cluster, namespace: &str, workspace: &str) {
    let (state, mut packed) =
        (state_json(&format!("{namespace} {workspace}")).to_string(), Vec::new());
    GzEncoder::new(state.as_bytes(), Compression::fast()).read_to_end(&mut packed).unwrap();
    let labels = json!({
        "tfstate": "true", "tfstateSecretSuffix": "seen", "tfstateWorkspace": workspace,
        "app.kubernetes.io/managed-by": "terraform",
    });
    let metadata = json!({"name": format!("tfstate-{workspace}-seen"), "labels": labels});
    let secret = json!({"metadata": metadata, "data": {"tfstate": STANDARD.encode(packed)}});
    cluster.api.create(&format!("/api/v1/namespaces/{namespace}/secrets"), &secret);
}

/// `stranger` is a token without any rights.
pub fn compare(cluster: &Cluster, stranger: &str) {
    cluster.api.create("/api/v1/namespaces", &json!({"metadata": {"name": "team"}}));
    save(cluster, "default", "default");
    save(cluster, "team", "default");
    save(cluster, "team", "prod");
    // It may not see the lock, which does not keep it from reading.
    cluster.grant("holder", &["get", "list"], &["secrets"]);
    let (certificate, key) = cluster.client_certificate("holder");

    let as_user = |row: Row, user| row.file("kube/config", &cluster.kubeconfig_for(&user));
    let as_stranger =
        |row| as_user(row, json!({"token": stranger})).config("config_path = \"~/kube/config\"");
    let version = "client.authentication.k8s.io/v1beta1";
    let credential =
        json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": ADMIN_TOKEN}});
    let other_context = format!(
        "contexts:\r\n- name: other\r\n  context: {{cluster: test, user: admin, namespace: team}}\r\n\
         users:\r\n- name: admin\r\n  user: {{token: {ADMIN_TOKEN}}}\r\n"
    );
    let rows = vec![
        as_stranger(reads("a token over the kubeconfig", "team prod"))
            .config(&format!(
                "token = {ADMIN_TOKEN:?}\nnamespace = \"team\"\nload_config_file = true"
            ))
            .env("KUBE_NAMESPACE", "default")
            .workspace("prod"),
        as_user(
            reads("a certificate", "team default"),
            json!({"client-certificate": "crt", "client-key": "key"}),
        )
        .file("kube/crt", &certificate)
        .file("kube/key", &key)
        .env("KUBE_CONFIG_PATH", "@HOME/kube/config")
        .env("KUBE_NAMESPACE", "team"),
        as_user(
            reads("a plugin", "default default"),
            json!({"exec": {"apiVersion": version, "command": "sign-in"}}),
        )
        .file("bin/sign-in", &format!("#!/bin/sh\necho '{credential}'"))
        .config("config_paths = [\"@HOME/kube/config\"]"),
        as_user(
            reads("two files, and not the context's namespace", "default default"),
            json!({"token": stranger}),
        )
        .file("other", &other_context)
        .env("KUBE_CONFIG_PATHS", "@HOME/kube/config:@HOME/other")
        .env("KUBE_CTX", "other"),
        as_stranger(refused("no rights", "may not get secrets")),
    ];
    let table = Table {
        backend: "kubernetes",
        config: "secret_suffix = \"seen\"",
        hosts: &[],
        mock: |_, _| Reply::status(404),
        rows,
    };
    table.run();
}
