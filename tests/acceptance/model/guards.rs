//! Nothing that a guard protects is destroyed while the guard, as it was recorded, is shut.

use serde_json::Value;
use support::{Project, json};

use super::{Ending, seeds, steps};

#[derive(Debug, Default)]
struct Config {
    generation: u32,
    is_removed: bool,
    deny: bool,
    disabled: bool,
    refuses_at_plan: bool,
    /// Of something behind the guard, from which the guard and the database inherit it.
    create_before_destroy: bool,
}

impl Config {
    fn hcl(&self, timeout: &str) -> String {
        if self.is_removed {
            return String::new();
        }
        format!(
            r#"resource "trigger_replace" "database" {{ triggers = {} }}
            resource "trigger_guard" "g" {{
              protects = trigger_replace.database.id
              deny     = {}
              enabled  = {}
              wait     = {}
              timeout  = "{timeout}"
              file {{ path = "open" }}
            }}
            resource "trigger_replace" "user" {{
              depends_on = [trigger_guard.g]
              lifecycle {{ create_before_destroy = {} }}
            }}"#,
            self.generation,
            json!(self.deny.then_some("No.")),
            !self.disabled,
            !self.refuses_at_plan,
            self.create_before_destroy,
        )
    }
}

#[test]
fn nothing_is_destroyed_behind_a_shut_guard() {
    for mut rng in seeds() {
        let mut config = Config::default();
        let project = Project::applied(&config.hcl("0s"));
        for step in steps() {
            let mut one_in = |chances: u8| rng.u8(..chances) == 0;
            config = Config {
                generation: config.generation + u32::from(one_in(3)),
                is_removed: one_in(10),
                deny: one_in(6),
                disabled: one_in(6),
                refuses_at_plan: one_in(3),
                create_before_destroy: one_in(3),
            };
            let (open_at_plan, open_at_apply) = (!one_in(3), one_in(2));
            let options = [("-destroy", one_in(10)), ("-refresh=false", one_in(5))];
            let mut options: Vec<_> =
                options.into_iter().filter_map(|(option, on)| on.then_some(option)).collect();
            options.extend(
                (options.is_empty() && one_in(8)).then_some("-replace=trigger_replace.database"),
            );
            let ending = Ending::random(&mut rng);
            println!(
                "step {step}: {config:?} {options:?} {ending:?}, open {open_at_plan} then {open_at_apply}"
            );

            let guards = project.objects("trigger_guard.g");
            let planned = project
                .configure(&config.hcl(ending.timeout()))
                .set_file("open", open_at_plan)
                .save_plan(&options);
            if !planned.success {
                planned.says("To lift it");
                // Back to what is applied, so that a later step can lift the guard.
                config.generation = project.state("trigger_replace.database")["triggers"]["value"]
                    .as_u64()
                    .unwrap_or_default() as u32;
                continue;
            }
            ending.apply_saved(project.set_file("open", open_at_apply));

            let is_shut = |guard: &&Value| {
                guard["enabled"] == true && (!guard["deny"].is_null() || !open_at_apply)
            };
            let databases = project.objects("trigger_replace.database");
            for guard in guards.iter().filter(is_shut) {
                assert!(
                    databases.iter().any(|database| database["id"] == guard["protects"]["value"]),
                    "{guard}"
                );
            }
        }
    }
}
