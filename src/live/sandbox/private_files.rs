//! The files that may hold the user's keys or data, in the folders that a sandbox shows.
//!
//! Of what git ignores, a server needs only what was built or installed. So such a file is shown
//! only if it is code, or lies in an ignored folder that has code. No file that is named like one
//! with keys is shown, unless it is committed.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::io::files;
use crate::live::secrets::is_secret_name;

const CODE_ENDINGS: [&str; 16] = [
    "js", "mjs", "cjs", "ts", "mts", "node", "wasm", "py", "pyc", "so", "go", "rs", "jar", "class",
    "dll", "zip",
];
/// Launchers and installers read these.
const ABOUT_RUNTIMES: [&str; 5] = [
    ".python-version",
    ".node-version",
    ".nvmrc",
    ".tool-versions",
    "PKG-INFO",
];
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
const KEY_ENDINGS: [&str; 6] = ["env", "local", "pem", "key", "p12", "pfx"];
/// A built module may be called `token.js`, so a name counts only for data.
const DATA_ENDINGS: [&str; 9] = [
    "", "json", "toml", "yaml", "yml", "txt", "ini", "conf", "pickle",
];

/// By their paths from `root`. `is_public` says which files are shown in any case.
pub fn in_checkout(root: &Path, is_public: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut search = PrivateSearch {
        root,
        is_public: &is_public,
        sources: not_ignored(root),
        found: Vec::new(),
    };
    search.look_into(Path::new(""), Provenance::Source);
    search.found
}

#[derive(Clone, Copy, PartialEq)]
enum Provenance {
    Source,
    /// In an ignored folder that has code.
    Built,
    Ignored,
}

struct PrivateSearch<'s> {
    root: &'s Path,
    is_public: &'s dyn Fn(&str) -> bool,
    sources: BTreeSet<PathBuf>,
    found: Vec<PathBuf>,
}

impl PrivateSearch<'_> {
    /// Returns whether anything in the folder is shown.
    fn look_into(&mut self, folder: &Path, of_folder: Provenance) -> bool {
        let mut shows_any = false;
        for entry in entries(&self.root.join(folder)) {
            let path = folder.join(entry.file_name());
            let known = self.found.len();
            if self.is_shown(&entry, &path, of_folder) {
                shows_any = true;
            } else {
                // A folder is hidden in one piece, however many files it has.
                self.found.truncate(known);
                self.found.push(path);
            }
        }
        shows_any
    }

    fn is_shown(&mut self, entry: &DirEntry, path: &Path, of_folder: Provenance) -> bool {
        // Its settings may hold the token with which it was cloned.
        if entry.file_name() == ".git" {
            return false;
        }
        let whole = entry.path();
        if is_folder(entry) && holds_packages(&whole) {
            if whole.join("pip.conf").exists() {
                self.found.push(path.join("pip.conf"));
            }
            return true;
        }
        let provenance = match of_folder {
            Provenance::Source if self.sources.contains(&whole) => Provenance::Source,
            Provenance::Source if is_folder(entry) && has_code(entry) => Provenance::Built,
            Provenance::Built => Provenance::Built,
            Provenance::Source | Provenance::Ignored => Provenance::Ignored,
        };
        if is_folder(entry) {
            return self.look_into(path, provenance) || provenance != Provenance::Ignored;
        }
        if (self.is_public)(&files::slashed(path)) {
            return true;
        }
        match provenance {
            Provenance::Source | Provenance::Built => !may_hold_key(path),
            // Such as `secrets.py`, beside a generated `_version.py`.
            Provenance::Ignored => has_code(entry) && !may_hold_key(&path.with_extension("")),
        }
    }
}

fn not_ignored(root: &Path) -> BTreeSet<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(root);
    walker
        .hidden(false)
        .ignore(false)
        .parents(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
    walker
        .build()
        .flatten()
        .map(|entry| entry.into_path())
        .collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}

/// A link counts, since it leads only to what is shown anyway.
fn has_code(entry: &DirEntry) -> bool {
    let path = entry.path();
    if is_folder(entry) {
        return entries(&path).any(|inner| has_code(&inner));
    }
    let ending = path.extension().unwrap_or_default();
    CODE_ENDINGS.iter().any(|known| ending == *known)
        || ABOUT_RUNTIMES
            .iter()
            .any(|known| entry.file_name() == *known)
        || path.is_symlink()
        || is_program(&path)
}

/// Some file systems mark every file as executable, so its first bytes decide.
pub fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    let read = path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok());
    read && (start.starts_with(b"#!") || start == *b"\x7fELF")
}

/// What lies right in a folder of programs. A program or a package may be called `token`, and stays.
pub fn beside_programs(folder: &Path) -> Vec<PathBuf> {
    if folder.ends_with("node_modules") {
        return Vec::new();
    }
    entries(folder)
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
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        folder
    }

    fn sorted(mut paths: Vec<PathBuf>) -> Vec<String> {
        paths.sort();
        paths.iter().map(|path| files::slashed(path)).collect()
    }

    #[test]
    fn what_is_named_like_a_key_is_hidden_unless_it_is_committed() {
        let private = [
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
            "src/token.js",
            "new.json",
        ];
        let folder = folder_with(&[&private[..], &shown].concat());
        let found = in_checkout(folder.path(), |path| path == ".env.example");
        assert_eq!(sorted(found), private);
    }

    #[test]
    fn what_git_ignores_is_shown_only_with_code() {
        let folder = folder_with(&[
            "backups/2026/orders.csv",
            "data/committed.json",
            "data/mine.db",
            "dist/.env",
            "dist/assets/schema.json",
            "dist/token.js",
            "shop/_version.py",
            "shop/secrets.py",
            "tea.yaml",
        ]);
        let ignored = "backups\ndata\ndist\n*.py\ntea*\n";
        fs::write(folder.path().join(".gitignore"), ignored).unwrap();
        fs::write(folder.path().join("tea"), "\x7fELF").unwrap();
        let found = in_checkout(folder.path(), |path| path == "data/committed.json");
        assert_eq!(
            sorted(found),
            [
                "backups",
                "data/mine.db",
                "dist/.env",
                "shop/secrets.py",
                "tea.yaml"
            ]
        );
    }

    #[test]
    fn a_folder_of_programs_hides_keys_and_keeps_its_programs() {
        let folder = folder_with(&["keys.env", "lib/a.js", "secrets/a"]);
        fs::write(folder.path().join("token"), "#!/bin/sh").unwrap();
        let mut found = beside_programs(folder.path());
        found.sort();
        assert_eq!(
            found,
            ["keys.env", "secrets"].map(|name| folder.path().join(name))
        );
    }
}
