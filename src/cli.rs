//! The command line.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::{install, plugin};

const USAGE: &str = "\
This program is a Terraform and OpenTofu provider. Those tools start it themselves.

Usage:
  terraform-provider-trigger install [DIR]
      Copy it to where `terraform init` and `tofu init` look, or into the mirror DIR.
  terraform-provider-trigger --debug
      Serve in the foreground, and print the TF_REATTACH_PROVIDERS that leads here.
  terraform-provider-trigger --version";

/// Does what the arguments, which exclude the program's name, ask for.
pub fn run(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.collect();
    let words: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let outcome = match words.as_slice() {
        [] if plugin::was_started_by_cli() => plugin::serve(plugin::Mode::Child),
        ["--debug" | "-debug"] => plugin::serve(plugin::Mode::Debug),
        ["--version" | "-version" | "-V"] => {
            print(concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")))
        }
        ["--help" | "-help" | "-h"] | ["install", "--help" | "-h"] => print(USAGE),
        ["install"] => install::install(None).and_then(|report| print(&report)),
        ["install", mirror] if !mirror.starts_with('-') => {
            install::install(arguments.last().map(Path::new)).and_then(|report| print(&report))
        }
        _ => Err(io::Error::other(USAGE)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

/// Unlike `println!`, this does not panic on a closed pipe.
fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}
