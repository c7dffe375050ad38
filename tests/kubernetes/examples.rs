//! The examples, under the real Kubernetes provider.

use serde_json::Value;
use support::cluster::Cluster;
use support::process::Running;
use support::{Project, json, tools};

use crate::{CLIS, CONFIG_MAPS, DATABASE_CRD, define};

const OPERATOR: &str = "/apis/app.terraform.io/v1alpha2/namespaces/default";

const CREATE_FIRST: &str = "resource \"kubernetes_config_map_v1\" \"app\" {\nlifecycle { create_before_destroy = true }\n}";

fn example(name: &str, cli: &str, cluster: &Cluster) -> Project {
    let project =
        Project::copy_of(&format!("examples/kubernetes/{name}")).with_cli(tools::tool(cli));
    project.use_mirrors(&[tools::tool("kubernetes-provider")]);
    project.env("TF_VAR_context", "test").set("kubeconfig", json!(cluster.kubeconfig())).init();
    project
}

fn set_status(cluster: &Cluster, path: &str, status: Value) {
    cluster.api.patch(&format!("{path}/status"), &json!({"status": status}));
}

#[test]
fn the_gate_waits_past_a_stale_ready_and_hands_on_the_new_endpoint() {
    let database = "/apis/example.com/v1/namespaces/default/databases/orders";
    let cluster = Cluster::start();
    define(&cluster, DATABASE_CRD);
    let reconcile = |generation: u8| {
        let (ready, endpoint) =
            (json!({"type": "Ready", "status": "True"}), format!("db-{generation}"));
        let status =
            json!({"observedGeneration": generation, "conditions": [ready], "endpoint": endpoint});
        set_status(&cluster, database, status);
    };
    let host = || cluster.api.get(&format!("{CONFIG_MAPS}/app"))["data"]["DATABASE_HOST"].clone();
    for cli in CLIS {
        let project = example("stale-ready", cli, &cluster);
        let mut apply = project.start_apply(&[]);
        apply.until_logged("it has no Ready condition");
        reconcile(1);
        apply.finish().succeeded();

        // After Ctrl-C the object needs no further change, and the gate must still wait for it.
        let stale = "its status is about generation 1, and the object is at 2";
        project.write("app_override.tf", if cli == "tofu" { CREATE_FIRST } else { "" });
        project.set("size", "large").save_plan(&[]).succeeded();
        let mut apply = project.start_apply(&["saved.tfplan"]);
        apply.until_logged(stale).interrupt();
        apply.finish().failed();
        let mut apply = project.start_apply(&[]);
        apply.until_logged(stale);
        assert_eq!(host(), "db-1");
        reconcile(2);
        apply.finish().succeeded();
        assert_eq!(host(), "db-2");

        project.plan().does_nothing();
        cluster.api.delete(database);
        cluster.api.delete(&format!("{CONFIG_MAPS}/app"));
    }
}

/// Takes the steps of the HCP Terraform operator, in its order, and sees the gates hold after each.
struct Operator<'a> {
    cluster: &'a Cluster,
    apply: Running,
}

impl Operator<'_> {
    /// Uploads the network's new generation, and runs it until it has this status.
    fn run_network(&mut self, generation: u8, status: &str) -> &mut Self {
        let network = format!("{OPERATOR}/modules/network");
        self.until_generation(&network, generation);
        set_status(self.cluster, &network, json!({"observedGeneration": generation, "run": null}));
        self.apply.until_logged("it has nothing at status.");
        let run = json!({"id": format!("run-{generation}"), "status": status});
        set_status(self.cluster, &network, json!({"run": run}));
        self
    }

    fn save_outputs(&mut self, generation: u8) -> &mut Self {
        let data = json!({"data": {"vpc_id": format!("vpc-{generation}")}});
        self.cluster.api.patch(&format!("{CONFIG_MAPS}/network-module-outputs"), &data);
        let output = json!({"output": {"runID": format!("run-{generation}")}});
        set_status(self.cluster, &format!("{OPERATOR}/modules/network"), output);
        self
    }

    /// Gives the variable that compute's next run gets.
    fn sync_workspace(&mut self, generation: u8) -> Value {
        let (workspace, compute) =
            (format!("{OPERATOR}/workspaces/compute"), format!("{OPERATOR}/modules/compute"));
        self.until_generation(&workspace, generation);
        self.apply.until_logged("kubernetes Workspace default/compute");
        let compute_generation =
            || self.cluster.api.get(&compute)["metadata"]["generation"].clone();
        assert_ne!(compute_generation(), generation, "compute ran before it had its variable");
        set_status(self.cluster, &workspace, json!({"observedGeneration": generation}));
        self.apply.finish().succeeded();
        assert_eq!(compute_generation(), generation);
        self.cluster.api.get(&workspace)["spec"]["terraformVariables"][0]["value"].clone()
    }

    fn until_generation(&mut self, path: &str, generation: u8) {
        let api = &self.cluster.api;
        self.apply.until(path, |_| api.get(path)["metadata"]["generation"] == generation);
    }
}

#[test]
fn compute_gets_the_outputs_of_this_run_and_a_failed_run_ends_the_wait() {
    let cluster = Cluster::start();
    define(&cluster, "tests/fixtures/kubernetes/operator-crds.yaml");
    cluster.api.create(CONFIG_MAPS, &json!({"metadata": {"name": "network-module-outputs"}}));
    for cli in CLIS {
        let project = example("operator-modules", cli, &cluster);
        let apply = |version: &str| Operator {
            cluster: &cluster,
            apply: project.set("network_version", version).start_apply(&[]),
        };
        assert_eq!(
            apply("1.0.0").run_network(1, "applied").save_outputs(1).sync_workspace(1),
            "vpc-1"
        );

        let failure = apply("2.0.0").run_network(2, "errored").apply.finish().failed();
        failure.says("The gate cannot open").says("status.run.status that \"fail_on\" lists");
        failure.never_says("compute_workspace: Modifying");

        // The failed run is still in the status, and the old VPC in the ConfigMap.
        let mut operator = apply("3.0.0");
        operator.apply.until_logged("its status is about generation 2");
        operator.run_network(3, "applied").apply.until_logged("is not the same as status.run.id");
        assert_eq!(operator.save_outputs(3).sync_workspace(2), "vpc-3");

        project.plan().does_nothing();
        for kind in ["modules", "workspaces"] {
            cluster.api.delete(&format!("{OPERATOR}/{kind}"));
        }
    }
}

#[test]
fn the_controller_and_its_cluster_stay_until_the_load_balancers_are_gone() {
    let services = "/api/v1/namespaces/kube-public/services";
    let controller = "/apis/apps/v1/namespaces/default/deployments/edge";
    let ingress = "/apis/networking.k8s.io/v1/namespaces/default/ingresses/shop";
    // The provider deletes a Deployment in the foreground, which takes the garbage collector.
    let cluster = Cluster::start().with_controllers("garbagecollector");
    let balancer = json!({
        "metadata": {
            "name": "shop",
            "labels": {"app.kubernetes.io/managed-by": "edge"},
            "finalizers": ["example.com/release"],
        },
        "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]},
    });
    for cli in CLIS {
        let project = example("load-balancers", cli, &cluster);
        project.apply();
        for change in ["-var=cluster_name=green", "-destroy"] {
            cluster.api.create(services, &balancer);
            let before = cluster.api.get(controller)["metadata"].clone();

            let mut apply = project.start_apply(&[change]);
            apply.until_logged("1 left: kube-public/shop: it exists");
            assert!(cluster.api.get(ingress).is_null());
            cluster.api.delete(&format!("{services}/shop"));
            apply.until_logged("it is being deleted, and example.com/release holds it");
            assert_eq!(cluster.api.get(controller)["metadata"], before);
            assert!(!apply.printed().contains("terraform_data.cluster: Destroying"));

            cluster
                .api
                .patch(&format!("{services}/shop"), &json!({"metadata": {"finalizers": null}}));
            apply.finish().succeeded().says("terraform_data.cluster: Destruction complete");
            assert_ne!(cluster.api.get(controller)["metadata"]["uid"], before["uid"]);
        }
    }
}
