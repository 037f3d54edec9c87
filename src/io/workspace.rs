//! Finds a package on the disk as its own tools do: upward to its workspace and its lock file.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSetBuilder};

use super::files;
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::package::{self, Dependency, Ecosystem, Manifest, Versions};

const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
const MAX_MEMBER_DEPTH: usize = 6;
/// Where a folder has several, the first one counts.
const LOCK_FILES: [(&str, Manager); 9] = [
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("bun.lock", Manager::Bun),
    ("bun.lockb", Manager::Bun),
    ("yarn.lock", Manager::Yarn),
    ("npm-shrinkwrap.json", Manager::Npm),
    ("package-lock.json", Manager::Npm),
    ("uv.lock", Manager::Uv),
    ("poetry.lock", Manager::Poetry),
    ("requirements.txt", Manager::Pip),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Uv,
    Poetry,
    Pip,
}

impl Manager {
    pub fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Bun => "bun",
            Self::Uv => "uv",
            Self::Poetry => "poetry",
            Self::Pip => "pip",
        }
    }

    fn ecosystem(self) -> Ecosystem {
        match self {
            Self::Npm | Self::Pnpm | Self::Yarn | Self::Bun => Ecosystem::Npm,
            Self::Uv | Self::Poetry | Self::Pip => Ecosystem::Python,
        }
    }
}

#[derive(Clone)]
pub struct Package {
    /// Absolute, without links.
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Package {
    /// `None` if the folder has no manifest of that kind.
    pub fn at(folder: &Path, ecosystem: Ecosystem) -> Result<Option<Self>> {
        let path = folder.join(ecosystem.manifest_file());
        let Some(text) = files::read_text(&path)? else {
            return Ok(None);
        };
        let name = files::name_of(path.strip_prefix(".").unwrap_or(&path));
        let manifest = package::read(ecosystem, &name, text)?;
        Ok(Some(Self {
            folder: real_folder(folder)?,
            manifest,
        }))
    }

    /// The nearest one around the file or folder that a command names, or else around the folder in
    /// which it starts. `None` also for a command of another kind, such as `docker`.
    pub fn started_by(command: &[String], folder: &Path) -> Result<Option<Self>> {
        let Some(ecosystem) = package::ecosystem_of(command) else {
            return Ok(None);
        };
        let mut start = real_folder(folder)?;
        for word in package::places_in(command) {
            if let Ok(path) = real_folder(&start.join(word)) {
                start = if path.is_dir() {
                    path
                } else {
                    path.with_file_name("")
                };
            }
        }
        for candidate in up_to_repository(&start).chain([real_folder(folder)?.as_path()]) {
            // A build may put a package.json without a name into its output.
            if let Some(found) = Self::at(candidate, ecosystem)?
                && (!found.manifest.name.is_empty() || !candidate.ends_with("dist"))
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub fn of_either_kind(folder: &Path, ecosystem: Option<Ecosystem>) -> Result<Option<Self>> {
        let kinds = ecosystem.map_or(vec![Ecosystem::Npm, Ecosystem::Python], |only| vec![only]);
        for kind in kinds {
            if let Some(found) = Self::at(folder, kind)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn member_globs(&self) -> Result<Vec<String>> {
        let path = self.folder.join(PNPM_WORKSPACE);
        match files::read_text(&path)?.filter(|_| self.manifest.ecosystem == Ecosystem::Npm) {
            Some(text) => package::read_pnpm_members(&files::name_of(&path), &text),
            None => Ok(self.manifest.members.clone()),
        }
    }
}

pub fn real_folder(folder: &Path) -> Result<PathBuf> {
    let real = Path::new(".").join(folder).canonicalize();
    real.map_err(|_| Error::io(folder, "no such folder. Check the path."))
}

/// The folder and those above it, up to the root of its repository. Outside of one, only itself.
pub fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let depth = folder
        .ancestors()
        .position(|above| above.join(".git").exists());
    folder.ancestors().take(depth.unwrap_or(0) + 1)
}

/// A package with its surroundings.
pub struct Workspace {
    pub package: Package,
    /// The package itself, unless it is a member of a workspace.
    pub root: Package,
    pub manager: Manager,
    /// The name of the lock file in the root.
    pub lock_file: Option<&'static str>,
    members: Vec<Package>,
}

impl Workspace {
    pub fn of(package: Package) -> Result<Self> {
        let ecosystem = package.manifest.ecosystem;
        let mut root = package.clone();
        let mut members = Vec::new();
        for folder in package.folder.ancestors() {
            if let Some(candidate) = possible_root(folder, ecosystem) {
                let found = members_of(&candidate)?;
                let is_own = folder == package.folder && !found.is_empty();
                if is_own || found.iter().any(|member| member.folder == package.folder) {
                    (root, members) = (candidate, found);
                    break;
                }
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        let manager = manager_of(&root);
        let mut lock_files = LOCK_FILES
            .iter()
            .filter(|(_, owner)| *owner == manager)
            .map(|(file, _)| *file);
        Ok(Self {
            lock_file: lock_files.find(|file| root.folder.join(file).exists()),
            package,
            root,
            manager,
            members,
        })
    }

    pub fn lock_text(&self) -> String {
        let bytes = self
            .lock_file
            .and_then(|file| files::read(&self.root.folder.join(file)).ok()?);
        encoding::decode_lossy(&bytes.unwrap_or_default())
    }

    pub fn locked_versions(&self) -> Versions {
        package::locked_versions(self.lock_file.unwrap_or_default(), &self.lock_text())
    }

    /// The packages of the checkout that come with this one, each after those that it needs.
    pub fn siblings(&self) -> Result<Vec<Package>> {
        self.siblings_by(|manifest| manifest.dependencies.clone())
    }

    /// Also those that only its build needs.
    pub fn siblings_for_build(&self) -> Result<Vec<Package>> {
        self.siblings_by(|manifest| {
            let named = |name: &String| Dependency {
                name: name.clone(),
                ..Dependency::default()
            };
            let for_development = manifest.development_dependencies.iter().map(named);
            manifest
                .dependencies
                .iter()
                .cloned()
                .chain(for_development)
                .collect()
        })
    }

    fn siblings_by(&self, needs: fn(&Manifest) -> Vec<Dependency>) -> Result<Vec<Package>> {
        let mut search = SiblingSearch {
            workspace: self,
            needs,
            seen: vec![self.package.folder.clone()],
            ordered: Vec::new(),
        };
        search.visit(&self.package)?;
        Ok(search.ordered)
    }
}

struct SiblingSearch<'w> {
    workspace: &'w Workspace,
    needs: fn(&Manifest) -> Vec<Dependency>,
    seen: Vec<PathBuf>,
    ordered: Vec<Package>,
}

impl SiblingSearch<'_> {
    fn visit(&mut self, package: &Package) -> Result<()> {
        for dependency in (self.needs)(&package.manifest) {
            let mut local = self.workspace.members.iter().chain([&self.workspace.root]);
            let sibling = match &dependency.path {
                Some(path) => Package::at(&package.folder.join(path), package.manifest.ecosystem)?,
                None => local
                    .find(|member| member.manifest.name == dependency.name)
                    .cloned(),
            };
            if let Some(sibling) = sibling.filter(|sibling| !self.seen.contains(&sibling.folder)) {
                self.seen.push(sibling.folder.clone());
                self.visit(&sibling)?;
                self.ordered.push(sibling);
            }
        }
        Ok(())
    }
}

/// pnpm's root needs no `package.json`.
fn possible_root(folder: &Path, ecosystem: Ecosystem) -> Option<Package> {
    let bare = || Package {
        folder: folder.to_owned(),
        manifest: Manifest::default(),
    };
    let is_of_pnpm = ecosystem == Ecosystem::Npm && folder.join(PNPM_WORKSPACE).exists();
    Package::at(folder, ecosystem)
        .ok()
        .flatten()
        .or(is_of_pnpm.then(bare))
}

fn members_of(root: &Package) -> Result<Vec<Package>> {
    let (mut included, mut excluded) = (GlobSetBuilder::new(), GlobSetBuilder::new());
    let globs = root.member_globs()?;
    for written in &globs {
        let set = if written.starts_with('!') {
            &mut excluded
        } else {
            &mut included
        };
        let text = written
            .trim_start_matches('!')
            .trim_start_matches("./")
            .trim_end_matches('/');
        if let Ok(glob) = GlobBuilder::new(text).literal_separator(true).build() {
            set.add(glob);
        }
    }
    let (included, excluded) = (
        included.build().unwrap_or_default(),
        excluded.build().unwrap_or_default(),
    );
    let mut members = Vec::new();
    if included.is_empty() {
        return Ok(members);
    }
    let mut walker = ignore::WalkBuilder::new(&root.folder);
    walker
        .max_depth(Some(MAX_MEMBER_DEPTH))
        .sort_by_file_name(Ord::cmp);
    walker.filter_entry(|entry| entry.file_name() != "node_modules" && entry.path().is_dir());
    for entry in walker.build().flatten() {
        let relative = entry
            .path()
            .strip_prefix(&root.folder)
            .unwrap_or(entry.path());
        if included.is_match(relative) && !excluded.is_match(relative) {
            members.extend(Package::at(entry.path(), root.manifest.ecosystem)?);
        }
    }
    Ok(members)
}

fn manager_of(root: &Package) -> Manager {
    let manifest = &root.manifest;
    let named = manifest
        .manager
        .as_deref()
        .and_then(|text| text.split('@').next());
    let own = || {
        LOCK_FILES
            .iter()
            .filter(|(_, manager)| manager.ecosystem() == manifest.ecosystem)
    };
    let by_name = own().find(|(_, manager)| Some(manager.program()) == named);
    let by_lock = own().find(|(file, _)| root.folder.join(file).exists());
    match (by_name, by_lock) {
        // A project that has moved to uv may keep Poetry's tables for its build.
        (_, Some((_, Manager::Uv))) => Manager::Uv,
        (Some((_, manager)), _) | (None, Some((_, manager))) => *manager,
        (None, None) => match manifest.ecosystem {
            Ecosystem::Npm if root.folder.join(PNPM_WORKSPACE).exists() => Manager::Pnpm,
            Ecosystem::Npm => Manager::Npm,
            Ecosystem::Python if manifest.members.is_empty() => Manager::Pip,
            Ecosystem::Python => Manager::Uv,
        },
    }
}
