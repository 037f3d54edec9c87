//! From a checkout to its package, installed in an empty folder.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::copy::{copy_checkout, files_below};
use super::installed_command::{InstalledCommand, PathMapping};
use super::runner::{Runner, Setback};
use super::{fresh, node, published, python, versions};
use crate::base::error::Error;
use crate::io::files;
use crate::io::workspace::{Package, Workspace, up_to_repository};
use crate::live::process::{Inheritance, Launch, Programs, shared_clone};
use crate::live::secrets::Secrets;
use crate::package::Ecosystem;
use crate::probe::{CommandFile, Delivery, FailedStep};

/// What users get of a project.
pub enum Artefact {
    Package(InstalledCommand),
    /// The project itself, where it is no package.
    FreshDependencies,
    Published(InstalledCommand),
}

/// The folder of an installation that has the copy of the repository.
pub const COPY: &str = "copy";

/// Dropping it deletes all that it made.
pub struct Installation {
    scratch: TempDir,
    pub launch: Launch,
    /// Each `prepublishOnly` that failed. What was built before is installed all the same.
    pub failed_scripts: Vec<FailedStep>,
    pub home: PathBuf,
    /// The folder of the installed commands.
    pub commands: PathBuf,
    /// `None` where no package is installed.
    pub command: Option<InstalledCommand>,
    /// The copies that were packed, the server's own last.
    packages: Vec<Package>,
    own: Package,
}

/// The repository, copied.
struct Duplicate {
    top: PathBuf,
    folder: PathBuf,
    packages: Vec<Package>,
}

impl Artefact {
    pub fn install(
        &self,
        workspace: &Workspace,
        checkout: &Launch,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Installation, Setback> {
        let scratch = files::private_folder()?;
        let mut home = scratch.path().join("home");
        std::fs::create_dir(&home).map_err(|error| files::unwritable(&home, error))?;
        let mut runner = Runner {
            programs,
            secrets,
            scratch: scratch.path(),
            inheritance: Inheritance::WithoutGit,
            failed_scripts: Vec::new(),
        };
        let own = workspace.package.clone();
        let mut packages = Vec::new();
        let mut commands = PathBuf::new();
        let mut launch = checkout.clone();
        let command = match self {
            Self::Package(command) => {
                packages = copy_packages(workspace, &mut runner)?.packages;
                commands =
                    install_packages(&mut runner, workspace, checkout, &packages, command, &home)?;
                Some(command.clone())
            }
            Self::Published(command) => {
                // Whoever has the name in the registry wrote this code, and its install scripts.
                runner.inheritance = Inheritance::Ordinary;
                let mut command = command.clone();
                commands =
                    published::install(&mut runner, workspace, checkout, &mut command, &home)?;
                Some(command)
            }
            Self::FreshDependencies => {
                let Duplicate { top, folder, .. } = copy_packages(workspace, &mut runner)?;
                launch = fresh::install(&mut runner, workspace, checkout, &top, &folder)?;
                home = folder.join(
                    workspace
                        .root
                        .folder
                        .strip_prefix(&top)
                        .unwrap_or(Path::new("")),
                );
                None
            }
        };
        if let Some(command) = &command {
            let places = PathMapping {
                repository: up_to_repository(&own.folder)
                    .find(|folder| folder.join(".git").exists())
                    .unwrap_or(&workspace.root.folder),
                package: &own.folder,
                installed: &installed_folder(&home, &own),
                home: &home,
                commands: &commands,
            };
            launch = command.launch(&launch, &places);
        }
        Ok(Installation {
            launch,
            failed_scripts: runner.failed_scripts,
            scratch,
            home,
            commands,
            command,
            packages,
            own,
        })
    }
}

/// Returns the folder of the installed commands.
fn install_packages(
    runner: &mut Runner<'_>,
    workspace: &Workspace,
    checkout: &Launch,
    packages: &[Package],
    command: &InstalledCommand,
    home: &Path,
) -> Result<PathBuf, Setback> {
    let manifest = &workspace.package.manifest;
    if manifest.ecosystem == Ecosystem::Npm {
        return node::install(runner, workspace, packages, home);
    }
    let environment = python::Environment::create(runner, checkout, manifest, home)?;
    python::install(runner, &environment, packages, &command.extras, home)?;
    Ok(environment.commands)
}

fn copy_packages(workspace: &Workspace, runner: &mut Runner<'_>) -> Result<Duplicate, Error> {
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
    let copy = runner.scratch.join(COPY);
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
    Ok(Duplicate {
        top: top.to_owned(),
        folder: copy,
        packages,
    })
}

/// Some builds take their version or their list of files from git. The others do without, so a
/// failure here is none.
fn share_history(repository: &Path, copy: &Path, runner: &mut Runner<'_>) -> Result<(), Error> {
    let (from, to) = (repository.display().to_string(), copy.display().to_string());
    let cloned = runner.try_run(&shared_clone(&from, &to), runner.scratch)?;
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
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Of the server's own package.
    pub fn version(&self) -> String {
        let versions = self.delivery().versions.remove(&self.own.manifest.name);
        versions
            .and_then(|mut versions| versions.pop_last())
            .unwrap_or_default()
    }

    /// The text in which the MCP registry looks for the name of the listing.
    pub fn mark_of_ownership(&self) -> String {
        let folder = installed_folder(&self.home, &self.own);
        let text = |path: &Path| files::read_text(path).ok().flatten().unwrap_or_default();
        if self.own.manifest.ecosystem == Ecosystem::Npm {
            let manifest: serde_json::Value = text(&folder.join("package.json"))
                .parse()
                .unwrap_or_default();
            return manifest["mcpName"].as_str().unwrap_or_default().to_owned();
        }
        text(&versions::metadata_of(&self.own.manifest.name, &folder).unwrap_or_default())
    }

    /// What was installed, to explain a failure with.
    pub fn delivery(&self) -> Delivery {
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
        let package = &self.own;
        if package.manifest.ecosystem == Ecosystem::Python {
            delivery.versions = versions::in_environment(&self.home.join(python::ENVIRONMENT));
            return delivery;
        }
        delivery.versions = versions::in_node_modules(&self.home);
        if let Some(command) = &self.command
            && let Some(file) = package.manifest.commands.get(&command.name)
            && !self.packages.is_empty()
        {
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
