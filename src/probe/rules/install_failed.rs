use super::call::literal;
use crate::base::sentence::sentence;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::package::Manifest;

pub static RULE: Rule = Rule::live(
    "install-failed",
    Level::Error,
    Explanation {
        summary: "The project can be packed, and its package installs in an empty folder.",
        detail: "Users have neither the lock file nor the development dependencies. Only `probe --packed` tries this. A registry that is down is no finding.",
        bad: r#""postinstall": "husky", where husky is a development dependency"#,
        good: r#""prepare": "husky""#,
    },
);

#[derive(Clone, Copy)]
pub enum PackingStep {
    Pack,
    Install,
}

pub struct FailedStep {
    pub step: PackingStep,
    pub program: String,
    pub last_lines: Vec<String>,
}

pub fn problem(failed: FailedStep) -> Problem {
    let (what, help) = match failed.step {
        PackingStep::Pack => (
            " could not pack the project",
            "It cannot be published. Fix what the end of the log shows",
        ),
        PackingStep::Install => (
            " could not install the package in an empty folder",
            "No user can install it, since they lack the lock file and the development dependencies. \
             Fix what the end of the log shows",
        ),
    };
    Problem::new("", sentence![literal(&failed.program), what], help)
        .with_details(failed.last_lines)
}

/// It was packed along, which hides that no registry has it. A warning, since a bundler may inline it.
pub fn private_sibling(sibling: &Manifest) -> Problem {
    let message = sentence![
        "The package needs ",
        literal(&sibling.name),
        ", which is private"
    ];
    let help = "Users cannot install what is not published. Publish it, or bundle it and make it a development dependency";
    Problem::new("", message, help).at_level(Level::Warning)
}
