//! The provider's executable.

fn main() -> std::process::ExitCode {
    terraform_provider_trigger::cli::run(std::env::args_os().skip(1))
}
