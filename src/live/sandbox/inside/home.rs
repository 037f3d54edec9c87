//! Carries what one server left in its home folder to the next.

use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::live::sandbox::messages::HomeFiles;
use crate::live::sandbox::view::View;

const MAX_BYTES: u64 = 16 << 20;
const MAX_FILES: usize = 1_000;
/// Launchers write their logs here.
const NO_DATA: [&str; 2] = [".npm", ".config/go"];

pub fn restore(home: &Path, files: &HomeFiles) -> io::Result<()> {
    for (path, content) in files {
        let path = home.join(path);
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        fs::write(path, STANDARD.decode(content).map_err(io::Error::other)?)?;
    }
    Ok(())
}

/// Nothing, if it is past the limits, since half of a database would not open either.
pub fn collect(view: &View) -> HomeFiles {
    let mut passed_over = Vec::from_iter(view.shown.keys().cloned());
    passed_over.extend(NO_DATA.map(|folder| view.home.join(folder)));
    let mut walker = ignore::WalkBuilder::new(&view.home);
    walker
        .standard_filters(false)
        .filter_entry(move |entry| !passed_over.iter().any(|path| path == entry.path()));
    let mut files = HomeFiles::new();
    let mut bytes = 0_u64;
    for entry in walker
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
    {
        bytes = bytes.saturating_add(entry.metadata().map_or(0, |file| file.len()));
        if bytes > MAX_BYTES || files.len() == MAX_FILES {
            return HomeFiles::new();
        }
        if let (Ok(path), Ok(content)) = (
            entry.path().strip_prefix(&view.home),
            fs::read(entry.path()),
        ) {
            files.insert(path.to_owned(), STANDARD.encode(content));
        }
    }
    files
}
