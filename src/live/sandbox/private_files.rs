//! The files that hold the user's keys, in the folders that a sandbox shows.

use std::path::{Path, PathBuf};

use crate::io::files;
use crate::live::secrets::is_secret_name;

const WITH_TOKENS: [&str; 11] = [
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    "bunfig.toml",
    ".pypirc",
    "pip.conf",
    ".netrc",
    ".dev.vars",
    ".mcp.json",
    "mcp.json",
    "claude_desktop_config.json",
];
const KEY_BEGINNINGS: [&str; 6] = [
    ".env",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
    "service-account",
    "service_account",
];
const KEY_ENDINGS: [&str; 5] = ["env", "pem", "key", "p12", "pfx"];
/// A built module may be called `token.js`, so a name counts only for data.
const DATA_ENDINGS: [&str; 9] = [
    "", "json", "toml", "yaml", "yml", "txt", "ini", "conf", "pickle",
];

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
                } else if entry.path().join("pip.conf").exists() {
                    found.push(path.join("pip.conf"));
                }
            } else if may_hold_key(&path) && !is_committed(&files::slashed(&path)) {
                found.push(path);
            }
        }
    }
    found
}

/// What lies right in a folder of programs. A program or a package may be called `token`, and stays.
pub fn beside_programs(folder: &Path, is_program: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    if folder.ends_with("node_modules") {
        return Vec::new();
    }
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        .filter(|entry| may_hold_key(Path::new(&entry.file_name())))
        .map(|entry| entry.path())
        .filter(|path| !is_program(path))
        .collect()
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
    let is_known = WITH_TOKENS.contains(&&*name)
        || KEY_BEGINNINGS.iter().any(|start| name.starts_with(start))
        || KEY_ENDINGS.contains(&&*ending);
    let is_data = DATA_ENDINGS.contains(&&*ending);
    is_known || (is_data && (name.contains(".local.") || names_a_secret(path)))
}

/// Whether the file, or a folder above it, has a name such as `token` or `.secrets`.
fn names_a_secret(path: &Path) -> bool {
    for part in path.with_extension("").iter() {
        let name = part.to_string_lossy().replace('.', "");
        let singular = name.strip_suffix('s');
        if is_secret_name(&name) || singular.is_some_and(is_secret_name) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(names: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        folder
    }

    #[test]
    fn a_checkout_shows_what_was_built_and_hides_keys() {
        let mut private = [
            ".cursor/mcp.json",
            ".env.local",
            ".venv/pip.conf",
            ".yarnrc.yml",
            "config.local.json",
            "id_rsa",
            "service-account.json",
            "token.pickle",
        ];
        let shown = [
            ".env.example",
            ".venv/pyvenv.cfg",
            "dist/token.js",
            "dist/schema.json",
        ];
        let folder = folder_with(&[&private[..], &shown].concat());
        let mut found = in_checkout(folder.path(), |path| path == ".env.example");
        found.sort();
        private.sort();
        assert_eq!(found, private.map(PathBuf::from));
    }

    #[test]
    fn a_folder_of_programs_hides_keys_and_keeps_its_programs() {
        let folder = folder_with(&["keys.env", "token", "lib/a.js", "secrets/a"]);
        let mut found = beside_programs(folder.path(), |path| path.ends_with("token"));
        found.sort();
        assert_eq!(
            found,
            ["keys.env", "secrets"].map(|name| folder.path().join(name))
        );
    }
}
