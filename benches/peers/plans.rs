//! Wall-clock time, against the peers.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use support::tls::Authority;
use support::tools;

use crate::measure::{
    applied, interleaved, milliseconds, peak_provider_mib, plan_milliseconds, project, row,
    write_tree,
};

pub fn start_up() {
    let mut null = tools::tool("null-provider");
    while null.is_dir() {
        null = null.read_dir().unwrap().next().unwrap().unwrap().path();
    }
    let (certificate, sockets) = (Authority::default().pem(), tempfile::tempdir().unwrap());
    let handshake = |binary: &PathBuf| {
        let mut command = Command::new(binary);
        command
            .env("TF_PLUGIN_MAGIC_COOKIE", tools::MAGIC_COOKIE)
            .env("PLUGIN_PROTOCOL_VERSIONS", "5,6");
        command.env("PLUGIN_CLIENT_CERT", &certificate).env("TMPDIR", sockets.path());
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = None;
        let time = milliseconds(|| {
            let stdout = child.insert(command.spawn().unwrap()).stdout.take().unwrap();
            assert!(BufReader::new(stdout).lines().next().unwrap().unwrap().contains("|grpc|"));
        });
        child.map(|mut child| child.kill().and_then(|()| child.wait()).unwrap());
        time
    };
    let binaries = [tools::provider(), null];
    let [ours, null] = interleaved(&binaries, 101, handshake);
    row(
        "Spawn to handshake",
        format!("{:.2}x null", ours / null),
        format!("{ours:.1} ms, {null:.1} ms"),
    );
    let [ours, null] = binaries.map(|binary| binary.metadata().unwrap().len() as f64 / 1e6);
    row(
        "Size of the binary",
        format!("{:.2}x null", ours / null),
        format!("{ours:.1} MB, {null:.1} MB"),
    );
}

pub fn no_op_plans() {
    let peers = [
        ("trigger_replace", "triggers"),
        ("null_resource", "triggers"),
        ("terraform_data", "triggers_replace"),
        // The control: the same provider process, with 3 attributes in place of 10.
        ("trigger_receipt", "trigger_id = \"id\"\ndependents"),
    ];
    for (count, rounds) in [(1, 41), (300, 11), (1000, 7)] {
        let projects = peers.map(|(kind, argument)| {
            let body =
                format!("count = {count}\n{argument} = {{ key = \"value-${{count.index}}\" }}");
            applied(project(&format!("resource \"{kind}\" \"t\" {{\n{body}\n}}")))
        });
        let [ours, null, built_in, control] = interleaved(&projects, rounds, plan_milliseconds);
        let ratios = |time: f64| {
            format!("{:.2}x null, {:.2}x `terraform_data`", time / null, time / built_in)
        };
        row(
            &format!("No-op plan of {count}"),
            ratios(ours),
            format!("{ours:.0} ms, {null:.0} ms, {built_in:.0} ms"),
        );
        if count > 1 {
            row(
                &format!("Control: {count} of `trigger_receipt`"),
                ratios(control),
                format!("{control:.0} ms"),
            );
        }
        if count == 1000 {
            let [ours, null] = [&projects[0], &projects[1]].map(peak_provider_mib);
            row(
                "Peak memory in the plan of 1000",
                format!("{ours:.1} MiB"),
                format!("null: {null:.1} MiB"),
            );
        }
    }
}

pub fn hashing_files() {
    let projects = [
        "data \"trigger_files\" \"f\" { path = \"src\" }\noutput \"hash\" { value = data.trigger_files.f.hash }",
        "output \"hash\" { value = sha1(join(\"\", [for f in fileset(\"src\", \"**\") : filesha1(\"src/${f}\")])) }",
    ]
    .map(|main| {
        let project = project(main);
        write_tree(&project, 10_000);
        project.apply();
        project
    });
    let [ours, idiom] = interleaved(&projects, 9, plan_milliseconds);
    row(
        "Plan hashing 10,000 files of 20 KB",
        format!("{:.1}x faster than `filesha1`", idiom / ours),
        format!("{ours:.0} ms, {idiom:.0} ms"),
    );
}
