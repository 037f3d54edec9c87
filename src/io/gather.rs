//! Reads what a verdict needs, from two files or from two trees. What may come from which side is
//! decided in `gate`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::callers::ReferenceFiles;
use super::git::History;
use super::recorded_calls::{self, CallFiles};
use super::revision::{GitRevision, Range};
use super::settings::{self, Overrides};
use super::tree::Tree;
use super::{aliases, discovery, files, listings, newcomers, probe_files};
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::{encoding, parallel, paths};
use crate::gate::{
    self, AcknowledgmentFiles, Commits, ConfigFile, Inputs, Policy, ProbeReport, StatedVersion,
    VersionFile, VersionedServer, Warning, ack,
};
use crate::model::config::{self, Config};
use crate::model::glob::Glob;
use crate::model::sdk::Sdk;
use crate::package::version::Version;
use crate::snapshot;

/// Two files, without acknowledgments.
pub fn from_files(snapshots: BeforeAfter<&Path>, overrides: &Overrides) -> Result<Inputs> {
    if snapshots.both().all(|path| *path == Path::new("-")) {
        return Err(Error::Usage(
            "standard input can be only one of the two snapshots.".into(),
        ));
    }
    if overrides.version_file.is_some() || overrides.check_version {
        return Err(Error::Usage(
            "the version check reads the version at the base commit. Compare git refs, not files."
                .into(),
        ));
    }
    let (config, config_folder) = overrides.load()?;
    let (base, head) = parallel::join(
        || files::load(snapshots.before),
        || files::load(snapshots.after),
    )?;
    let (mut base, mut head) = (base?, head?);
    let tables = snapshots.map(|snapshot| alias_file(snapshot, &config, &config_folder));
    head.aliases = aliases::read(&tables.after)?;
    base.aliases = aliases::read(&tables.before).unwrap_or_default();
    let servers = BeforeAfter::new(base, head).map(Arc::new);

    let mut inputs = Inputs::of_servers(servers.clone(), config);
    inputs.comparison.base.clone_from(&servers.before.name);
    inputs.comparison.head.clone_from(&servers.after.name);
    let entry = settings::entry_of(&inputs.config, &config_folder, snapshots.after)
        .or_else(|| settings::entry_of(&inputs.config, &config_folder, snapshots.before));
    if let Some(entry) = entry {
        inputs.pairs[0].possible_sdks = Sdk::started_by(&entry.command);
        let role = entry.role();
        for server in servers.both() {
            inputs.config.set_role(&server.name, role.clone());
        }
    }
    inputs.today = overrides.today();
    if snapshots
        .try_map(Path::canonicalize)
        .is_ok_and(|real| !real.differ())
    {
        inputs.warnings.push(Warning::SameFile);
    }

    // A flag's paths start where the user stands, and the configuration's beside its file.
    let start = |flag: &[String]| {
        if flag.is_empty() {
            config_folder.clone()
        } else {
            PathBuf::new()
        }
    };
    inputs.recorded_calls =
        CallFiles::matching(&start(&overrides.calls), &inputs.config.calls)?.boxed();
    inputs.caller_files = Some(Box::new(ReferenceFiles::new(
        Tree::Working(start(&overrides.references)),
        inputs.config.references.clone(),
    )));
    Ok(inputs)
}

/// The alias table of a snapshot on the disk.
pub fn alias_file(snapshot: &Path, config: &Config, config_folder: &Path) -> PathBuf {
    let entry = settings::entry_of(config, config_folder, snapshot);
    let named = entry.and_then(|entry| entry.aliases.as_ref());
    aliases::path_on_disk(snapshot, named.map(|file| config_folder.join(file)))
}

/// Two files, and every line of the acknowledgments on disk.
pub fn from_acknowledged_files(
    snapshots: BeforeAfter<&Path>,
    overrides: &Overrides,
) -> Result<Inputs> {
    let mut inputs = from_files(snapshots, overrides)?;
    let name = overrides
        .acknowledgment_file
        .as_deref()
        .map_or(ack::FILE.into(), files::slashed);
    acknowledgments(&Tree::Working(PathBuf::new()), &name)?.add_to(&mut inputs)?;
    Ok(inputs)
}

pub fn acknowledgments(tree: &Tree, name: &str) -> Result<AcknowledgmentFiles> {
    let in_folder = tree.folder(&ack::folder_of(name))?;
    let mut found = AcknowledgmentFiles {
        name: name.to_owned(),
        files: Vec::new(),
        has_folder: in_folder.is_some(),
    };
    let holds_lines = |path: &String| {
        let name = paths::file_name(path);
        !name.starts_with('.') && !name.starts_with("README")
    };
    for path in [name.to_owned()]
        .into_iter()
        .chain(in_folder.into_iter().flatten().filter(holds_lines))
    {
        if let Some(bytes) = tree.read(&path)? {
            found.files.push((path, bytes));
        }
    }
    Ok(found)
}

/// A repository, as the user who stands in one of its folders names its files.
pub struct Repository<'r> {
    pub history: &'r Rc<History>,
    pub working_folder: &'r Path,
    pub overrides: &'r Overrides,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Verdict,
    Step,
}

/// A file that a flag may name.
enum NamedFile<'p> {
    /// By its path from the root.
    Inside(String),
    Outside(&'p Path),
}

impl Repository<'_> {
    /// Also returns the files of the head.
    pub fn gather(&self, range: &Range) -> Result<(Inputs, Tree)> {
        self.gather_for(range, Purpose::Verdict)
    }

    /// Only what decides whether the changes between two commits are covered.
    pub fn gather_step(&self, range: &Range) -> Result<Inputs> {
        Ok(self.gather_for(range, Purpose::Step)?.0)
    }

    fn gather_for(&self, range: &Range, purpose: Purpose) -> Result<(Inputs, Tree)> {
        let history = self.history;
        let base = range.base.as_ref().map(|revision| revision.commit);
        let mut trees = BeforeAfter::new(
            Tree::at(history, base)?,
            Tree::Working(history.root.clone()),
        );
        let mut tracked = Vec::new();
        match &range.head {
            Some(head) => trees.after = Tree::at(history, Some(head.commit))?,
            None => tracked = Tree::at(history, history.local("HEAD"))?.paths(),
        }

        let mut policy = Policy::new(&self.config_file(&trees)?, &self.flags()?)?;
        let acknowledgments = self.acknowledgments(&trees)?;
        let (mut sides, search) = discovery::sides(&mut trees, &policy.wanted, &tracked)?;
        let at_base = aliases::attach(&mut sides.before, &trees.before, &policy.wanted.before)?;
        if let Some(error) = at_base.into_iter().next() {
            policy.warnings.push(Warning::MalformedAtBase(error));
        }
        let mut at_head = aliases::attach(&mut sides.after, &trees.after, &policy.wanted.after)?;
        if let Some(error) = at_head.pop() {
            return Err(error);
        }
        if let Some(error) = probe_files::attach(&mut sides, &trees, &policy.wanted)? {
            policy.warnings.push(Warning::MalformedAtBase(error));
        }
        listings::attach(&mut sides.before, &trees.before, &policy.wanted.before)?;
        let malformed = listings::attach(&mut sides.after, &trees.after, &policy.wanted.after)?;
        // Some other file may have that name.
        let had_listing = sides
            .before
            .snapshots
            .values()
            .flatten()
            .any(|server| server.start.listing.is_some());
        if let (Some(error), true) = (malformed, had_listing) {
            return Err(error);
        }
        sides.before.label = range
            .base
            .as_ref()
            .map_or("no earlier commit".into(), |base| base.label.clone());
        sides.after.label = range
            .head
            .as_ref()
            .map_or("the working tree".into(), |head| head.label.clone());
        let base_name = range.base.as_ref().and_then(|base| base.name.as_ref());
        sides.before.is_release = base_name.is_some_and(|name| history.is_tag(name));
        policy
            .warnings
            .extend(newcomers::in_followed_files(&trees, &policy.wanted.after));
        sides.before.acknowledgments = acknowledgments.before;
        sides.after.acknowledgments = acknowledgments.after;
        let mut versioned = Vec::new();
        let mut calls = CallFiles::default();
        if purpose == Purpose::Verdict {
            versioned = self.versioned_servers(&policy, &trees.after)?;
            calls = self.call_files(&policy, &trees, range)?;
        }
        for VersionedServer { file, .. } in &versioned {
            let at_base = version_file(&trees.before, file, || {
                tags_of(history, range.base.as_ref())
            });
            sides.before.version_files.insert(file.clone(), at_base);
            let at_head = version_file(&trees.after, file, || tags_of_head(history, range));
            sides.after.version_files.insert(file.clone(), at_head);
        }

        let no_match =
            |globs: &[Glob]| discovery::no_match(&trees.after, globs, "at the base or the head");
        let mut inputs = gate::combine(
            sides,
            self.commits(range),
            policy,
            &search,
            versioned,
            no_match,
        )?;
        inputs.today = self.overrides.today();
        inputs.recorded_calls = calls.boxed();
        inputs.caller_files = Some(Box::new(ReferenceFiles::new(
            trees.after.clone(),
            inputs.config.references.clone(),
        )));
        Ok((inputs, trees.after))
    }

    fn commits(&self, range: &Range) -> Commits {
        match (&range.base, &range.head) {
            (Some(base), Some(head)) if base.commit == head.commit => Commits::Same,
            (Some(base), None) if self.history.local("HEAD") == Some(base.commit) => {
                Commits::WorkingTreeOnBase
            }
            _ => Commits::Different,
        }
    }

    /// The path from the repository's root. `None` if it is outside.
    fn path_from_root(&self, path: &Path) -> Option<String> {
        let absolute = self.working_folder.join(path);
        paths::normalized(
            "",
            &files::slashed(absolute.strip_prefix(&self.history.root).ok()?),
        )
    }

    fn named_file<'p>(&self, flag: Option<&'p Path>, default: &str) -> NamedFile<'p> {
        let Some(path) = flag else {
            return NamedFile::Inside(default.to_owned());
        };
        self.path_from_root(path)
            .map_or(NamedFile::Outside(path), NamedFile::Inside)
    }

    /// The flags as settings, with their globs from the repository's root.
    fn flags(&self) -> Result<Config> {
        let mut flags = self.overrides.as_config()?;
        flags.snapshots = self.globs_from_root(&self.overrides.snapshots, "snapshot")?;
        if flags.references.is_some() {
            flags.references = Some(self.globs_from_root(&self.overrides.references, "reference")?);
        }
        Ok(flags)
    }

    fn globs_from_root(&self, written: &[String], what: &str) -> Result<Vec<Glob>> {
        let mut globs = Vec::new();
        for text in written {
            let Some(from_root) = self.path_from_root(Path::new(text)) else {
                return Err(Error::Usage(format!(
                    "the {what} {text} is outside the repository. Compare files with --base and --head."
                )));
            };
            globs.push(Glob::for_paths(&from_root).map_err(Error::Usage)?);
        }
        Ok(globs)
    }

    fn config_file(&self, trees: &BeforeAfter<Tree>) -> Result<ConfigFile> {
        let flag = self.overrides.config.as_deref();
        match self.named_file(flag, config::FILE) {
            NamedFile::Inside(name) => {
                let bytes = trees.as_ref().try_map(|tree| tree.read(&name))?;
                if flag.is_some() && bytes.after.is_none() {
                    return Err(Error::io(name, "no such file. Check the path."));
                }
                Ok(ConfigFile {
                    folder: paths::folder_of(&name).to_owned(),
                    name,
                    bytes: bytes.map(Option::unwrap_or_default),
                })
            }
            // A file outside the repository has no history, so its settings hold on both sides.
            NamedFile::Outside(path) => {
                let bytes = files::read_existing(path)?;
                Ok(ConfigFile {
                    name: files::slashed(path),
                    folder: String::new(),
                    bytes: BeforeAfter::new(bytes.clone(), bytes),
                })
            }
        }
    }

    fn acknowledgments(
        &self,
        trees: &BeforeAfter<Tree>,
    ) -> Result<BeforeAfter<AcknowledgmentFiles>> {
        match self.named_file(self.overrides.acknowledgment_file.as_deref(), ack::FILE) {
            NamedFile::Inside(name) => trees.as_ref().try_map(|tree| acknowledgments(tree, &name)),
            // A file outside the repository has no history, so all its lines are new.
            NamedFile::Outside(path) => {
                let absolute = std::path::absolute(path).map_err(|error| Error::io(path, error))?;
                let on_disk =
                    acknowledgments(&Tree::Working(PathBuf::new()), &files::slashed(&absolute))?;
                Ok(BeforeAfter::new(AcknowledgmentFiles::default(), on_disk))
            }
        }
    }

    fn versioned_servers(&self, policy: &Policy, head: &Tree) -> Result<Vec<VersionedServer>> {
        let mut versioned = Vec::new();
        if let Some(path) = &self.overrides.version_file {
            let Some(file) = self.path_from_root(path) else {
                return Err(Error::io(
                    path,
                    "is outside the repository, so it has no version at the base.",
                ));
            };
            versioned.push(VersionedServer {
                snapshot: None,
                file,
            });
        }
        if self.overrides.check_version {
            versioned
                .extend(policy.versioned_servers(|file| matches!(head.read(file), Ok(Some(_))))?);
            if versioned.is_empty() {
                let cause = "no [[server]] has a version-file, so there is no version to check. \
                    Add one, or pass --version-file.";
                return Err(Error::Usage(cause.into()));
            }
        }
        Ok(versioned)
    }

    fn call_files(
        &self,
        policy: &Policy,
        trees: &BeforeAfter<Tree>,
        range: &Range,
    ) -> Result<CallFiles> {
        let root = &self.history.root;
        let is_from_flags = !self.overrides.calls.is_empty();
        let mut calls = CallFiles::default();
        let mut committed_globs = Vec::new();
        let required = policy.config.calls.iter().map(|glob| (glob, true));
        for (glob, must_match) in
            required.chain(policy.calls_at_base.iter().map(|glob| (glob, false)))
        {
            // A flag's paths start where the user stands, and may lead out of the repository.
            let (start, from_root) = if is_from_flags {
                let path = self.path_from_root(Path::new(glob.as_str()));
                (
                    Path::new(""),
                    path.and_then(|path| Glob::for_paths(&path).ok()),
                )
            } else {
                (root.as_path(), Some(glob.clone()))
            };
            let mut matches = calls.add_from_disk(start, glob)?;
            if let Some(glob) = from_root {
                if !range.has_head_checked_out(self.history) {
                    matches += calls.add_from_commit(root, &trees.after, &glob)?;
                }
                committed_globs.push(glob);
            }
            if must_match && matches == 0 {
                return Err(recorded_calls::no_match(glob));
            }
        }
        calls.add_deleted(&trees.before, &trees.after, &committed_globs)?;
        Ok(calls)
    }
}

/// Without a revision, those of the commit that is checked out.
fn tags_of(history: &History, revision: Option<&GitRevision>) -> Vec<String> {
    if let Some(name) = revision.and_then(|revision| revision.name.as_ref())
        && history.is_tag(name)
    {
        return vec![name.trim_start_matches("refs/tags/").to_owned()];
    }
    let commit = revision.map_or(history.local("HEAD"), |revision| Some(revision.commit));
    let mut tags = history.tags().unwrap_or_default();
    tags.retain(|tag| commit.is_some() && history.local(tag) == commit);
    tags
}

/// A monorepo tags each of its packages, so only those with the base's prefix count.
fn tags_of_head(history: &History, range: &Range) -> Vec<String> {
    let prefix = |tag: &String| Version::of_tag(tag).map(|(prefix, _)| prefix.to_owned());
    let of_base = Vec::from_iter(tags_of(history, range.base.as_ref()).iter().map(prefix));
    let mut tags = tags_of(history, range.head.as_ref());
    tags.retain(|tag| of_base.is_empty() || of_base.contains(&prefix(tag)));
    tags
}

fn version_file(tree: &Tree, file: &str, tags: impl FnOnce() -> Vec<String>) -> VersionFile {
    let stated = match tree.read(file) {
        Ok(None) => return VersionFile::Missing,
        Ok(Some(bytes)) => encoding::decode(file, &bytes).and_then(|text| {
            if StatedVersion::is_dynamic(file, &text) {
                StatedVersion::of_tags(file, &tags())
            } else {
                StatedVersion::read(file, text)
            }
        }),
        Err(error) => Err(error),
    };
    stated.map_or_else(VersionFile::Unreadable, VersionFile::Stated)
}

/// A workflow may capture the server before it runs the Action. Passing on the committed
/// snapshots alone would then hide what it found.
pub fn add_workspace_snapshots(inputs: &mut Inputs, root: &Path) -> Result<()> {
    let mut on_disk = Vec::new();
    let tree = Tree::Working(root.to_owned());
    for pair in &inputs.pairs {
        let name = &pair.head.name;
        let mut paths = tree.folder(name)?.unwrap_or_else(|| vec![name.clone()]);
        paths.retain(|path| {
            root.join(path).is_file()
                && (path == name || snapshot::is_member(paths::file_name(path)))
        });
        if !paths.is_empty() {
            on_disk.push(discovery::read(&tree, name, &paths)?);
        }
    }
    inputs.add_refreshed(on_disk);
    Ok(())
}

/// The files that `probe --report` wrote, as one report.
pub fn probe_reports(paths: &[PathBuf]) -> Result<ProbeReport> {
    let mut report = ProbeReport::default();
    for path in paths {
        let Some(text) = files::read_text(path)? else {
            let cause = "no such file, so the server was not probed. See whether an earlier step failed, such as its build. \
                `mcp-evolution probe --report` writes this file.";
            return Err(Error::io(path, cause));
        };
        report.read(&files::name_of(path), &text)?;
    }
    Ok(report)
}
