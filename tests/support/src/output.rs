//! What a command printed.

use std::process;

#[derive(Debug)]
pub struct Output {
    pub success: bool,
    pub stdout: String,
    /// Standard output and error together.
    pub text: String,
}

impl From<process::Output> for Output {
    fn from(output: process::Output) -> Self {
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        let text = format!("{stdout}\n{}", String::from_utf8_lossy(&output.stderr));
        Self::new(output.status.success(), stdout, text)
    }
}

impl Output {
    #[track_caller]
    pub fn new(success: bool, stdout: String, text: String) -> Self {
        let output = Self { success, stdout, text };
        // Whatever a test is about, none of these may ever appear.
        for disgrace in
            ["bug in the provider", "Provider produced", "panicked at", "Plugin did not respond"]
        {
            output.never_says(disgrace);
        }
        output
    }

    /// Whether `phrase` was printed, however the CLI wrapped and aligned it.
    pub fn contains(&self, phrase: &str) -> bool {
        let flatten = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        // The first test is far cheaper, and settles most cases.
        phrase.split_whitespace().all(|word| self.text.contains(word))
            && flatten(&self.text).contains(&flatten(phrase))
    }

    #[track_caller]
    pub fn says(&self, phrase: &str) -> &Self {
        assert!(self.contains(phrase), "expected {phrase:?} in:\n{}", self.excerpt());
        self
    }

    #[track_caller]
    pub fn never_says(&self, phrase: &str) -> &Self {
        assert!(!self.contains(phrase), "did not expect {phrase:?} in:\n{}", self.excerpt());
        self
    }

    /// The value in the line `argument = "..."` that an error offers to paste.
    #[track_caller]
    pub fn token(&self, argument: &str) -> String {
        let start = format!("{argument} = \"");
        let offered = self.says(&start).text.rsplit(&start).next().unwrap();
        offered.split('"').next().unwrap().to_owned()
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.success, "the command failed:\n{}", self.excerpt());
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(!self.success, "the command should have failed:\n{}", self.excerpt());
        self
    }

    fn excerpt(&self) -> String {
        let skipped = self.text.chars().count().saturating_sub(8000);
        self.text.chars().skip(skipped).collect()
    }
}
