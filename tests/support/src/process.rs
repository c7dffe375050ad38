//! Processes that run while a test does something else.

use std::fs;
use std::path::PathBuf;
use std::process::{self, Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::Output;

/// Waits for `condition`. The limit only keeps a broken test from hanging; it measures nothing.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A process in a group of its own, as a shell would start it. Dropping it kills the group.
pub struct Running {
    child: Child,
    printed: NamedTempFile,
    log: PathBuf,
}

impl Running {
    /// `log` is a file that the process writes, for [`Running::until_logged`].
    pub fn start(mut command: Command, log: PathBuf) -> Self {
        let printed = NamedTempFile::new().unwrap();
        let file = printed.as_file();
        command.stdout(file.try_clone().unwrap()).stderr(file.try_clone().unwrap());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Self { child: command.spawn().unwrap(), printed, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// What it has printed so far.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.printed).unwrap()).into_owned()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// Waits for `condition`, during which the process must keep running.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut condition: impl FnMut(&Self) -> bool) -> &mut Self {
        eventually(what, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let holds = condition(self);
            assert!(holds || !has_ended, "it ended before {what}:\n{}", self.finish().text);
            holds
        });
        self
    }

    /// Waits for `condition`, or for the process to end.
    #[track_caller]
    pub fn until_or_ended(&mut self, mut condition: impl FnMut(&Self) -> bool) {
        eventually("it ends or waits", || {
            self.child.try_wait().unwrap().is_some() || condition(self)
        });
    }

    #[track_caller]
    pub fn until_logged(&mut self, phrase: &str) -> &mut Self {
        self.until(&format!("it logged {phrase:?}"), |running| running.log().contains(phrase))
    }

    /// What Ctrl-C does in a terminal.
    pub fn interrupt(&self) {
        signal("INT", &format!("-{}", self.id()));
    }

    #[track_caller]
    pub fn finish(&mut self) -> Output {
        eventually("the process ends", || self.child.try_wait().unwrap().is_some());
        let stdout = self.printed().into_bytes();
        process::Output { status: self.child.wait().unwrap(), stdout, stderr: Vec::new() }.into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            signal("KILL", &format!("-{}", self.id()));
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

/// Sends a signal to a process, or to a group if `target` starts with a minus.
pub fn signal(name: &str, target: &str) {
    let _ = Command::new("bash").args(["-c", &format!("kill -s {name} -- {target}")]).output();
}

/// Whether a process exists and is not a zombie.
pub fn is_alive(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

/// A number from Linux's `/proc/PID/status`, such as `VmHWM` (in KiB) or `Threads`.
pub fn status_field(pid: u32, name: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// A provider started with `--debug`, so that a test can watch one process serve a whole command.
pub struct DebugProvider {
    process: Running,
}

impl DebugProvider {
    /// Starts the provider in `project`'s directory and environment, and attaches the project to it.
    pub fn attach(project: &crate::Project) -> Self {
        let (cli, printed) = (project.command(&[]), project.path("debug.out"));
        let mut command = Command::new("sh");
        command.args(["-c", "exec \"$0\" --debug >debug.out 2>&1"]).arg(crate::tools::provider());
        command.current_dir(project.path("")).env_clear();
        command.envs(cli.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let mut process = Running::start(command, printed);
        let announcement = process.until_logged("}'\n").log();
        let reattach = announcement.split('\'').nth(1).unwrap();
        project.env("TF_REATTACH_PROVIDERS", reattach);
        Self { process }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Leaves out the program's own pages: how much of a debug build is mapped is up to the kernel.
    pub fn peak_mib(&self) -> f64 {
        let [code, peak] = ["RssFile", "VmHWM"].map(|name| status_field(self.id(), name) as f64);
        (peak - code) / 1024.0
    }
}

impl Drop for DebugProvider {
    fn drop(&mut self) {
        self.process.interrupt();
        self.process.finish();
    }
}
