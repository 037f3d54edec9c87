//! The files of one side of a comparison.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::files;
use super::git::{Entry, EntryKind, History, Sha};
use crate::base::error::{Error, Result};
use crate::model::glob::Glob;

const MAX_LINKS: usize = 8;

#[derive(Clone)]
pub struct Blob {
    entry: Entry,
    history: Rc<History>,
    /// Where it really is, if it is reached through a linked folder.
    real: Option<String>,
}

pub enum Tree {
    Working(PathBuf),
    Commit(BTreeMap<String, Blob>),
}

/// Paths from the root, sorted.
pub struct Listing {
    pub paths: Vec<String>,
    /// The links and submodules that a glob leads into, and that could not be entered.
    pub closed: BTreeMap<String, Sha>,
}

fn blobs(history: &Rc<History>, commit: Sha, prefix: &str) -> Result<Vec<(String, Blob)>> {
    let blob = |(path, entry)| {
        (
            format!("{prefix}{path}"),
            Blob {
                entry,
                history: history.clone(),
                real: None,
            },
        )
    };
    Ok(history.entries(commit)?.into_iter().map(blob).collect())
}

impl Tree {
    /// `None` is the time before the first commit.
    pub fn at(history: &Rc<History>, commit: Option<Sha>) -> Result<Self> {
        Ok(Self::Commit(
            commit
                .map(|commit| blobs(history, commit, ""))
                .transpose()?
                .into_iter()
                .flatten()
                .collect(),
        ))
    }

    /// Enters the linked folders and the submodules that `named` lead into.
    /// In the working tree, ignored files count only if they are among `known`.
    pub fn list(&mut self, named: &[Glob], known: &[String]) -> Result<Listing> {
        match self {
            Self::Working(root) => Ok(Listing {
                paths: walk(root, named, known),
                closed: BTreeMap::new(),
            }),
            Self::Commit(entries) => {
                let closed = mount(entries, named)?;
                Ok(Listing {
                    paths: self.paths(),
                    closed,
                })
            }
        }
    }

    pub fn paths(&self) -> Vec<String> {
        match self {
            Self::Working(root) => walk(root, &[], &[]),
            Self::Commit(entries) => entries
                .iter()
                .filter(|(_, it)| it.entry.kind != EntryKind::Submodule)
                .map(|(path, _)| path.clone())
                .collect(),
        }
    }

    /// The files directly in a folder. `None` if there is no such folder.
    pub fn folder(&self, folder: &str) -> Result<Option<Vec<String>>> {
        let names: Vec<String> = match self {
            Self::Working(root) if !root.join(folder).is_dir() => return Ok(None),
            Self::Working(root) => files::names_in(&root.join(folder))?,
            Self::Commit(entries) => match inside(entries, folder)
                .map(|(rest, _)| rest.to_owned())
                .collect::<Vec<_>>()
            {
                names if names.is_empty() => return Ok(None),
                names => names,
            },
        };
        Ok(Some(
            names
                .iter()
                .filter(|name| !name.contains('/'))
                .map(|name| format!("{folder}/{name}"))
                .collect(),
        ))
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let entries = match self {
            Self::Working(root) => return files::read(&root.join(path)),
            Self::Commit(entries) => entries,
        };
        let Some(mut found) = entries.get_key_value(path) else {
            return Ok(None);
        };
        for _ in 0..MAX_LINKS {
            let (at, blob) = found;
            if blob.entry.kind == EntryKind::File {
                return blob.history.blob(blob.entry.id, path).map(Some);
            }
            let Some(next) = target(at, blob)?.and_then(|target| entries.get_key_value(&target))
            else {
                break;
            };
            found = next;
        }
        Err(Error::malformed(
            path,
            None,
            "is a link to something that is not in the repository. Commit the file itself.",
        ))
    }
}

/// Where a link leads, if that is in the repository.
fn target(path: &str, link: &Blob) -> Result<Option<String>> {
    let folder = link
        .real
        .as_deref()
        .unwrap_or(path)
        .rsplit_once('/')
        .map_or("", |(folder, _)| folder);
    let bytes = (link.entry.kind == EntryKind::Link)
        .then(|| link.history.blob(link.entry.id, path))
        .transpose()?;
    Ok(bytes.and_then(|bytes| normalized(folder, &String::from_utf8_lossy(&bytes))))
}

/// What is below a folder, by its path from there.
fn inside<'e>(
    entries: &'e BTreeMap<String, Blob>,
    folder: &str,
) -> impl Iterator<Item = (&'e str, (&'e String, &'e Blob))> {
    let prefix = if folder.is_empty() {
        String::new()
    } else {
        format!("{folder}/")
    };
    entries
        .range(prefix.clone()..)
        .map_while(move |(path, blob)| Some((path.strip_prefix(&prefix)?, (path, blob))))
}

fn mount(entries: &mut BTreeMap<String, Blob>, named: &[Glob]) -> Result<BTreeMap<String, Sha>> {
    let (mut closed, mut tried) = (BTreeMap::new(), foldhash::HashSet::default());
    // What is entered may hold more of either.
    for _ in 0..MAX_LINKS {
        let is_door = |(path, blob): &(&String, &Blob)| {
            blob.entry.kind != EntryKind::File && named.iter().any(|glob| glob.leads_into(path))
        };
        let doors: Vec<(String, Blob)> = entries
            .iter()
            .filter(is_door)
            .map(|(path, blob)| (path.clone(), blob.clone()))
            .collect();
        for (path, door) in doors
            .into_iter()
            .filter(|(path, _)| tried.insert(path.clone()))
        {
            let mut real = Some((path.clone(), &door));
            let mut folder = None;
            for _ in 0..MAX_LINKS {
                let Some((at, link)) = real.take_if(|(_, it)| it.entry.kind == EntryKind::Link)
                else {
                    break;
                };
                folder = target(&at, link)?;
                real = folder
                    .clone()
                    .and_then(|folder| Some((folder.clone(), entries.get(&folder)?)));
            }
            let found: Vec<(String, Blob)> = match (real, folder) {
                (Some((_, file)), _) if file.entry.kind == EntryKind::File => continue,
                (Some((at, module)), _) => {
                    let history = module
                        .history
                        .submodule(module.real.as_deref().unwrap_or(&at))
                        .map(Rc::new);
                    history
                        .and_then(|history| {
                            blobs(&history, module.entry.id, &format!("{path}/")).ok()
                        })
                        .unwrap_or_default()
                }
                (None, Some(folder)) => inside(entries, &folder)
                    .map(|(rest, (real, blob))| {
                        (
                            format!("{path}/{rest}"),
                            Blob {
                                real: blob.real.clone().or(Some(real.clone())),
                                ..blob.clone()
                            },
                        )
                    })
                    .collect(),
                (None, None) => Vec::new(),
            };
            if found.is_empty() {
                closed.insert(path, door.entry.id);
            } else {
                entries.remove(&path);
                entries.extend(found);
            }
        }
    }
    Ok(closed)
}

fn walk(root: &Path, named: &[Glob], known: &[String]) -> Vec<String> {
    let root = &Path::new(".").join(root);
    let (start, named, real_root) = (
        root.clone(),
        named.to_vec(),
        root.canonicalize().unwrap_or_default(),
    );
    let is_own = move |entry: &ignore::DirEntry| {
        let path = entry.path();
        let is_foreign = || {
            entry.file_name() == "node_modules"
                || entry.path_is_symlink()
                || path.join(".git").exists()
        };
        let is_named = || {
            let is_inside = path
                .canonicalize()
                .is_ok_and(|real| real.starts_with(&real_root));
            is_inside
                && path.strip_prefix(&start).is_ok_and(|it| {
                    named
                        .iter()
                        .any(|glob| glob.leads_into(&files::slashed(it)))
                })
        };
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git"
            && (!is_folder || entry.depth() == 0 || !is_foreign() || is_named())
    };
    let mut paths: Vec<String> = known
        .iter()
        .filter(|path| root.join(path).is_file())
        .cloned()
        .collect();
    // Outside a repository nothing is ignored, and the folder may be someone's home.
    let depth = (!is_in_repository(root)).then_some(6);
    let mut walker = ignore::WalkBuilder::new(root);
    walker
        .hidden(false)
        .ignore(false)
        .parents(false)
        .follow_links(true)
        .max_depth(depth)
        .filter_entry(is_own);
    // A folder that cannot be listed hides nothing that was at the base: those paths are among the known ones.
    let found = walker
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    paths
        .extend(found.filter_map(|entry| entry.path().strip_prefix(root).ok().map(files::slashed)));
    paths.sort_unstable();
    paths.dedup();
    paths
}

fn is_in_repository(root: &Path) -> bool {
    root.canonicalize()
        .is_ok_and(|root| root.ancestors().any(|folder| folder.join(".git").exists()))
}

/// `path` as seen from `folder`, without `.` and `..`. `None` if it leaves the repository.
pub fn normalized(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}
