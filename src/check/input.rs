//! Reads a plan, and tells it from what people give by mistake.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use serde::Deserializer;
use serde_json::error::Category;

use super::change::Action;
use super::document::Document;
use super::plan::Plan;

const MAX_BYTES: u64 = 2 << 30;
const BUFFER_BYTES: usize = 64 << 10;
const ZIP_SIGNATURE: &[u8] = b"PK";

const CURE: &str = "Give it the JSON of a saved plan:

  terraform plan -out=plan
  terraform show -json plan | terraform-provider-trigger check";

/// Why there is no plan to check. None of these quotes the input.
#[derive(Debug, thiserror::Error)]
pub enum BadInput {
    /// Standard input is a keyboard.
    #[error("No file was named, and nothing is piped in. {CURE}")]
    Terminal,
    /// The file or the pipe failed.
    #[error("Cannot read the plan: {0}. {CURE}")]
    Unreadable(#[from] io::Error),
    /// There is no input at all.
    #[error("The input is empty, so the command that wrote it has probably failed. {CURE}")]
    Empty,
    /// It is what `plan -out` wrote, in clear or encrypted.
    #[error("This is the saved plan itself, which only the CLI can read. {CURE}")]
    SavedPlan,
    /// It is what `plan -json` printed.
    #[error("This is the log that `plan -json` prints, which has no values. {CURE}")]
    Log,
    /// It is a state file, or what `show -json` prints without a plan.
    #[error(
        "This is a state, not a plan. `show -json` prints that when it is given no file. {CURE}"
    )]
    State,
    /// It is some other JSON.
    #[error("This JSON is not a whole plan. {CURE}")]
    NotAPlan,
    /// Planning failed.
    #[error(
        "Planning failed, so this plan is incomplete. Fix the error that `plan` printed, and plan again."
    )]
    Errored,
    /// It has another major version.
    #[error(
        "This plan's format_version is not 1.x, the only one known here. Upgrade terraform-provider-trigger."
    )]
    Version,
    /// The JSON stops early.
    #[error(
        "The JSON is cut short. Run `terraform show -json` again, and see that the disk is not full."
    )]
    Truncated,
    /// It is not JSON, or not only JSON.
    #[error(
        "The input is not JSON at line {0}, column {1}. Is -json missing, or does a wrapper print \
         lines of its own? {CURE}"
    )]
    Syntax(usize, usize),
    /// It is over the limit.
    #[error("The JSON is over the limit of 2 GiB. Check a part of the plan, with -target.")]
    TooLarge,
    /// It is over the limit.
    #[error("Modules are nested over the limit of 40 deep. Call them from fewer levels.")]
    TooDeep,
}

pub fn read(input: impl Read) -> Result<Plan, BadInput> {
    read_up_to(MAX_BYTES, input)
}

fn read_up_to(max_bytes: u64, input: impl Read) -> Result<Plan, BadInput> {
    let mut text = DecodeReaderBytes::new(input).take(max_bytes + 1);
    let mut document = Document::default();
    let parsed = parse(BufReader::with_capacity(BUFFER_BYTES, &mut text), &mut document);
    if text.limit() == 0 {
        return Err(BadInput::TooLarge);
    }
    // What the first keys give away explains more than where parsing stopped.
    mistaken(&document).map_or(parsed, Err)?;
    incomplete(&document).map_or_else(|| Ok(Plan::new(document)), Err)
}

/// Takes the buffer by value, because the standard library reads bytes fast only from that.
fn parse(mut text: BufReader<impl Read>, document: &mut Document) -> Result<(), BadInput> {
    let head = text.fill_buf()?;
    if head.starts_with(ZIP_SIGNATURE) {
        return Err(BadInput::SavedPlan);
    }
    let mut json = serde_json::Deserializer::from_reader(text);
    let parsed = json.deserialize_map(&mut *document).and_then(|()| json.end());
    // The parser's own message may quote a secret.
    parsed.map_err(|error| match error.classify() {
        Category::Io => BadInput::Unreadable(error.into()),
        Category::Eof if error.column() == 0 && document.format_version.is_none() => {
            BadInput::Empty
        }
        Category::Eof => BadInput::Truncated,
        Category::Syntax if error.to_string().starts_with("recursion limit") => BadInput::TooDeep,
        Category::Data if document.format_version.is_some() => BadInput::NotAPlan,
        Category::Syntax | Category::Data => BadInput::Syntax(error.line(), error.column()),
    })
}

fn mistaken(document: &Document) -> Option<BadInput> {
    let major = document.format_version.as_ref().and_then(|version| version.split('.').next());
    if document.has("@level") {
        Some(BadInput::Log)
    } else if document.has("values") || document.has("lineage") {
        Some(BadInput::State)
    } else if document.has("encrypted_data") {
        Some(BadInput::SavedPlan)
    } else {
        major.filter(|major| *major != "1").map(|_| BadInput::Version)
    }
}

fn incomplete(document: &Document) -> Option<BadInput> {
    let mut actions = document.resource_changes.iter().map(|resource| resource.change.action);
    let lacks_state = document.prior_state.is_none() && actions.any(|it| it == Action::Replace);
    if document.errored {
        Some(BadInput::Errored)
    } else if document.format_version.is_none() || lacks_state {
        Some(BadInput::NotAPlan)
    } else if !document.has("planned_values") && !document.has("resource_changes") {
        // An empty state is shown as a version and nothing else.
        Some(BadInput::State)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_at_the_limit() {
        let plan = br#"{"format_version": "1.2", "planned_values": {}}"#.as_slice();
        assert!(read_up_to(plan.len() as u64, plan).is_ok());
        let endless = plan.chain(io::repeat(b' '));
        assert!(matches!(read_up_to(1000, endless), Err(BadInput::TooLarge)));
    }
}
