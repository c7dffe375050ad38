//! Options, output and exit status.

use std::process::Command;

use serde_json::{Value, json};
use support::{Output, tools};

use crate::advice::check;
use crate::made_up::{MadeUp, database_and_schema};

fn plan() -> String {
    database_and_schema("sql_schema.orders")
        .with("sql_grant.connect[0]", json!({"id": "g", "database": "app", "password": "s3cr3t"}))
        .needing(&["sql_database.app"])
        .with("sql_report.daily", json!({"id": "r", "env": {"s3cr3t": "app"}}))
        .needing(&["sql_database.app"])
        .json()
        .to_string()
}

#[test]
fn the_report_names_children_and_both_cures() {
    let (status, output) = check(plan(), &[]);
    let expected = r#"sql_database.app will be replaced under the same name. The plan does not restore what lives in it:

  sql_grant.connect[0]    by its "database"
  sql_schema.orders       by its "database"

This time, apply and then apply again, or plan again with:
  -replace='sql_grant.connect[0]' -replace=sql_schema.orders

For good, add to each:
  lifecycle { replace_triggered_by = [sql_database.app.id] }

1 more may be affected; --all lists it.
"#;
    assert_eq!((status, output.stdout.as_str()), (2, expected));
}

#[test]
fn json_has_every_level_and_no_form_has_a_value() {
    let report: Value = check(plan(), &["--json"]).1.stdout.parse().unwrap();
    assert_eq!(report["format_version"], "1.0");
    assert_eq!(
        report["flags"],
        json!(["-replace=sql_grant.connect[0]", "-replace=sql_schema.orders"])
    );
    let possible = json!({
        "parent": "sql_database.app",
        "child": "sql_report.daily",
        "level": "possible",
        "argument": "env",
        "reason": "it refers to the parent, but may outlive it",
    });
    assert_eq!(report["findings"][1], possible);
    for option in ["--json", "--flags", "--all"] {
        let (status, output) = check(plan(), &[option]);
        output.never_says("s3cr3t").never_says("clerk");
        assert_eq!(status, 2);
    }
}

#[test]
fn possible_findings_count_only_with_all_and_ignored_ones_never() {
    let ignoring = ["--ignore", "sql_grant.connect", "--ignore=*_database:sql_sch*"];
    let (status, output) = check(plan(), &ignoring);
    output
        .says("1 may be affected; --all lists it.")
        .says("--ignore left out 2.")
        .never_says("-replace");
    assert_eq!(status, 0);

    let (status, output) = check(plan(), &[&ignoring[..], &["--all"]].concat());
    output.says("sql_report.daily by its \"env\"");
    assert_eq!(status, 2);

    let flags = check(plan(), &["--flags", "--ignore", "*[0]"]).1.stdout;
    assert_eq!(flags, "-replace=sql_schema.orders\n");
    assert_eq!(check(MadeUp::default().json().to_string(), &["--all"]).0, 0);
}

#[test]
fn the_plan_is_a_file_or_standard_input() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, plan()).unwrap();
    assert_eq!(check("", &[file.path().to_str().unwrap()]).0, 2);
    assert_eq!(check(plan(), &["-"]).0, 2);
    let (status, output) = check("", &["missing.json"]);
    output.says("Cannot read the plan: \"missing.json\"");
    assert_eq!(status, 1);
}

#[test]
fn a_wrong_option_exits_1_and_shows_the_right_ones() {
    for options in
        [&["--jsno"][..], &["--json", "--flags"], &["--ignore"], &["a", "b"], &["--all=1"]]
    {
        let (status, output) = check(plan(), options);
        output.says("Error: ").says("--ignore PATTERN");
        assert_eq!((status, output.stdout.as_str()), (1, ""), "{options:?}");
    }
}

#[test]
fn every_spelling_of_help_and_version_works() {
    let run = |words: &str| {
        Output::from(Command::new(tools::provider()).args(words.split(' ')).output().unwrap())
    };
    for words in
        ["--help", "-help", "-h", "install --help", "install -h", "check --help", "check -h"]
    {
        run(words).succeeded().says("terraform show -json plan | terraform-provider-trigger check");
    }
    for words in ["--version", "-version", "-V"] {
        run(words).succeeded().says(env!("CARGO_PKG_VERSION"));
    }
    for words in ["chekc", "--version 2", "install --force", "install -", "--debug now"] {
        run(words).failed().says("Usage:");
    }
}

#[test]
fn an_address_cannot_steer_a_terminal() {
    let plan = database_and_schema("sql_schema.s[\"\u{1b}[2J\n\0\u{202e}\"]").json().to_string();
    for options in [&[][..], &["--flags"]] {
        check(&plan, options).1.says(r#"-replace="#).says(r"u001b[2J").says("u202e");
        let printed = check(&plan, options).1.stdout;
        assert!(!printed.contains(['\u{1b}', '\0', '\u{202e}']), "{printed:?}");
    }
}
