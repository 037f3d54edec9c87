//! Finds and reads the alias table of a snapshot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use super::tree::Tree;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::gate::{Side, Wanted};
use crate::model::alias::{Alias, DEFAULT_FILE};
use crate::snapshot::alias_table;

/// `named` is the path that an entry gives.
pub fn path_on_disk(snapshot: &Path, named: Option<PathBuf>) -> PathBuf {
    named.unwrap_or_else(|| snapshot.with_file_name(DEFAULT_FILE))
}

/// Without the file there are no rows.
pub fn read(path: &Path) -> Result<Vec<Alias>> {
    match files::read(path)? {
        Some(bytes) => alias_table::read(&files::name_of(path), &bytes),
        None => Ok(Vec::new()),
    }
}

/// From the root of the repository.
fn path_in_tree(snapshot: &str, wanted: &Wanted) -> String {
    let entry = wanted.entry_of(snapshot);
    let beside = || paths::normalized(paths::folder_of(snapshot), DEFAULT_FILE).unwrap_or_default();
    entry
        .and_then(|entry| entry.aliases.clone())
        .unwrap_or_else(beside)
}

/// Gives each snapshot of a side its rows. Returns the errors of the tables that are malformed.
pub fn attach(side: &mut Side, tree: &Tree, wanted: &Wanted) -> Result<Vec<Error>> {
    let mut malformed = Vec::new();
    for (name, server) in &mut side.snapshots {
        let path = path_in_tree(name, wanted);
        if let Ok(server) = server
            && let Some(bytes) = tree.read(&path)?
        {
            match alias_table::read(&path, &bytes) {
                Ok(rows) => Arc::make_mut(server).aliases = rows,
                Err(error) => malformed.push(error),
            }
        }
    }
    Ok(malformed)
}
