//! Finds the project behind a server's command.

use std::path::{Path, PathBuf};

use super::site::{StartSite, text_of};
use super::{compiled, node, python};
use crate::base::error::Result;
use crate::base::paths;
use crate::gate::StatedVersion;
use crate::io::workspace::{Package, Workspace, real_folder};
use crate::model::workflow::WorkflowStep;
use crate::package::{self, Ecosystem, EntryPoint, Manifest};

/// The runners have these, or the server's own project brings them.
const SHELLS: [&str; 4] = ["sh", "bash", "cmd", "make"];
const DATA_ENDINGS: [&str; 12] = [
    "json", "yaml", "yml", "toml", "ini", "env", "xml", "csv", "txt", "md", "db", "sqlite",
];
const DOWNLOADERS: [&str; 4] = ["npx", "bunx", "uvx", "pipx"];

/// Paths start at the repository's root.
#[derive(Default)]
pub struct Project {
    pub steps: Vec<WorkflowStep>,
    /// Whether the server is this repository's code.
    pub is_own: bool,
    pub version_file: Option<String>,
    /// The folder of its package, if that is published.
    pub package: Option<String>,
    /// Whether a manifest or a list of requirements names its dependencies.
    pub has_dependencies: bool,
    /// If its package does not run on Linux.
    pub runner: Option<&'static str>,
}

/// `folder` is where the command starts.
pub fn survey(command: &[String], folder: &Path, root: &Path) -> Result<Project> {
    let Some(start) = command
        .iter()
        .position(|word| word != "env" && !word.contains('='))
    else {
        return Ok(Project::default());
    };
    let site = &StartSite {
        command: &command[start..],
        folder: real_folder(folder)?,
        root,
    };
    if matches!(site.program(), "docker" | "podman") {
        return Ok(of_image(site));
    }
    let started = Package::started_by(site.command, &site.folder)?
        .filter(|package| package.folder.starts_with(root));
    let ecosystem = package::ecosystem_of(site.command);
    match (ecosystem, started) {
        (Some(ecosystem), started) if is_downloaded(site, started.as_ref()) => {
            downloaded(site, ecosystem, started)
        }
        (Some(_), Some(package)) => of_package(site, package),
        (Some(Ecosystem::Npm), None) => Ok(own(site, node::runtime(site), None)),
        (Some(Ecosystem::Python), None) => Ok(own(site, python::steps(site, None), None)),
        (None, _) => of_other_program(site),
    }
}

/// Whether the command fetches someone else's server by its name.
fn is_downloaded(site: &StartSite<'_>, package: Option<&Package>) -> bool {
    let second = site.command.get(1).map_or("", String::as_str);
    let is_downloader =
        DOWNLOADERS.contains(&site.program()) || ["dlx", "tool", "x"].contains(&second);
    let manifest = package
        .map(|package| package.manifest.clone())
        .unwrap_or_default();
    let entry_point = EntryPoint::of(site.command, &manifest).word;
    let first_operand = site.command[1..].iter().find(|word| !word.starts_with('-'));
    let runs_own_code = manifest.commands.contains_key(entry_point)
        || (!entry_point.is_empty() && site.is_in_clone(&site.folder.join(entry_point)))
        || first_operand.is_some_and(|word| word.starts_with('.'));
    (is_downloader && !runs_own_code)
        || site
            .command
            .iter()
            .take(2)
            .any(|word| is_installed_server(word))
}

/// A runner such as `node_modules/.bin/tsx` is none.
fn is_installed_server(word: &str) -> bool {
    word.contains("node_modules/") && !["tsx", "ts-node"].contains(&paths::file_name(word))
}

/// The project is installed only if it has that server among its dependencies.
fn downloaded(
    site: &StartSite<'_>,
    ecosystem: Ecosystem,
    package: Option<Package>,
) -> Result<Project> {
    let is_dependency = |package: &Package| {
        let manifest = &package.manifest;
        let mut names = manifest
            .dependencies
            .iter()
            .map(|dependency| &dependency.name)
            .chain(&manifest.development_dependencies);
        names.any(|name| site.command.contains(name))
            || site.command.iter().any(|word| is_installed_server(word))
    };
    let steps = match (ecosystem, package.filter(is_dependency)) {
        (Ecosystem::Npm, Some(package)) => node::installation(site, &Workspace::of(package)?),
        (Ecosystem::Npm, None) => node::runtime(site),
        (Ecosystem::Python, _) => python::runtime(site),
    };
    Ok(Project {
        steps,
        ..Project::default()
    })
}

fn of_image(site: &StartSite<'_>) -> Project {
    // An image without a registry or an owner in its name was most likely built here.
    let is_local = site
        .command
        .iter()
        .all(|word| !word.contains('/') || word.contains(":/") || word.contains('='));
    if is_local
        && site
            .nearest(&site.folder, &["Dockerfile", "Containerfile"])
            .is_some()
    {
        return own(
            site,
            vec![WorkflowStep::Marked(
                "Build the image that the server's command runs".into(),
            )],
            None,
        );
    }
    Project::default()
}

fn of_package(site: &StartSite<'_>, package: Package) -> Result<Project> {
    let workspace = Workspace::of(package)?;
    let Package { folder, manifest } = &workspace.package;
    let steps = match manifest.ecosystem {
        Ecosystem::Npm => node::steps(site, &workspace)?,
        Ecosystem::Python => python::steps(site, Some(&workspace)),
    };
    let mut project = own(
        site,
        steps,
        Some(folder.join(manifest.ecosystem.manifest_file())),
    );
    project.is_own |= manifest.commands.contains_key(site.program());
    project.has_dependencies = package::ecosystem_of(site.command).is_some();
    project.runner = runner_for(manifest);
    let entry_point = EntryPoint::of(site.command, manifest);
    let installs_server = match entry_point.installed_name(manifest) {
        Some(name) => !is_unrelated_script(site, entry_point.word, &manifest.commands[name]),
        None => false,
    };
    if installs_server && manifest.is_buildable && !manifest.is_private {
        let path = site.path_from_root(folder);
        project.package = Some(if path.is_empty() { ".".into() } else { path });
    }
    Ok(project)
}

/// `uv init` gives a project a command that prints a greeting, and a server is often a file beside it.
/// `target` is the command's function, such as `notes.cli:main`.
fn is_unrelated_script(site: &StartSite<'_>, script: &str, target: &str) -> bool {
    let Some(without_ending) = script.strip_suffix(".py") else {
        return false;
    };
    let module = target.split(['.', ':']).next().unwrap_or_default();
    let path = site.path_from_root(&site.folder.join(without_ending));
    let is_in_module = path.split('/').any(|part| part == module);
    let source = text_of(&site.folder.join(script));
    let imports_module = source
        .lines()
        .any(|line| module_imported_by(line) == Some(module));
    !is_in_module && !imports_module
}

/// The top-level module in a line of Python, such as `notes` in `from notes.app import run`.
fn module_imported_by(line: &str) -> Option<&str> {
    let statement = line.trim_start();
    let imported = statement
        .strip_prefix("from ")
        .or(statement.strip_prefix("import "))?;
    imported.split([' ', '.', ',']).next()
}

/// A binary, a script, or a command that a package installs.
fn of_other_program(site: &StartSite<'_>) -> Result<Project> {
    let program = site.program();
    let nearest_folder =
        |file: &str| Some(site.nearest(&site.folder, &[file])?.parent()?.to_owned());
    let mut packages = Vec::new();
    for ecosystem in [Ecosystem::Npm, Ecosystem::Python] {
        if let Some(folder) = nearest_folder(ecosystem.manifest_file()) {
            packages.extend(Package::at(&folder, ecosystem)?);
        }
    }
    if let Some(package) = packages
        .iter()
        .find(|package| package.manifest.commands.contains_key(program))
    {
        return of_package(site, package.clone());
    }
    let is_path = site.command[0].contains('/');
    if let Some(module) = nearest_folder("go.mod")
        .filter(|module| program == "go" || is_path || mentions(module, "go.mod", program))
    {
        return Ok(own(site, compiled::go(site, &module), None));
    }
    if let Some(folder) = nearest_folder("Cargo.toml")
        .filter(|folder| program == "cargo" || is_path || mentions(folder, "Cargo.toml", program))
    {
        return Ok(own(
            site,
            compiled::rust(site, &folder),
            Some(folder.join("Cargo.toml")),
        ));
    }
    if is_path || SHELLS.contains(&program) {
        if let Some(package) = packages.into_iter().next() {
            // The command does not show whether the package's own one starts the same server.
            return Ok(Project {
                package: None,
                ..of_package(site, package)?
            });
        }
        if nearest_folder("requirements.txt").is_some() {
            return Ok(own(site, python::steps(site, None), None));
        }
    }
    let step = match program {
        "deno" => WorkflowStep::action("denoland/setup-deno@v2", "deno-version", "v2.x"),
        _ => WorkflowStep::Marked(format!(
            "Install or build what {program} needs to start the server"
        )),
    };
    // An installed server that is given a file of settings or of data is still someone else's.
    let is_own_code = |pair: &[String]| {
        let (previous, word) = (&pair[0], &pair[1]);
        let ending = word.rsplit('.').next().unwrap_or_default();
        site.folder.join(word).is_file()
            && Path::new(word).is_relative()
            && !DATA_ENDINGS.contains(&ending)
            && (!previous.starts_with("--") || previous.contains('=') || program == "deno")
    };
    let names_own_file = (Path::new(&site.command[0]).is_relative()
        && site.folder.join(&site.command[0]).is_file())
        || site.command.windows(2).any(is_own_code);
    Ok(if names_own_file {
        own(site, vec![step], None)
    } else {
        Project {
            steps: vec![step],
            ..Project::default()
        }
    })
}

fn mentions(folder: &Path, manifest: &str, program: &str) -> bool {
    folder.join("cmd").join(program).is_dir() || text_of(&folder.join(manifest)).contains(program)
}

fn own(site: &StartSite<'_>, steps: Vec<WorkflowStep>, manifest: Option<PathBuf>) -> Project {
    let of_registry = site.folder.join("server.json");
    let has_version =
        |path: &PathBuf| StatedVersion::read(&path.to_string_lossy(), text_of(path)).is_ok();
    let version_file = manifest.into_iter().chain([of_registry]).find(has_version);
    Project {
        steps,
        is_own: !runs_code_from_elsewhere(site),
        version_file: version_file.map(|path| site.path_from_root(&path)),
        package: None,
        has_dependencies: package::ecosystem_of(site.command) == Some(Ecosystem::Python)
            && site.folder.join("requirements.txt").exists(),
        runner: None,
    }
}

/// That of this system, where the server has just started.
fn runner_for(manifest: &Manifest) -> Option<&'static str> {
    let lists = |system: &str| manifest.systems.iter().any(|listed| listed == system);
    let takes_linux = lists("linux")
        || (!lists("!linux")
            && manifest
                .systems
                .iter()
                .all(|listed| listed.starts_with('!')));
    match std::env::consts::OS {
        _ if takes_linux => None,
        "macos" => Some("macos-latest"),
        "windows" => Some("windows-latest"),
        _ => None,
    }
}

/// Whether its entry point is an installed command, a file outside the repository, or a module that no file here has.
fn runs_code_from_elsewhere(site: &StartSite<'_>) -> bool {
    let word = EntryPoint::of(site.command, &Manifest::default()).word;
    if site
        .command
        .windows(2)
        .any(|pair| pair[0] == "-m" && pair[1] == word)
    {
        let module = word.split('.').next().unwrap_or(word);
        let mut files = ignore::Walk::new(site.root).flatten();
        return !files.any(|file| file.path().file_stem().is_some_and(|stem| stem == module));
    }
    let is_installed_command = word.is_empty() && site.command[0].contains("venv/");
    let path = site.folder.join(word);
    is_installed_command
        || word.starts_with("${HOME}")
        || path
            .canonicalize()
            .is_ok_and(|real| !real.starts_with(site.root))
}
