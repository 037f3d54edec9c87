//! One way to list and read files, wherever they are.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::commit::CommitTree;
use super::working;
use crate::base::error::Result;
use crate::io::files;
use crate::io::git::{self, History, Sha};
use crate::model::glob::Glob;

/// All paths are from the root.
#[derive(Clone)]
pub enum Tree {
    Working(PathBuf),
    Commit(CommitTree),
}

impl Tree {
    /// `None` is the time before the first commit.
    pub fn at(history: &Rc<History>, commit: Option<Sha>) -> Result<Self> {
        match commit {
            Some(commit) => CommitTree::of(history, commit).map(Self::Commit),
            None => Ok(Self::Commit(CommitTree::default())),
        }
    }

    /// Enters the linked folders and the submodules that `globs` lead into. Returns those that it
    /// could not enter, each with the id of what it points to.
    pub fn enter(&mut self, globs: &[Glob]) -> Result<BTreeMap<String, String>> {
        match self {
            Self::Working(_) => Ok(BTreeMap::new()),
            Self::Commit(tree) => tree.enter(globs),
        }
    }

    /// Sorted.
    pub fn paths(&self) -> Vec<String> {
        self.paths_including(&[], &[])
    }

    /// On disk, this adds the linked folders and submodules that `globs` lead into, and the
    /// `known` files even if git ignores them.
    pub fn paths_including(&self, globs: &[Glob], known: &[String]) -> Vec<String> {
        match self {
            Self::Working(root) => working::paths(root, globs, known),
            Self::Commit(tree) => tree.paths(),
        }
    }

    /// The files directly in a folder. `None` if there is no such folder.
    pub fn folder(&self, folder: &str) -> Result<Option<Vec<String>>> {
        let names = match self {
            Self::Working(root) if root.join(folder).is_dir() => {
                Some(files::names_in(&root.join(folder))?)
            }
            Self::Working(_) => None,
            Self::Commit(tree) => tree.names_in(folder),
        };
        Ok(names.map(|names| {
            names
                .iter()
                .map(|name| format!("{folder}/{name}"))
                .collect()
        }))
    }

    /// Whether `other` has this commit's file unchanged. The commit's own copy is not read.
    pub fn has_same_file(&self, other: &Self, path: &str) -> Result<bool> {
        let Some(own) = self.id_of(path)? else {
            return Ok(false);
        };
        Ok(other.id_of(path)? == Some(own))
    }

    /// The id that git gives a file's content.
    fn id_of(&self, path: &str) -> Result<Option<Sha>> {
        match self {
            Self::Working(root) => git::id_of_file(&root.join(path)),
            Self::Commit(tree) => Ok(tree.id_of(path)),
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Working(root) => files::read(&root.join(path)),
            Self::Commit(tree) => tree.read(path),
        }
    }
}
