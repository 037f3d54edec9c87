//! Entries that follow a client's file, so that a new pin there is what gets started.

use std::path::Path;
use std::rc::Rc;

use super::adoption::Adoption;
use super::entry::Location;
use super::placeholders;
use crate::io::client_file::ClientServer;
use crate::io::git::History;
use crate::io::secrets::variables::{self, Values};
use crate::io::secrets::{Doubtful, Scrubber};
use crate::io::tree::Tree;
use crate::io::{files, project};
use crate::model::config::Declaration;

/// A client's file that every clone will have.
pub struct FollowedFile {
    /// From the root.
    path: String,
    /// From the root, the folder that the client has open.
    project: String,
}

impl FollowedFile {
    /// A file that holds a secret counts only once it is committed, since it may never be.
    pub fn of(path: &Path, servers: &[ClientServer], location: &Location) -> Option<Self> {
        let real = path.canonicalize().ok()?;
        let from_root = files::slashed(real.strip_prefix(&location.root).ok()?);
        let will_be_committed =
            !holds_secret(servers) && project::is_in_clone(&location.root, &real);
        (will_be_committed || is_committed(&location.root, &from_root)).then(|| Self {
            path: from_root,
            project: location.stored(""),
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Turns the copy that was tried into an entry that follows this file. `theirs` is what the file says.
    pub fn follow(&self, adoption: &mut Adoption, theirs: &Declaration, values: &Values) {
        let entry = &mut adoption.entry;
        entry.from = Some(self.path.clone());
        entry.cwd = Some(self.project.clone()).filter(|folder| !folder.is_empty());
        entry.command.clear();
        entry.url = None;
        entry.token_env = None;
        entry.headers.clear();
        // What is left came from --env.
        entry.env.retain(|name, _| !theirs.env.contains_key(name));

        let mut needed = variables::needed(theirs);
        for name in &adoption.placeholders {
            if needed.remove(name) {
                entry.env.insert(name.clone(), format!("${{{name}}}"));
            }
        }
        placeholders::write_defaults(entry, &adoption.placeholders, values);
        needed.extend(variables::needed(entry));
        adoption.needed = needed;
        adoption
            .placeholders
            .retain(|name| entry.env.contains_key(name));
    }
}

fn holds_secret(servers: &[ClientServer]) -> bool {
    let mut scrubber = Scrubber::new(Doubtful::Kept);
    for server in servers {
        scrubber.scrub(&server.entry);
    }
    !scrubber.values.is_empty()
}

fn is_committed(root: &Path, path: &str) -> bool {
    let Ok(history) = History::open(root, None).map(Rc::new) else {
        return false;
    };
    let content = Tree::at(&history, history.local("HEAD")).and_then(|tree| tree.read(path));
    content.is_ok_and(|bytes| bytes.is_some())
}
