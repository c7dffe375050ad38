//! Many probes tried by one command, each in a gate of its own.

use support::{Output, Project};

pub struct Trial {
    pub project: Project,
}

pub struct Tried {
    project: Project,
    printed: Output,
}

impl Trial {
    /// A gate for each name, which tries its probe blocks once.
    pub fn new(cases: &[(&str, String)]) -> Self {
        let gates = cases.iter().map(|(name, probes)| {
            format!(
                "resource \"module_gate\" \"{name}\" {{\nprovider = trigger\ntimeout = \"0s\"\n{probes}\n}}\n"
            )
        });
        Self { project: Project::new(&gates.collect::<String>()) }
    }

    pub fn run(self) -> Tried {
        let printed = self.project.start_apply(&[]).finish();
        Tried { project: self.project, printed }
    }
}

impl Tried {
    #[track_caller]
    pub fn open(&self, names: &[&str]) {
        for name in names {
            let gate = self.project.state(&format!("module_gate.{name}"));
            assert_eq!(gate["passed"], true, "{name} is shut:\n{}", self.errors(name));
        }
    }

    /// The errors about one gate, less the lines of configuration that the CLI quotes.
    #[track_caller]
    pub fn shut(&self, name: &str) -> Output {
        let text = self.errors(name);
        assert!(!text.is_empty(), "there is no error about {name}:\n{}", self.printed.text);
        Output { success: false, stdout: String::new(), text }
    }

    fn errors(&self, name: &str) -> String {
        let about = format!("with module_gate.{name},");
        let errors = self.printed.text.split("Error: ").filter(|error| error.contains(&about));
        let is_quoted = |line: &&str| {
            line.trim_start()
                .split_once(':')
                .is_some_and(|(number, _)| number.parse::<u32>().is_ok())
        };
        let lines = errors.flat_map(str::lines).filter(|line| !is_quoted(line));
        lines.collect::<Vec<_>>().join("\n")
    }
}
