//! Finds the snapshots in the trees. One that the user named is compared, or the run stops.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::tree::{self, Listing, Tree};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::text::{listing, quoted};
use crate::gate::Sides;
use crate::model::config::{Config, DEFAULT_SNAPSHOT};
use crate::model::glob::Glob;
use crate::model::server::Server;
use crate::snapshot;

/// How many files are opened to find something to suggest.
const MAX_GUESSES: usize = 300;

/// Each snapshot's name, with its one file or the files of its folder.
type Places = BTreeMap<String, Vec<String>>;
type Files = Vec<Result<(String, Vec<u8>)>>;

/// The globs of one side.
#[derive(Default)]
pub struct Wanted {
    pub named: Vec<Glob>,
    pub has_default: bool,
    pub declared: Vec<String>,
    /// From a configuration that cannot be read. They count where they match a readable snapshot.
    pub guessed: Vec<Glob>,
}

impl Wanted {
    /// `folder` holds the configuration file.
    pub fn of(config: &Config, folder: &str) -> Self {
        let declared: Vec<String> = config
            .servers
            .iter()
            .map(|it| tree::normalized(folder, &it.snapshot).unwrap_or(it.snapshot.clone()))
            .collect();
        let named = config
            .snapshots
            .iter()
            .cloned()
            .chain(declared.iter().map(|path| Glob::literal(path)))
            .collect();
        Self {
            named,
            has_default: config.snapshots.is_empty(),
            declared,
            guessed: Vec::new(),
        }
    }

    /// Every string in the text that could be a path.
    pub fn guessed_from(text: &str, folder: &str) -> Self {
        let strings = text
            .lines()
            .flat_map(|line| {
                line.split(['"', '\'', '“', '”', '[', ']', ',', '='])
                    .skip(1)
            })
            .map(str::trim);
        let paths = strings
            .filter(|it| !it.is_empty() && (it.contains(['.', '/']) || !it.contains('*')))
            .take(1_000);
        let both = paths
            .flat_map(|path| [Some(path.to_owned()), tree::normalized(folder, path)])
            .flatten();
        Self {
            guessed: both
                .filter_map(|path| Glob::for_paths(&path).ok())
                .collect(),
            has_default: true,
            ..Self::default()
        }
    }

    fn globs(&self) -> Vec<Glob> {
        let default = Glob::for_paths(&format!("**/{DEFAULT_SNAPSHOT}"))
            .ok()
            .filter(|_| self.has_default);
        self.named.iter().cloned().chain(default).collect()
    }
}

/// `tracked` are paths that count in a working tree even if git ignores them.
pub fn sides(
    [base, head]: [&mut Tree; 2],
    [before, now]: [&Wanted; 2],
    tracked: Vec<String>,
    warnings: &mut Vec<String>,
) -> Result<Sides> {
    let named = [&now.named[..], &before.named].concat();
    let base_list = base.list(&[&named[..], &before.guessed].concat(), &[])?;
    let mut globs = [now.globs(), before.globs()].concat();
    let is_snapshot =
        |(name, files): &(String, Vec<String>)| tool_count(base, name, files).is_some();
    globs.extend(
        places(&base_list.paths, &before.guessed)
            .into_iter()
            .take(MAX_GUESSES)
            .filter(is_snapshot)
            .map(|(name, _)| Glob::literal(&name)),
    );
    let mut base_places = places(&base_list.paths, &globs);
    let known: Vec<String> = base_places
        .values()
        .chain(places(&tracked, &globs).values())
        .flatten()
        .cloned()
        .collect();
    let head_list = head.list(&named, &known)?;
    let mut head_places = places(&head_list.paths, &globs);
    // What lies in a snapshot's folder without being one of its files may still hold tools.
    let mut others = unread_in(&base_places, &base_list.paths);
    others.retain(|path| tool_count(base, path, std::slice::from_ref(path)).is_some());
    for (places, list) in [
        (&mut base_places, &base_list),
        (&mut head_places, &head_list),
    ] {
        let present = others
            .iter()
            .filter(|path| list.paths.binary_search(path).is_ok());
        places.extend(present.map(|path| (path.clone(), vec![path.clone()])));
    }

    reject_closed(
        [&base_list, &head_list],
        [&base_places, &head_places],
        warnings,
    )?;
    let is_idle = |glob: &&Glob| {
        [&base_list, &head_list]
            .iter()
            .all(|side| places(&side.paths, std::slice::from_ref(glob)).is_empty())
    };
    if let Some(glob) = now.named.iter().find(is_idle) {
        return Err(nothing_found(
            head,
            &head_list.paths,
            std::slice::from_ref(glob),
            "at the base or the head",
        ));
    }
    if base_places.is_empty() && head_places.is_empty() {
        return Err(nothing_found(
            head,
            &head_list.paths,
            &now.globs(),
            "at the base or the head",
        ));
    }
    let idle = before.named.iter().filter(is_idle);
    warnings.extend(idle.map(|glob| {
        format!(
            "The configuration at the base names {}, which matches no snapshot.",
            quoted(glob.as_str())
        )
    }));

    let load = |tree: &Tree, places: &Places| {
        places
            .iter()
            .map(|(name, files)| (name.clone(), fetch(tree, files)))
            .collect::<Vec<_>>()
    };
    let fetched = [load(base, &base_places), load(head, &head_places)];
    let mut parsed = parallel::map(
        &fetched.iter().flatten().collect::<Vec<_>>(),
        |(name, files)| snapshot::from_files(name, files.clone()).map(Arc::new),
    )?
    .into_iter();
    let mut sides = Sides {
        declared: [&now.declared[..], &before.declared]
            .concat()
            .into_iter()
            .collect(),
        ..Sides::default()
    };
    for (name, server) in base_places.keys().zip(parsed.by_ref()) {
        // A base that is malformed can be repaired by this change. One that cannot be had stops it.
        let server = if let Err(Error::Malformed { .. }) = server {
            server
        } else {
            Ok(server?)
        };
        sides.base.insert(name.clone(), server);
    }
    for (name, server) in head_places.keys().zip(parsed) {
        sides.head.insert(name.clone(), server?);
    }
    let still_named = places(&head_list.paths, &now.globs());
    sides.abandoned = head_places
        .keys()
        .filter(|name| !still_named.contains_key(*name) && !others.contains(name))
        .cloned()
        .collect();

    // A move that also edits a flag leaves its old place unmatched. A file of the same name is worth a look.
    let file_name = |path: &str| path.rsplit('/').next().map(str::to_owned);
    let arrivals: BTreeSet<_> = head_places
        .keys()
        .filter(|name| !base_places.contains_key(*name))
        .map(|name| file_name(name))
        .collect();
    let left = base_list.paths.iter().filter(|path| {
        !base_places.contains_key(*path) && head_list.paths.binary_search(path).is_err()
    });
    let is_candidate = |path: &&String| {
        arrivals.contains(&file_name(path))
            || (!arrivals.is_empty() && snapshot::has_data_ending(path))
    };
    let mut left: Vec<&String> = left.filter(is_candidate).collect();
    left.sort_by_key(|path| !arrivals.contains(&file_name(path)));
    let members: BTreeSet<&String> = base_places.values().flatten().collect();
    let strays = left
        .into_iter()
        .filter(|path| !members.contains(path))
        .take(MAX_GUESSES);
    sides.strays = strays
        .filter_map(|path| {
            read(base, path, std::slice::from_ref(path))
                .ok()
                .map(Arc::new)
        })
        .collect();
    Ok(sides)
}

/// The snapshots of one tree.
pub fn snapshots(tree: &mut Tree, wanted: &Wanted) -> Result<Vec<Arc<Server>>> {
    let known: Vec<String> = wanted
        .named
        .iter()
        .map(|glob| glob.as_str().to_owned())
        .collect();
    let paths = tree.list(&wanted.named, &known)?.paths;
    let idle: Vec<Glob> = wanted
        .named
        .iter()
        .filter(|glob| places(&paths, std::slice::from_ref(glob)).is_empty())
        .cloned()
        .collect();
    let found = places(&paths, &wanted.globs());
    if found.is_empty() || !idle.is_empty() {
        return Err(nothing_found(
            tree,
            &paths,
            &if idle.is_empty() {
                wanted.globs()
            } else {
                idle
            },
            "here",
        ));
    }
    found
        .iter()
        .map(|(name, files)| read(tree, name, files).map(Arc::new))
        .collect()
}

/// What could not be entered is harmless only while it stays the same.
fn reject_closed(
    lists: [&Listing; 2],
    places: [&Places; 2],
    warnings: &mut Vec<String>,
) -> Result<()> {
    for path in lists
        .iter()
        .flat_map(|list| list.closed.keys())
        .collect::<BTreeSet<_>>()
    {
        let [before, now] = lists.map(|list| list.closed.get(path));
        let has_snapshot = places
            .iter()
            .flat_map(|it| it.keys())
            .any(|name| name.starts_with(&format!("{path}/")));
        let cause =
            "is a submodule that is not fetched at both commits, or a link out of the repository";
        if has_snapshot || (before != now && now.is_some()) {
            let way_out = "Fetch it (`submodules: true` and `fetch-depth: 0` on actions/checkout), or narrow the glob.";
            return Err(Error::io(
                path,
                format!("{cause}, so no snapshot in it can be compared. {way_out}"),
            ));
        }
        warnings.push(format!(
            "{path} {cause}, so it was not searched for snapshots."
        ));
    }
    Ok(())
}

fn places(paths: &[String], globs: &[Glob]) -> Places {
    let matches = |path: &str| globs.iter().any(|glob| glob.matches(path));
    let mut places = Places::new();
    for path in paths {
        let folder = path
            .rsplit_once('/')
            .filter(|(folder, file)| snapshot::is_member(file) && matches(folder));
        if let Some(name) = matches(path)
            .then_some(path.as_str())
            .or(folder.map(|(folder, _)| folder))
        {
            places
                .entry(name.to_owned())
                .or_default()
                .push(path.clone());
        }
    }
    places
}

/// The data files below snapshots that are folders, which no snapshot has.
fn unread_in(places: &Places, paths: &[String]) -> Vec<String> {
    let taken: BTreeSet<&String> = places.values().flatten().collect();
    let is_below = |path: &str| {
        path.match_indices('/')
            .any(|(at, _)| places.contains_key(&path[..at]))
    };
    paths
        .iter()
        .filter(|path| !taken.contains(path) && snapshot::has_data_ending(path) && is_below(path))
        .cloned()
        .collect()
}

/// How many tools the files hold, if they are a snapshot and any tool has a schema.
fn tool_count(tree: &Tree, name: &str, files: &[String]) -> Option<usize> {
    let server = read(tree, name, files).ok()?;
    server
        .tools()
        .any(|tool| tool.definition.input().is_object())
        .then(|| server.tools().count())
}

fn fetch(tree: &Tree, files: &[String]) -> Files {
    let file = |path: &String| {
        Ok((
            path.clone(),
            tree.read(path)?
                .ok_or_else(|| Error::io(path, "vanished while it was read"))?,
        ))
    };
    files.iter().map(file).collect()
}

fn read(tree: &Tree, name: &str, files: &[String]) -> Result<Server> {
    snapshot::from_files(name, fetch(tree, files))
}

fn nothing_found(head: &Tree, paths: &[String], globs: &[Glob], place: &str) -> Error {
    let mut candidates: Vec<&String> = paths
        .iter()
        .filter(|path| snapshot::has_data_ending(path))
        .collect();
    candidates.sort_by_key(|path| {
        !["tool", "mcp", "snap"]
            .iter()
            .any(|hint| path.to_lowercase().contains(hint))
    });
    let counted = |path| {
        Some((
            path,
            tool_count(head, String::as_str(path), std::slice::from_ref(path))?,
        ))
    };
    let lists: Vec<(&String, usize)> = candidates
        .into_iter()
        .take(MAX_GUESSES)
        .filter_map(counted)
        .collect();
    let folder = |path: &str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let snapshot = |(path, tools): &(&String, usize)| {
        let has_fellow = || {
            lists
                .iter()
                .any(|(other, tools)| other != path && *tools == 1 && folder(other) == folder(path))
        };
        folder(path)
            .filter(|_| *tools == 1 && has_fellow())
            .unwrap_or_else(|| path.to_string())
    };
    let found: BTreeSet<String> = lists.iter().map(snapshot).collect();
    let is_ignored = matches!(head, Tree::Working(root) if globs.iter().any(|glob| root.join(glob.as_str()).is_file()));
    let way_out = if is_ignored {
        "It is on disk, but git ignores it or it lies outside the repository, so it has no base. Commit it, or compare files with --base and --head.".to_owned()
    } else if found.is_empty() {
        "Set the repository up: mcp-evolution init -- COMMAND-THAT-STARTS-YOUR-SERVER, or capture one with mcp-evolution snapshot.".to_owned()
    } else {
        format!(
            "These look like tool lists: {}. Name one with --snapshot, the Action's snapshot input or the configuration.",
            listing(found, 10)
        )
    };
    let patterns: BTreeSet<String> = globs.iter().map(|glob| quoted(glob.as_str())).collect();
    Error::Usage(format!(
        "no snapshot matches {} {place}. {way_out}",
        listing(patterns, 5)
    ))
}
