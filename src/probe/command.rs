//! The `command` probe.

use std::collections::BTreeMap;
use std::path::PathBuf;

use async_trait::async_trait;

use super::{Kind, Probe};
use crate::process;
use crate::schema::{Argument, Block, Field, NestedBlock};
use crate::value::{Type, Value};
use crate::verdict::{Shut, Verdict};

pub const KIND: Kind = Kind {
    block: NestedBlock {
        name: "command",
        repeats: true,
        block: &Block {
            description: "Passes when a program exits with 0. It runs without a shell and its output \
                          is discarded. Whatever it started is ended when it exits, on timeout and \
                          on Ctrl-C. A program that cannot be started fails the gate at once.",
            attributes: &[ARGV.attribute, DIR.attribute, ENV.attribute],
            blocks: &[],
        },
    },
    target: |block| Value::List(vec![ARGV.of(block).clone(), DIR.of(block).clone()]),
    validate: |_| Ok(()),
    build: |block| {
        let env = ENV.read(block)?.unwrap_or_default();
        Ok(Box::new(CommandProbe { argv: ARGV.get(block)?, dir: DIR.read(block)?, env }))
    },
};

const ARGV: Field<Argv> =
    Field::required("argv", "The program and its arguments. Changing it re-arms the gate.");
const DIR: Field<PathBuf> =
    Field::optional("dir", "The working directory. Changing it re-arms the gate.");
const ENV: Field<BTreeMap<String, String>> =
    Field::optional("env", "Variables to add to the CLI's environment.").sensitive();

struct CommandProbe {
    argv: Argv,
    dir: Option<PathBuf>,
    env: BTreeMap<String, String>,
}

#[async_trait]
impl Probe for CommandProbe {
    fn subject(&self) -> String {
        // Nor may a command line, or a `NAME=secret`, be shown that was put here by mistake.
        let mut words = self.argv.program.split(|c: char| c.is_whitespace() || c == '=');
        format!("command {}", words.next().unwrap_or_default())
    }

    async fn check(&mut self) -> Verdict {
        let mut command = process::command(&self.argv.program);
        command.args(&self.argv.arguments).envs(&self.env);
        if let Some(dir) = &self.dir {
            if !dir.is_dir() {
                return Err(Shut::not_yet(format!(
                    "the directory {} does not exist",
                    dir.display()
                )));
            }
            command.current_dir(dir);
        }
        match process::status(command).await {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(Shut::not_yet(process::describe(status))),
            Err(error) => Err(Shut::hopeless(format!(
                "it cannot be started: {error}. There is no shell, so give each argument its own element"
            ))),
        }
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
