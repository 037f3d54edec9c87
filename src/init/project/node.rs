//! The steps for a project of npm, pnpm, Yarn or Bun.

use std::path::Path;

use super::site::{StartSite, text_of};
use crate::base::error::Result;
use crate::io::workspace::{Manager, Package, Workspace};
use crate::model::workflow::WorkflowStep;
use crate::package::EntryPoint;

const SETUP_NODE: &str = "actions/setup-node@v6";
const SETUP_PNPM: &str = "pnpm/action-setup@v4";
const SETUP_BUN: &str = "oven-sh/setup-bun@v2";
const USUAL_NODE: u64 = 24;
const BUILD_SCRIPTS: [&str; 3] = ["build", "compile", "bundle"];
/// The newest pnpm that surely installs a lock file of each format. Later ones refuse build scripts
/// that these bear with.
const PNPM_FOR_LOCK_FORMAT: [(&str, &str); 3] = [("9", "10"), ("6", "8"), ("5", "7")];

/// For a command that needs no project, such as `npx some-server`.
pub fn runtime(site: &StartSite<'_>) -> Vec<WorkflowStep> {
    let mut steps = vec![setup_node(site, &site.folder, None)];
    match site.program() {
        "bun" | "bunx" => steps.push(WorkflowStep::action(SETUP_BUN, "bun-version", "latest")),
        "pnpm" => steps.push(WorkflowStep::action(
            SETUP_PNPM,
            "version",
            PNPM_FOR_LOCK_FORMAT[0].1,
        )),
        _ => {}
    }
    steps
}

pub fn installation(site: &StartSite<'_>, workspace: &Workspace) -> Vec<WorkflowStep> {
    let Workspace { package, root, .. } = workspace;
    let with_engines = [package, root]
        .into_iter()
        .find(|each| each.manifest.runtime.is_some());
    let mut steps = vec![setup_node(site, &package.folder, with_engines)];
    steps.extend(setup_manager(site, workspace));
    steps.extend(runtime(site));
    steps.push(site.shell(install_line(site, workspace), &root.folder));
    steps
}

pub fn steps(site: &StartSite<'_>, workspace: &Workspace) -> Result<Vec<WorkflowStep>> {
    let Workspace { package, root, .. } = workspace;
    let mut steps = installation(site, workspace);
    let build = |package: &Package| {
        let script = BUILD_SCRIPTS
            .iter()
            .find(|script| package.manifest.has_script(script))?;
        Some(site.shell(
            format!("{} run {script}", workspace.manager.program()),
            &package.folder,
        ))
    };
    let entry_file = site
        .folder
        .join(EntryPoint::of(site.command, &package.manifest).word);
    let is_built = entry_file.is_file() && !site.is_in_clone(&entry_file);
    steps.extend(workspace.siblings_for_build()?.iter().filter_map(build));
    match build(package) {
        Some(own) => steps.push(own),
        None if !is_built || package.manifest.has_script("prepare") => {}
        None => steps.push(build(root).unwrap_or_else(|| {
            WorkflowStep::Marked(format!(
                "Build {}, which git ignores",
                site.path_from_root(&entry_file)
            ))
        })),
    }
    Ok(steps)
}

fn setup_node(site: &StartSite<'_>, folder: &Path, with_engines: Option<&Package>) -> WorkflowStep {
    let of_asdf = site
        .nearest(folder, &[".tool-versions"])
        .filter(|path| text_of(path).contains("node"));
    let pinned = site
        .nearest(folder, &[".nvmrc", ".node-version"])
        .or(of_asdf);
    // A range that takes the usual version would otherwise get the very newest.
    let narrow = with_engines.filter(|package| {
        !takes_usual_node(package.manifest.runtime.as_deref().unwrap_or_default())
    });
    let version = match pinned.or(narrow.map(|package| package.folder.join("package.json"))) {
        Some(file) => ("node-version-file", site.path_from_root(&file)),
        None => ("node-version", USUAL_NODE.to_string()),
    };
    // The cache wants a lock file in the root, and fails without one.
    WorkflowStep::Action {
        name: SETUP_NODE,
        inputs: vec![version, ("package-manager-cache", "false".into())],
    }
}

fn takes_usual_node(range: &str) -> bool {
    let requirement = semver::VersionReq::parse(range)
        .ok()
        .filter(|_| range.starts_with('>'));
    requirement
        .is_some_and(|requirement| requirement.matches(&semver::Version::new(USUAL_NODE, 0, 0)))
}

/// The version that `packageManager` or `devEngines` names, without its checksum.
fn pinned_version(workspace: &Workspace) -> Option<&str> {
    let (_, version) = workspace
        .root
        .manifest
        .manager
        .as_deref()?
        .split_once('@')?;
    version.split('+').next()
}

fn is_modern_yarn(workspace: &Workspace) -> bool {
    match pinned_version(workspace) {
        Some(version) => !version.trim_start_matches(['^', '~']).starts_with("1."),
        None => workspace.lock_text().contains("__metadata:"),
    }
}

fn setup_manager(site: &StartSite<'_>, workspace: &Workspace) -> Option<WorkflowStep> {
    let root = &workspace.root.folder;
    let pinned = pinned_version(workspace);
    match workspace.manager {
        // Given both, the action insists that its input and `packageManager` are the same text.
        Manager::Pnpm
            if pinned.is_some() && text_of(&root.join("package.json")).contains("\"pnpm@") =>
        {
            Some(WorkflowStep::action(
                SETUP_PNPM,
                "package_json_file",
                site.path_from_root(&root.join("package.json")),
            ))
        }
        Manager::Pnpm => Some(match pinned.or(pnpm_for_lock(&workspace.lock_text())) {
            Some(version) => WorkflowStep::action(SETUP_PNPM, "version", version),
            None => WorkflowStep::Marked(
                "Install the pnpm that wrote pnpm-lock.yaml, or name it in packageManager".into(),
            ),
        }),
        Manager::Bun => Some(
            match site.nearest(&workspace.package.folder, &[".bun-version"]) {
                Some(file) => {
                    WorkflowStep::action(SETUP_BUN, "bun-version-file", site.path_from_root(&file))
                }
                None => WorkflowStep::action(SETUP_BUN, "bun-version", pinned.unwrap_or("latest")),
            },
        ),
        // The runners have Yarn 1, which also starts a newer one that `yarnPath` names.
        Manager::Yarn
            if !is_modern_yarn(workspace)
                || text_of(&root.join(".yarnrc.yml")).contains("yarnPath") =>
        {
            None
        }
        Manager::Yarn if pinned.is_some() => Some(site.shell(
            "command -v corepack || npm install --global --force corepack; corepack enable",
            site.root,
        )),
        Manager::Yarn => Some(WorkflowStep::Marked(
            "Install the Yarn that wrote yarn.lock, or name it in packageManager".into(),
        )),
        _ => None,
    }
}

fn pnpm_for_lock(lock: &str) -> Option<&'static str> {
    let written = lock
        .lines()
        .find_map(|line| line.strip_prefix("lockfileVersion:"));
    let format = written.map_or(PNPM_FOR_LOCK_FORMAT[0].0, |text| {
        text.trim_matches([' ', '\'', '"'])
    });
    let known = PNPM_FOR_LOCK_FORMAT
        .iter()
        .find(|(major, _)| format.split('.').next() == Some(major));
    known.map(|(_, version)| *version)
}

fn install_line(site: &StartSite<'_>, workspace: &Workspace) -> &'static str {
    let has_lock = workspace
        .lock_file
        .is_some_and(|file| site.is_in_clone(&workspace.root.folder.join(file)));
    match (workspace.manager, has_lock) {
        (Manager::Pnpm, true) => "pnpm install --frozen-lockfile",
        (Manager::Pnpm, false) => "pnpm install",
        (Manager::Bun, true) => "bun install --frozen-lockfile",
        (Manager::Bun, false) => "bun install",
        (Manager::Yarn, true) if is_modern_yarn(workspace) => "yarn install --immutable",
        (Manager::Yarn, false) if is_modern_yarn(workspace) => "yarn install --no-immutable",
        (Manager::Yarn, true) => "yarn install --frozen-lockfile",
        (Manager::Yarn, false) => "yarn install",
        (_, true) => "npm ci",
        (_, false) => "npm install",
    }
}
