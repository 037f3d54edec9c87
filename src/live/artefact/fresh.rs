//! Installs a project that is no package on freshly resolved dependencies, in a copy of its checkout.

use std::fs;
use std::path::Path;

use super::installed_command::{MODULE_PATHS, put_first_on_path};
use super::python::{COMMANDS, ENVIRONMENT, Environment, with_extras};
use super::runner::{Runner, Setback};
use crate::io::files;
use crate::io::workspace::{Manager, Workspace, real_folder};
use crate::live::process::Launch;
use crate::package::{Ecosystem, extras_in};
use crate::probe::PackingStep;

const REQUIREMENTS: &str = "requirements.txt";

/// `copy` is a copy of the folder `top`. Returns the entry's command, moved there.
pub fn install(
    runner: &mut Runner<'_>,
    workspace: &Workspace,
    checkout: &Launch,
    top: &Path,
    copy: &Path,
) -> Result<Launch, Setback> {
    let moved = |path: &Path| {
        path.strip_prefix(top)
            .map_or(path.to_owned(), |rest| copy.join(rest))
    };
    let (root, own) = (
        moved(&workspace.root.folder),
        moved(&workspace.package.folder),
    );
    if let Some(lock_file) = workspace.lock_file.filter(|file| *file != REQUIREMENTS) {
        fs::remove_file(root.join(lock_file))
            .map_err(|error| files::unwritable(root.join(lock_file), error))?;
    }
    let manifest = &workspace.package.manifest;
    let mut launch = checkout.clone();
    launch.folder = moved(&real_folder(&checkout.folder)?);
    for word in &mut launch.words {
        *word = moved(Path::new(word)).display().to_string();
    }
    for name in MODULE_PATHS {
        launch.env.entry(name.to_owned()).or_default();
    }
    let commands = match manifest.ecosystem {
        Ecosystem::Npm => {
            for folder in [&root, &own] {
                // Most projects have none in one of the two.
                _ = fs::remove_dir_all(folder.join("node_modules"));
            }
            runner.run(
                PackingStep::Resolve,
                &[workspace.manager.program(), "install"],
                &root,
            )?;
            own.join("node_modules/.bin")
        }
        Ecosystem::Python => {
            install_python(runner, workspace, checkout, &root, &own)?;
            launch.env.insert(
                "VIRTUAL_ENV".into(),
                root.join(ENVIRONMENT).display().to_string(),
            );
            if launch.words[0].contains("venv/") {
                let program = Path::new(&launch.words[0]).file_name().unwrap_or_default();
                launch.words[0] = root
                    .join(ENVIRONMENT)
                    .join(COMMANDS)
                    .join(program)
                    .display()
                    .to_string();
            }
            root.join(ENVIRONMENT).join(COMMANDS)
        }
    };
    put_first_on_path(&commands, top, &mut launch.env);
    Ok(launch)
}

fn install_python(
    runner: &mut Runner<'_>,
    workspace: &Workspace,
    checkout: &Launch,
    root: &Path,
    own: &Path,
) -> Result<(), Setback> {
    let manifest = &workspace.package.manifest;
    let environment = Environment::create(runner, checkout, manifest, root)?;
    let extras = extras_in(&checkout.words, manifest);
    if workspace.manager == Manager::Poetry {
        // It takes the environment that it finds in the project.
        return runner.run(
            PackingStep::Resolve,
            &["poetry", "install", "--no-root"],
            own,
        );
    }
    if own.join(REQUIREMENTS).exists() && workspace.manager != Manager::Uv {
        return environment.install(runner, &["-r".into(), REQUIREMENTS.into()], own);
    }
    if manifest.is_buildable && workspace.manager != Manager::Uv {
        return environment.install(
            runner,
            &["--editable".into(), with_extras(".", &extras)],
            own,
        );
    }
    let mut words = vec!["uv", "sync"];
    words.extend(extras.iter().flat_map(|extra| ["--extra", extra]));
    runner.run(PackingStep::Resolve, &words, own)
}
