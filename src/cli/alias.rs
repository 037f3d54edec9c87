//! `alias`.

use std::path::Path;
use std::sync::Arc;

use clap::Args;
use jiff::civil::Date;
use serde_json::Value;

use super::ending::Ending;
use super::flags::{ComparisonFlags, Gathered, OutputFlags, TextOrJson};
use crate::base::error::{Error, Result};
use crate::diff::Edit;
use crate::gate::{self, AliasRequest};
use crate::io::console::print;
use crate::io::workspace::{Package, real_folder, up_to_repository};
use crate::io::{alias_home, aliases, files, gather, settings};
use crate::model::config::{self, Declaration};
use crate::package::{self, Ecosystem};
use crate::render::aliases::{self as report, AliasReport};
use crate::snapshot::alias_table;

#[derive(Args)]
pub struct AliasCommand {
    /// A tool that is gone, or an argument as TOOL.ARGUMENT, where the rename was not detected
    #[arg(requires = "new")]
    old: Option<String>,
    /// Its successor
    new: Option<String>,
    /// An argument that calls to OLD get, where tools were merged; repeatable
    #[arg(long, value_name = "NAME=VALUE", requires = "old", value_parser = fixed_argument)]
    set: Vec<(String, Value)>,
    /// The day from which the new rows may be removed
    #[arg(long, value_name = "DATE", value_parser = config::date)]
    until: Option<Date>,
    /// Only print the hook for the server, and write nothing
    #[arg(long, conflicts_with_all = ["old", "until"])]
    hook: bool,
    #[command(flatten)]
    comparison: ComparisonFlags,
    #[command(flatten)]
    pub output: OutputFlags<TextOrJson>,
}

/// The value is JSON, or else text.
fn fixed_argument(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((
        name.to_owned(),
        value.parse().unwrap_or_else(|_| value.into()),
    ))
}

impl AliasCommand {
    pub fn run(&self) -> Result<Ending> {
        let overrides = self.comparison.overrides();
        let (config, config_folder) = overrides.load()?;
        if self.hook {
            let of_entry = |entry: &Declaration| {
                language_of(&config_folder.join(&entry.snapshot), Some(entry))
            };
            let own = config.servers.iter().filter(|entry| !entry.vendor);
            let mut languages = Vec::from_iter(own.filter_map(of_entry));
            if languages.is_empty() {
                languages.extend(language_of(Path::new(config::DEFAULT_SNAPSHOT), None));
            }
            print(&report::hooks(&languages, self.output.format())?)?;
            return Ok(Ending::Passed);
        }
        let Gathered { mut inputs, root } = self.comparison.gather(&overrides)?;
        let table_of =
            |snapshot: &str| gather::alias_file(&root.join(snapshot), &config, &config_folder);
        let _lock = files::lock(&root.join(config::FILE))?;
        // Another run may have written since, and with --head-ref, rows may be uncommitted.
        for pair in &mut inputs.pairs {
            let rows = aliases::read(&table_of(&pair.head.name))?;
            Arc::make_mut(&mut pair.head).aliases = rows;
        }
        let request = AliasRequest {
            named: self.old.clone().zip(self.new.clone()),
            set: self.set.iter().cloned().collect(),
            until: self.until,
        };
        let aliasing = gate::add_aliases(&mut inputs, &request)?;
        let mut remaining = aliasing.remaining.iter().map(|entry| &entry.change);
        let is_too_soon = remaining.any(|change| {
            matches!(change.edit, Edit::Aliased { .. }) && change.short_notice.is_some()
        });
        if self.until.is_some() && is_too_soon {
            return Err(Error::Usage(
                "--until is sooner than deprecation-days allows. Name a later day.".into(),
            ));
        }

        let mut report = AliasReport {
            written: Vec::new(),
            remaining: aliasing.remaining,
            hooks: Vec::new(),
            edited_configuration: None,
            manifests: Vec::new(),
        };
        for (snapshot, rows) in aliasing.written {
            let mut path = table_of(&snapshot);
            let entry = settings::entry_of(&config, &config_folder, &root.join(&snapshot));
            if let (Some(entry), Some(file)) = (entry, overrides.config_file())
                && let Some(shipped) = alias_home::settle(&path, entry, &file)?
            {
                path = shipped;
                report.edited_configuration = Some(files::name_of(&file));
            }
            let mut table = aliases::read(&path)?;
            let whole = inputs
                .pairs
                .iter()
                .find(|pair| pair.head.name == snapshot)
                .map(|pair| &pair.head.aliases);
            // A row that got more arguments takes the place of its earlier form.
            let unchanged: Vec<_> = whole
                .into_iter()
                .flatten()
                .filter(|row| !rows.contains(row))
                .collect();
            table.retain(|row| {
                rows.iter().all(|new| new.tool != row.tool)
                    || unchanged.iter().any(|each| each.does_the_same_as(row))
            });
            table.extend(rows.iter().cloned());
            let text = alias_table::text(&table);
            alias_table::read(&files::name_of(&path), text.as_bytes())?;
            files::write(&path, &text)?;
            report.written.push((files::name_of(&path), rows));
            if let Some(entry) = entry {
                report
                    .manifests
                    .extend(alias_home::manifest_without(&path, entry, &config_folder));
            }
            report.hooks.extend(language_of(&path, entry));
        }
        print(&report::report(&report, self.output.format())?)?;
        Ok(Ending::Passed)
    }
}

/// By the entry's command, or else by the nearest manifest that names an SDK.
fn language_of(table: &Path, entry: Option<&Declaration>) -> Option<Ecosystem> {
    if let Some(language) = entry.and_then(|entry| package::ecosystem_of(&entry.command)) {
        return Some(language);
    }
    let folder = real_folder(table.parent()?).ok()?;
    for above in up_to_repository(&folder) {
        for ecosystem in [Ecosystem::Npm, Ecosystem::Python] {
            let Ok(Some(Package { manifest, .. })) = Package::at(above, ecosystem) else {
                continue;
            };
            let installed = manifest
                .dependencies
                .iter()
                .map(|dependency| &dependency.name);
            let mut names = installed.chain(&manifest.development_dependencies);
            if names.any(|name| ecosystem.is_sdk(name)) {
                return Some(ecosystem);
            }
        }
    }
    None
}
