//! Lists the files on disk that git would track.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::io::files;
use crate::model::glob::Glob;

/// Outside a repository nothing is ignored, and the folder may be someone's home.
const MAX_DEPTH_OUTSIDE_REPOSITORY: usize = 6;

/// Sorted. Other projects' folders are skipped unless one of `globs` leads into them, and ignored
/// files unless they are `known`.
pub fn paths(root: &Path, globs: &[Glob], known: &[String]) -> Vec<String> {
    let root = Path::new(".").join(root);
    let real_root = root.canonicalize().unwrap_or_default();
    let is_in_repository = real_root
        .ancestors()
        .any(|folder| folder.join(".git").exists());
    let filter = FolderFilter {
        root: root.clone(),
        real_root,
        globs: globs.to_vec(),
    };

    let mut walker = WalkBuilder::new(&root);
    walker
        .hidden(false)
        .ignore(false)
        .parents(false)
        .follow_links(true);
    walker.filter_entry(move |entry| filter.admits(entry));
    if !is_in_repository {
        walker.max_depth(Some(MAX_DEPTH_OUTSIDE_REPOSITORY));
    }

    let mut paths: Vec<String> = known
        .iter()
        .filter(|path| root.join(path).is_file())
        .cloned()
        .collect();
    // A folder that cannot be listed hides nothing that was at the base, since those are known.
    for entry in walker.build().flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_file())
            && let Ok(path) = entry.path().strip_prefix(&root)
        {
            paths.push(files::slashed(path));
        }
    }
    paths.sort_unstable();
    paths.dedup();
    paths
}

struct FolderFilter {
    root: PathBuf,
    real_root: PathBuf,
    globs: Vec<Glob>,
}

impl FolderFilter {
    fn admits(&self, entry: &DirEntry) -> bool {
        if entry.file_name() == ".git" {
            return false;
        }
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if !is_folder || entry.depth() == 0 {
            return true;
        }
        let is_foreign = entry.file_name() == "node_modules"
            || entry.path_is_symlink()
            || entry.path().join(".git").exists();
        !is_foreign || self.is_named(entry.path())
    }

    fn is_named(&self, folder: &Path) -> bool {
        let is_inside = folder
            .canonicalize()
            .is_ok_and(|real| real.starts_with(&self.real_root));
        let Ok(from_root) = folder.strip_prefix(&self.root) else {
            return false;
        };
        is_inside
            && self
                .globs
                .iter()
                .any(|glob| glob.leads_into(&files::slashed(from_root)))
    }
}
