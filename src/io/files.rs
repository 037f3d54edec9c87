//! Reading and writing on disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::model::config::{self, Config};
use crate::snapshot::{self, Document, Snapshot};

/// Reads a snapshot from a file, from a folder of one tool a file, or from standard input for `-`.
///
/// # Errors
/// When the path cannot be read, or [`Snapshot::parse`] refuses its content.
pub fn load(path: impl AsRef<Path>) -> Result<Snapshot> {
    let path = path.as_ref();
    let name = name_of(path);
    if name == "-" {
        return Snapshot::parse("stdin", read_limited(io::stdin(), 0).map_err(|error| Error::io("stdin", error))?);
    }
    if !path.is_dir() {
        return Snapshot::parse(&name, read_existing(path)?);
    }
    let members = members(path)?;
    if members.is_empty() {
        return Err(Error::io(path, "is a folder without .json or .snap files. Name the snapshot itself."));
    }
    let documents = members.iter().map(|member| Document::read(&name_of(member), read_existing(member)?));
    Snapshot::from_documents(name.trim_end_matches('/'), documents)
}

fn members(path: &Path) -> Result<Vec<std::path::PathBuf>> {
    let entries =
        fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(|error| Error::io(path, error))?;
    let wanted = entries
        .iter()
        .filter(|entry| Snapshot::is_member(&entry.file_name().to_string_lossy()))
        .map(fs::DirEntry::path);
    let mut files: Vec<_> = wanted.filter(|path| !path.is_dir()).collect();
    files.sort();
    Ok(files)
}

/// One byte more than a snapshot may have, so that the reader can name the limit.
fn read_limited(source: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    source.take(snapshot::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let file = match File::open(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened.map_err(|error| Error::io(path, error))?,
    };
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let bytes = (size <= snapshot::MAX_BYTES as u64)
        .then(|| read_limited(file, size as usize).map_err(|error| Error::io(path, error)));
    match bytes.transpose()? {
        Some(bytes) if bytes.len() <= snapshot::MAX_BYTES => Ok(Some(bytes)),
        _ => Err(snapshot::too_large(&path.display().to_string())),
    }
}

pub fn read_existing(path: &Path) -> Result<Vec<u8>> {
    read(path)?.ok_or_else(|| Error::io(path, "no such file. Check the path."))
}

pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| encoding::decode(&path.display().to_string(), bytes)).transpose()
}

/// The named configuration file, or else the nearest one from here up to the repository's root.
pub fn config(named: Option<&Path>) -> Result<Config> {
    let nearest = || {
        let depth =
            std::env::current_dir().ok()?.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        (0..=depth).map(|up| Path::new(&"../".repeat(up)).join(config::FILE)).find(|path| path.exists())
    };
    let Some(path) = named.map(Path::to_path_buf).or_else(nearest) else { return Ok(Config::default()) };
    let name = path.display().to_string();
    Config::parse(&name, &encoding::decode(&name, read_existing(&path)?)?)
}

/// Replaces a file in one step, so that no reader and no crash ever sees half of it. A link is replaced, not followed.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let attempt = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Opened like any file, for the permissions that the umask gives.
        let mut draft =
            tempfile::Builder::new().prefix(".mcp-evolution").make_in(folder, |path| File::create_new(path))?;
        if let Some(earlier) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.write_all(content.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|error| Error::io(path, format!("cannot be written: {error}")))
}

/// [`replace`] for a path that the user named, which may be a link or a device such as `/dev/stdout`.
pub fn write(path: &Path, content: &str) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, content).map_err(|error| Error::io(path, format!("cannot be written: {error}")));
    }
    replace(&fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), content)
}

/// Writes a snapshot, as YAML if the file's name asks for it.
pub fn write_tools(path: &Path, tools: &serde_json::Value) -> Result<()> {
    let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    write(path, &if is_yaml { crate::base::yaml::write(tools)? } else { format!("{tools:#}\n") })
}

/// How reports name a path: from the current folder if it is inside, as annotations and SARIF need.
pub fn name_of(path: &Path) -> String {
    let inside = path.is_absolute().then(|| path.strip_prefix(std::env::current_dir().ok()?).ok()).flatten();
    inside.filter(|relative| !relative.as_os_str().is_empty()).unwrap_or(path).display().to_string()
}
