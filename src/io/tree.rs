//! The files of one side of a comparison.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files;
use super::git::{History, Sha};
use crate::base::error::{Error, Result};

const MAX_LINKS: usize = 8;

pub struct Entry {
    pub id: Sha,
    pub is_link: bool,
}

pub enum Tree<'h> {
    Working(PathBuf),
    Commit { history: &'h History, entries: BTreeMap<String, Entry> },
}

impl<'h> Tree<'h> {
    /// `None` is the time before the first commit.
    pub fn at(history: &'h History, commit: Option<Sha>) -> Result<Self> {
        Ok(Self::Commit {
            history,
            entries: commit.map(|commit| history.entries(commit)).transpose()?.unwrap_or_default(),
        })
    }

    /// Paths from the root, sorted. In the working tree, ignored files count only if they are among `known`.
    pub fn paths(&self, known: &[String]) -> Result<Vec<String>> {
        let root = match self {
            Self::Commit { entries, .. } => return Ok(entries.keys().cloned().collect()),
            Self::Working(root) => root,
        };
        let is_own = |entry: &ignore::DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_foreign = || entry.file_name() == "node_modules" || entry.path().join(".git").exists();
            entry.file_name() != ".git" && !(is_folder && entry.depth() > 0 && is_foreign())
        };
        let mut paths: Vec<String> = known.iter().filter(|path| root.join(path).is_file()).cloned().collect();
        // A folder that cannot be listed hides nothing that was at the base: those paths are among the known ones.
        for entry in ignore::WalkBuilder::new(root)
            .hidden(false)
            .ignore(false)
            .parents(false)
            .filter_entry(is_own)
            .build()
            .flatten()
        {
            paths.extend(entry.path().strip_prefix(root).ok().filter(|_| entry.path().is_file()).map(slashed));
        }
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let (history, entries) = match self {
            Self::Working(root) => return files::read(&root.join(path)),
            Self::Commit { history, entries } => (history, entries),
        };
        let Some(mut entry) = entries.get(path) else { return Ok(None) };
        let mut current = path.to_owned();
        for _ in 0..MAX_LINKS {
            let bytes = history.blob(entry.id, path)?;
            if !entry.is_link {
                return Ok(Some(bytes));
            }
            let folder = current.rsplit_once('/').map_or("", |(folder, _)| folder);
            let Some(target) = normalized(folder, &String::from_utf8_lossy(&bytes)) else { break };
            let Some(next) = entries.get(&target) else { break };
            (entry, current) = (next, target);
        }
        Err(Error::malformed(
            path,
            None,
            "is a link to something that is not in the repository. Commit the file itself.",
        ))
    }
}

pub fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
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
