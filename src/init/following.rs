//! Entries that follow a client's file, so that a new pin there is what gets started.

use std::path::Path;

use super::adoption::Adoption;
use super::entry::WorkingPlace;
use super::{consent, placeholders, project};
use crate::io::client_file::ClientServer;
use crate::io::variables::{self, Values};
use crate::live::secrets::{EntryValue, Scrubber, Trust};
use crate::model::config::Declaration;

/// A client's file that every clone will have.
pub struct FollowedFile {
    /// From the root.
    path: String,
    /// From the root, the folder that the client has open.
    project: String,
}

impl FollowedFile {
    /// A file that may hold a secret counts only once it is committed, since it may never be.
    /// `servers` are all that it lists.
    pub fn of(path: &Path, servers: &[ClientServer], location: &WorkingPlace) -> Option<Self> {
        let from_root = location.path_inside(path)?;
        let may_be_committed =
            project::is_in_clone(&location.root, path) && !may_hold_secret(servers, location);
        (may_be_committed || location.is_committed(path)).then(|| Self {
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

fn may_hold_secret(servers: &[ClientServer], location: &WorkingPlace) -> bool {
    let mut scrubber = Scrubber::default();
    for ClientServer { entry, .. } in servers {
        let mut is_public = |value: &EntryValue<'_>| consent::needs_none(entry, value, location);
        scrubber.scrub(entry, Trust::Private(&mut is_public));
    }
    !scrubber.values.is_empty()
}
