//! A server's command, and where in its repository it starts.

use std::path::{Path, PathBuf};

use crate::base::{encoding, paths};
use crate::io::files;
use crate::model::workflow::WorkflowStep;

pub struct StartSite<'s> {
    /// Without a leading `env` and its assignments. There is at least one word.
    pub command: &'s [String],
    /// Both are absolute, without links.
    pub folder: PathBuf,
    pub root: &'s Path,
}

impl StartSite<'_> {
    pub fn program(&self) -> &str {
        paths::file_name(&self.command[0])
    }

    pub fn path_from_root(&self, path: &Path) -> String {
        files::slashed(path.strip_prefix(self.root).unwrap_or(path))
    }

    pub fn shell(&self, line: impl Into<String>, folder: &Path) -> WorkflowStep {
        WorkflowStep::Shell {
            line: line.into(),
            folder: self.path_from_root(folder),
        }
    }

    /// The first of some files that a clone would have, from a folder up to the root.
    pub fn nearest(&self, from: &Path, names: &[&str]) -> Option<PathBuf> {
        let folders = from
            .ancestors()
            .take_while(|folder| folder.starts_with(self.root));
        let mut candidates = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
        candidates.find(|path| self.is_in_clone(path))
    }

    pub fn is_in_clone(&self, path: &Path) -> bool {
        is_in_clone(self.root, path)
    }
}

/// Whether a clone would have it: it is there, and git does not ignore it.
pub fn is_in_clone(root: &Path, path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else {
        return false;
    };
    let mut walker = ignore::WalkBuilder::new(root);
    let wanted = path.clone();
    walker
        .hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(false);
    walker.filter_entry(move |entry| wanted.starts_with(entry.path()));
    walker.build().flatten().any(|entry| entry.path() == path)
}

/// For files that only give hints. Empty if it cannot be read.
pub fn text_of(path: &Path) -> String {
    encoding::decode_lossy(&files::read(path).ok().flatten().unwrap_or_default())
}

pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
