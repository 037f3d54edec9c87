//! From a checkout to its package, installed in an empty folder.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::copy::{copy_checkout, files_below};
use super::installed_command::{InstalledCommand, PathMapping};
use super::runner::{Runner, Setback};
use super::{node, python, versions};
use crate::base::error::Error;
use crate::io::files;
use crate::io::workspace::{Package, Workspace, up_to_repository};
use crate::live::process::{Launch, Programs};
use crate::live::secrets::Secrets;
use crate::package::Ecosystem;
use crate::probe::{CommandFile, Delivery, FailedStep};

/// Dropping it deletes all that it made.
pub struct Installation {
    _scratch: TempDir,
    pub launch: Launch,
    /// Each `prepublishOnly` that failed. What was built before is installed all the same.
    pub failed_scripts: Vec<FailedStep>,
    pub home: PathBuf,
    /// The copies that were packed, the server's own last.
    packages: Vec<Package>,
}

pub fn install(
    workspace: &Workspace,
    checkout: &Launch,
    command: &InstalledCommand,
    programs: &mut Programs,
    secrets: &Secrets,
) -> Result<Installation, Setback> {
    let scratch = files::private_folder()?;
    let home = scratch.path().join("home");
    std::fs::create_dir(&home).map_err(|error| files::unwritable(&home, error))?;
    let mut runner = Runner {
        programs,
        secrets,
        scratch: scratch.path(),
        failed_scripts: Vec::new(),
    };
    let packages = copy_packages(workspace, &mut runner)?;
    let commands = match workspace.package.manifest.ecosystem {
        Ecosystem::Npm => node::install(&mut runner, workspace, &packages, &home)?,
        Ecosystem::Python => python::install(&mut runner, checkout, &packages, &home)?,
    };
    let package = &workspace.package;
    let places = PathMapping {
        repository: up_to_repository(&package.folder)
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&workspace.root.folder),
        package: &package.folder,
        installed: &installed_folder(&home, package),
        home: &home,
        commands: &commands,
    };
    Ok(Installation {
        launch: command.launch(checkout, &places),
        failed_scripts: runner.failed_scripts,
        _scratch: scratch,
        home,
        packages,
    })
}

fn copy_packages(workspace: &Workspace, runner: &mut Runner<'_>) -> Result<Vec<Package>, Error> {
    let mut packages = workspace.siblings()?;
    packages.push(workspace.package.clone());
    // A build may read any file of its repository, such as a README or a shared tsconfig.json.
    let mut top = workspace.root.folder.as_path();
    let listed = runner.try_run(&["git", "ls-files", "--error-unmatch", "."], top)?;
    if listed.is_some_and(|run| run.has_succeeded) {
        top = up_to_repository(top).last().unwrap_or(top);
    }
    while let Some(parent) = top.parent()
        && packages
            .iter()
            .any(|package| !package.folder.starts_with(top))
    {
        top = parent;
    }
    let copy = runner.scratch.join("copy");
    if top.join(".git").exists() {
        share_history(top, &copy, runner)?;
    }
    copy_checkout(
        top,
        &copy,
        runner.scratch,
        workspace.package.manifest.ecosystem,
    )
    .map_err(|error| {
        Error::io(
            top,
            format!("cannot be copied, to pack it elsewhere: {error}"),
        )
    })?;
    for package in &mut packages {
        package.folder = copy.join(package.folder.strip_prefix(top).unwrap_or(Path::new("")));
    }
    Ok(packages)
}

/// Some builds take their version or their list of files from git. The others do without, so a
/// failure here is none.
fn share_history(repository: &Path, copy: &Path, runner: &mut Runner<'_>) -> Result<(), Error> {
    let (from, to) = (repository.display().to_string(), copy.display().to_string());
    let cloned = runner.try_run(
        &[
            "git",
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            &from,
            &to,
        ],
        runner.scratch,
    )?;
    if cloned.is_some_and(|run| run.has_succeeded) {
        runner.try_run(
            &["git", "--git-dir=.git", "remote", "remove", "origin"],
            copy,
        )?;
        runner.try_run(&["git", "--git-dir=.git", "read-tree", "HEAD"], copy)?;
    }
    Ok(())
}

impl Installation {
    /// What was installed, to explain a failure with.
    pub fn delivery(&self, command: &InstalledCommand) -> Delivery {
        let mut delivery = Delivery::default();
        for package in &self.packages {
            let installed = installed_folder(&self.home, package);
            let mut left_out = files_below(&package.folder);
            // Python's usual layout has a folder `src` that the wheel leaves out.
            left_out.retain(|file| {
                !installed.join(file).exists()
                    && !installed.join(file.trim_start_matches("src/")).exists()
            });
            delivery.left_out.extend(left_out);
        }
        let Some(package) = self.packages.last() else {
            return delivery;
        };
        if package.manifest.ecosystem == Ecosystem::Python {
            delivery.versions = versions::in_environment(&self.home.join(python::ENVIRONMENT));
            return delivery;
        }
        delivery.versions = versions::in_node_modules(&self.home);
        if let Some(file) = package.manifest.commands.get(&command.name) {
            let bytes = files::read(&installed_folder(&self.home, package).join(file))
                .ok()
                .flatten();
            let state = match bytes {
                None => CommandFile::Missing,
                Some(bytes) if bytes.starts_with(b"#!") => CommandFile::Script,
                Some(_) => CommandFile::WithoutShebang,
            };
            delivery.command_file = Some((file.trim_start_matches("./").to_owned(), state));
        }
        delivery
    }
}

fn installed_folder(home: &Path, package: &Package) -> PathBuf {
    match package.manifest.ecosystem {
        Ecosystem::Npm => home.join("node_modules").join(&package.manifest.name),
        Ecosystem::Python => versions::site_packages(&home.join(python::ENVIRONMENT)),
    }
}
