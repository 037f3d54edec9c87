//! What a workflow must do to start a repository's servers. Paths start at the repository's root.

#[derive(Clone, Debug, PartialEq)]
pub enum WorkflowStep {
    Action {
        name: &'static str,
        inputs: Vec<(&'static str, String)>,
    },
    Shell {
        line: String,
        /// Empty for the root.
        folder: String,
    },
    /// What a person must fill in, since the repository does not show it.
    Marked(String),
}

impl WorkflowStep {
    pub fn action(name: &'static str, input: &'static str, value: impl Into<String>) -> Self {
        Self::Action {
            name,
            inputs: vec![(input, value.into())],
        }
    }
}

#[derive(Default)]
pub struct Workflow {
    pub steps: Vec<WorkflowStep>,
    /// Whether a server has a package or an image.
    pub is_packed: bool,
    pub is_published: bool,
    /// Whether a server is a project of npm or Python, whose dependencies can be resolved afresh.
    pub has_dependencies: bool,
    /// For a server that does not run on Linux.
    pub runner: Option<&'static str>,
    /// Whether a server starts in the sandbox, or may well do so.
    pub is_rehearsed: bool,
    /// The environment variables that the entries need a real value for.
    pub variables: Vec<String>,
    /// The names of the servers that are someone else's.
    pub vendors: Vec<String>,
}

impl Workflow {
    /// Servers share steps. Of two versions of one action, the first stays.
    pub fn add(&mut self, step: WorkflowStep) {
        let is_same = |known: &WorkflowStep| match (known, &step) {
            (WorkflowStep::Action { name: known, .. }, WorkflowStep::Action { name, .. }) => {
                known == name
            }
            _ => *known == step,
        };
        if !self.steps.iter().any(is_same) {
            self.steps.push(step);
        }
    }
}

/// GitHub keeps names that start with `GITHUB_` for itself.
pub fn secret_name(variable: &str) -> String {
    if variable.starts_with("GITHUB_") && variable != "GITHUB_TOKEN" {
        format!("MCP_{variable}")
    } else {
        variable.to_owned()
    }
}

/// The steps that make a clean checkout runnable, as lines for its root. Those that set the runner
/// up are left out, since these also run on a maintainer's machine.
pub fn build_lines(steps: &[WorkflowStep]) -> Vec<String> {
    let mut lines = Vec::new();
    for step in steps {
        let WorkflowStep::Shell { line, folder } = step else {
            continue;
        };
        if line.contains("$GITHUB_") || line.starts_with("command -v ") {
            continue;
        }
        // Only a runner is sure to have the short name.
        let line = line
            .strip_prefix("python ")
            .map_or(line.clone(), |rest| format!("python3 {rest}"));
        lines.push(match shlex::try_quote(folder) {
            Ok(quoted) if !folder.is_empty() => format!("cd {quoted} && {line}"),
            _ => line,
        });
    }
    lines
}
