//! The servers that a change adds to a client's file without an entry, so that nobody reviews them.

use std::collections::BTreeSet;

use super::tree::Tree;
use crate::base::before_after::BeforeAfter;
use crate::base::{encoding, settings_text};
use crate::gate::{Wanted, Warning};
use crate::model::client_settings;

pub fn in_followed_files(trees: &BeforeAfter<Tree>, wanted: &Wanted) -> Vec<Warning> {
    let followed = BTreeSet::from_iter(
        wanted
            .declared
            .iter()
            .filter_map(|entry| entry.from.as_ref()),
    );
    let mut warnings = Vec::new();
    for file in followed {
        let BeforeAfter { before, after } = trees.as_ref().map(|tree| enabled_servers(tree, file));
        let (Some(before), Some(after)) = (before, after) else {
            continue;
        };
        for name in after.difference(&before) {
            let mut entries = wanted.declared.iter();
            if !entries
                .any(|entry| entry.from.as_ref() == Some(file) && entry.name.as_ref() == Some(name))
            {
                warnings.push(Warning::ServerWithoutEntry {
                    file: file.clone(),
                    name: name.clone(),
                });
            }
        }
    }
    warnings
}

/// `None` for a file that is missing or cannot be read. `probe` reports that.
fn enabled_servers(tree: &Tree, file: &str) -> Option<BTreeSet<String>> {
    let text = encoding::decode(file, &tree.read(file).ok()??).ok()?;
    let settings = settings_text::parse(file, &text).ok()?;
    let mut names = BTreeSet::new();
    for (name, entry) in client_settings::entries(&settings, "") {
        if !client_settings::is_disabled(entry) && !client_settings::disables(&settings, "", name) {
            names.insert(name.to_owned());
        }
    }
    Some(names)
}
