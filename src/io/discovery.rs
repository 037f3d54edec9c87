//! Finds and reads the snapshots of a tree. Which paths count is decided in `gate`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::tree::Tree;
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::text::{listing, quoted};
use crate::base::{parallel, paths};
use crate::gate::{self, Places, Search, Side, Wanted};
use crate::model::glob::Glob;
use crate::model::server::Server;
use crate::snapshot;

/// How many files are opened to find something to suggest.
const MAX_OPENED: usize = 300;
const LISTED_SUGGESTIONS: usize = 10;
const LISTED_GLOBS: usize = 5;

/// The path and the bytes of each file of a snapshot.
type SnapshotFiles = Vec<Result<(String, Vec<u8>)>>;

/// The paths and the snapshots of both trees. `tracked` are the paths that git has in a working
/// tree, whether or not it would ignore them.
pub fn sides(
    trees: &mut BeforeAfter<Tree>,
    wanted: &BeforeAfter<Wanted>,
    tracked: &[String],
) -> Result<(BeforeAfter<Side>, Search)> {
    let globs = Search::explicit_globs(wanted);
    let mut base = Side {
        unentered: trees.before.enter(&globs)?,
        ..Side::default()
    };
    let mut head = Side {
        unentered: trees.after.enter(&globs)?,
        ..Side::default()
    };

    base.paths = trees.before.paths();
    let search = Search::new(wanted, &base.paths, |name, files| {
        tool_count(&trees.before, name, files).is_some()
    });
    let base_places = search.places(&base.paths);
    // Adding a snapshot to `.gitignore` must not make it look deleted.
    let known = base_places
        .values()
        .cloned()
        .chain(search.places(tracked).into_values());
    head.paths = trees
        .after
        .paths_including(&globs, &known.flatten().collect::<Vec<_>>());

    let base_files = fetch_all(&trees.before, base_places);
    let head_files = fetch_all(&trees.after, search.places(&head.paths));
    let (at_base, at_head) = parallel::join(|| parse_all(base_files), || parse_all(head_files))?;
    base.snapshots = at_base?;
    head.snapshots = at_head?;

    for path in search.possible_origins(BeforeAfter::new(&base.paths, &head.paths)) {
        if let Ok(server) = read(&trees.before, &path, std::slice::from_ref(&path)) {
            base.possible_origins.push(Arc::new(server));
        }
    }
    Ok((BeforeAfter::new(base, head), search))
}

/// The snapshots of one tree.
pub fn snapshots(tree: &Tree, wanted: &Wanted) -> Result<Vec<Arc<Server>>> {
    let known: Vec<String> = wanted
        .named
        .iter()
        .map(|glob| glob.as_str().to_owned())
        .collect();
    let paths = tree.paths_including(&wanted.named, &known);
    let unmatched = wanted.unmatched(&[&paths]);
    if !unmatched.is_empty() {
        return Err(no_match(tree, &unmatched, "here"));
    }
    let places = gate::places(&paths, &wanted.globs());
    if places.is_empty() {
        return Err(no_match(tree, &wanted.globs(), "here"));
    }
    places
        .iter()
        .map(|(name, files)| read(tree, name, files).map(Arc::new))
        .collect()
}

fn fetch(tree: &Tree, paths: &[String]) -> SnapshotFiles {
    let file = |path: &String| match tree.read(path)? {
        Some(bytes) => Ok((path.clone(), bytes)),
        None => Err(Error::io(path, "vanished while it was read")),
    };
    paths.iter().map(file).collect()
}

fn fetch_all(tree: &Tree, places: Places) -> Vec<(String, SnapshotFiles)> {
    places
        .into_iter()
        .map(|(name, paths)| (name, fetch(tree, &paths)))
        .collect()
}

fn parse_all(
    fetched: Vec<(String, SnapshotFiles)>,
) -> Result<BTreeMap<String, Result<Arc<Server>>>> {
    let parsed = parallel::map(&fetched, |(name, files)| {
        (
            name.clone(),
            snapshot::from_files(name, files.clone()).map(Arc::new),
        )
    })?;
    Ok(parsed.into_iter().collect())
}

pub fn read(tree: &Tree, name: &str, paths: &[String]) -> Result<Server> {
    snapshot::from_files(name, fetch(tree, paths))
}

/// How many tools the files hold, if they are a snapshot and any tool has a schema.
fn tool_count(tree: &Tree, name: &str, paths: &[String]) -> Option<usize> {
    let server = read(tree, name, paths).ok()?;
    let has_schema = server
        .tools()
        .any(|tool| tool.definition.input().is_object());
    has_schema.then(|| server.tools().count())
}

/// The error for globs that match nothing. `searched` says where they were tried.
pub fn no_match(tree: &Tree, globs: &[Glob], searched: &str) -> Error {
    let patterns: BTreeSet<String> = globs.iter().map(|glob| quoted(glob.as_str())).collect();
    Error::Usage(format!(
        "no snapshot matches {} {searched}. {}",
        listing(patterns, LISTED_GLOBS),
        way_out(tree, globs)
    ))
}

fn way_out(tree: &Tree, globs: &[Glob]) -> String {
    if let Tree::Working(root) = tree
        && globs.iter().any(|glob| root.join(glob.as_str()).is_file())
    {
        return "It is on disk, but git ignores it or it lies outside the repository, so it has no \
            base. Commit it, or compare files with --base and --head."
            .into();
    }
    let likely = likely_snapshots(tree);
    if likely.is_empty() {
        return "Set the repository up: mcp-evolution init -- COMMAND-THAT-STARTS-YOUR-SERVER, or \
            capture one with mcp-evolution snapshot."
            .into();
    }
    format!(
        "These look like tool lists: {}. Name one with --snapshot, the Action's snapshot input or \
         the configuration.",
        listing(likely, LISTED_SUGGESTIONS)
    )
}

fn likely_snapshots(tree: &Tree) -> BTreeSet<String> {
    let mut candidates = tree.paths();
    candidates.retain(|path| snapshot::has_data_ending(path));
    let has_telling_name = |path: &str| {
        ["tool", "mcp", "snap"]
            .iter()
            .any(|hint| path.to_lowercase().contains(hint))
    };
    candidates.sort_by_cached_key(|path| !has_telling_name(path));

    let mut likely = BTreeSet::new();
    let mut single_tools_by_folder = BTreeMap::<&str, Vec<&String>>::new();
    for path in candidates.iter().take(MAX_OPENED) {
        match tool_count(tree, path, std::slice::from_ref(path)) {
            Some(1) => single_tools_by_folder
                .entry(paths::folder_of(path))
                .or_default()
                .push(path),
            Some(_) => {
                likely.insert(path.clone());
            }
            None => {}
        }
    }
    // Several files with one tool each make their folder the snapshot.
    for (folder, files) in single_tools_by_folder {
        if files.len() > 1 && !folder.is_empty() {
            likely.insert(folder.to_owned());
        } else {
            likely.extend(files.into_iter().cloned());
        }
    }
    likely
}
