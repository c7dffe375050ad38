//! `check` on a large plan, against `jq length`, which only parses it.

use std::fs;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use support::tools;
use tempfile::NamedTempFile;

use crate::measure::{interleaved, milliseconds, row};

const RESOURCES: usize = 10_000;

pub fn against_jq() {
    let (plan, tenfold) = (write_plan(RESOURCES), write_plan(RESOURCES * 10));
    let check = |plan: &NamedTempFile| {
        let mut check = Command::new(tools::provider());
        check.arg("check").arg(plan.path());
        check
    };
    let jq = |plan: &NamedTempFile| {
        let mut jq = Command::new("jq");
        jq.arg("length").arg(plan.path());
        jq
    };
    let report = String::from_utf8(check(&plan).output().unwrap().stdout).unwrap();
    assert_eq!(report.matches("-replace=").count(), RESOURCES / 2, "each parent has five children");

    type Program = fn(&NamedTempFile) -> Command;
    let contenders: [(Program, _); 3] = [(check, &plan), (jq, &plan), (check, &tenfold)];
    let [ours, theirs, large] = interleaved(&contenders, 5, |(command, plan)| {
        milliseconds(|| _ = command(plan).stdout(Stdio::null()).status().unwrap())
    });
    let [our_mib, their_mib] = [check(&plan), jq(&plan)].map(peak_mib);
    let megabytes = plan.as_file().metadata().unwrap().len() / 1_000_000;
    row(
        &format!("`check` on {RESOURCES} resources ({megabytes} MB), a tenth of them replaced"),
        format!("{:.2}x the time of `jq length`", ours / theirs),
        format!("{ours:.0} ms, {theirs:.0} ms"),
    );
    row(
        "The same",
        format!("{:.2}x its memory", our_mib / their_mib),
        format!("{our_mib:.0} MiB, {their_mib:.0} MiB"),
    );
    row(
        &format!("`check` on {} against {RESOURCES} resources", RESOURCES * 10),
        format!("{:.1}x the time", large / ours),
        format!("{large:.0} ms, {ours:.0} ms"),
    );
}

fn peak_mib(mut command: Command) -> f64 {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak_kib = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib =
            line.map_or(peak_kib, |line| line.trim_end_matches("kB").trim().parse().unwrap());
        thread::sleep(Duration::from_millis(1));
    }
    peak_kib / 1024.0
}

/// Modules of ten: a replaced schema, five grants in it, and four bystanders that depend on it.
/// Every schema has the same name, in a database of its own, which is the hard case for an index.
fn write_plan(resources: usize) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let mut out = BufWriter::new(file.reopen().unwrap());
    let mut section = |opening: &str, entry: fn(Value, Value, bool) -> Value| {
        out.write_all(opening.as_bytes()).unwrap();
        for index in 0..resources {
            let (header, values) = resource(index);
            let separator = if index == 0 { "" } else { "," };
            write!(out, "{separator}{}", entry(header, values, index % 10 == 0)).unwrap();
        }
    };
    let saved = |mut entry: Value, values, is_parent: bool| {
        entry["values"] = values;
        entry["sensitive_values"] = json!({"options": [{}], "privileges": [false, false]});
        entry["depends_on"] =
            json!(if is_parent { None } else { Some(["module.app.sql_schema.r"]) });
        entry.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        entry
    };
    let change = |mut entry: Value, values, is_parent| {
        let actions = if is_parent { json!(["delete", "create"]) } else { json!(["no-op"]) };
        entry["change"] = json!({"actions": actions, "before": values, "after": values, "after_unknown": {"id": is_parent}});
        entry
    };
    let versions = r#""format_version":"1.2","terraform_version":"1.15.5","complete":true"#;
    section(&format!(r#"{{{versions},"planned_values":{{"root_module":{{"resources":["#), saved);
    section(r#"]}},"resource_changes":["#, change);
    section(r#"],"prior_state":{"values":{"root_module":{"resources":["#, saved);
    out.write_all(b"]}}}}").unwrap();
    out.flush().unwrap();
    file
}

fn resource(index: usize) -> (Value, Value) {
    let (database, place) = (format!("tenant_{}", index / 10), index % 10);
    let (kind, name) = match place {
        0 => ("sql_schema", "orders".to_owned()),
        1..=5 => ("sql_grant", format!("grant_{index}")),
        _ => ("sql_report", format!("report_{index}")),
    };
    let key = if place == 0 { String::new() } else { format!("[{place}]") };
    let address = format!("module.app[\"{database}\"].{kind}.r{key}");
    let values = json!({
        "id": format!("{database}.{name}"),
        "name": name,
        "database": database,
        "schema": if kind == "sql_grant" { "orders" } else { "public" },
        "arn": format!("arn:sql:eu-west-1:123456789012:{database}/{name}"),
        "region": "eu-west-1",
        "description": "Managed by Terraform",
        "privileges": ["SELECT", "INSERT"],
        "options": [{"mode": "strict", "limit": 100, "comment": null}],
        "enabled": true,
        "retention_days": 30,
        "timeouts": null,
    });
    (
        json!({"address": address, "mode": "managed", "type": kind, "name": "r", "provider_name": "example.com/vendor/sql"}),
        values,
    )
}
