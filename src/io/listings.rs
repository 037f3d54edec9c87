//! Finds and reads the `server.json` of a server.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use super::files;
use super::tree::Tree;
use super::workspace::{Package, up_to_repository};
use crate::base::error::{Error, Result};
use crate::base::{encoding, json_text, paths};
use crate::gate::{Side, Wanted};
use crate::model::config::Declaration;
use crate::model::listing::{FILE, Listing};
use crate::model::start::{StartContract, StartLine};
use crate::package::{self, Ecosystem, EntryPoint, Manifest, listed_in};

const MAX_DEPTH: usize = 4;

fn parse(file: &str, bytes: &[u8]) -> Result<Option<Listing>> {
    Ok(Listing::new(
        file,
        json_text::parse(file, &encoding::decode(file, bytes)?)?,
    ))
}

pub fn read(path: &Path) -> Result<Listing> {
    let listing = parse(&files::name_of(path), &files::read_existing(path)?)?;
    listing.ok_or_else(|| {
        Error::io(
            path,
            "has no `packages`, so it is no listing of the MCP registry.",
        )
    })
}

/// The one in its repository that lists a package, or else the one beside it.
pub fn of_package(package: &Package) -> Result<Option<Listing>> {
    let root = up_to_repository(&package.folder)
        .last()
        .unwrap_or(&package.folder);
    let mut walker = ignore::WalkBuilder::new(root);
    walker
        .max_depth(Some(MAX_DEPTH))
        .sort_by_file_name(Ord::cmp);
    let found = walker
        .build()
        .flatten()
        .filter(|entry| entry.file_name() == FILE);
    let beside = package.folder.join(FILE);
    let paths = [beside.clone()]
        .into_iter()
        .chain(found.map(ignore::DirEntry::into_path));
    let mut listings = paths.filter_map(|path| read(&path).ok());
    if let Some(own) =
        listings.find(|listing| listed_in(listing, &package.manifest).next().is_some())
    {
        return Ok(Some(own));
    }
    match files::read(&beside)? {
        Some(bytes) => parse(&files::name_of(&beside), &bytes),
        None => Ok(None),
    }
}

/// Gives each snapshot of a side how its server is started. Returns the error of a listing that is malformed.
pub fn attach(side: &mut Side, tree: &Tree, wanted: &Wanted) -> Result<Option<Error>> {
    let mut malformed = None;
    let elsewhere = LazyCell::new(|| all_in(tree));
    for (name, server) in &mut side.snapshots {
        let entry = wanted.entry_of(name);
        let listing = match in_tree(name, entry, tree) {
            Err(error @ Error::Malformed { .. }) => {
                malformed = Some(error);
                None
            }
            read => read?,
        };
        let listing = listing.or_else(|| {
            let folder = entry?.package.as_deref().unwrap_or_default();
            let manifests = manifests_in(folder, tree);
            let lists_one = |listing: &&Listing| {
                manifests
                    .iter()
                    .any(|manifest| listed_in(listing, manifest).next().is_some())
            };
            elsewhere.iter().find(lists_one).cloned()
        });
        let line = entry
            .filter(|entry| !entry.command.is_empty())
            .map(|entry| StartLine {
                words: EntryPoint::of(&entry.command, &Manifest::default())
                    .arguments
                    .to_vec(),
                variables: entry.env.keys().cloned().collect(),
            });
        if let (Ok(server), true) = (server, line.is_some() || listing.is_some()) {
            Arc::make_mut(server).start = StartContract { line, listing };
        }
    }
    Ok(malformed)
}

/// The one that the entry names, or else the nearest above its package or its snapshot.
fn in_tree(snapshot: &str, entry: Option<&Declaration>, tree: &Tree) -> Result<Option<Listing>> {
    let start = entry
        .and_then(|entry| entry.package.as_deref())
        .unwrap_or(paths::folder_of(snapshot));
    let mut candidates = Vec::from_iter(entry.and_then(|entry| entry.registry_file.clone()));
    candidates.extend(
        Path::new(start)
            .ancestors()
            .map(|folder| files::slashed(&folder.join(FILE))),
    );
    for path in candidates.iter().filter(|path| *path != snapshot) {
        if let Some(bytes) = tree.read(path)? {
            return parse(path, &bytes);
        }
    }
    Ok(None)
}

/// As deep as `of_package` looks.
fn all_in(tree: &Tree) -> Vec<Listing> {
    let mut listings = Vec::new();
    for path in tree.paths() {
        if paths::file_name(&path) == FILE
            && path.split('/').count() <= MAX_DEPTH
            && let Ok(Some(bytes)) = tree.read(&path)
            && let Ok(listing) = parse(&path, &bytes)
        {
            listings.extend(listing);
        }
    }
    listings
}

fn manifests_in(folder: &str, tree: &Tree) -> Vec<Manifest> {
    let mut manifests = Vec::new();
    for ecosystem in [Ecosystem::Npm, Ecosystem::Python] {
        if let Some(path) = paths::normalized(folder, ecosystem.manifest_file())
            && let Ok(Some(bytes)) = tree.read(&path)
            && let Ok(text) = encoding::decode(&path, &bytes)
        {
            manifests.extend(package::read(ecosystem, &path, text).ok());
        }
    }
    manifests
}
