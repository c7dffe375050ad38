//! No more members change than a batch allows, no batch follows an unfinished one, and from every
//! state the errors lead to an empty plan.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Map, Value};
use support::{Project, json};

use super::{Ending, seeds, steps};

/// A node is healthy while a file has the name of its value.
const MAIN: &str = r#"
    variable "value" {}
    variable "members" {}
    variable "batches" {}
    variable "paused" {}
    variable "timeout" {}
    variable "generation" {}
    variable "acknowledge" { default = null }
    resource "trigger_replace" "parent" { triggers = var.generation }
    resource "trigger_rollout" "r" {
      publish = tolist([var.value])[length(substr(trigger_replace.parent.id, 0, 0))]
      members = var.members
      batches = var.batches
      paused  = var.paused
    }
    resource "trigger_replace" "node" {
      for_each = toset(var.members)
      triggers = trigger_rollout.r.published[each.key]
    }
    resource "module_gate" "healthy" {
      provider = trigger
      for_each = toset(var.members)
      upstream = trigger_replace.node[each.key].id
      timeout  = var.timeout
      file { path = trigger_rollout.r.published[each.key] }
    }
    resource "trigger_checkpoint" "c" {
      progress    = trigger_rollout.r.progress
      acknowledge = var.acknowledge
      depends_on  = [module_gate.healthy]
    }"#;

const VALUES: [&str; 3] = ["v1", "v2", "v3"];

#[derive(Debug)]
struct Config {
    value: &'static str,
    members: BTreeSet<String>,
    /// The size of the first batch, and the percentage for the others.
    batches: (usize, usize),
    paused: bool,
    /// When it changes, the value is unknown at plan.
    generation: u32,
}

impl Config {
    fn mutate(&mut self, rng: &mut Rng) {
        self.paused = rng.u8(..5) == 0;
        match rng.u8(..12) {
            0..=2 => self.value = rng.choice(VALUES).unwrap(),
            3..=4 => {
                let name = rng.char('a'..='g').to_string();
                if !self.members.remove(&name) {
                    self.members.insert(name);
                }
            }
            5 => self.batches = (rng.usize(1..3), rng.choice([20, 50]).unwrap()),
            6 => self.generation += 1,
            _ => {}
        }
    }

    fn write(&self, project: &Project) {
        let batches = json!([self.batches.0, format!("{}%", self.batches.1)]);
        project
            .set("value", self.value)
            .set("members", json!(self.members))
            .set("batches", batches);
        project.set("paused", self.paused).set("generation", self.generation);
    }

    fn largest_batch(&self) -> usize {
        self.batches.0.max((self.members.len() * self.batches.1).div_ceil(100))
    }
}

/// The members that had a value and now have another.
fn changed(before: &Map<String, Value>, after: &Map<String, Value>) -> BTreeSet<String> {
    let changed =
        after.iter().filter(|(name, value)| before.get(*name).is_some_and(|old| old != *value));
    changed.map(|(name, _)| name.clone()).collect()
}

fn published(project: &Project) -> Map<String, Value> {
    project.state("trigger_rollout.r")["published"]["value"].as_object().unwrap().clone()
}

/// Does what each error says until nothing is left to do.
fn recover(project: &Project, config: &mut Config, rng: &mut Rng) {
    config.paused = false;
    config.write(project);
    for _ in 0..20 {
        let applied = project.attempt(&["apply", "-auto-approve"]);
        if applied.contains("No changes") {
            assert!(published(project).values().all(|value| value == config.value));
            return assert_eq!(project.state("trigger_rollout.r")["done"], true);
        }
        if applied.contains("acknowledge = ") && rng.bool() {
            project.set("acknowledge", applied.token("acknowledge"));
        } else if !applied.success {
            applied.says("paused = true");
            project.apply_with(&["-var=paused=true"]);
        }
    }
    panic!("it never ends");
}

#[test]
fn batches_stay_small_and_in_order() {
    for mut rng in seeds() {
        let members = ["a", "b", "c", "d", "e"].map(str::to_owned).into();
        let mut config =
            Config { value: "v1", members, batches: (1, 50), paused: false, generation: 0 };
        let project = Project::new(MAIN);
        config.write(&project);
        VALUES
            .iter()
            .fold(&project, |project, value| project.set_file(value, true))
            .set("timeout", "0s")
            .apply();
        // The value and the members of the latest batch, and whether an apply has succeeded since.
        let (mut rolling, mut latest, mut is_finished) = (config.value, BTreeSet::new(), true);

        for step in steps() {
            config.mutate(&mut rng);
            let (ending, is_broken) = (Ending::random(&mut rng), rng.u8(..4) == 0);
            println!("step {step}: {config:?} {ending:?}, broken {is_broken}");
            config.write(project.set("timeout", ending.timeout()));
            let before = published(&project);
            if !project.save_plan(&[]).success {
                if rng.u8(..3) == 0 {
                    recover(&project, &mut config, &mut rng);
                    (rolling, latest, is_finished) = (config.value, BTreeSet::new(), true);
                }
                continue;
            }
            let applied = ending.apply_saved(project.set_file(config.value, !is_broken));
            project.set_file(config.value, true);

            let batch = changed(&before, &published(&project));
            let is_repair = config.value != rolling && batch.is_subset(&latest);
            assert!(batch.len() <= config.largest_batch() || is_repair, "{batch:?}");
            assert!(batch.is_empty() || !config.paused, "{batch:?}");
            assert!(
                batch.is_empty() || is_finished || config.value != rolling,
                "{batch:?} after {latest:?}"
            );
            if !batch.is_empty() {
                (rolling, latest, is_finished) = (config.value, batch, false);
            }
            is_finished |= applied.success;
        }
        recover(&project, &mut config, &mut rng);
    }
}
