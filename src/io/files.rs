//! Reading and writing on disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::base::encoding::{self, MAX_BYTES};
use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::model::server::Server;
use crate::snapshot;

/// Reads a snapshot from a file, from a folder of one tool a file, or from standard input for `-`.
pub fn load(path: &Path) -> Result<Server> {
    let name = name_of(path);
    if name == "-" {
        let bytes = read_limited(io::stdin(), 0).map_err(|error| Error::io("stdin", error));
        return snapshot::from_files("stdin", [bytes.map(|bytes| ("stdin".into(), bytes))]);
    }
    let read_all = |paths: &[PathBuf]| {
        snapshot::from_files(
            name.trim_end_matches('/'),
            paths
                .iter()
                .map(|path| Ok((name_of(path), read_existing(path)?))),
        )
    };
    if !path.is_dir() {
        return read_all(&[path.to_owned()]);
    }
    let paths: Vec<_> = names_in(path)?
        .iter()
        .filter(|name| snapshot::is_member(name))
        .map(|name| path.join(name))
        .collect();
    if paths.is_empty() {
        return Err(Error::io(
            path,
            "is a folder without .json or .snap files. Name the snapshot itself.",
        ));
    }
    let mut server = read_all(&paths)?;
    let unread = below(path)
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|it| !it.is_dir() && paths.binary_search(it).is_err());
    let unread = listing(
        unread
            .map(|it| name_of(&it))
            .filter(|it| snapshot::has_data_ending(it)),
        3,
    );
    server.warnings.extend((!unread.is_empty()).then(|| {
        format!(
            "Not read: {unread}. A folder's snapshot is the .json and .snap files directly in it."
        )
    }));
    Ok(server)
}

/// `path` and all below it that is not hidden, sorted, whatever git ignores.
pub fn below(path: &Path) -> ignore::Walk {
    ignore::WalkBuilder::new(path)
        .standard_filters(false)
        .hidden(true)
        .sort_by_file_name(Ord::cmp)
        .build()
}

/// The files directly in a folder, sorted.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder)
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .map_err(|error| Error::io(folder, error))?;
    let mut names: Vec<String> = entries
        .iter()
        .filter(|it| !it.path().is_dir())
        .map(|it| it.file_name().to_string_lossy().into())
        .collect();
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
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let bytes = (size <= MAX_BYTES as u64)
        .then(|| read_limited(file, size as usize).map_err(|error| Error::io(path, error)));
    match bytes.transpose()? {
        Some(bytes) if bytes.len() <= MAX_BYTES => Ok(Some(bytes)),
        _ => Err(encoding::too_large(&name_of(path))),
    }
}

pub fn read_existing(path: &Path) -> Result<Vec<u8>> {
    read(path)?.ok_or_else(|| Error::io(path, "no such file. Check the path."))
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
    let attempt = || {
        // The file itself is replaced, so something that stays is locked. Windows cannot lock a folder.
        let folder = std::path::absolute(path)?
            .ancestors()
            .skip(1)
            .find(|it| it.is_dir())
            .map(Path::to_owned)
            .unwrap_or_default();
        let holder = if cfg!(unix) {
            File::open(folder)?
        } else {
            File::create(std::env::temp_dir().join("mcp-evolution.lock"))?
        };
        holder.lock().map(|()| holder)
    };
    attempt().map_err(|error| Error::io(path, format!("cannot be locked: {error}")))
}

/// Replaces a file in one step, so that no reader and no crash ever sees half of it. A link is replaced, not followed.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    put(path, content, |draft| draft.persist(path))
}

/// [`replace`] for a file that must not exist yet.
pub fn create(path: &Path, content: &str) -> Result<()> {
    put(path, content, |draft| draft.persist_noclobber(path))
}

fn put(
    path: &Path,
    content: &str,
    persist: impl FnOnce(tempfile::NamedTempFile) -> Result<File, tempfile::PersistError>,
) -> Result<()> {
    let attempt = || {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened like any file, for the permissions that the umask gives.
        let mut draft = tempfile::Builder::new()
            .prefix(".mcp-evolution")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(earlier) = fs::symlink_metadata(path)
            .ok()
            .filter(fs::Metadata::is_file)
        {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.write_all(content.as_bytes())?;
        draft.as_file().sync_all()?;
        persist(draft).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|error| Error::io(path, format!("cannot be written: {error}")))
}

/// [`replace`] for a path that the user named, which may be a link or a device such as `/dev/stdout`.
pub fn write(path: &Path, content: &str) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, content)
            .map_err(|error| Error::io(path, format!("cannot be written: {error}")));
    }
    replace(
        &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
        content,
    )
}

/// The text of a snapshot: YAML if the file's name asks for it.
pub fn snapshot_text(path: &Path, value: &serde_json::Value) -> Result<String> {
    let is_yaml = path
        .extension()
        .is_some_and(|extension| extension == "yaml" || extension == "yml");
    if is_yaml {
        crate::base::yaml::write(value)
    } else {
        Ok(format!("{value:#}\n"))
    }
}

/// With `/` on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// How reports name a path: from the current folder if it is inside, as annotations and SARIF need.
pub fn name_of(path: &Path) -> String {
    let inside = path
        .is_absolute()
        .then(|| path.strip_prefix(std::env::current_dir().ok()?).ok())
        .flatten();
    slashed(
        inside
            .filter(|relative| !relative.as_os_str().is_empty())
            .unwrap_or(path),
    )
}
