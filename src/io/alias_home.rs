//! Where a first alias table goes, so that the server's package ships it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files;
use super::workspace::{Package, real_folder};
use crate::base::error::Result;
use crate::base::{json, paths};
use crate::model::alias::DEFAULT_FILE;
use crate::model::config::{Config, Declaration};
use crate::model::glob::Glob;
use crate::package::{self, Ecosystem};

/// The package of an entry of the configuration in `folder`.
fn package_of(entry: &Declaration, folder: &Path) -> Option<Package> {
    let own = folder.join(entry.package.as_ref()?);
    Package::of_either_kind(&own, package::ecosystem_of(&entry.command)).ok()?
}

/// A wheel holds only the folders of its modules.
fn shipped_folder(package: &Package) -> PathBuf {
    if package.manifest.ecosystem == Ecosystem::Python {
        let of_commands = package
            .manifest
            .commands
            .values()
            .filter_map(|function| function.split(['.', ':']).next());
        let own_name = package.manifest.name.replace('-', "_");
        for module in of_commands.chain([own_name.as_str()]) {
            let places = [
                package.folder.join("src").join(module),
                package.folder.join(module),
            ];
            if let Some(found) = places.into_iter().find(|place| place.is_dir()) {
                return found;
            }
        }
    }
    package.folder.clone()
}

/// Names a place inside the package in the entry, and returns it. `None` if `usual` will do.
pub fn settle(usual: &Path, entry: &Declaration, config_file: &Path) -> Result<Option<PathBuf>> {
    let folder = real_folder(config_file.parent().unwrap_or(Path::new("")))?;
    let Some(package) = package_of(entry, &folder) else {
        return Ok(None);
    };
    let home = shipped_folder(&package);
    let is_shipped = real_folder(usual.parent().unwrap_or(Path::new("")))?.starts_with(&home);
    if entry.aliases.is_some() || usual.exists() || is_shipped {
        return Ok(None);
    }
    let table = home.join(DEFAULT_FILE);
    let Ok(written) = table.strip_prefix(&folder).map(files::slashed) else {
        return Ok(None);
    };
    let text = files::read_existing_text(config_file)?;
    let config = Config::parse(&files::name_of(config_file), &text)?;
    let Some(edited) = with_table(&text, &config, entry, &written) else {
        return Ok(None);
    };
    files::write(config_file, &edited)?;
    Ok(Some(table))
}

/// The modes of a server share its hook, so each entry that shared the usual table gets the key.
fn with_table(text: &str, config: &Config, entry: &Declaration, table: &str) -> Option<String> {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut entries = config.servers.iter();
    let mut edited = String::new();
    for line in text.split_inclusive('\n') {
        edited += line;
        if !line.trim_start().starts_with("[[server]]") {
            continue;
        }
        let each = entries.next()?;
        let is_beside = paths::folder_of(&each.snapshot) == paths::folder_of(&entry.snapshot);
        if is_beside && each.aliases.is_none() && each.package == entry.package {
            edited += &format!("aliases = {}{ending}", toml::Value::from(table));
        }
    }
    entries.next().is_none().then_some(edited)
}

/// The manifest that must still be told to ship the table.
pub fn manifest_without(table: &Path, entry: &Declaration, folder: &Path) -> Option<String> {
    let package = package_of(entry, folder)?;
    let text = files::read_text(
        &package
            .folder
            .join(package.manifest.ecosystem.manifest_file()),
    )
    .ok()??;
    let is_left_out = match package.manifest.ecosystem {
        Ecosystem::Npm => {
            let manifest: Value = text.parse().ok()?;
            let table = table.canonicalize().ok()?;
            let mut shipped = json::items(manifest.get("files")?).filter_map(Value::as_str);
            let path = files::slashed(table.strip_prefix(&package.folder).ok()?);
            let covers = |written: &str| {
                Glob::for_paths(written).is_ok_and(|glob| glob.matches(&path))
                    || table.starts_with(package.folder.join(written))
            };
            !shipped.any(covers)
        }
        // The other builders ship every file in a module's folder.
        Ecosystem::Python => {
            (text.contains("setuptools") || !text.contains("build-backend"))
                && !text.contains(".json")
        }
    };
    is_left_out.then_some(package.manifest.file)
}
