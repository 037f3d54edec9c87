//! What was read from the base, or from the head. Nothing in it is judged yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ack_files::AcknowledgmentFiles;
use super::version::StatedVersion;
use crate::base::error::{Error, Result};
use crate::model::server::Server;

#[derive(Default)]
pub struct Side {
    /// What the report calls it.
    pub label: String,
    /// Whether it was named by a tag.
    pub is_release: bool,
    /// Every file, sorted.
    pub paths: Vec<String>,
    /// The submodules and links that a glob leads into and that could not be entered, each with
    /// the id of what it points to.
    pub unentered: BTreeMap<String, String>,
    pub snapshots: BTreeMap<String, Result<Arc<Server>>>,
    /// Tool lists that no glob names, and that the other side no longer has.
    pub possible_origins: Vec<Arc<Server>>,
    pub acknowledgments: AcknowledgmentFiles,
    /// By path.
    pub version_files: BTreeMap<String, VersionFile>,
}

#[derive(Clone)]
pub enum VersionFile {
    Missing,
    Unreadable(Error),
    Stated(StatedVersion),
}

/// A version file to check.
#[derive(PartialEq)]
pub struct VersionedServer {
    /// `None` if the version is that of all servers.
    pub snapshot: Option<String>,
    pub file: String,
}
