//! The steps for a project of uv, Poetry or pip.

use std::path::{Path, PathBuf};

use pep440_rs::{Version, VersionSpecifiers};

use super::site::{StartSite, shell_word, text_of};
use crate::base::paths;
use crate::io::workspace::{Manager, Workspace};
use crate::model::workflow::WorkflowStep;
use crate::package::{Manifest, extras_in};

const SETUP_UV: WorkflowStep = WorkflowStep::Action {
    name: "astral-sh/setup-uv@v7",
    inputs: Vec::new(),
};
const SETUP_PYTHON: &str = "actions/setup-python@v6";
/// The very newest comes late, since many packages have no wheel for it yet.
const PYTHON_3_MINORS: [u64; 6] = [13, 12, 14, 11, 10, 9];
const USUAL_ENVIRONMENT: &str = ".venv";

/// For a command that needs no project, such as `uvx some-server`.
pub fn runtime(site: &StartSite<'_>) -> Vec<WorkflowStep> {
    match site.program() {
        "uv" | "uvx" => vec![SETUP_UV],
        _ => vec![setup_python(site, &site.folder, None)],
    }
}

/// `workspace` is `None` for a project without a `pyproject.toml`.
pub fn steps(site: &StartSite<'_>, workspace: Option<&Workspace>) -> Vec<WorkflowStep> {
    let is_run_by_uv = matches!(site.program(), "uv" | "uvx");
    let Some(workspace) = workspace else {
        return if is_run_by_uv {
            with_uv_alone(site)
        } else {
            with_pip(site, None)
        };
    };
    let Workspace { package, root, .. } = workspace;
    // pip cannot install only the dependencies of a project that is no package.
    let needs_uv = workspace.manager == Manager::Pip
        && workspace.lock_file.is_none()
        && !package.manifest.is_buildable;
    if workspace.manager == Manager::Poetry || site.program() == "poetry" {
        with_poetry(site, workspace)
    } else if workspace.manager == Manager::Uv || is_run_by_uv || needs_uv {
        let mut steps = vec![
            SETUP_UV,
            site.shell(sync_line(site, &package.manifest), &package.folder),
        ];
        if !is_run_by_uv {
            steps.extend(put_on_path(site, &root.folder));
        }
        steps
    } else {
        with_pip(site, Some(workspace))
    }
}

fn sync_line(site: &StartSite<'_>, manifest: &Manifest) -> String {
    let extras = extras_in(site.command, manifest);
    extras.iter().fold("uv sync".into(), |line, extra| {
        format!("{line} --extra {}", shell_word(extra))
    })
}

/// `uv run` uses the environment that it finds, and a script may name its own dependencies.
fn with_uv_alone(site: &StartSite<'_>) -> Vec<WorkflowStep> {
    let mut steps = vec![SETUP_UV];
    if site.folder.join("requirements.txt").exists() {
        steps.push(site.shell(
            "uv venv && uv pip install -r requirements.txt",
            &site.folder,
        ));
    }
    steps
}

fn with_poetry(site: &StartSite<'_>, workspace: &Workspace) -> Vec<WorkflowStep> {
    let folder = &workspace.package.folder;
    let lock = workspace.lock_text();
    let writer = lock
        .lines()
        .next()
        .and_then(|header| header.split_once("by Poetry ")?.1.split(' ').next());
    let is_version = |text: &&str| text.parse::<Version>().is_ok();
    let poetry = writer
        .filter(is_version)
        .map_or("poetry".into(), |version| format!("poetry=={version}"));
    let flag = if workspace.package.manifest.commands.is_empty() && !has_modules(workspace) {
        " --no-root"
    } else {
        ""
    };
    let mut settings = String::from("POETRY_VIRTUALENVS_IN_PROJECT=true");
    if writer.is_none_or(|version| version.starts_with("1.")) {
        // Poetry 1 would take the Python that pipx installed it with.
        settings += " POETRY_VIRTUALENVS_PREFER_ACTIVE_PYTHON=true";
    }
    let mut steps = vec![
        setup_python(site, folder, workspace.package.manifest.runtime.as_deref()),
        site.shell(
            format!("command -v poetry || pipx install {poetry}"),
            site.root,
        ),
        site.shell(format!("{settings} poetry install{flag}"), folder),
    ];
    if site.program() != "poetry" {
        steps.extend(put_on_path(site, folder));
    }
    steps
}

/// Whether it has more than a script, and so must be installed itself.
fn has_modules(workspace: &Workspace) -> bool {
    let folder = &workspace.package.folder;
    folder.join("src").is_dir()
        || folder
            .join(workspace.package.manifest.name.replace('-', "_"))
            .is_dir()
}

fn with_pip(site: &StartSite<'_>, workspace: Option<&Workspace>) -> Vec<WorkflowStep> {
    let manifest = workspace.map(|workspace| &workspace.package.manifest);
    let folder = workspace.map_or(&site.folder, |workspace| &workspace.package.folder);
    let mut steps = vec![setup_python(
        site,
        folder,
        manifest.and_then(|manifest| manifest.runtime.as_deref()),
    )];
    let named = site.command[0]
        .split_once("/bin/")
        .map(|(environment, _)| environment);
    let environment = match named.filter(|path| Path::new(path).is_relative()) {
        Some(path) => paths::normalized(&site.path_from_root(&site.folder), path),
        None => None,
    };
    let environment = environment.unwrap_or(site.path_from_root(&folder.join(USUAL_ENVIRONMENT)));

    let mut wanted = Vec::new();
    let requirements = site.nearest(folder, &["requirements.txt"]);
    // Its relative paths start at its own folder.
    let start = requirements
        .as_deref()
        .and_then(Path::parent)
        .unwrap_or(folder);
    if requirements.is_some() {
        wanted.push("-r requirements.txt".to_owned());
    }
    let is_package =
        folder.join("setup.py").exists() || manifest.is_some_and(|manifest| manifest.is_buildable);
    if is_package {
        let own = Path::new(".").join(folder.strip_prefix(start).unwrap_or(folder));
        wanted.push(format!(
            "--editable {}",
            shell_word(own.to_string_lossy().trim_end_matches('/'))
        ));
    }
    let python = "../".repeat(Path::new(&site.path_from_root(start)).components().count())
        + &environment
        + "/bin/python";
    steps.push(site.shell(
        format!("python -m venv {}", shell_word(&environment)),
        site.root,
    ));
    if wanted.is_empty() {
        steps.push(WorkflowStep::Marked("Install what the server imports, if anything. No requirements.txt or pyproject.toml names it".into()));
    } else {
        steps.push(site.shell(
            format!(
                "{} -m pip install {}",
                shell_word(&python),
                wanted.join(" ")
            ),
            start,
        ));
    }
    if named.is_none() {
        steps.push(site.shell(path_line(&environment), site.root));
    }
    steps
}

/// `folder` holds the usual environment. A command that names its program by a path needs no `PATH`.
fn put_on_path(site: &StartSite<'_>, folder: &Path) -> Option<WorkflowStep> {
    (!site.command[0].contains('/')).then(|| site.shell(path_line(USUAL_ENVIRONMENT), folder))
}

fn path_line(environment: &str) -> String {
    format!(
        "echo \"$PWD\"/{}/bin >> \"$GITHUB_PATH\"",
        shell_word(environment)
    )
}

fn setup_python(site: &StartSite<'_>, folder: &Path, required: Option<&str>) -> WorkflowStep {
    let names_version =
        |path: &PathBuf| text_of(path).starts_with(|first: char| first.is_ascii_digit());
    if let Some(file) = site
        .nearest(folder, &[".python-version"])
        .filter(names_version)
    {
        return WorkflowStep::action(
            SETUP_PYTHON,
            "python-version-file",
            site.path_from_root(&file),
        );
    }
    let specifiers = required
        .unwrap_or_default()
        .parse::<VersionSpecifiers>()
        .ok();
    // The action installs the newest patch of a version.
    let fits = |minor: &u64| {
        specifiers
            .as_ref()
            .is_some_and(|range| range.contains(&Version::new([3, *minor, 999])))
    };
    match PYTHON_3_MINORS.into_iter().find(fits) {
        Some(minor) => WorkflowStep::action(SETUP_PYTHON, "python-version", format!("3.{minor}")),
        None => WorkflowStep::action(
            SETUP_PYTHON,
            "python-version-file",
            site.path_from_root(&folder.join("pyproject.toml")),
        ),
    }
}
