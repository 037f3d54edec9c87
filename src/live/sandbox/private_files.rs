//! The files of a working folder that hold the user's keys.

use std::path::{Path, PathBuf};

use crate::io::files;
use crate::live::secrets::is_secret_name;

const WITH_TOKENS: [&str; 6] = [
    ".npmrc",
    ".pypirc",
    ".netrc",
    ".dev.vars",
    ".mcp.json",
    "settings.local.json",
];
const KEY_ENDINGS: [&str; 5] = ["env", "pem", "key", "p12", "pfx"];
/// A built module may be called `token.js`, so a name counts only for data.
const DATA_ENDINGS: [&str; 6] = ["", "json", "toml", "yaml", "yml", "txt"];

/// By their paths from `root`. `is_committed` says which files every clone has too.
pub fn in_checkout(root: &Path, is_committed: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(root.join(&folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let path = folder.join(entry.file_name());
            // Its settings may hold the token with which it was cloned.
            if entry.file_name() == ".git" {
                found.push(path);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !holds_packages(&entry.path()) {
                    folders.push(path);
                }
            } else if may_hold_key(&path) && !is_committed(&files::slashed(&path)) {
                found.push(path);
            }
        }
    }
    found
}

fn holds_packages(folder: &Path) -> bool {
    folder.ends_with("node_modules")
        || ["pyvenv.cfg", "CACHEDIR.TAG"]
            .iter()
            .any(|mark| folder.join(mark).exists())
}

fn may_hold_key(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    if name.starts_with(".env") || WITH_TOKENS.contains(&&*name) || KEY_ENDINGS.contains(&&*ending)
    {
        return true;
    }
    let mut parts = path
        .with_extension("")
        .into_os_string()
        .to_string_lossy()
        .into_owned();
    parts.retain(|single| single != '.');
    DATA_ENDINGS.contains(&&*ending) && parts.split(std::path::MAIN_SEPARATOR).any(is_secret_name)
}
