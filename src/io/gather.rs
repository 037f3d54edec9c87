//! Gathers what a verdict needs, from two files or from two trees.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::callers::{self, Sources};
use super::discovery::{self, Wanted};
use super::files;
use super::git::History;
use super::revision::Range;
use super::settings::Overrides;
use super::tree::{self, Tree};
use crate::base::error::{Error, Result};
use crate::base::{encoding, parallel};
use crate::gate::ack::{self, Line};
use crate::gate::{self, Circumstances, Inputs, Pair, Release, StatedVersion};
use crate::model::config::{self, Config, Counted};
use crate::model::glob::Glob;

const SAME: &str = "so no change could show";

/// Two files, without acknowledgments.
pub fn from_files(base: &Path, head: &Path, overrides: &Overrides) -> Result<Inputs> {
    if base == head && base == Path::new("-") {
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
    let (config, folder) = overrides.load()?;
    let (old, new) = parallel::join(|| files::load(base), || files::load(head))?;
    let (old, new) = (Arc::new(old?), Arc::new(new?));
    let is_same = base
        .canonicalize()
        .is_ok_and(|base| head.canonicalize().is_ok_and(|head| head == base));
    let from = |flags: &[String]| {
        if flags.is_empty() {
            folder.clone()
        } else {
            PathBuf::new()
        }
    };
    let calls = callers::call_files(&from(&overrides.calls), &config.calls)?;
    Ok(Inputs {
        circumstances: Circumstances {
            base: old.name.clone(),
            head: new.name.clone(),
            ..Circumstances::default()
        },
        warnings: Vec::from_iter(
            is_same.then(|| format!("The base and the head are the same file, {SAME}.")),
        ),
        pairs: vec![Pair::new(old, new)],
        has_calls: !calls.is_empty(),
        callers: Some(Box::new(Sources {
            calls,
            tree: Tree::Working(from(&overrides.references)),
            references: config.references.clone(),
        })),
        has_named_references: config.references.is_some(),
        today: overrides.today(),
        config,
        ..Inputs::default()
    })
}

/// Two files, and every line of the acknowledgments on disk.
pub fn from_acknowledged_files(base: &Path, head: &Path, overrides: &Overrides) -> Result<Inputs> {
    let mut inputs = from_files(base, head, overrides)?;
    let name = overrides
        .acknowledgment_file
        .as_deref()
        .map_or(ack::FILE.into(), files::slashed);
    let written = Acknowledgments::read(&Tree::Working(PathBuf::new()), &name)?;
    inputs.acknowledgments = written.lines().into_iter().collect::<Result<_>>()?;
    written.describe(&mut inputs);
    Ok(inputs)
}

/// The acknowledgment file and its folder, on one side.
pub struct Acknowledgments {
    name: String,
    files: Vec<(String, Vec<u8>)>,
    has_folder: bool,
}

impl Acknowledgments {
    pub fn read(tree: &Tree, name: &str) -> Result<Self> {
        let members = tree.folder(&ack::folder_of(name))?;
        let is_lines = |path: &&String| {
            path.rsplit('/')
                .next()
                .is_some_and(|it| !it.starts_with('.') && !it.starts_with("README"))
        };
        let mut files = Vec::new();
        for path in [&name.to_owned()]
            .into_iter()
            .chain(members.iter().flatten().filter(is_lines))
        {
            files.extend(tree.read(path)?.map(|bytes| (path.clone(), bytes)));
        }
        Ok(Self {
            name: name.to_owned(),
            files,
            has_folder: members.is_some(),
        })
    }

    /// The lines of a damaged file follow its error, since at the base they must still count as spent.
    pub fn lines(&self) -> Vec<Result<Line>> {
        let lines = |(name, bytes): &(String, Vec<u8>)| match encoding::decode(name, bytes) {
            Ok(text) => ack::parse(name, &text),
            Err(error) => [
                vec![Err(error)],
                ack::parse(name, &encoding::decode_lossy(bytes)),
            ]
            .concat(),
        };
        self.files.iter().flat_map(lines).collect()
    }

    fn text(&self) -> String {
        self.files
            .iter()
            .map(|(_, bytes)| encoding::decode_lossy(bytes) + "\n")
            .collect()
    }

    fn describe(&self, inputs: &mut Inputs) {
        let is_missing = self.files.is_empty() && !self.has_folder && self.name != ack::FILE;
        inputs.warnings.extend(
            is_missing
                .then(|| format!("{} does not exist, so nothing is acknowledged.", self.name)),
        );
        inputs
            .circumstances
            .acknowledgment_file
            .clone_from(&self.name);
        inputs.circumstances.acknowledgment_folder =
            self.has_folder.then(|| ack::folder_of(&self.name));
    }
}

fn differs(base: &str, head: &str) -> bool {
    let [base, head] = [base, head].map(|text| text.lines().filter(|line| !line.is_empty()));
    !base.eq(head)
}

fn at_base(error: &Error) -> String {
    format!("At the base, {error}")
}

struct Gathering<'g> {
    history: &'g Rc<History>,
    overrides: &'g Overrides,
    /// From the repository's root to where the user stands.
    prefix: String,
    base: Tree,
    head: Tree,
    /// The globs of recorded calls at the base. Dropping one must not hide the break that its calls show.
    earlier_calls: Vec<Glob>,
    inputs: Inputs,
}

/// `folder` is where the user stands: paths in `overrides` are relative to it.
pub fn from_git(
    history: &Rc<History>,
    range: &Range,
    folder: &Path,
    overrides: &Overrides,
) -> Result<Inputs> {
    let circumstances = Circumstances {
        base: range
            .base
            .as_ref()
            .map_or("no earlier commit".into(), |base| base.label.clone()),
        head: range
            .head
            .as_ref()
            .map_or("the working tree".into(), |head| head.label.clone()),
        ..Circumstances::default()
    };
    let [base, head] = [&range.base, &range.head].map(|side| side.as_ref().map(|it| it.commit));
    let mut gathering = Gathering {
        history,
        overrides,
        prefix: folder
            .strip_prefix(&history.root)
            .map(files::slashed)
            .unwrap_or_default(),
        base: Tree::at(history, base)?,
        head: if head.is_some() {
            Tree::at(history, head)?
        } else {
            Tree::Working(history.root.clone())
        },
        earlier_calls: Vec::new(),
        inputs: Inputs {
            circumstances,
            today: overrides.today(),
            ..Inputs::default()
        },
    };
    let checked_out = history.local("HEAD").filter(|_| head.is_none());
    let [before, now] = gathering.configuration()?;
    gathering.acknowledgments()?;

    let Gathering {
        base: base_tree,
        head: tree,
        inputs,
        ..
    } = &mut gathering;
    let tracked = Tree::at(history, checked_out)?.paths();
    inputs.pairs = gate::pairs(discovery::sides(
        [base_tree, tree],
        [&before, &now],
        tracked,
        &mut inputs.warnings,
    )?);
    inputs.circumstances.scopes_lines = inputs.pairs.len() > 1 || !overrides.snapshots.is_empty();
    if base.is_some()
        && (base == head || (base == checked_out && inputs.pairs.iter().all(Pair::is_unchanged)))
    {
        let what = if head.is_some() {
            "are the same commit"
        } else {
            "have the same snapshots, on the same commit"
        };
        inputs
            .warnings
            .push(format!("The base and the head {what}, {SAME}. Capture the server again, or name an earlier base."));
    }
    gathering.releases(&now)?;
    gathering.finish()
}

impl Gathering<'_> {
    /// From the repository's root. `None` if it is outside.
    fn inside(&self, path: &Path) -> Option<String> {
        match path.strip_prefix(&self.history.root) {
            Ok(from_root) => tree::normalized("", &files::slashed(from_root)),
            Err(_) if path.is_absolute() => None,
            Err(_) => tree::normalized(&self.prefix, &files::slashed(path)),
        }
    }

    fn config_folder(&self) -> String {
        let name = self
            .overrides
            .config
            .as_deref()
            .and_then(|path| self.inside(path))
            .unwrap_or_default();
        name.rsplit_once('/')
            .map_or("", |(folder, _)| folder)
            .to_owned()
    }

    /// Settles the configuration, and returns the snapshots that each side names.
    fn configuration(&mut self) -> Result<[Wanted; 2]> {
        let named = self.overrides.config.as_deref();
        let (name, base, head) = match named
            .map(|path| self.inside(path).ok_or(path))
            .unwrap_or(Ok(config::FILE.into()))
        {
            Ok(name) => (name.clone(), self.base.read(&name)?, self.head.read(&name)?),
            // A file outside the repository has no history, so its settings hold on both sides.
            Err(path) => (files::slashed(path), files::read(path)?, files::read(path)?),
        };
        if named.is_some() && head.is_none() {
            return Err(Error::io(name, "no such file. Check the path."));
        }
        let [base, head] = [base, head].map(Option::unwrap_or_default);
        let parse = |bytes: &[u8]| Config::parse(&name, &encoding::decode(&name, bytes)?);
        let (earlier, current, folder) = (parse(&base), parse(&head)?, self.config_folder());
        let [base, head] = [base, head].map(|bytes| encoding::decode_lossy(&bytes));
        let mut wanted = [
            earlier.as_ref().map_or_else(
                |_| Wanted::guessed_from(&base, &folder),
                |it| Wanted::of(it, &folder),
            ),
            Wanted::of(&current, &folder),
        ];
        if !self.overrides.snapshots.is_empty() {
            let named = self.globs(&self.overrides.snapshots, "snapshot")?;
            wanted = wanted.map(|it| Wanted {
                named: named.clone(),
                declared: it.declared,
                ..Wanted::default()
            });
        }

        let Inputs {
            warnings,
            config,
            circumstances,
            ..
        } = &mut self.inputs;
        let earlier = earlier
            .inspect_err(|error| warnings.push(at_base(error)))
            .unwrap_or_default();
        let loosenings = gate::loosenings(
            &self.overrides.over(earlier.clone())?,
            &self.overrides.over(current.clone())?,
        );
        warnings.extend(
            loosenings
                .iter()
                .map(|loosening| format!("This change {loosening}, in {name}.")),
        );
        circumstances.configuration_edited = differs(&base, &head);
        *config = self.overrides.over(current.since(&earlier))?;
        self.earlier_calls = earlier.calls;
        Ok(wanted)
    }

    fn globs(&self, written: &[String], what: &str) -> Result<Vec<Glob>> {
        let outside = |glob: &str| {
            format!(
                "the {what} {glob} is outside the repository. Compare files with --base and --head."
            )
        };
        let glob = |glob: &String| {
            Glob::for_paths(&self.inside(Path::new(glob)).ok_or_else(|| outside(glob))?)
        };
        written
            .iter()
            .map(glob)
            .collect::<Result<_, _>>()
            .map_err(Error::Usage)
    }

    fn acknowledgments(&mut self) -> Result<()> {
        let named = self.overrides.acknowledgment_file.as_deref();
        let (before, now) = match named
            .map(|path| self.inside(path).ok_or(path))
            .unwrap_or(Ok(ack::FILE.into()))
        {
            Ok(name) => (
                Some(Acknowledgments::read(&self.base, &name)?),
                Acknowledgments::read(&self.head, &name)?,
            ),
            // A file outside the repository has no history, so all its lines are new.
            Err(path) => {
                let absolute = std::path::absolute(path).map_err(|error| Error::io(path, error))?;
                (
                    None,
                    Acknowledgments::read(
                        &Tree::Working(PathBuf::new()),
                        &files::slashed(&absolute),
                    )?,
                )
            }
        };
        let inputs = &mut self.inputs;
        let earlier = before
            .as_ref()
            .map(Acknowledgments::lines)
            .unwrap_or_default();
        inputs.warnings.extend(
            earlier
                .iter()
                .find_map(|line| line.as_ref().err())
                .map(at_base),
        );
        let all: Vec<Line> = now.lines().into_iter().collect::<Result<_>>()?;
        let (added, spent) = ack::added_since(
            all.clone(),
            &earlier.into_iter().flatten().collect::<Vec<_>>(),
        );
        (inputs.acknowledgments, inputs.spent) = (
            if inputs.config.acknowledgments == Some(Counted::All) {
                all
            } else {
                added
            },
            spent,
        );
        inputs.circumstances.acknowledgments_edited =
            differs(&before.map(|it| it.text()).unwrap_or_default(), &now.text());
        now.describe(inputs);
        Ok(())
    }

    fn releases(&mut self, wanted: &Wanted) -> Result<()> {
        let outside = |file: &Path| {
            Error::io(
                file,
                "is outside the repository, so it has no version at the base.",
            )
        };
        let mut named = Vec::new();
        if let Some(file) = &self.overrides.version_file {
            named.push((None, self.inside(file).ok_or_else(|| outside(file))?));
        }
        for (server, snapshot) in self
            .inputs
            .config
            .servers
            .iter()
            .zip(&wanted.declared)
            .filter(|_| self.overrides.check_version)
        {
            if let Some(file) = &server.version_file {
                named.push((
                    Some(snapshot.clone()),
                    tree::normalized(&self.config_folder(), file)
                        .ok_or_else(|| outside(file.as_ref()))?,
                ));
            }
        }
        if named.is_empty() && self.overrides.check_version {
            return Err(Error::Usage(
                "no [[server]] has a version-file, so there is no version to check. Add one, or pass --version-file."
                    .into(),
            ));
        }
        for (snapshot, file) in named {
            let version = |tree: &Tree| {
                tree.read(&file)?
                    .map(|bytes| StatedVersion::read(&file, encoding::decode(&file, &bytes)?))
                    .transpose()
            };
            let head = version(&self.head)?
                .ok_or_else(|| Error::io(&file, "no such file at the head. Check the path."))?;
            let has_base = self.inputs.pairs.iter().any(|it| {
                it.base.is_some() && snapshot.as_ref().is_none_or(|name| *name == it.head.name)
            });
            let is_unchanged = self.inputs.pairs.iter().all(Pair::is_unchanged);
            match version(&self.base) {
                Ok(Some(base)) => self.inputs.releases.push(Release {
                    snapshot,
                    file,
                    versions: [base, head],
                }),
                // Its repair may merge, but not together with a change that needs the comparison.
                Ok(None) | Err(Error::Malformed { .. }) if !has_base || is_unchanged => {
                    self.inputs
                        .warnings
                        .push(format!("{file} has no readable version at the base, so the version was not checked."));
                }
                Ok(None) => {
                    return Err(Error::io(
                        &file,
                        "is not at the base, so its version cannot be compared. Add it in a change of its own.",
                    ));
                }
                Err(error) => return Err(Error::Usage(at_base(&error))),
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Inputs> {
        let (config, overrides) = (&self.inputs.config, self.overrides);
        let calls = if overrides.calls.is_empty() {
            // The head's configuration may be a stranger's, and must not name files outside the repository.
            let stray = config
                .calls
                .iter()
                .find(|glob| tree::normalized("", glob.as_str()).is_none());
            stray.map_or(Ok(()), |glob| {
                Err(Error::io(
                    glob.as_str(),
                    "is outside the repository. Name it with --calls instead.",
                ))
            })?;
            self.earlier_calls
                .retain(|glob| tree::normalized("", glob.as_str()).is_some());
            let earlier = self
                .earlier_calls
                .chunks(1)
                .flat_map(|glob| callers::call_files(&self.history.root, glob));
            let all = [callers::call_files(&self.history.root, &config.calls)?]
                .into_iter()
                .chain(earlier);
            Vec::from_iter(all.flatten().collect::<indexmap::IndexSet<_>>())
        } else {
            callers::call_files(Path::new(""), &config.calls)?
        };
        let references = if overrides.references.is_empty() {
            config.references.clone()
        } else {
            Some(self.globs(&overrides.references, "reference")?)
        };
        self.inputs.has_named_references = references.is_some();
        self.inputs.has_calls = !calls.is_empty();
        Ok(Inputs {
            callers: Some(Box::new(Sources {
                calls,
                tree: self.head,
                references,
            })),
            ..self.inputs
        })
    }
}
