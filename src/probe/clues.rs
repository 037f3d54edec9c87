//! Why a package may fail where its checkout does not.

use std::collections::BTreeSet;

use crate::base::text::{counted, listing};
use crate::model::alias;
use crate::package::{Manifest, Versions};

const MAX_FILES: usize = 3;
const MAX_DEPENDENCIES: usize = 8;
/// How Node and Python say that something is not there.
const ABSENCE_SIGNS: [&str; 6] = [
    "Cannot find",
    "ENOENT",
    "No module named",
    "No such file",
    "cannot import name",
    "not found",
];

/// What was installed.
#[derive(Default)]
pub struct Delivery {
    /// The files of the packed folders that did not arrive.
    pub left_out: Vec<String>,
    pub versions: Versions,
    /// The file behind npm's command.
    pub command_file: Option<(String, CommandFile)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CommandFile {
    Missing,
    WithoutShebang,
    Script,
}

/// What the server's complaints show to be missing.
pub fn missing_parts(
    complaints: &[String],
    delivery: &Delivery,
    manifest: &Manifest,
) -> Vec<String> {
    let wanted = wanted_paths(complaints);
    let mut clues = Vec::new();
    let named = delivery
        .left_out
        .iter()
        .filter(|file| wanted.iter().any(|path| is_file_of(path, file)));
    for file in named.take(MAX_FILES) {
        clues.push(format!(
            "{file} is in the checkout, and not in the package. Add it to what {} ships.",
            manifest.file
        ));
    }
    let lacks_table = wanted
        .iter()
        .any(|path| path.ends_with(alias::DEFAULT_FILE));
    if lacks_table && clues.is_empty() {
        clues.push(format!(
            "{} is not in the package. Move it into the folder of {}, and name it with `aliases` in the entry.",
            alias::DEFAULT_FILE, manifest.file
        ));
    }
    for name in &manifest.development_dependencies {
        let is_wanted = |path: &&str| {
            let path = manifest.ecosystem.normalized(path);
            path == *name || path.starts_with(&format!("{name}/"))
        };
        if wanted.iter().any(is_wanted) && !delivery.versions.contains_key(name) {
            clues.push(format!(
                "{name} is only a development or optional dependency. Move it to the dependencies."
            ));
        }
    }
    clues
}

/// No key would bring a module back.
pub fn lacks_module(complaints: &[String]) -> bool {
    let signs = [
        "Cannot find module",
        "Cannot find package",
        "No module named",
        "cannot import name",
    ];
    complaints
        .iter()
        .any(|line| signs.iter().any(|sign| line.contains(sign)))
}

fn wanted_paths(complaints: &[String]) -> BTreeSet<&str> {
    let mut paths = BTreeSet::new();
    let lines = complaints.iter().flat_map(|complaint| complaint.lines());
    for line in lines.filter(|line| ABSENCE_SIGNS.iter().any(|sign| line.contains(sign))) {
        let between_quotes = line.split(['\'', '"']).skip(1).step_by(2);
        paths.extend(
            between_quotes
                .map(|path| path.trim_start_matches(['.', '/']))
                .filter(|path| !path.is_empty()),
        );
    }
    paths
}

/// `wanted` is a path, absolute or relative and perhaps without its ending, or the name of a Python module.
fn is_file_of(wanted: &str, file: &str) -> bool {
    let ends_with = |path: &str, end: &str| {
        path.strip_suffix(end)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let module = stem
        .trim_end_matches("/index")
        .trim_end_matches("/__init__");
    let is_module = if file.ends_with(".py") {
        ends_with(module, &wanted.replace('.', "/"))
    } else {
        [".js", ".cjs", ".json"]
            .iter()
            .any(|ending| file.ends_with(ending))
            && ends_with(module, wanted)
    };
    is_module || ends_with(wanted, file.trim_start_matches("src/")) || ends_with(file, wanted)
}

/// `is_silent` says that the server exited without a word.
pub fn about_command(delivery: &Delivery, manifest: &Manifest, is_silent: bool) -> Option<String> {
    let (file, state) = delivery.command_file.as_ref()?;
    match state {
        CommandFile::Missing => Some(format!(
            "{file}, the file of its command, is not in the package. Build it before packing, and list it in the files of {}.",
            manifest.file
        )),
        CommandFile::WithoutShebang => Some(format!(
            "{file} must start with #!/usr/bin/env node to run as a command."
        )),
        CommandFile::Script => is_silent.then(|| {
            format!(
                "npm starts {file} through a link, so process.argv[1] is not its path. \
                 If it compares the two to decide whether to start, resolve the link first."
            )
        }),
    }
}

/// The SDK comes first, then what the manifest names, then the rest.
pub fn other_versions(
    in_checkout: &Versions,
    delivery: &Delivery,
    manifest: &Manifest,
) -> Vec<String> {
    let mut differing = Vec::new();
    for (name, installed) in &delivery.versions {
        if let Some(locked) = in_checkout.get(name)
            && !installed.is_subset(locked)
            && *name != manifest.name
        {
            let is_direct = manifest
                .dependencies
                .iter()
                .any(|dependency| dependency.name == *name);
            let line = format!(
                "{name} is {} in a fresh install, and {} in the checkout.",
                listing(installed, 3),
                listing(locked, 3)
            );
            differing.push((!manifest.ecosystem.is_sdk(name), !is_direct, line));
        }
    }
    differing.sort();
    let more = differing.len().saturating_sub(MAX_DEPENDENCIES);
    let mut lines: Vec<String> = differing
        .into_iter()
        .take(MAX_DEPENDENCIES)
        .map(|(.., line)| line)
        .collect();
    if more > 0 {
        lines.push(format!("So it is with {}.", counted(more, "more package")));
    }
    lines
}
