//! Every Terraform value goes through the provider and its state unchanged.

use support::Project;

use crate::{gate, sha256, trigger};

#[test]
fn a_10_mb_string_goes_through_over_tls() {
    let project =
        Project::new(&trigger("triggers = sensitive(file(\"big.txt\"))")).without_shortcuts();
    let big = "0123456789".repeat(1_000_000);
    project.write("big.txt", &big).apply();

    assert_eq!(project.state("trigger_replace.t")["hash"], sha256(format!("\"{big}\"")));
    project.run(&["plan"]).says("No changes");
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let nested = |levels| {
        trigger(&format!("triggers = sensitive({}1{})", "[".repeat(levels), "]".repeat(levels)))
    };
    let project = Project::applied(&nested(256));
    project.run(&["plan"]).says("No changes");
    project.configure(&nested(257)).plan_fails().says("nested more than 256 levels deep");
}

#[test]
fn an_infinite_number_is_refused_before_it_can_break_the_state() {
    Project::new(&trigger("triggers = [1 / 0]")).plan_fails().says("infinite number");
}

mod every_cli {
    use super::*;

    #[test]
    fn awkward_values_come_back_equal_and_plan_nothing() {
        let project = Project::applied(&format!(
            r#"{}
            variable "typed_null" {{
              type    = object({{ a = list(string) }})
              default = null
            }}
            locals {{
              awkward = {{
                numbers = [0, -1, 0.1, 0.75, 1 / 3, 9223372036854775807, 9223372036854775809, 1e100, 1e-100, 0.{digits}, {digits}]
                sets    = toset([toset([2, 1]), toset([])])
                tuple   = [true, "é\u0000\"", [], {{}}, null]
                nulls   = [var.typed_null, tostring(null), tolist([null]), tomap({{ a = null }})]
                late    = ["prefix-${{local.server_id}}", toset([local.server_id, "b"])]
              }}
            }}
            resource "trigger_replace" "t" {{ triggers = local.awkward }}
            output "unchanged" {{
              value = module_gate.g.upstream == local.awkward && trigger_replace.t.triggers == local.awkward
            }}"#,
            gate("upstream = local.awkward"),
            digits = "1234567890".repeat(10),
        ));
        assert_eq!(project.output("unchanged"), true);
        project.plan().does_nothing().says("No changes");
    }

    /// Each stands alone, since one that needs the CLI's leniency would win it for the rest.
    #[test]
    fn numbers_whose_precision_the_wire_loses_apply_and_plan_nothing() {
        let project = Project::applied(
            r#"locals {
              numbers = [
                9223372036854775808, pow(2, 70), pow(10, 30), pow(2, 60), -pow(2, 60), pow(2, -44),
                0.000000000931322574615478515625, 123456789012345.125, log(3, 2),
              ]
            }
            resource "trigger_replace" "t" {
              count    = length(local.numbers)
              triggers = local.numbers[count.index]
            }
            resource "module_gate" "g" {
              provider = trigger
              count    = length(local.numbers)
              upstream = local.numbers[count.index]
            }"#,
        );
        let (name, version) = project.cli_release();
        if name == "Terraform" && version.starts_with("1.8.") {
            // It rounds the first three, and then sees that they differ.
            let gates = ["module_gate.g[0]", "module_gate.g[1]", "module_gate.g[2]"];
            project.plan().does(&gates.map(|gate| (gate, support::Action::Update)));
        } else {
            project.plan().does_nothing();
        }
    }
}
