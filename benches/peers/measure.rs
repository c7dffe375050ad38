//! Clocks, `/proc`, and the table.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use support::{Project, tools};

pub fn row(work: &str, measured: String, detail: String) {
    println!("| {work} | {measured} | {detail} |");
}

/// An initialised root module that may use us, the null provider, or neither.
pub fn project(main: &str) -> Project {
    let project = Project::empty().with_cli(tools::tool("terraform")).without_shortcuts();
    project.use_mirrors(&[tools::tool("null-provider")]);
    // A provider that is only declared would still be started.
    if main.contains("trigger_") || main.contains("module_gate") {
        project.module(".", main);
    }
    project.configure(main).init();
    project
}

pub fn applied(project: Project) -> Project {
    project.apply();
    project
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

/// The median of each contender's samples. They take turns, so that drift hits all alike.
pub fn interleaved<T, const N: usize>(
    contenders: &[T; N],
    rounds: usize,
    sample: impl Fn(&T) -> f64,
) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..=rounds {
        for index in (0..N).map(|turn| (turn + round) % N) {
            samples[index].push(sample(&contenders[index]));
        }
    }
    samples.map(|mut samples| {
        samples.remove(0); // The warm-up.
        samples.sort_by(f64::total_cmp);
        samples[rounds / 2]
    })
}

pub fn plan_milliseconds(project: &Project) -> f64 {
    let mut plan = project.command(&["plan", "-detailed-exitcode"]);
    milliseconds(|| {
        assert!(plan.stdout(Stdio::null()).status().unwrap().success(), "the plan must be empty")
    })
}

/// The highest resident size of any provider process during one plan.
pub fn peak_provider_mib(project: &Project) -> f64 {
    let mut plan = project.command(&["plan"]).stdout(Stdio::null()).spawn().unwrap();
    let mut peak_kib: f64 = 0.0;
    while plan.try_wait().unwrap().is_none() {
        for status in children(plan.id())
            .iter()
            .filter_map(|pid| fs::read_to_string(format!("/proc/{pid}/status")).ok())
        {
            let peak = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok()
            });
            // Until it has called exec, a child is a copy of the CLI.
            peak_kib =
                peak_kib.max(peak.filter(|_| status.contains("terraform-provi")).unwrap_or(0.0));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    peak_kib / 1024.0
}

pub fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    lists.split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}

/// The user and system time of a process so far, in steps of 10 ms.
pub fn cpu_milliseconds(pid: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let fields = stat.rsplit(')').next().unwrap().split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * 10.0).sum()
}

/// Fills `src` with files of 20 KB, a hundred to a directory.
pub fn write_tree(project: &Project, files: usize) {
    for index in 0..files {
        project.write(
            format!("src/{}/{index}.txt", index / 100),
            format!("{index:019}\n").repeat(1000),
        );
    }
}
