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
        detail: "Users have neither the lock file nor the development dependencies. Only `probe --packed` and `--published` try this. A registry that is down is no finding.",
        bad: r#""postinstall": "husky", where husky is a development dependency"#,
        good: r#""prepare": "husky""#,
    },
);

#[derive(Clone, Copy, PartialEq)]
pub enum PackingStep {
    /// The script `prepublishOnly`.
    Build,
    /// That script, where the script `build` works by itself.
    BesideBuild,
    Pack,
    Install,
    /// Of a project that is no package.
    Resolve,
}

#[derive(Clone)]
pub struct FailedStep {
    pub step: PackingStep,
    pub program: String,
    pub last_lines: Vec<String>,
}

pub fn problem(failed: FailedStep) -> Problem {
    let (what, help) = match failed.step {
        PackingStep::Build => (
            " could not run the script prepublishOnly",
            "Publishing would stop there, and the files of an earlier build were probed. Fix what the end of the log shows",
        ),
        PackingStep::BesideBuild => (
            " could not run the script prepublishOnly, though the script build works",
            "Publishing would stop there, unless your release skips that script",
        ),
        PackingStep::Pack => (
            " could not pack the project",
            "It cannot be published. Fix what the end of the log shows",
        ),
        PackingStep::Resolve => (
            " could not install the dependencies without the lock file",
            "Their next update will fail too. Fix what the end of the log shows",
        ),
        PackingStep::Install => (
            " could not install the package in an empty folder",
            "No user can install it, since they lack the lock file and the development dependencies. \
             Fix what the end of the log shows",
        ),
    };
    let problem = Problem::new("", sentence![literal(&failed.program), what], help)
        .with_details(failed.last_lines);
    if failed.step == PackingStep::BesideBuild {
        return problem.at_level(Level::Warning);
    }
    problem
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
