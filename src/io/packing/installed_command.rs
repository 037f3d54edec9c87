//! The command that starts an installed package, made from the one that starts its checkout.

use std::path::{Path, PathBuf};

use super::copy::link;
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::io::session::Launch;
use crate::package::{EntryPoint, Manifest};

/// A `package-command` may start with one of these, which no package installs.
const RUNTIMES: [&str; 7] = ["node", "npx", "npm", "bun", "deno", "uv", "uvx"];
/// Through these, the checkout's modules would stand in for those that the package lacks.
const MODULE_PATHS: [&str; 2] = ["NODE_PATH", "PYTHONPATH"];

pub struct InstalledCommand {
    pub name: String,
    arguments: Vec<String>,
}

impl InstalledCommand {
    /// `written` is the entry's `package-command`, which may be empty.
    pub fn of(written: &[String], checkout: &Launch, manifest: &Manifest) -> Result<Self> {
        if let Some((name, arguments)) = written.split_first() {
            return Ok(Self {
                name: name.clone(),
                arguments: arguments.to_vec(),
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
            arguments: entry_point.arguments.to_vec(),
        })
    }

    /// It starts in `home`. `commands` is the folder of the installed commands.
    pub(super) fn launch(&self, checkout: &Launch, home: &Path, commands: &Path) -> Launch {
        let is_foreign = RUNTIMES.contains(&self.name.as_str()) || self.name.contains('/');
        let program = if is_foreign {
            self.name.clone()
        } else {
            commands.join(&self.name).display().to_string()
        };
        let paths = CheckoutPaths {
            folder: &checkout.folder,
            home,
        };
        let mut words = vec![program];
        for (position, argument) in self.arguments.iter().enumerate() {
            let names_module = position > 0 && self.arguments[position - 1] == "-m";
            words.push(match argument.split_once('=') {
                _ if names_module => argument.clone(),
                Some((flag, value)) if flag.starts_with('-') => {
                    format!("{flag}={}", paths.kept(value))
                }
                _ => paths.kept(argument),
            });
        }

        let mut env = checkout.env.clone();
        for name in MODULE_PATHS {
            env.insert(name.to_owned(), String::new());
        }
        for value in env.values_mut() {
            *value = paths.kept(value);
        }
        let inherited = env
            .get("PATH")
            .map(Into::into)
            .or(std::env::var_os("PATH"))
            .unwrap_or_default();
        let folders = [commands.to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        if let Ok(joined) = std::env::join_paths(folders) {
            env.insert("PATH".to_owned(), joined.to_string_lossy().into_owned());
        }
        Launch {
            words,
            env,
            folder: home.to_owned(),
            inheritance: checkout.inheritance,
        }
    }
}

struct CheckoutPaths<'p> {
    /// Where the checkout's command starts.
    folder: &'p Path,
    home: &'p Path,
}

impl CheckoutPaths<'_> {
    /// A value that leads to the same file from `home`, if it leads to one of the checkout.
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
        _ = link(&path, &self.home.join(value));
        value.to_owned()
    }
}
