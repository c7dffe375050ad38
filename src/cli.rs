//! The command line.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lexopt::{Arg, Parser, ValueExt};

use crate::check::{self, BadInput, Format, Options, Outcome};
use crate::provider::Provider;
use crate::{install, plugin};

const USAGE: &str = "\
This program is a Terraform and OpenTofu provider. Those tools start it themselves.

Usage:
  terraform-provider-trigger check [FILE] [OPTIONS]
      Name what a plan will leave behind. `check --help` lists the options. For example:
      terraform show -json plan | terraform-provider-trigger check
  terraform-provider-trigger install [DIR]
      Copy it to where `terraform init` and `tofu init` look, or into the mirror DIR.
  terraform-provider-trigger --debug
      Serve in the foreground, and print the TF_REATTACH_PROVIDERS that leads here.
  terraform-provider-trigger --version";

const CHECK_USAGE: &str = "\
Names the resources that will vanish with a replaced parent, and that the plan does not restore.

Usage:
  terraform plan -out=plan
  terraform show -json plan | terraform-provider-trigger check

Options:
  FILE              The plan's JSON. Without it, or with -, standard input is read.
  --json            Print every finding, and the flags, as JSON.
  --flags           Print only the flags, quoted for a shell or for TF_CLI_ARGS_plan.
  --all             List what may be affected too, and count it for the exit status.
  --ignore PATTERN  Leave out a child's address, or PARENT_TYPE:CHILD_TYPE. It takes *, and repeats.

It exits 0 with nothing to report, 2 with findings, and 1 on an error.";

/// As with `plan -detailed-exitcode`.
const HAS_FINDINGS: u8 = 2;

enum Command {
    Serve(plugin::Mode),
    Print(&'static str),
    Install(Option<PathBuf>),
    Check(Option<PathBuf>, Options),
}

/// Does what the arguments, which exclude the program's name, ask for.
pub fn run(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    parse(Parser::from_args(arguments)).and_then(execute).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "{error}");
        ExitCode::FAILURE
    })
}

fn parse(mut parser: Parser) -> io::Result<Command> {
    // Taken whole, because Go's spellings, such as `-debug`, would read as runs of letters.
    let first = parser.value().ok();
    let mut usage = USAGE;
    let command = match first.as_ref().map(|word| word.to_string_lossy()).as_deref() {
        None if plugin::was_started_by_cli() => Ok(Command::Serve(plugin::Mode::Child)),
        Some("--debug" | "-debug") => alone(parser, Command::Serve(plugin::Mode::Debug)),
        Some("--version" | "-version" | "-V") => alone(
            parser,
            Command::Print(concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"))),
        ),
        Some("--help" | "-help" | "-h") => alone(parser, Command::Print(USAGE)),
        Some("install") => parse_install(parser),
        Some("check") => {
            usage = CHECK_USAGE;
            parse_check(parser)
        }
        _ => return Err(io::Error::other(USAGE)),
    };
    command.map_err(|error| io::Error::other(format!("Error: {error}\n\n{usage}")))
}

fn alone(mut parser: Parser, command: Command) -> Result<Command, lexopt::Error> {
    parser.next()?.map_or(Ok(command), |extra| Err(extra.unexpected()))
}

fn parse_install(mut parser: Parser) -> Result<Command, lexopt::Error> {
    let command = match parser.next()? {
        None => Command::Install(None),
        Some(Arg::Long("help") | Arg::Short('h')) => Command::Print(USAGE),
        Some(Arg::Value(mirror)) if mirror != "-" => Command::Install(Some(mirror.into())),
        Some(other) => return Err(other.unexpected()),
    };
    alone(parser, command)
}

fn parse_check(mut parser: Parser) -> Result<Command, lexopt::Error> {
    let (mut file, mut options) = (None, Options::default());
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Long("help") | Arg::Short('h') => return Ok(Command::Print(CHECK_USAGE)),
            Arg::Long("json") if options.format != Format::Flags => options.format = Format::Json,
            Arg::Long("flags") if options.format != Format::Json => options.format = Format::Flags,
            Arg::Long("json" | "flags") => return Err("choose one of --json and --flags".into()),
            Arg::Long("all") => options.all = true,
            Arg::Long("ignore") => options.ignore.push(parser.value()?.string()?),
            Arg::Value(path) if file.is_none() => file = Some(path),
            other => return Err(other.unexpected()),
        }
    }
    Ok(Command::Check(file.filter(|file| file != "-").map(PathBuf::from), options))
}

fn execute(command: Command) -> io::Result<ExitCode> {
    match command {
        Command::Serve(mode) => plugin::serve(mode, Provider::default())?,
        Command::Print(text) => print(text)?,
        Command::Install(mirror) => print(&install::install(mirror.as_deref())?)?,
        Command::Check(file, options) => {
            let outcome = check_plan(file.as_deref(), &options).map_err(io::Error::other)?;
            print(&outcome.report)?;
            if outcome.has_findings {
                return Ok(ExitCode::from(HAS_FINDINGS));
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn check_plan(file: Option<&Path>, options: &Options) -> Result<Outcome, BadInput> {
    let json: Box<dyn io::Read> = match file {
        Some(path) => Box::new(
            File::open(path)
                .map_err(|error| io::Error::new(error.kind(), format!("{path:?}: {error}")))?,
        ),
        None if io::stdin().is_terminal() => return Err(BadInput::Terminal),
        None => Box::new(io::stdin().lock()),
    };
    check::check(json, options)
}

/// Unlike `println!`, this does not panic on a closed pipe.
fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}
