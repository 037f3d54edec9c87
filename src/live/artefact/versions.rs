//! The versions that are installed in a folder, or that a checkout has locked.

use std::path::{Path, PathBuf};

use super::python::ENVIRONMENT;
use crate::io::workspace::{Package, Workspace};
use crate::live::process::Launch;
use crate::package::{Ecosystem, Versions};

/// Without a lock file, the checkout's own installation stands in.
pub fn in_checkout(workspace: &Workspace, checkout: Option<&Launch>) -> Versions {
    let locked = workspace.locked_versions();
    if !locked.is_empty() {
        return locked;
    }
    let root = &workspace.root.folder;
    if workspace.package.manifest.ecosystem == Ecosystem::Npm {
        return in_node_modules(root);
    }
    // A program of an environment lies two levels below it.
    let program = checkout.and_then(|launch| Some(launch.folder.join(launch.words.first()?)));
    let own = program
        .as_deref()
        .and_then(|program| program.ancestors().nth(2));
    match own.filter(|folder| folder.join("pyvenv.cfg").exists()) {
        Some(environment) => in_environment(environment),
        None => in_environment(&root.join(ENVIRONMENT)),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Those at the top of the tree.
pub fn in_node_modules(home: &Path) -> Versions {
    let mut versions = Versions::new();
    for path in entries(&home.join("node_modules")) {
        let folders = if name_of(&path).starts_with('@') {
            entries(&path).collect()
        } else {
            vec![path]
        };
        for folder in folders {
            if let Ok(Some(Package { manifest, .. })) = Package::at(&folder, Ecosystem::Npm)
                && let Some(version) = manifest.version
            {
                versions.entry(manifest.name).or_default().insert(version);
            }
        }
    }
    versions
}

pub fn site_packages(environment: &Path) -> PathBuf {
    let mut of_unix = entries(&environment.join("lib")).map(|folder| folder.join("site-packages"));
    of_unix
        .find(|folder| folder.is_dir())
        .unwrap_or(environment.join("Lib/site-packages"))
}

pub fn in_environment(environment: &Path) -> Versions {
    let mut versions = Versions::new();
    for path in entries(&site_packages(environment)) {
        if let Some((name, version)) = name_of(&path)
            .strip_suffix(".dist-info")
            .and_then(|stem| stem.rsplit_once('-'))
        {
            versions
                .entry(Ecosystem::Python.normalized(name))
                .or_default()
                .insert(version.to_owned());
        }
    }
    versions
}

/// The file that holds the README of an installed Python package.
pub fn metadata_of(name: &str, site_packages: &Path) -> Option<PathBuf> {
    let is_its_own = |path: &PathBuf| {
        let folder = name_of(path);
        let stem = folder
            .strip_suffix(".dist-info")
            .and_then(|stem| stem.rsplit_once('-'));
        stem.is_some_and(|(own, _)| Ecosystem::Python.normalized(own) == name)
    };
    Some(entries(site_packages).find(is_its_own)?.join("METADATA"))
}
