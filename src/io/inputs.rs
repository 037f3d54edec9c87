//! Gathers what a check needs, from two files or from two trees.

use std::path::{Path, PathBuf};

use super::git::{History, Sha, short};
use super::tree::{self, Tree};
use super::{files, servers};
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::gate::ack::{self, Line};
use crate::gate::{Circumstances, Inputs, Pair};
use crate::model::config::{self, Client, Config, Counted, Glob, LintMode};

/// What flags and Action inputs say. Each overrides the configuration file.
#[derive(Default)]
pub struct Policy {
    pub snapshots: Vec<String>,
    pub config: Option<PathBuf>,
    pub acknowledgment_file: Option<PathBuf>,
    pub acknowledgments: Option<Counted>,
    pub fail_on_breaking: Option<bool>,
    pub lint: Option<LintMode>,
    pub rename_threshold: Option<f64>,
    pub clients: Vec<Client>,
    pub server_name: Option<String>,
    pub token_budget: Option<usize>,
}

impl Policy {
    pub fn over(&self, config: Config) -> Config {
        Config {
            acknowledgments: self.acknowledgments.or(config.acknowledgments),
            fail_on_breaking: self.fail_on_breaking.or(config.fail_on_breaking),
            lint: self.lint.or(config.lint),
            rename_threshold: self.rename_threshold.or(config.rename_threshold),
            clients: if self.clients.is_empty() { config.clients } else { self.clients.clone() },
            server_name: self.server_name.clone().or(config.server_name),
            token_budget: self.token_budget.or(config.token_budget),
            ..config
        }
    }

    /// The configuration on disk, with these overrides.
    pub fn config(&self) -> Result<Config> {
        Ok(self.over(files::config(self.config.as_deref())?))
    }
}

/// A commit, and what the report calls it.
#[derive(Clone)]
pub struct Revision {
    pub commit: Sha,
    pub label: String,
}

impl Revision {
    pub fn new(commit: Sha) -> Self {
        Self { commit, label: short(commit) }
    }

    pub fn named(history: &History, name: &str) -> Result<Self> {
        let commit = history.resolve(name)?;
        Ok(if commit.to_string().starts_with(name) {
            Self::new(commit)
        } else {
            Self { commit, label: format!("{name} ({})", short(commit)) }
        })
    }

    /// `REF` itself, or for `REF...` its merge base with `head`.
    pub fn base(history: &History, name: &str, head: impl FnOnce() -> Result<Sha>) -> Result<Self> {
        let Some(branch) = name.strip_suffix("...") else { return Self::named(history, name) };
        let commit = history.merge_base(history.resolve(branch)?, head()?)?;
        Ok(Self { commit, label: format!("{} (merge base with {branch})", short(commit)) })
    }
}

/// Without a base, everything is new. Without a head, the working tree is it.
pub struct Range {
    pub base: Option<Revision>,
    pub head: Option<Revision>,
}

impl Range {
    /// With no refs: the working tree against its merge base on the default branch.
    pub fn local(history: &History, base: Option<&str>, head: Option<&str>) -> Result<Self> {
        let tip = || history.resolve(head.unwrap_or("HEAD"));
        let base = match (base, history.default_branch()) {
            (Some(name), _) => Some(Revision::base(history, name, tip)?),
            (None, Some((name, _))) => Some(Revision::base(history, &format!("{name}..."), tip)?),
            (None, None) if head.is_none() && history.is_unborn() => None,
            (None, None) => {
                return Err(Error::Usage(
                    "cannot tell the default branch: there is no origin/HEAD, main or master. Pass --base-ref REF."
                        .into(),
                ));
            }
        };
        Ok(Self { base, head: head.map(|name| Revision::named(history, name)).transpose()? })
    }
}

pub fn from_files(base: &Path, head: &Path, policy: &Policy) -> Result<Inputs> {
    let (base, head) = (files::load(base)?.verified()?, files::load(head)?);
    let path = policy.acknowledgment_file.clone().unwrap_or_else(|| ack::FILE.into());
    let file = path.display().to_string();
    let text = files::read_text(&path)?;
    Ok(Inputs {
        config: policy.config()?,
        warnings: missing_file(&file, text.is_some()),
        acknowledgments: lines(&file, &text.unwrap_or_default())?,
        circumstances: Circumstances {
            base: base.name.clone(),
            head: head.name.clone(),
            acknowledgment_file: file,
            ..Circumstances::default()
        },
        pairs: vec![Pair::new(base, head)],
        spent: Vec::new(),
    })
}

fn lines(file: &str, text: &str) -> Result<Vec<Line>> {
    ack::parse(file, text).into_iter().collect()
}

fn missing_file(file: &str, exists: bool) -> Vec<String> {
    Vec::from_iter(
        (!exists && file != ack::FILE).then(|| format!("{file} does not exist, so nothing is acknowledged.")),
    )
}

/// `folder` is where the user stands: paths in `policy` are relative to it.
pub fn from_git(history: &History, range: &Range, folder: &Path, policy: &Policy) -> Result<Inputs> {
    let base = Tree::at(history, range.base.as_ref().map(|base| base.commit))?;
    let head = match &range.head {
        Some(head) => Tree::at(history, Some(head.commit))?,
        None => Tree::Working(history.root.clone()),
    };
    let prefix = folder.strip_prefix(&history.root).map(tree::slashed).unwrap_or_default();
    let inside = |path: &Path| match path.strip_prefix(&history.root) {
        Ok(from_root) => tree::normalized("", &tree::slashed(from_root)),
        Err(_) if path.is_absolute() => None,
        Err(_) => tree::normalized(&prefix, &tree::slashed(path)),
    };
    let mut warnings = Vec::new();
    let mut read = |named: &Option<PathBuf>, default: &str| match named.as_deref().map(|path| (inside(path), path)) {
        Some((None, path)) => Versions::outside(path),
        other => {
            Versions::read(&base, &head, other.and_then(|(inside, _)| inside).unwrap_or(default.into()), &mut warnings)
        }
    };
    let (settings, acknowledgments) =
        (read(&policy.config, config::FILE)?, read(&policy.acknowledgment_file, ack::FILE)?);
    if policy.config.is_some() && settings.head.is_none() {
        return Err(Error::io(&settings.name, "no such file. Check the path."));
    }

    let parse = |text: &Option<String>| Config::parse(&settings.name, text.as_deref().unwrap_or_default());
    let base_config = parse(&settings.base).inspect_err(|error| warnings.push(at_base(error))).unwrap_or_default();
    let mut config = policy.over(parse(&settings.head)?.since(&base_config));
    if !policy.snapshots.is_empty() {
        let outside = |glob: &str| {
            format!("the snapshot {glob} is outside the repository. Compare files with --base and --head.")
        };
        let glob = |glob: &String| Glob::for_paths(&inside(Path::new(glob)).ok_or_else(|| outside(glob))?);
        config.snapshots = policy.snapshots.iter().map(glob).collect::<Result<_, _>>().map_err(Error::Usage)?;
    }

    let file = &acknowledgments.name;
    let earlier = ack::parse(file, acknowledgments.base.as_deref().unwrap_or_default());
    warnings.extend(earlier.iter().find_map(|line| line.as_ref().err()).map(at_base));
    warnings.extend(missing_file(file, acknowledgments.head.is_some()));
    let all = lines(file, acknowledgments.head.as_deref().unwrap_or_default())?;
    let (added, spent) = ack::added_since(all.clone(), &earlier.into_iter().flatten().collect::<Vec<_>>());
    Ok(Inputs {
        pairs: servers::pairs(&base, &head, &config.snapshots)?,
        acknowledgments: if config.acknowledgments == Some(Counted::All) { all } else { added },
        spent,
        config,
        circumstances: Circumstances {
            base: range.base.as_ref().map_or("no earlier commit".into(), |base| base.label.clone()),
            head: range.head.as_ref().map_or("the working tree".into(), |head| head.label.clone()),
            acknowledgment_file: file.clone(),
            acknowledgments_edited: acknowledgments.is_edited(),
            configuration_edited: settings.is_edited(),
        },
        warnings,
    })
}

fn at_base(error: &Error) -> String {
    format!("At the base, {error}")
}

/// One text file on both sides.
struct Versions {
    name: String,
    base: Option<String>,
    head: Option<String>,
}

impl Versions {
    fn read(base: &Tree<'_>, head: &Tree<'_>, name: String, warnings: &mut Vec<String>) -> Result<Self> {
        let leniently = |bytes: Vec<u8>| {
            // Its lines must still count as spent, so what can be read of it is.
            let lossy = String::from_utf8_lossy(&bytes).replace('\0', "");
            encoding::decode(&name, bytes).inspect_err(|error| warnings.push(at_base(error))).unwrap_or(lossy)
        };
        let base = base.read(&name)?.map(leniently);
        Ok(Self { base, head: head.read(&name)?.map(|bytes| encoding::decode(&name, bytes)).transpose()?, name })
    }

    /// A file outside the repository has no history: its settings hold on both sides, and its lines are all new.
    fn outside(path: &Path) -> Result<Self> {
        let head = files::read_text(path)?;
        let is_settings = path.extension().is_some_and(|extension| extension == "toml");
        Ok(Self { name: path.display().to_string(), base: head.clone().filter(|_| is_settings), head })
    }

    fn is_edited(&self) -> bool {
        let [base, head] = [&self.base, &self.head].map(|text| text.as_deref().unwrap_or_default().lines());
        !base.eq(head)
    }
}
