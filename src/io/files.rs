//! Reading and writing on disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use crate::base::encoding::{self, MAX_BYTES};
use crate::base::error::{Error, Result};
use crate::model::server::{Gap, Server};
use crate::snapshot;

/// Reads a snapshot from a file, from a folder of one tool a file, or from standard input for `-`.
pub fn load(path: &Path) -> Result<Server> {
    let name = name_of(path);
    if name == "-" {
        let bytes = read_limited(io::stdin(), 0).map_err(|error| Error::io("stdin", error))?;
        return snapshot::from_files("stdin", [Ok(("stdin".into(), bytes))]);
    }
    if path.is_dir() {
        return load_folder(name.trim_end_matches('/'), path);
    }
    snapshot::from_files(&name, [named_bytes(path)])
}

fn load_folder(name: &str, folder: &Path) -> Result<Server> {
    let mut names = names_in(folder)?;
    names.retain(|name| snapshot::is_member(name));
    if names.is_empty() {
        let cause = "is a folder without .json or .snap files. Name the snapshot itself.";
        return Err(Error::io(folder, cause));
    }
    let members: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    let mut server = snapshot::from_files(name, members.iter().map(|path| named_bytes(path)))?;

    let mut unread = Vec::new();
    for path in below(folder)? {
        let name = name_of(&path);
        if members.binary_search(&path).is_err() && snapshot::has_data_ending(&name) {
            unread.push(name);
        }
    }
    if !unread.is_empty() {
        server.gaps.push(Gap::UnreadFiles(unread));
    }
    Ok(server)
}

fn named_bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    Ok((name_of(path), read_existing(path)?))
}

/// The files at or below `path` that are not hidden, sorted, whatever git ignores.
pub fn below(path: &Path) -> Result<Vec<PathBuf>> {
    let mut walker = ignore::WalkBuilder::new(path);
    walker
        .standard_filters(false)
        .hidden(true)
        .sort_by_file_name(Ord::cmp);
    let mut found = Vec::new();
    for entry in walker.build() {
        let entry = entry.map_err(|_| Error::io(path, "cannot be read. Check the path."))?;
        if !entry.path().is_dir() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// The files directly in a folder, sorted.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let unlisted = |error| Error::io(folder, error);
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let entry = entry.map_err(unlisted)?;
        if !entry.path().is_dir() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

/// One byte more than a snapshot may have, so that the reader can name the limit.
fn read_limited(source: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    source
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map(|_| bytes)
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let file = match File::open(path) {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            return Ok(None);
        }
        opened => opened.map_err(|error| Error::io(path, error))?,
    };
    // A pipe has no size, so the limit is checked again after reading.
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size <= MAX_BYTES as u64 {
        let bytes = read_limited(file, size as usize).map_err(|error| Error::io(path, error))?;
        if bytes.len() <= MAX_BYTES {
            return Ok(Some(bytes));
        }
    }
    Err(encoding::too_large(&name_of(path)))
}

pub fn read_existing(path: &Path) -> Result<Vec<u8>> {
    read(path)?.ok_or_else(|| Error::io(path, "no such file. Check the path."))
}

pub fn read_existing_text(path: &Path) -> Result<String> {
    encoding::decode(&name_of(path), &read_existing(path)?)
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|error| Error::io(".", error))
}

pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?
        .map(|bytes| encoding::decode(&name_of(path), &bytes))
        .transpose()
}

/// The way up from the current folder to the root of its repository.
pub fn repository_root() -> Option<PathBuf> {
    let depth = std::env::current_dir()
        .ok()?
        .ancestors()
        .position(|folder| folder.join(".git").exists())?;
    Some("../".repeat(depth).into())
}

/// Waits until no other process holds the lock for a file. It ends when the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let locked = lock_holder(path).and_then(|holder| holder.lock().map(|()| holder));
    locked.map_err(|error| Error::io(path, format!("cannot be locked: {error}")))
}

/// The file itself gets replaced, so something that stays is locked for it.
fn lock_holder(path: &Path) -> io::Result<File> {
    if cfg!(windows) {
        // Windows cannot lock a folder.
        return File::create(std::env::temp_dir().join("mcp-evolution.lock"));
    }
    let path = std::path::absolute(path)?;
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir());
    File::open(folder.unwrap_or(Path::new("/")))
}

/// Replaces a file in one step, so that no reader and no crash ever sees half of it. A link is
/// replaced, not followed.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let draft = draft_beside(path, content).map_err(|error| unwritable(path, error))?;
    draft
        .persist(path)
        .map_err(|error| unwritable(path, error.error))?;
    Ok(())
}

/// [`replace`] for a file that must not exist yet.
pub fn create(path: &Path, content: &str) -> Result<()> {
    let draft = draft_beside(path, content).map_err(|error| unwritable(path, error))?;
    draft
        .persist_noclobber(path)
        .map_err(|error| unwritable(path, error.error))?;
    Ok(())
}

/// [`replace`] for a path that the user named, which may be a link or a device such as
/// `/dev/stdout`.
pub fn write(path: &Path, content: &str) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, content).map_err(|error| unwritable(path, error));
    }
    replace(
        &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
        content,
    )
}

fn draft_beside(path: &Path, content: &str) -> io::Result<NamedTempFile> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    fs::create_dir_all(&folder)?;
    // It is opened like any file, so that it gets the permissions that the umask gives.
    let mut draft = tempfile::Builder::new()
        .prefix(".mcp-evolution")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(earlier) = fs::symlink_metadata(path)
        && earlier.is_file()
    {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub fn unwritable(path: impl AsRef<Path>, error: io::Error) -> Error {
    Error::io(path, format!("cannot be written: {error}"))
}

/// The text of a snapshot: YAML if the file's name asks for it.
pub fn snapshot_text(path: &Path, value: &serde_json::Value) -> Result<String> {
    let is_yaml = path
        .extension()
        .is_some_and(|extension| extension == "yaml" || extension == "yml");
    let text = if is_yaml {
        crate::base::yaml::write(value)?
    } else {
        format!("{value:#}\n")
    };
    if text.len() > MAX_BYTES {
        let cause = "was not written, since it would pass the limit of 64 MiB. Leave resources out with skip-resources, or record fewer calls.";
        return Err(Error::io(path, cause));
    }
    Ok(text)
}

/// With `/` on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// How reports name a path: from the current folder if it is inside, as annotations and SARIF need.
pub fn name_of(path: &Path) -> String {
    if let Ok(current) = std::env::current_dir()
        && let Ok(relative) = path.strip_prefix(&current)
        && path != current
    {
        return slashed(relative);
    }
    slashed(path)
}

/// For a copy of the user's files, which may hold secrets. Its path has no link in it.
pub fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("mcp-evolution-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let parent = std::env::temp_dir();
    parent
        .canonicalize()
        .and_then(|real| builder.tempdir_in(real))
        .map_err(|error| unwritable(&parent, error))
}
