//! No firing is lost without a diagnostic that names the dependent.

use fastrand::Rng;
use support::Project;

use super::{Ending, seeds, steps};

const TRIGGER: &str = "-replace=trigger_replace.t";

/// The child records `var.value` only when it is created, so it shows whether it missed a firing.
/// A gate can stop the apply before the trigger, and another between the trigger and the child.
fn main_tf(create_before_destroy: bool) -> String {
    format!(
        r#"variable "value" {{}}
        variable "timeout" {{}}
        resource "module_gate" "before" {{
          provider = trigger
          upstream = var.value
          timeout  = var.timeout
          file {{ path = "before" }}
        }}
        resource "trigger_replace" "t" {{
          triggers   = var.value
          depends_on = [module_gate.before]
        }}
        resource "module_gate" "between" {{
          provider = trigger
          upstream = trigger_replace.t.id
          timeout  = var.timeout
          file {{ path = "between" }}
        }}
        resource "trigger_replace" "child" {{
          triggers   = var.value
          depends_on = [module_gate.between]
          lifecycle {{
            ignore_changes        = [triggers]
            create_before_destroy = {create_before_destroy}
            replace_triggered_by  = [trigger_replace.t.id]
          }}
        }}
        resource "trigger_receipt" "r" {{
          trigger_id = trigger_replace.t.id
          dependents = {{ the_child = trigger_replace.child.id }}
        }}"#
    )
}

fn mishap(project: &Project, rng: &mut Rng) {
    let ending = Ending::random(rng);
    let target =
        rng.choice([None, None, Some("trigger_replace.t"), Some("module_gate.between")]).unwrap();
    let shut = rng.choice(["before", "between", "nothing"]).unwrap();
    println!("{ending:?} at {shut}, with the target {target:?}");
    let target = target.map(|target| format!("-target={target}"));
    let options = Vec::from_iter(target.as_deref());
    if project.set("timeout", ending.timeout()).save_plan(&options).success {
        project.set_file(shut, false);
        ending.apply_saved(project);
        project.set_file(shut, true);
    }
}

/// Applies everything, by one of the ways on if the receipt objects.
fn recover(project: &Project, rng: &mut Rng) {
    let refresh = if rng.u8(..4) == 0 { "-refresh=false" } else { "-refresh=true" };
    let applied = project.attempt(&["apply", "-auto-approve", refresh]);
    if applied.success {
        return;
    }
    applied.says("\"the_child\"");
    if rng.bool() {
        project.apply_with(&["-replace=trigger_replace.child"]);
        return;
    }
    if applied.contains("has left the state") {
        project.apply_with(&["-target=trigger_replace.t"]);
    }
    project.apply_with(&[TRIGGER]);
}

#[test]
fn no_firing_is_lost_in_silence() {
    for mut rng in seeds() {
        let project = Project::new(&main_tf(false));
        let mut value = 0;
        project
            .set_file("before", true)
            .set_file("between", true)
            .set("value", value)
            .set("timeout", "0s")
            .apply();
        for step in steps().step_by(3) {
            println!("step {step}");
            project.configure(&main_tf(rng.bool()));
            for round in 0..rng.u8(1..3) {
                value += i32::from(round == 0 || rng.bool());
                mishap(project.set("value", value), &mut rng);
            }
            recover(&project, &mut rng);
            assert_eq!(project.state("trigger_replace.child")["triggers"]["value"], value);
        }
        project.plan().does_nothing();
    }
}
