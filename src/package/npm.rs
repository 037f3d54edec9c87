//! Reads a `package.json`, and pnpm's list of members.

use serde_json::Value;

use super::manifest::{Dependency, Ecosystem, Manifest};
use crate::base::document::{Document, Syntax};
use crate::base::error::Result;
use crate::base::{json, paths, yaml};

const INSTALLED_SECTIONS: [&str; 3] = ["dependencies", "optionalDependencies", "peerDependencies"];

pub fn read_npm(file: &str, text: String) -> Result<Manifest> {
    let (document, value) = Document::parse(file, text, Syntax::Json)?;
    let name = value["name"].as_str().unwrap_or_default();
    let keys = |section: &str| {
        json::members(&value[section])
            .map(|(key, _)| key.clone())
            .collect()
    };
    let workspaces = value["workspaces"]
        .get("packages")
        .unwrap_or(&value["workspaces"]);
    let mut manifest = Manifest {
        ecosystem: Ecosystem::Npm,
        file: file.to_owned(),
        name: name.to_owned(),
        version: value["version"].as_str().map(str::to_owned),
        is_buildable: !name.is_empty() && value["version"].is_string(),
        is_private: value["private"] == true,
        development_dependencies: keys("devDependencies"),
        scripts: keys("scripts"),
        systems: json::items(&value["os"]).map(json::as_text).collect(),
        repository: value["repository"]["url"]
            .as_str()
            .or(value["repository"].as_str())
            .map(str::to_owned),
        members: json::items(workspaces).map(json::as_text).collect(),
        manager: manager(&value),
        runtime: value["engines"]["node"].as_str().map(str::to_owned),
        ..Manifest::default()
    };
    // pnpm and Yarn put this `bin` in place of the other when they pack.
    let bin = value["publishConfig"].get("bin").unwrap_or(&value["bin"]);
    if let Some(target) = bin.as_str() {
        manifest
            .commands
            .insert(paths::file_name(name).to_owned(), target.to_owned());
    }
    for (command, target) in json::members(bin) {
        manifest
            .commands
            .insert(paths::file_name(command).to_owned(), json::as_text(target));
    }
    for section in INSTALLED_SECTIONS {
        for (name, range) in json::members(&value[section]) {
            manifest.dependencies.push(Dependency {
                name: name.clone(),
                range: json::as_text(range),
                path: None,
                line: document.locate(&[section.to_owned(), name.clone()]).line(),
            });
        }
    }
    Ok(manifest)
}

fn manager(manifest: &Value) -> Option<String> {
    if let Some(pinned) = manifest["packageManager"].as_str() {
        return Some(pinned.to_owned());
    }
    let wanted = &manifest["devEngines"]["packageManager"];
    let wanted = wanted.get(0).unwrap_or(wanted);
    let name = wanted["name"].as_str()?;
    Some(match wanted["version"].as_str() {
        Some(version) => format!("{name}@{version}"),
        None => name.to_owned(),
    })
}

/// The globs in `pnpm-workspace.yaml`.
pub fn read_pnpm_members(file: &str, text: &str) -> Result<Vec<String>> {
    Ok(json::items(&yaml::parse(file, text)?["packages"])
        .map(json::as_text)
        .collect())
}
