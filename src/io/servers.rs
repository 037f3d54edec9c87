//! Finds the snapshots in two trees, and pairs them.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::Tree;
use crate::base::error::{Error, Result};
use crate::base::similarity::best_pairs;
use crate::base::text::{listing, quoted};
use crate::gate::Pair;
use crate::model::config::Glob;
use crate::snapshot::{Document, Snapshot};

/// How many files are opened to find something to suggest.
const MAX_GUESSES: usize = 300;

/// Each snapshot's name, with its one file or the files of its folder.
type Places = BTreeMap<String, Vec<String>>;

pub fn pairs(base: &Tree<'_>, head: &Tree<'_>, globs: &[Glob]) -> Result<Vec<Pair>> {
    let base_paths = base.paths(&[])?;
    let mut base_places = places(&base_paths, globs);
    let known = base_places.values().flatten().cloned().chain(globs.iter().map(|glob| glob.as_str().to_owned()));
    let head_paths = head.paths(&known.collect::<Vec<_>>())?;
    let head_places = places(&head_paths, globs);
    if base_places.is_empty() && head_places.is_empty() {
        return Err(nothing_found(head, &head_paths, globs));
    }

    let mut pairs = Vec::new();
    for (name, files) in &head_places {
        let head = read(head, name, files)?;
        let base = base_places.remove(name).map(|files| read_base(base, name, &files)).transpose()?;
        pairs.push(Pair { base, head, is_gone: false, moved_from: None });
    }
    let mut gone = Vec::new();
    for (name, files) in &base_places {
        gone.push(Pair {
            base: Some(read_base(base, name, files)?),
            head: Snapshot::empty(name),
            is_gone: true,
            moved_from: None,
        });
    }
    // A move that also edits the glob leaves its old place unmatched. A file of the same name is worth a look.
    let file_name = |path: &str| path.rsplit('/').next().map(str::to_owned);
    let arrivals: BTreeSet<_> =
        pairs.iter().filter(|pair| pair.base.is_none()).map(|pair| file_name(&pair.head.name)).collect();
    let left = base_paths.iter().filter(|path| arrivals.contains(&file_name(path)) && !base_places.contains_key(*path));
    let mut unmatched = Vec::new();
    for path in left.filter(|path| head_paths.binary_search(path).is_err()) {
        unmatched.extend(read_base(base, path, std::slice::from_ref(path))?.ok());
    }
    follow_moves(&mut pairs, &mut gone, unmatched);
    pairs.extend(gone);
    Ok(pairs)
}

/// A snapshot moved if a new one has some of its tools.
fn follow_moves(pairs: &mut [Pair], gone: &mut Vec<Pair>, unmatched: Vec<Snapshot>) {
    let origins: Vec<Snapshot> = gone.iter().filter_map(|pair| pair.base.clone()?.ok()).chain(unmatched).collect();
    let mut scored = Vec::new();
    for (new, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.base.is_none()) {
        let names: BTreeSet<&str> = pair.head.tool_names().collect();
        let shared = |origin: &Snapshot| origin.tool_names().filter(|name| names.contains(name)).count() as f64;
        scored
            .extend(origins.iter().enumerate().map(|(old, origin)| (shared(origin), old, new)).filter(|it| it.0 > 0.0));
    }
    for (old, new) in best_pairs(scored) {
        gone.retain(|pair| pair.head.name != origins[old].name);
        pairs[new].moved_from = Some(origins[old].name.clone());
        pairs[new].base = Some(Ok(origins[old].clone()));
    }
}

fn places(paths: &[String], globs: &[Glob]) -> Places {
    let matches = |path: &str| globs.iter().any(|glob| glob.matches(path));
    let mut places = Places::new();
    for path in paths {
        let folder = path.rsplit_once('/').filter(|(folder, file)| Snapshot::is_member(file) && matches(folder));
        if let Some(name) = matches(path).then_some(path.as_str()).or(folder.map(|(folder, _)| folder)) {
            places.entry(name.to_owned()).or_default().push(path.clone());
        }
    }
    places
}

fn read(tree: &Tree<'_>, name: &str, files: &[String]) -> Result<Snapshot> {
    let document = |path: &String| {
        Document::read(path, tree.read(path)?.ok_or_else(|| Error::io(path, "vanished while it was read"))?)
    };
    Snapshot::from_documents(name, files.iter().map(document))?.verified()
}

/// A base that is malformed can be repaired by this change. One that cannot be had stops it.
fn read_base(tree: &Tree<'_>, name: &str, files: &[String]) -> Result<Result<Snapshot>> {
    match read(tree, name, files) {
        malformed @ Err(Error::Malformed { .. }) => Ok(malformed),
        other => other.map(Ok),
    }
}

fn nothing_found(head: &Tree<'_>, paths: &[String], globs: &[Glob]) -> Error {
    let mut candidates: Vec<&String> =
        paths.iter().filter(|path| [".json", ".snap", ".yaml", ".yml"].iter().any(|it| path.ends_with(it))).collect();
    candidates.sort_by_key(|path| !["tool", "mcp", "snap"].iter().any(|hint| path.to_lowercase().contains(hint)));
    let tool_count = |path: &String| {
        let tools = read(head, path, std::slice::from_ref(path)).ok()?.definitions().ok()?;
        tools.iter().any(|tool| tool.input().is_object()).then_some(tools.len())
    };
    let lists: Vec<(&String, usize)> =
        candidates.into_iter().take(MAX_GUESSES).filter_map(|path| Some((path, tool_count(path)?))).collect();
    let folder = |path: &str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let place = |(path, tools): &(&String, usize)| {
        let has_fellow =
            || lists.iter().any(|(other, tools)| other != path && *tools == 1 && folder(other) == folder(path));
        folder(path).filter(|_| *tools == 1 && has_fellow()).unwrap_or_else(|| path.to_string())
    };
    let found: BTreeSet<String> = lists.iter().map(place).collect();
    let way_out = if found.is_empty() {
        "Capture one and commit it: mcp-evolution snapshot -- COMMAND-THAT-STARTS-YOUR-SERVER".to_owned()
    } else {
        format!(
            "These look like tool lists: {}. Name one with --snapshot, or with the Action's snapshot input.",
            listing(found, 10)
        )
    };
    let patterns: BTreeSet<String> = globs.iter().map(|glob| quoted(glob.as_str())).collect();
    Error::Usage(format!("no snapshot matches {} at the base or the head. {way_out}", listing(patterns, 5)))
}
