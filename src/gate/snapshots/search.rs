//! Which paths are snapshots. What either side names is compared on both.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::before_after::BeforeAfter;
use crate::base::paths;
use crate::model::config::{Config, DEFAULT_SNAPSHOT, Declaration};
use crate::model::glob::Glob;
use crate::snapshot;

/// How many files are opened on a mere guess that they are snapshots.
const MAX_GUESSES: usize = 300;
/// How many strings of a malformed configuration are tried as globs.
const MAX_GUESSED_GLOBS: usize = 1_000;

/// Each snapshot's name, with its one file or the files of its folder.
pub type Places = BTreeMap<String, Vec<String>>;

/// The snapshots that one side names.
#[derive(Clone, Default)]
pub struct Wanted {
    /// Each of these must match something.
    pub named: Vec<Glob>,
    /// Each `[[server]]` in order, with its snapshot's path from the root.
    pub declared: Vec<Declaration>,
    has_default: bool,
    /// From a malformed configuration. They count where they match a readable snapshot.
    guessed: Vec<Glob>,
}

impl Wanted {
    /// `folder` holds the configuration file.
    pub fn of(config: &Config, folder: &str) -> Self {
        let mut wanted = Self {
            named: config.snapshots.clone(),
            has_default: config.snapshots.is_empty(),
            ..Self::default()
        };
        let from_root = |file: &Option<String>| paths::normalized(folder, file.as_ref()?);
        for server in &config.servers {
            let path =
                paths::normalized(folder, &server.snapshot).unwrap_or(server.snapshot.clone());
            wanted.named.push(Glob::literal(&path));
            wanted.declared.push(Declaration {
                snapshot: path,
                aliases: from_root(&server.aliases),
                from: from_root(&server.from),
                probes: from_root(&server.probes),
                package: from_root(&server.package),
                registry_file: from_root(&server.registry_file),
                ..server.clone()
            });
        }
        wanted
    }

    pub fn entry_of(&self, snapshot: &str) -> Option<&Declaration> {
        self.declared
            .iter()
            .find(|entry| entry.snapshot == snapshot)
    }

    /// Takes every string in the text that could be a path, so that a typo hides no snapshot.
    pub(in crate::gate) fn guessed_from(text: &str, folder: &str) -> Self {
        let strings = text.lines().flat_map(|line| {
            line.split(['"', '\'', '“', '”', '[', ']', ',', '='])
                .skip(1)
        });
        // A bare wildcard is more likely a glob of tools.
        let may_be_path = |string: &&str| {
            !string.is_empty() && (string.contains(['.', '/']) || !string.contains('*'))
        };
        let mut guessed = Vec::new();
        for path in strings
            .map(str::trim)
            .filter(may_be_path)
            .take(MAX_GUESSED_GLOBS)
        {
            guessed.extend(Glob::for_paths(path));
            if let Some(from_root) = paths::normalized(folder, path) {
                guessed.extend(Glob::for_paths(&from_root));
            }
        }
        Self {
            guessed,
            has_default: true,
            ..Self::default()
        }
    }

    pub(in crate::gate) fn replaced_by(self, globs: &[Glob]) -> Self {
        Self {
            named: globs.to_vec(),
            declared: self.declared,
            ..Self::default()
        }
    }

    pub fn globs(&self) -> Vec<Glob> {
        let mut globs = self.named.clone();
        if self.has_default {
            globs.extend(Glob::for_paths(&format!("**/{DEFAULT_SNAPSHOT}")));
        }
        globs
    }

    /// The named globs that match nothing among `paths`.
    pub fn unmatched(&self, paths: &[&[String]]) -> Vec<Glob> {
        let is_unmatched = |glob: &&Glob| {
            paths
                .iter()
                .all(|paths| places(paths, std::slice::from_ref(glob)).is_empty())
        };
        self.named.iter().filter(is_unmatched).cloned().collect()
    }
}

/// What counts as a snapshot on both sides of one comparison.
#[derive(Default)]
pub struct Search {
    globs: Vec<Glob>,
    /// Tool lists that lie deeper in a snapshot's folder at the base. Each is a snapshot of its own.
    nested: Vec<String>,
}

impl Search {
    /// The globs that may lead into a submodule or through a link.
    pub fn explicit_globs(wanted: &BeforeAfter<Wanted>) -> Vec<Glob> {
        let each = wanted
            .both()
            .flat_map(|side| side.named.iter().chain(&side.guessed));
        each.cloned().collect()
    }

    /// `holds_tools` says whether the files of a place are a tool list at the base.
    pub fn new(
        wanted: &BeforeAfter<Wanted>,
        base_paths: &[String],
        holds_tools: impl Fn(&str, &[String]) -> bool,
    ) -> Self {
        let mut globs: Vec<Glob> = wanted.both().flat_map(Wanted::globs).collect();
        for (name, files) in places(base_paths, &wanted.before.guessed)
            .iter()
            .take(MAX_GUESSES)
        {
            if holds_tools(name, files) {
                globs.push(Glob::literal(name));
            }
        }
        let mut nested = unread_below(&places(base_paths, &globs), base_paths);
        nested.retain(|path| holds_tools(path, std::slice::from_ref(path)));
        Self { globs, nested }
    }

    /// `paths` are sorted.
    pub fn places(&self, paths: &[String]) -> Places {
        let mut found = places(paths, &self.globs);
        for path in &self.nested {
            if paths.binary_search(path).is_ok() {
                found.insert(path.clone(), vec![path.clone()]);
            }
        }
        found
    }

    /// The snapshots that are still at the head, and that its configuration no longer names.
    pub(in crate::gate) fn abandoned(
        &self,
        wanted_at_head: &Wanted,
        head_paths: &[String],
    ) -> BTreeSet<String> {
        let still_named = places(head_paths, &wanted_at_head.globs());
        let names = self.places(head_paths).into_keys();
        names
            .filter(|name| !still_named.contains_key(name) && !self.nested.contains(name))
            .collect()
    }

    /// The files of the base that a new snapshot may have come from, the likeliest first. A move
    /// that also edits `--snapshot` leaves its old place without a glob.
    pub fn possible_origins(&self, paths: BeforeAfter<&[String]>) -> Vec<String> {
        let places = paths.map(|paths| self.places(paths));
        let arrivals = places
            .after
            .keys()
            .filter(|name| !places.before.contains_key(*name));
        let new_file_names: BTreeSet<&str> = arrivals.map(|name| paths::file_name(name)).collect();
        if new_file_names.is_empty() {
            return Vec::new();
        }
        let has_same_name = |path: &str| new_file_names.contains(paths::file_name(path));
        let in_snapshots: BTreeSet<&String> = places.before.values().flatten().collect();
        let mut origins = Vec::new();
        for path in paths.before {
            let is_gone = paths.after.binary_search(path).is_err();
            let may_hold_tools = has_same_name(path) || snapshot::has_data_ending(path);
            if is_gone && may_hold_tools && !in_snapshots.contains(path) {
                origins.push(path.clone());
            }
        }
        origins.sort_by_key(|path| !has_same_name(path));
        origins.truncate(MAX_GUESSES);
        origins
    }
}

/// A glob may match a file, or a folder that holds one tool a file.
pub fn places(paths: &[String], globs: &[Glob]) -> Places {
    let matches = |path: &str| globs.iter().any(|glob| glob.matches(path));
    let mut places = Places::new();
    for path in paths {
        let name = match path.rsplit_once('/') {
            _ if matches(path) => path,
            Some((folder, file)) if snapshot::is_member(file) && matches(folder) => folder,
            _ => continue,
        };
        places
            .entry(name.to_owned())
            .or_default()
            .push(path.clone());
    }
    places
}

/// The data files that lie below a snapshot's folder and belong to no snapshot.
fn unread_below(places: &Places, paths: &[String]) -> Vec<String> {
    let taken: BTreeSet<&String> = places.values().flatten().collect();
    let is_below = |path: &str| {
        path.match_indices('/')
            .any(|(end, _)| places.contains_key(&path[..end]))
    };
    let unread = paths
        .iter()
        .filter(|path| !taken.contains(path) && snapshot::has_data_ending(path) && is_below(path));
    unread.cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted(text: &str) -> Wanted {
        Wanted::of(&Config::parse("config", text).unwrap(), "")
    }

    fn paths(text: &str) -> Vec<String> {
        text.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn a_snapshot_that_only_the_base_names_is_still_compared() {
        let wanted = BeforeAfter::new(
            wanted("snapshots = ['a.json']"),
            wanted("snapshots = ['b.json']"),
        );
        let files = paths("a.json b.json c.json");
        let search = Search::new(&wanted, &files, |_, _| true);
        assert!(search.places(&files).keys().eq(["a.json", "b.json"]));
        assert!(
            search
                .abandoned(&wanted.after, &files)
                .iter()
                .eq(["a.json"])
        );
    }

    #[test]
    fn a_malformed_base_names_what_holds_tools() {
        let guessed = Wanted::guessed_from("snapshots = [a.json, \"b.json\"", "");
        let files = paths("a.json b.json c.json");
        let search = Search::new(&BeforeAfter::new(guessed, wanted("")), &files, |name, _| {
            name != "b.json"
        });
        assert!(search.places(&files).keys().eq(["a.json"]));
    }

    #[test]
    fn a_list_deeper_in_a_folder_is_a_snapshot_of_its_own() {
        let folder = wanted("snapshots = ['api']");
        let files = paths("api/a.json api/more/b.json api/notes.txt");
        let search = Search::new(&BeforeAfter::new(folder.clone(), folder), &files, |_, _| {
            true
        });
        assert!(search.places(&files).keys().eq(["api", "api/more/b.json"]));
    }

    #[test]
    fn a_vanished_file_may_be_the_origin_of_a_new_snapshot() {
        let moved = wanted("snapshots = ['new/tools.json']");
        let base = paths("a.json kept.json old/tools.json readme.md");
        let head = paths("kept.json new/tools.json");
        let search = Search::new(&BeforeAfter::new(moved.clone(), moved), &base, |_, _| true);
        assert_eq!(
            search.possible_origins(BeforeAfter::new(&base, &head)),
            ["old/tools.json", "a.json"]
        );
    }
}
