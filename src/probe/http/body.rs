//! What the body of an answer must hold, and reading just enough of it to know.

use std::time::Duration;

use futures_util::TryStreamExt;
use regex::bytes::Regex;
use reqwest::Response;
use tokio::time::{Instant, timeout_at};

use super::json::Expectations;
use super::schema::{BODY_CONTAINS, BODY_MATCHES, JSON};
use crate::diagnostic::Diagnostic;
use crate::net::{self, BODY_LIMIT};
use crate::probe::output::quote;
use crate::value::Value;
use crate::verdict::{Shut, Verdict};

/// How often a body that has not ended is looked at. Each look starts from its beginning.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);

pub struct BodyChecks {
    contains: Option<String>,
    matches: Option<Regex>,
    json: Option<Expectations>,
}

impl BodyChecks {
    pub fn new(block: &Value) -> Result<Self, Diagnostic> {
        Ok(Self {
            contains: BODY_CONTAINS.read(block)?,
            matches: BODY_MATCHES.read(block)?,
            json: JSON.read(block)?.filter(|json| !json.0.is_empty()),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.contains.is_none() && self.matches.is_none() && self.json.is_none()
    }

    /// Reads into `body` until it ends, reaches the limit, or passes whatever may follow.
    pub async fn read(&self, response: Response, body: &mut Vec<u8>) -> Verdict {
        let mut chunks = net::chunks(response);
        let mut next_look = Instant::now() + LOOK_INTERVAL;
        while body.len() < BODY_LIMIT {
            if let Ok(chunk) = timeout_at(next_look, chunks.try_next()).await {
                let Some(chunk) = chunk? else { break };
                body.extend_from_slice(&chunk);
            } else if self.passes_already(body) {
                break;
            } else {
                next_look = Instant::now() + LOOK_INTERVAL;
            }
        }
        body.truncate(BODY_LIMIT);
        Ok(())
    }

    pub fn judge(&self, body: &[u8]) -> Verdict {
        let mismatch = |reason: &str, argument: &str| {
            Err(Shut::not_yet(reason).with_cure(format!(
                "If the service is up, compare \"{argument}\" with what it sends. Case and line \
                 breaks count."
            )))
        };
        if !self.has_text(body) {
            return mismatch("the body does not contain the expected text", BODY_CONTAINS.name());
        }
        if self.matches.as_ref().is_some_and(|pattern| !pattern.is_match(body)) {
            return mismatch("the body does not match the expected pattern", BODY_MATCHES.name());
        }
        match &self.json {
            Some(_) if body.len() >= BODY_LIMIT => {
                Err(Shut::not_yet("the body is 1 MiB or more, too large to read as JSON")
                    .with_cure("Ask for less, or check it with a command probe."))
            }
            Some(json) => json.judge(body),
            None => Ok(()),
        }
    }

    /// What is asked for, for `show_output`.
    pub fn expected(&self) -> String {
        let contains = self.contains.iter().map(|text| format!("the text {text:?}"));
        let matches = self.matches.iter().map(|pattern| format!("the pattern {pattern}"));
        let json = self.json.iter().flat_map(|json| &json.0);
        let json = json.map(|(path, expected)| format!("{path} = {expected:?}"));
        let lines: Vec<_> = contains.chain(matches).chain(json).collect();
        format!("Expected:\n{}", quote(&lines.join("\n")))
    }

    fn has_text(&self, body: &[u8]) -> bool {
        self.contains
            .as_ref()
            .is_none_or(|text| memchr::memmem::find(body, text.as_bytes()).is_some())
    }

    /// A match counts only once a whole character follows it: `^ok$` must not pass on the start of
    /// "okay". JSON is not known until it ends.
    fn passes_already(&self, start: &[u8]) -> bool {
        let is_settled = |pattern: &Regex| {
            let rest = pattern.shortest_match(start).and_then(|end| start.get(end..));
            rest.is_some_and(|rest| rest.len() >= 4 || rest.iter().any(u8::is_ascii))
        };
        self.json.is_none() && self.has_text(start) && self.matches.as_ref().is_none_or(is_settled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_body_passes_only_if_no_ending_could_undo_that() {
        for (pattern, start, passes) in [
            ("^ok$", &b"ok"[..], false),
            (r"ready\b", b"ready", false),
            (r"ready\b", b"ready\xc3", false),
            (r"ready\b", b"data: ready\n", true),
            ("(?m)^ok$", b"ok\n", true),
        ] {
            let checks = BodyChecks { contains: None, matches: pattern.parse().ok(), json: None };
            assert_eq!(checks.passes_already(start), passes, "{pattern} on {start:?}");
        }
    }
}
