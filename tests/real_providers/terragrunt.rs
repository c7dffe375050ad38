//! The Terragrunt example, as its comment says.

use support::process::Running;
use support::proxy::Proxy;
use support::{Project, tools};

#[test]
fn units_come_up_in_order_and_go_down_only_in_reverse() {
    for cli in ["terraform", "tofu"] {
        let stack = Project::copy_of("examples/terragrunt").with_cli(tools::tool("terragrunt"));
        let _refuses_every_host = Proxy::start(&stack, &[]);
        stack
            .env("TG_TF_PATH", tools::tool(cli))
            .env("TG_NON_INTERACTIVE", "true")
            .env("TG_NO_AUTO_PROVIDER_CACHE_DIR", "true");

        let log = stack.path("provider.log");
        let mut command = stack.command(&["run", "--all", "apply"]);
        command.env("TF_LOG_PROVIDER", "DEBUG").env("TF_LOG_PATH", &log);
        let mut apply = Running::start(command, log);
        apply.until_logged("still waiting");
        assert!(!stack.path("compute/terraform.tfstate").exists());
        stack.write("ready", "");
        apply.finish().succeeded().says("trigger_replace.server: Creation complete");

        let alone = ["destroy", "--working-dir", "network", "-auto-approve"];
        for too_early in [&alone[..], &["run", "--all", "--", "plan", "-destroy"]] {
            stack.attempt(too_early).failed().says("The guard is shut").never_says("Destroying");
        }
        stack.run(&["run", "--all", "destroy"]).says("trigger_replace.vpc: Destruction complete");
    }
}
