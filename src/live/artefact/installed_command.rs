//! The command that starts an installed package, made from the one that starts its checkout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::copy::link;
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::live::process::Launch;
use crate::package::{EntryPoint, Manifest, extras_in};

/// A `package-command` may start with one of these, which no package installs.
const RUNTIMES: [&str; 7] = ["node", "npx", "npm", "bun", "deno", "uv", "uvx"];
/// Through these, the checkout's modules would stand in for those that the package lacks.
pub(super) const MODULE_PATHS: [&str; 3] = ["NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV"];

#[derive(Clone)]
pub struct InstalledCommand {
    pub name: String,
    pub extras: Vec<String>,
    pub arguments: Vec<String>,
    /// How many of the first arguments say what to run, as `main.js` does after `node`.
    leading: usize,
}

/// All are absolute.
pub(super) struct PathMapping<'p> {
    pub repository: &'p Path,
    /// The package's folder in the checkout, and the same once it is installed.
    pub package: &'p Path,
    pub installed: &'p Path,
    /// Where the installed command starts.
    pub home: &'p Path,
    pub commands: &'p Path,
}

impl InstalledCommand {
    /// `written` is the entry's `package-command`, which may be empty.
    pub fn of(written: &[String], checkout: &Launch, manifest: &Manifest) -> Result<Self> {
        if let Some((name, arguments)) = written.split_first() {
            return Ok(Self {
                name: name.clone(),
                extras: extras_in(&checkout.words, manifest),
                arguments: arguments.to_vec(),
                leading: arguments.len() - EntryPoint::of(written, manifest).arguments.len(),
            });
        }
        let entry_point = EntryPoint::of(&checkout.words, manifest);
        let Some(name) = entry_point.installed_name(manifest) else {
            let what = if manifest.commands.is_empty() {
                "installs no command".to_owned()
            } else {
                format!("installs {}", listing(manifest.commands.keys(), 9))
            };
            let way_out =
                "Say how users start the server, with `package-command` in its [[server]].";
            return Err(Error::io(&manifest.file, format!("{what}. {way_out}")));
        };
        Ok(Self {
            name: name.to_owned(),
            extras: extras_in(&checkout.words, manifest),
            arguments: entry_point.arguments.to_vec(),
            leading: 0,
        })
    }

    pub(super) fn launch(&self, checkout: &Launch, places: &PathMapping<'_>) -> Launch {
        let paths = CheckoutPaths {
            folder: &checkout.folder,
            places,
        };
        let program = if RUNTIMES.contains(&self.name.as_str()) || self.name.contains('/') {
            paths.in_package(&self.name)
        } else {
            places.commands.join(&self.name).display().to_string()
        };
        let mut words = vec![program];
        for (position, argument) in self.arguments.iter().enumerate() {
            let place = |value| {
                if position < self.leading {
                    paths.in_package(value)
                } else {
                    paths.kept(value)
                }
            };
            words.push(match argument.split_once('=') {
                Some((flag, value)) if flag.starts_with('-') => format!("{flag}={}", place(value)),
                _ => place(argument),
            });
        }

        let mut env = checkout.env.clone();
        for name in MODULE_PATHS {
            env.insert(name.to_owned(), String::new());
        }
        for value in env.values_mut() {
            *value = paths.kept(value);
        }
        put_first_on_path(places.commands, places.repository, &mut env);
        Launch {
            words,
            env,
            folder: places.home.to_owned(),
            inheritance: checkout.inheritance,
            clean_up: Vec::new(),
        }
    }
}

struct CheckoutPaths<'p> {
    /// Where the checkout's command starts.
    folder: &'p Path,
    places: &'p PathMapping<'p>,
}

impl CheckoutPaths<'_> {
    /// For code. A path into the checkout becomes the same path in the installed package, whether or
    /// not the file was shipped.
    fn in_package(&self, value: &str) -> String {
        let is_path = value.contains(['.', '/', '\\']) && !value.starts_with("node_modules");
        let real = self.folder.join(value).canonicalize();
        let Some(real) = real
            .ok()
            .filter(|real| is_path && real.starts_with(self.places.repository))
        else {
            return value.to_owned();
        };
        let inside = real
            .strip_prefix(self.places.package)
            .or(real.strip_prefix(self.places.repository));
        let inside = inside.unwrap_or(&real);
        // Python's usual layout has a folder `src` that the wheel leaves out.
        let path = match inside.strip_prefix("src") {
            Ok(rest) if !self.places.installed.join("src").exists() => rest,
            _ => inside,
        };
        self.places.installed.join(path).display().to_string()
    }

    /// For data. A value that leads to the same file from `home`, if it leads to one of the checkout.
    fn kept(&self, value: &str) -> String {
        let path: PathBuf = std::path::absolute(self.folder.join(value))
            .unwrap_or_default()
            .components()
            .collect();
        if value.is_empty() || value.starts_with("node_modules") || !path.exists() {
            return value.to_owned();
        }
        if value.contains(['.', '/', '\\']) {
            return path.display().to_string();
        }
        // A plain word such as `serve` may be a folder only by chance. With a link, it works as either.
        _ = link(&path, &self.places.home.join(value));
        value.to_owned()
    }
}

/// The folders of the checkout leave it.
pub(super) fn put_first_on_path(
    commands: &Path,
    repository: &Path,
    env: &mut BTreeMap<String, String>,
) {
    let inherited = env
        .get("PATH")
        .map(Into::into)
        .or(std::env::var_os("PATH"))
        .unwrap_or_default();
    // `npx` and `uv run` put the checkout's development tools there, which users lack.
    let is_of_checkout = |folder: &PathBuf| {
        folder.ends_with("node_modules/.bin")
            || folder
                .canonicalize()
                .is_ok_and(|real| real.starts_with(repository))
    };
    let mut folders = vec![commands.to_owned()];
    folders.extend(std::env::split_paths(&inherited).filter(|folder| !is_of_checkout(folder)));
    if let Ok(joined) = std::env::join_paths(folders) {
        env.insert("PATH".to_owned(), joined.to_string_lossy().into_owned());
    }
}
