//! A trigger plans, and records, exactly what its settings say.

use std::fs;

use fastrand::Rng;
use serde_json::Value;
use support::Action::{self, Create, Replace, Update};
use support::{Project, json};

use super::{seeds, steps};
use crate::{CHILD, sha256};

/// One part of `triggers`.
#[derive(Clone, Copy, Debug, Default)]
struct Part {
    value: Option<&'static str>,
    /// It is unknown in a plan that replaces the parent.
    late: bool,
    sensitive: bool,
}

#[derive(Clone, Debug, Default)]
struct Config {
    /// Whether `triggers` is `main` itself, or an object of `main` and `noise`.
    bare: bool,
    main: Part,
    noise: Part,
    ignore_noise: bool,
    defer: bool,
    on_change: &'static str,
    approve: String,
    secret: Option<&'static str>,
    generation: u32,
}

#[derive(Debug, Default)]
struct Flags {
    replace: bool,
    target: bool,
    no_refresh: bool,
    saved: bool,
    /// The parent, which comes first, fails.
    fails: bool,
}

/// What the model believes is in state.
#[derive(Debug, Default)]
struct World {
    parent_generation: Option<u32>,
    trigger: Option<Recorded>,
    /// Once anything was sensitive, the CLI may plan updates of its own.
    was_sensitive: bool,
}

#[derive(Debug)]
struct Recorded {
    triggers: Value,
    secret: Option<&'static str>,
    id: Value,
}

impl Part {
    fn hcl(self) -> String {
        let mut hcl = format!("tostring({})", json!(self.value));
        if self.late {
            hcl = format!("tolist([{hcl}])[length(substr(module_gate.parent.id, 0, 0))]");
        }
        if self.sensitive { format!("sensitive({hcl})") } else { hcl }
    }

    fn mutate(&mut self, rng: &mut Rng) {
        match rng.u8(..4) {
            0 => self.late ^= true,
            1 => self.sensitive ^= true,
            _ => self.value = rng.choice([None, Some("a"), Some("b")]).unwrap(),
        }
    }
}

impl Config {
    fn mutate(&mut self, rng: &mut Rng, with_secret: bool) {
        match rng.u8(..14) {
            0..=2 => self.main.mutate(rng),
            3..=4 => self.noise.mutate(rng),
            5 => self.bare ^= true,
            6 => self.ignore_noise ^= true,
            7 => self.defer ^= true,
            8..=9 => self.on_change = rng.choice(["replace", "replace", "hold", "accept"]).unwrap(),
            10 if with_secret => self.secret = rng.choice([None, Some("x"), Some("y")]).unwrap(),
            10 => self.approve = self.hash(),
            _ => self.generation += 1,
        }
    }

    fn hcl(&self) -> String {
        let (main, noise) = (self.main.hcl(), self.noise.hcl());
        let triggers =
            if self.bare { main } else { format!("{{ main = {main}, noise = {noise} }}") };
        format!(
            r#"{CHILD}
            resource "module_gate" "parent" {{
              provider = trigger
              upstream = {generation}
              timeout  = "0s"
              file {{ path = "healthy" }}
            }}
            resource "trigger_replace" "t" {{
              depends_on  = [module_gate.parent]
              triggers    = {triggers}
              triggers_wo = {secret}
              ignore      = {ignore}
              on_unknown  = {on_unknown}
              on_change   = "{on_change}"
              approve     = "{approve}"
            }}
            resource "module_gate" "g" {{
              provider = trigger
              upstream = {triggers}
            }}"#,
            generation = self.generation,
            secret = json!(self.secret),
            ignore = json!(self.ignore_noise.then_some(["noise"])),
            on_unknown = json!(self.defer.then_some("defer")),
            on_change = self.on_change,
            approve = self.approve,
        )
    }

    /// `triggers`, with "?" for what is unknown.
    fn triggers(&self, parent_pending: bool) -> Value {
        let part =
            |part: Part| if part.late && parent_pending { json!("?") } else { json!(part.value) };
        if self.bare {
            part(self.main)
        } else {
            json!({"main": part(self.main), "noise": part(self.noise)})
        }
    }

    fn counted(&self, triggers: &Value) -> Value {
        let mut counted = if triggers.is_null() { json!({}) } else { triggers.clone() };
        if let Some(entries) = counted.as_object_mut() {
            entries.retain(|key, entry| !(entry.is_null() || self.ignore_noise && key == "noise"));
        }
        counted
    }

    fn hash(&self) -> String {
        sha256(self.counted(&self.triggers(false)).to_string())
    }
}

impl World {
    fn fires(&self, config: &Config, flags: &Flags) -> bool {
        let Some(recorded) = &self.trigger else { return false };
        let now = config.counted(&config.triggers(self.parent_pending(config)));
        let before = config.counted(&recorded.triggers);
        let unknown = now.to_string().contains('?');
        let known_part_differs = config.secret != recorded.secret
            || match (now.is_object(), before.is_object()) {
                (true, true) => {
                    ["main", "noise"].iter().any(|key| now[key] != "?" && now[key] != before[key])
                }
                _ => now != "?" && now != before,
            };
        flags.replace
            || match config.on_change {
                "accept" => false,
                "hold" => {
                    known_part_differs
                        && !unknown
                        && config.approve == config.hash()
                        && !flags.no_refresh
                }
                _ if config.defer => known_part_differs && !flags.no_refresh,
                _ => known_part_differs || unknown,
            }
    }

    fn parent_pending(&self, config: &Config) -> bool {
        self.parent_generation != Some(config.generation)
    }

    fn allowed_actions(&self, config: &Config, flags: &Flags) -> &'static [Option<Action>] {
        match self.trigger {
            None => &[Some(Create)],
            Some(_) if self.fires(config, flags) => &[Some(Replace)],
            Some(_) if config.on_change == "accept" || self.was_sensitive => &[None, Some(Update)],
            Some(_) => &[None],
        }
    }

    fn step(&mut self, project: &Project, config: &Config, flags: &Flags) {
        self.was_sensitive |= config.main.sensitive || config.noise.sensitive;
        let options = [
            (flags.replace, "-replace=trigger_replace.t"),
            (flags.target, "-target=module_gate.parent"),
            (flags.target, "-target=trigger_replace.t"),
            (flags.no_refresh, "-refresh=false"),
        ];
        let options: Vec<&str> =
            options.into_iter().filter_map(|(on, option)| on.then_some(option)).collect();
        let fires = self.fires(config, flags);

        let plan = project.configure(&config.hcl()).plan_with(&options);
        let action = plan.actions().get("trigger_replace.t").copied();
        assert!(
            self.allowed_actions(config, flags).contains(&action),
            "planned {action:?} for {self:?}\n{}",
            plan.text
        );
        let child = plan.actions().get("trigger_replace.child").copied();
        if !flags.target && child != Some(Create) {
            assert_eq!(child, fires.then_some(Replace), "{}", plan.text);
        }

        let fails = flags.fails && self.parent_pending(config);
        project.write("healthy", "");
        if fails {
            fs::remove_file(project.path("healthy")).unwrap();
        }
        let apply = if flags.saved {
            vec!["apply", "saved.tfplan"]
        } else {
            [&["apply", "-auto-approve"], &options[..]].concat()
        };
        let applied = project.attempt(&apply);
        assert_eq!(applied.success, !fails, "{}", applied.text);
        self.parent_generation = (!fails).then_some(config.generation);

        let saved = project.state("trigger_replace.t");
        let old = self.trigger.take();
        let configured = Recorded {
            triggers: config.triggers(false),
            secret: config.secret,
            id: saved["id"].clone(),
        };
        self.trigger = match old {
            _ if fails => old.filter(|_| !fires),
            Some(old) if fires => Some(configured).filter(|new| new.id != old.id),
            Some(old) if config.on_change == "accept" => {
                Some(Recorded { id: old.id, ..configured })
            }
            old => old.or(Some(configured)),
        };
        let or_empty =
            |triggers: &Value| if triggers.is_null() { json!({}) } else { triggers.clone() };
        let actual =
            (!saved.is_null()).then(|| (or_empty(&saved["triggers"]["value"]), &saved["id"]));
        assert_eq!(
            actual,
            self.trigger.as_ref().map(|recorded| (or_empty(&recorded.triggers), &recorded.id))
        );
    }
}

fn run(with_secret: bool) {
    for mut rng in seeds() {
        let (mut config, mut world) =
            (Config { on_change: "replace", ..Config::default() }, World::default());
        let project = Project::new(&config.hcl());
        for step in steps() {
            (0..rng.u8(1..5)).for_each(|_| config.mutate(&mut rng, with_secret));
            let mut one_in = |chances: u8| rng.u8(..chances) == 0;
            let flags = Flags {
                replace: one_in(10),
                target: one_in(8),
                no_refresh: one_in(5),
                saved: one_in(2),
                fails: one_in(6),
            };
            println!("step {step}: {config:?} {flags:?}");
            world.step(&project, &config, &flags);
        }
    }
}

#[test]
fn random_edits_plan_what_the_model_says() {
    run(false);
}

mod since_1_11 {
    #[test]
    fn random_edits_with_a_secret_plan_what_the_model_says() {
        super::run(true);
    }
}
