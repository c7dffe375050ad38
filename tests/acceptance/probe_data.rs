//! `data "trigger_probe"`, and the `window` probe.

use support::{Project, Reply, Server, json};

fn probe(blocks: &str) -> String {
    format!("data \"trigger_probe\" \"p\" {{\n{blocks}\n}}")
}

#[test]
fn a_shut_probe_is_a_value_that_holds_no_body() {
    let server = Server::start(|_| Reply::ok("hunter2"));
    let blocks = format!(
        "file {{ path = \"main.tf\" }}\nhttp {{\nurl = \"{}\"\nbody_contains = \"up\"\n}}",
        server.url("/")
    );
    let project = Project::applied(&probe(&blocks));

    let saved = project.state("data.trigger_probe.p");
    assert_eq!((&saved["passed"], saved["reasons"].as_array().unwrap().len()), (&json!(false), 1));
    assert!(
        saved["reasons"][0].as_str().unwrap().starts_with("http ")
            && !saved.to_string().contains("hunter2")
    );
    assert_eq!(server.requests().len(), 1);

    project.edit("\"up\"", "\"hunter\"").apply();
    let saved = project.state("data.trigger_probe.p");
    assert_eq!((&saved["passed"], &saved["reasons"]), (&json!(true), &json!([])));
    project
        .edit("body_contains = \"hunter\"", "show_output = true")
        .validate_fails()
        .says("Unsupported argument");
}

#[test]
fn a_hopeless_probe_is_an_error() {
    Project::new(&probe("command { argv = [\"./no-such-program\"] }"))
        .plan_fails()
        .says("Waiting would not help");
}

#[test]
fn a_window_says_when_it_next_opens() {
    let project = Project::new(
        r#"variable "opens" {}
        data "trigger_probe" "p" {
          window {
            opens     = [var.opens]
            duration  = "1h"
            time_zone = "Europe/Berlin"
            except    = ["2026-12-24/2027-01-02"]
          }
        }"#,
    );
    // No zone files are needed.
    project.env("TZDIR", "/nowhere");
    for (opens, now, reason) in [
        ("30 23 * * Sat", "2026-12-20T00:15:00+01:00", ""),
        (
            "30 23 * * Sat",
            "2026-12-26T23:45:00+01:00",
            "today is in \"except\"; it next opens on Sun 2027-01-03 at 00:00 CET (+01:00)",
        ),
        (
            "30 2 * * *",
            "2026-03-29T01:59:00+01:00",
            "it is closed; it next opens on Sun 2026-03-29 at 03:00 CEST (+02:00)",
        ),
        ("30 2 * * *", "2026-10-25T02:45:00+02:00", ""),
        (
            "30 2 * * *",
            "2026-10-25T02:45:00+01:00",
            "it is closed; it next opens on Mon 2026-10-26 at 02:30 CET (+01:00)",
        ),
        (
            "0 3 L feb *",
            "2028-02-28T03:30:00+01:00",
            "it is closed; it next opens on Tue 2028-02-29 at 03:00 CET (+01:00)",
        ),
    ] {
        project.set("opens", opens).at(now).apply().says("The clock is stopped");
        let expected =
            if reason.is_empty() { json!([]) } else { json!([format!("window: {reason}")]) };
        assert_eq!(project.state("data.trigger_probe.p")["reasons"], expected, "{opens} at {now}");
    }
    project.at("tomorrow").plan_fails().says("Invalid value for TRIGGER_FAKE_NOW");
}

#[test]
fn a_window_goes_by_the_real_clock() {
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).date();
    let days = format!("{}/{}", today.yesterday().unwrap(), today.tomorrow().unwrap());
    let project = Project::applied(&probe(&format!("window {{ except = [\"{days}\"] }}")));
    assert_eq!(project.state("data.trigger_probe.p")["passed"], false);
}

#[test]
fn a_mistyped_window_is_refused_at_validate_with_the_valid_form() {
    let project = Project::new(&probe(""));
    for (body, advice) in [
        ("opens = [\"0 0 22 * * SAT\"]\nduration = \"4h\"", "five fields"),
        ("opens = [\"0 0 31 4 *\"]\nduration = \"4h\"", "a day that never comes"),
        ("opens = [\"0 22 * * SAT\"]", "needs a \"duration\""),
        ("opens = []\nduration = \"4h\"", "would never open"),
        ("duration = \"4h\"", "needs \"opens\""),
        ("time_zone = \"CEST\"", "\"Europe/Berlin\""),
        ("except = [\"24.12.2026\"]", "such as \"2026-12-24\""),
    ] {
        project.configure(&probe(&format!("window {{\n{body}\n}}"))).validate_fails().says(advice);
    }
}
