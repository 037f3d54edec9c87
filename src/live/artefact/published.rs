//! Installs the newest release from its registry, as `npx` or `uvx` would.

use std::path::{Path, PathBuf};

use super::installed_command::InstalledCommand;
use super::node;
use super::python::{Environment, with_extras};
use super::runner::{Runner, Setback};
use crate::io::workspace::{Package, Workspace};
use crate::live::process::Launch;
use crate::package::{Ecosystem, default_command};
use crate::probe::FailedStep;

/// Returns the folder of the installed commands. `command` becomes the one that the release has.
pub fn install(
    runner: &mut Runner<'_>,
    workspace: &Workspace,
    checkout: &Launch,
    command: &mut InstalledCommand,
    home: &Path,
) -> Result<PathBuf, Setback> {
    let manifest = &workspace.package.manifest;
    if manifest.is_private {
        return Err(Setback::Unpublished);
    }
    let installed = match manifest.ecosystem {
        Ecosystem::Npm => node::install_in(
            runner,
            workspace,
            &[format!("{}@latest", manifest.name)],
            home,
        ),
        Ecosystem::Python => {
            let environment = Environment::create(runner, checkout, manifest, home)?;
            environment
                .install(
                    runner,
                    &[with_extras(&manifest.name, &command.extras)],
                    home,
                )
                .map(|()| environment.commands)
        }
    };
    let commands = match installed {
        Err(Setback::Failed(failed)) if is_unknown(&manifest.name, &failed) => {
            return Err(Setback::Unpublished);
        }
        other => other?,
    };
    if let Some(Package {
        manifest: released, ..
    }) = Package::at(
        &home.join("node_modules").join(&manifest.name),
        Ecosystem::Npm,
    )? {
        // Someone else may have taken the name.
        if let (Some(own), Some(theirs)) = (&manifest.repository, &released.repository)
            && repository_name(own) != repository_name(theirs)
            && released
                .commands
                .keys()
                .all(|name| !manifest.commands.contains_key(name))
        {
            return Err(Setback::Unpublished);
        }
        if !released.commands.contains_key(&command.name)
            && let Some(other) = default_command(&released)
        {
            other.clone_into(&mut command.name);
        }
    }
    Ok(commands)
}

/// By how npm, uv and pip say it. They say the same of a missing dependency, with that one's name.
fn is_unknown(name: &str, failed: &FailedStep) -> bool {
    let log = Vec::from_iter(
        failed
            .last_lines
            .iter()
            .flat_map(|line| line.split_whitespace()),
    )
    .join(" ");
    let signs = [
        format!("'{name}@latest'"),
        format!("Because {name} was not found in the package registry"),
        format!("there are no versions of {name} "),
        format!("requirement {name} (from versions: none)"),
    ];
    let without_extras = regex_lite::Regex::new(r"\[[\w,-]+\]")
        .expect("the pattern is valid")
        .replace_all(&log, "");
    signs.iter().any(|sign| without_extras.contains(sign))
}

fn repository_name(address: &str) -> String {
    let parts = Vec::from_iter(address.trim_end_matches(".git").rsplit(['/', ':']).take(2));
    parts.join("/").to_lowercase()
}
