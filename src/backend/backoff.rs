//! Asks for a longer pause after each passing fault in a row. `probe::wait` does the pausing.

use std::time::Duration;

use async_trait::async_trait;

use super::{Reading, Source};
use crate::verdict::{Outlook, Shut, Verdict};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Backoff {
    source: Box<dyn Source>,
    pause: Duration,
}

impl Backoff {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self { source, pause: FIRST_PAUSE }
    }

    fn pace(&mut self, mut verdict: Verdict<Reading>) -> Verdict<Reading> {
        if let Err(Shut { outlook: Outlook::Busy(requested), .. }) = &mut verdict {
            *requested = self.pause.max(*requested);
            self.pause = LONGEST_PAUSE.min(self.pause * 2);
        } else {
            self.pause = FIRST_PAUSE;
        }
        verdict
    }
}

#[async_trait]
impl Source for Backoff {
    fn location(&self) -> String {
        self.source.location()
    }

    async fn read(&mut self) -> Verdict<Reading> {
        let verdict = self.source.read().await;
        self.pace(verdict)
    }

    async fn read_whole(&mut self) -> Verdict<Reading> {
        let verdict = self.source.read_whole().await;
        self.pace(verdict)
    }
}
