//! A rotation happens exactly when it was due at the last refresh, or its value has changed.

use jiff::{SignedDuration, Timestamp};
use support::{Project, json};

use super::{Ending, seeds, steps};

const MAIN: &str = r#"
    variable "value" {}
    variable "days" {}
    variable "paused" {}
    variable "timeout" {}
    variable "generation" {}
    resource "module_gate" "parent" {
      provider = trigger
      upstream = var.generation
      timeout  = var.timeout
      file { path = "healthy" }
    }
    resource "trigger_rotation" "r" {
      triggers = { value = tolist([var.value])[length(substr(module_gate.parent.id, 0, 0))] }
      every    = "${var.days}d"
      paused   = var.paused
      slots    = 2
    }
    resource "trigger_replace" "key" {
      count    = 2
      triggers = trigger_rotation.r.versions[count.index]
    }"#;

fn days(count: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * count)
}

#[test]
fn it_rotates_once_for_each_reason_and_renews_one_key() {
    for mut rng in seeds() {
        let project = Project::new(MAIN);
        let mut now: Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
        let (mut value, mut every, mut generation) = (0, 10, 0);
        project.set("value", value).set("days", every).set("paused", false).set("timeout", "0s");
        project
            .set("generation", generation)
            .set_file("healthy", true)
            .at(&now.to_string())
            .apply();
        let (mut version, mut recorded, mut rotated, mut due) =
            (1, (value, every), now, now + days(every));

        for step in steps() {
            match rng.u8(..6) {
                0 => value = rng.i32(0..3),
                1 => every = rng.choice([10, 20]).unwrap(),
                2 => generation += 1,
                _ => {}
            }
            let (paused, is_healthy, ending) =
                (rng.u8(..5) == 0, rng.u8(..3) > 0, Ending::random(&mut rng));
            now += days(rng.i64(0..6));
            println!(
                "step {step} at {now}: {value} every {every}, {generation}, paused {paused}, healthy {is_healthy}"
            );
            project
                .set("value", value)
                .set("days", every)
                .set("paused", paused)
                .set("generation", generation);
            project
                .set("timeout", ending.timeout())
                .at(&now.to_string())
                .save_plan(&[])
                .succeeded();
            let planned_due = if every == recorded.1 { due } else { rotated + days(every) };
            let rotates = !paused && (planned_due <= now || value != recorded.0);

            let keys = project.objects("trigger_replace.key");
            now += days(rng.i64(0..3));
            if ending
                .apply_saved(project.at(&now.to_string()).set_file("healthy", is_healthy))
                .success
            {
                (recorded.1, due) = (every, planned_due);
                if rotates {
                    let is_on_time = due <= now && now < due + days(every) / 10;
                    (version, recorded.0, rotated, due) =
                        (version + 1, value, now, if is_on_time { due } else { now } + days(every));
                }
            }

            let saved = project.state("trigger_rotation.r");
            assert_eq!(
                [&saved["version"], &saved["due_at"]],
                [&json!(version), &json!(due.to_string())]
            );
            let kept =
                project.objects("trigger_replace.key").into_iter().filter(|key| keys.contains(key));
            assert!(kept.count() >= 1, "both keys were renewed");
        }
    }
}
