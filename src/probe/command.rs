//! The `command` probe.

mod diagnosis;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use async_trait::async_trait;

use super::output::{self, Tail};
use super::{Context, Kind, Probe, Report};
use crate::blocking::Lanes;
use crate::process;
use crate::schema::{Argument, Block, Field, NestedBlock};
use crate::value::{Type, Value};
use crate::verdict::{Shut, Verdict};

pub const KIND: Kind = Kind {
    block: NestedBlock {
        name: "command",
        repeats: true,
        block: &Block {
            description: "Passes when a program exits with 0. It runs without a shell. Whatever it \
                          started is ended when it exits, on timeout and on Ctrl-C. A program that \
                          cannot be started is an error at once. Its target is `argv` and `dir`.",
            attributes: &[ARGV.attribute, DIR.attribute, ENV.attribute, SHOW_OUTPUT.attribute],
            blocks: &[],
        },
    },
    target: |block| Value::List(vec![ARGV.of(block).clone(), DIR.of(block).clone()]),
    expectations: &[],
    validate: |_| Ok(()),
    warn: |_| Vec::new(),
    build: |block| {
        Ok(Box::new(CommandProbe {
            argv: ARGV.get(block)?,
            dir: DIR.read(block)?,
            env: ENV.read(block)?.unwrap_or_default(),
            show_output: SHOW_OUTPUT.read(block)?.unwrap_or_default(),
            printed: Tail::default(),
        }))
    },
};

const ARGV: Field<Argv> = Field::required("argv", "The program and its arguments.");
const DIR: Field<PathBuf> = Field::optional("dir", "The working directory.");
const ENV: Field<BTreeMap<String, String>> =
    Field::optional("env", "Variables to add to the CLI's environment.").sensitive();
const SHOW_OUTPUT: Field<bool> = Field::optional(
    "show_output",
    "If true, a failure shows the last 2 KiB that the program printed, secrets included.",
);

static STATS: Lanes = Lanes::new(2);

struct CommandProbe {
    argv: Argv,
    dir: Option<PathBuf>,
    env: BTreeMap<String, String>,
    show_output: bool,
    /// From the last try. Without `show_output` it holds only stderr, to find a cure by.
    printed: Tail,
}

#[async_trait]
impl Probe for CommandProbe {
    fn subject(&self) -> String {
        // Nor may a command line, or a `NAME=secret`, be shown that was put here by mistake.
        let mut words = self.argv.program.split(|c: char| c.is_whitespace() || c == '=');
        format!("command {}", words.next().unwrap_or_default())
    }

    async fn check(&mut self, _: &Context) -> Report {
        self.ask().await.into()
    }

    fn unfinished(&self) -> Option<Shut> {
        Some(self.with_output(Shut::not_yet("it has not answered")))
    }
}

impl CommandProbe {
    async fn ask(&mut self) -> Verdict {
        self.printed = Tail::default();
        let mut command = process::command(&self.argv.program);
        command.args(&self.argv.arguments).envs(&self.env).stderr(Stdio::piped());
        if self.show_output {
            command.stdout(Stdio::piped());
        }
        if let Some(dir) = &self.dir {
            let path = dir.clone();
            if !STATS.run(move || path.metadata()).await.is_ok_and(|found| found.is_dir()) {
                return Err(Shut::not_yet(format!(
                    "the directory {} does not exist",
                    dir.display()
                )));
            }
            command.current_dir(dir);
        }
        match process::status(command, |chunk| self.printed.push(chunk)).await {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(self.with_output(diagnosis::failed(status, &self.printed.text()))),
            Err(error) => {
                let script = self.dir.clone().unwrap_or_default().join(&self.argv.program);
                let exists = STATS.run(move || script.metadata()).await.is_ok();
                Err(diagnosis::not_started(&error, &self.argv.program, exists))
            }
        }
    }

    fn with_output(&self, shut: Shut) -> Shut {
        shut.with_evidence(if self.show_output {
            self.printed.show("output")
        } else {
            output::hint("output")
        })
    }
}

struct Argv {
    program: String,
    arguments: Vec<String>,
}

impl Argument for Argv {
    fn ty() -> Type {
        Vec::<String>::ty()
    }

    fn parse(value: &Value) -> Result<Self, String> {
        let mut words = Vec::<String>::parse(value)?.into_iter();
        let program = words.next().filter(|program| !program.is_empty());
        let program = program
            .ok_or("It must start with a program, as in [\"pg_isready\", \"-h\", \"db\"].")?;
        Ok(Self { program, arguments: words.collect() })
    }
}
