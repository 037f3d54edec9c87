//! The files that may hold the user's keys or data, in the folders that a sandbox shows.
//!
//! Of what git ignores, a server needs only what was installed or built. A clean build of the base
//! tells which files those are. No file that is named like one with keys is shown, unless it is committed.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::key_files::{is_key_file, is_named_as_secret};
use crate::io::files;
use crate::model::glob::Glob;

const ELF: &[u8] = b"\x7fELF";
const CODE_ENDINGS: [&str; 15] = [
    "js", "mjs", "cjs", "ts", "mts", "node", "wasm", "py", "pyc", "so", "go", "rs", "jar", "class",
    "dll",
];
const EXAMPLE_WORDS: [&str; 4] = ["example", "sample", "template", "default"];
/// Launchers read these.
const ABOUT_RUNTIMES: [&str; 4] = [
    ".python-version",
    ".node-version",
    ".nvmrc",
    ".tool-versions",
];

/// What speaks for showing a file of a checkout. All paths are from its root.
#[derive(Clone, Copy)]
pub struct Disclosure<'d> {
    pub is_committed: &'d dyn Fn(&str) -> bool,
    /// The globs of `show`.
    pub asked_for: &'d [Glob],
    /// What the server's command names.
    pub named: &'d [PathBuf],
    /// A checkout that has nothing of the user's, after its build.
    pub clean_build: Option<&'d Path>,
    /// For a server that does not start without all ignored code.
    pub has_all_code: bool,
}

/// By their paths from `root`.
pub fn in_checkout(root: &Path, disclosure: Disclosure<'_>) -> Vec<PathBuf> {
    let mut search = PrivateSearch {
        root,
        disclosure,
        sources: not_ignored(root),
        found: Vec::new(),
    };
    search.look_into(Path::new(""), Provenance::Source);
    search.found
}

#[derive(Clone, Copy, PartialEq)]
enum Provenance {
    Source,
    /// Ignored code that the server runs, with what lies beside it in its ignored folder.
    Built,
    Ignored,
}

struct PrivateSearch<'s> {
    root: &'s Path,
    disclosure: Disclosure<'s>,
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
        if is_folder(entry) && holds_packages(&entry.path()) {
            let inside = entries(&entry.path()).filter(|inner| !is_folder(inner));
            let paths = inside.map(|inner| path.join(inner.file_name()));
            self.found.extend(paths.filter(|path| is_key_file(path)));
            return true;
        }
        let provenance = match of_folder {
            Provenance::Source if self.sources.contains(&entry.path()) => Provenance::Source,
            Provenance::Source if self.is_built(entry, path) => Provenance::Built,
            Provenance::Source => Provenance::Ignored,
            inherited => inherited,
        };
        if is_folder(entry) {
            return self.look_into(path, provenance) || provenance != Provenance::Ignored;
        }
        if (self.disclosure.is_committed)(&files::slashed(path)) {
            return true;
        }
        if is_key_file(path) {
            return false;
        }
        let is_usual = match provenance {
            Provenance::Source => !is_named_as_secret(path),
            // The folders of a build repeat those of its source, such as `auth`.
            Provenance::Built => !is_named_as_secret(Path::new(&entry.file_name())),
            Provenance::Ignored => self.is_needed_by_itself(entry, path),
        };
        is_usual
            || starts_with(&entry.path(), ELF)
            || self.is_asked_for(path)
            || self.is_generated(path)
    }

    fn is_needed_by_itself(&self, entry: &DirEntry, path: &Path) -> bool {
        let is_wanted = self.disclosure.has_all_code
            && has_code(entry)
            && !is_named_as_secret(&path.with_extension(""));
        // A link leads only to what is shown anyway.
        is_wanted
            || entry.path().is_symlink()
            || ABOUT_RUNTIMES.iter().any(|name| path.ends_with(name))
    }

    /// For the outermost of what git ignores. Without a clean build, only its code tells of a built folder.
    fn is_built(&self, entry: &DirEntry, path: &Path) -> bool {
        let is_made_by_build = match self.disclosure.clean_build {
            Some(clean) => clean.join(path).is_dir(),
            None => self.disclosure.has_all_code && is_folder(entry),
        };
        let is_named = self
            .disclosure
            .named
            .iter()
            .any(|named| named.starts_with(path));
        ((is_made_by_build || is_named) && has_code(entry))
            || (is_named && is_program(&entry.path()))
    }

    fn is_asked_for(&self, path: &Path) -> bool {
        let matches = |glob: &Glob| {
            let mut texts = path
                .ancestors()
                .map(files::slashed)
                .filter(|text| !text.is_empty());
            texts.any(|text| glob.matches(&text) || glob.matches(&format!("{text}/")))
        };
        self.disclosure.asked_for.iter().any(matches)
    }

    /// Whether the clean build makes it too, and not for the user to fill in.
    fn is_generated(&self, path: &Path) -> bool {
        let Some(theirs) = self.disclosure.clean_build.map(|clean| clean.join(path)) else {
            return false;
        };
        if !theirs.is_file() {
            return false;
        }
        let is_example = |other: &DirEntry| {
            let name = other.file_name().to_string_lossy().to_lowercase();
            other.path() != theirs && EXAMPLE_WORDS.iter().any(|word| name.contains(word))
        };
        let mut examples = entries(theirs.parent().unwrap_or(&theirs)).filter(is_example);
        let may_hold_key =
            is_named_as_secret(path) || examples.any(|example| are_equal(&example.path(), &theirs));
        !may_hold_key || are_equal(&theirs, &self.root.join(path))
    }
}

fn are_equal(one: &Path, other: &Path) -> bool {
    fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|others| bytes == others))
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

fn has_code(entry: &DirEntry) -> bool {
    let path = entry.path();
    if is_folder(entry) {
        return entries(&path).any(|inner| has_code(&inner));
    }
    let ending = path.extension().unwrap_or_default();
    CODE_ENDINGS.iter().any(|known| ending == *known) || starts_with(&path, ELF)
}

/// Some file systems mark every file as executable, so its first bytes decide.
pub fn is_program(path: &Path) -> bool {
    starts_with(path, b"#!") || starts_with(path, ELF)
}

fn starts_with(path: &Path, bytes: &[u8]) -> bool {
    let mut start = vec![0; bytes.len()];
    path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && start == bytes
}

/// What lies right in a folder of programs. A program or a package may be called `token`, and stays.
pub fn beside_programs(folder: &Path) -> Vec<PathBuf> {
    if folder.ends_with("node_modules") {
        return Vec::new();
    }
    entries(folder)
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        .filter(|entry| {
            let name = PathBuf::from(entry.file_name());
            is_key_file(&name) || is_named_as_secret(&name)
        })
        .map(|entry| entry.path())
        .filter(|path| !is_program(path))
        .collect()
}

fn holds_packages(folder: &Path) -> bool {
    let is_metadata = folder
        .extension()
        .is_some_and(|ending| ending == "egg-info");
    let has_mark = ["pyvenv.cfg", "CACHEDIR.TAG"]
        .iter()
        .any(|mark| folder.join(mark).exists());
    folder.ends_with("node_modules") || folder.ends_with(".yarn") || is_metadata || has_mark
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

    const STRICT: Disclosure<'static> = Disclosure {
        is_committed: &|path| path.contains("committed"),
        asked_for: &[],
        named: &[],
        clean_build: None,
        has_all_code: false,
    };

    fn hidden(folder: &tempfile::TempDir, disclosure: Disclosure<'_>) -> String {
        let mut paths = in_checkout(folder.path(), disclosure);
        paths.sort();
        Vec::from_iter(paths.iter().map(|path| files::slashed(path))).join(" ")
    }

    #[test]
    fn what_is_named_like_a_key_is_hidden_unless_it_is_committed() {
        let private = [
            ".cursor/mcp.json",
            ".env.local",
            ".venv/.env",
            ".venv/pip.conf",
            ".yarnrc.yml",
            "config.local.json",
            "id_rsa",
            "service-account.json",
            "token.pickle",
        ];
        let shown = [
            ".env.committed",
            ".venv/pyvenv.cfg",
            "src/token.js",
            "new.json",
        ];
        let folder = folder_with(&[&private[..], &shown].concat());
        assert_eq!(hidden(&folder, STRICT), private.join(" "));
    }

    #[test]
    fn what_git_ignores_is_shown_only_for_a_reason() {
        let folder = folder_with(&[
            "_version.py",
            "data/committed.json",
            "data/made.json",
            "data/mine.db",
            "dist/.env",
            "dist/auth/scopes.json",
            "dist/main.js",
            "scratch/notes.md",
            "scratch/try.js",
            "secrets.py",
            "token_mcp.egg-info/PKG-INFO",
        ]);
        fs::write(folder.path().join(".gitignore"), "*\n!.gitignore").unwrap();
        fs::write(folder.path().join("auth-mcp"), ELF).unwrap();
        let strict = "_version.py data/made.json data/mine.db dist scratch secrets.py";
        assert_eq!(hidden(&folder, STRICT), strict);

        let named = &["dist/main.js".into()];
        assert_eq!(
            hidden(&folder, Disclosure { named, ..STRICT }),
            strict.replace("dist", "dist/.env")
        );

        let clean = folder_with(&[
            "_version.py",
            "data/made.json",
            "dist/other.js",
            "shop.yaml",
            "shop.example.yaml",
        ]);
        fs::write(clean.path().join("_version.py"), "1.0").unwrap();
        for name in ["_version.py", "data/made.json", "shop.yaml"] {
            fs::write(folder.path().join(name), "other").unwrap();
        }
        let built = Disclosure {
            clean_build: Some(clean.path()),
            ..STRICT
        };
        assert_eq!(
            hidden(&folder, built),
            "data/mine.db dist/.env scratch secrets.py shop.yaml"
        );
        let wider = Disclosure {
            has_all_code: true,
            ..built
        };
        assert_eq!(
            hidden(&folder, wider),
            "data/mine.db dist/.env scratch/notes.md secrets.py shop.yaml"
        );
        fs::remove_file(folder.path().join("shop.yaml")).unwrap();

        let all_code = Disclosure {
            has_all_code: true,
            ..STRICT
        };
        assert_eq!(
            hidden(&folder, all_code),
            "data/made.json data/mine.db dist/.env secrets.py"
        );

        let asked_for = &["data/", "d*"].map(|text| Glob::for_names(text).unwrap());
        let asked = Disclosure {
            asked_for,
            ..STRICT
        };
        assert_eq!(
            hidden(&folder, asked),
            "_version.py dist/.env scratch secrets.py"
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
