//! Makes the inputs of a verdict from two sides. A fault at the head stops the run. A fault at the
//! base stops it only where it could hide a break, since the change may be its repair.

use std::collections::BTreeSet;

use super::roles;
use super::sides::{Policy, texts_differ};
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::gate::facts::ack;
use crate::gate::facts::inputs::{Inputs, Release};
use crate::gate::facts::pair::{Baseline, Pair};
use crate::gate::facts::side::{Side, VersionFile, VersionedServer};
use crate::gate::facts::verdict::Comparison;
use crate::gate::facts::warning::Warning;
use crate::gate::snapshots::pairing::{self, Snapshots};
use crate::gate::snapshots::search::{Search, Wanted};
use crate::model::config::Counted;
use crate::model::glob::Glob;

/// How the two sides relate in git.
#[derive(Clone, Copy, PartialEq)]
pub enum Commits {
    Different,
    Same,
    /// The head is the working tree, and the base is the commit that is checked out.
    WorkingTreeOnBase,
}

/// `no_match` makes the error for globs that match nothing, since its advice takes more reading.
pub fn combine(
    sides: BeforeAfter<Side>,
    commits: Commits,
    policy: Policy,
    search: &Search,
    versioned: Vec<VersionedServer>,
    no_match: impl Fn(&[Glob]) -> Error,
) -> Result<Inputs> {
    let mut inputs = Inputs {
        comparison: Comparison {
            base: sides.before.label.clone(),
            head: sides.after.label.clone(),
            configuration_edited: policy.of_each_side.is_some(),
            ..Comparison::default()
        },
        config: policy.config,
        of_each_side: policy.of_each_side,
        warnings: policy.warnings,
        ..Inputs::default()
    };
    add_acknowledgments(&mut inputs, &sides)?;
    inputs.warnings.extend(check_unentered(&sides)?);
    inputs
        .warnings
        .extend(check_globs(&sides, &policy.wanted, no_match)?);

    inputs.pairs = pairing::pairs(&snapshots(&sides, &policy.wanted, search)?);
    roles::settle(&mut inputs);
    inputs.comparison.lines_name_snapshot = inputs.pairs.len() > 1 || policy.is_narrowed;
    match commits {
        Commits::Same => inputs.warnings.push(Warning::SameCommit),
        Commits::WorkingTreeOnBase if inputs.pairs.iter().all(Pair::is_unchanged) => {
            inputs.warnings.push(Warning::SameSnapshots)
        }
        Commits::WorkingTreeOnBase | Commits::Different => {}
    }
    for server in versioned {
        add_release(&mut inputs, &sides, server)?;
    }
    Ok(inputs)
}

/// Only the lines that this change adds count, so that an old `*` cannot switch the gate off.
fn add_acknowledgments(inputs: &mut Inputs, sides: &BeforeAfter<Side>) -> Result<()> {
    let files = sides.as_ref().map(|side| &side.acknowledgments);
    let at_base = files.before.lines_and_errors();
    if let Some(error) = at_base.iter().find_map(|line| line.as_ref().err()) {
        inputs
            .warnings
            .push(Warning::MalformedAtBase(error.clone()));
    }
    let at_base: Vec<_> = at_base.into_iter().flatten().collect();

    files.after.add_to(inputs)?;
    let lines = ack::by_age(inputs.acknowledgments.clone(), &at_base);
    inputs.spent = lines.spent;
    if inputs.config.acknowledgments != Some(Counted::All) {
        inputs.acknowledgments = lines.added;
    }
    let texts = files.map(|files| files.text());
    inputs.comparison.acknowledgments_edited = texts_differ(texts.as_ref().map(String::as_str));
    Ok(())
}

/// What could not be entered is harmless only while it stays the same.
fn check_unentered(sides: &BeforeAfter<Side>) -> Result<Vec<Warning>> {
    let unentered: BTreeSet<&String> = sides
        .both()
        .flat_map(|side| side.unentered.keys())
        .collect();
    let mut warnings = Vec::new();
    for path in unentered {
        let target = sides.as_ref().map(|side| side.unentered.get(path));
        let has_moved = target.differ() && target.after.is_some();
        let mut snapshots = sides.both().flat_map(|side| side.snapshots.keys());
        if has_moved || snapshots.any(|name| paths::is_below(name, path)) {
            let cause = "is a submodule that is not fetched at both commits, or a link out of the \
                repository, so no snapshot in it can be compared. Fetch it (`submodules: true` and \
                `fetch-depth: 0` on actions/checkout), or narrow the glob.";
            return Err(Error::io(path, cause));
        }
        warnings.push(Warning::NotSearched(path.clone()));
    }
    Ok(warnings)
}

/// A snapshot that the head names is compared, or the run stops.
fn check_globs(
    sides: &BeforeAfter<Side>,
    wanted: &BeforeAfter<Wanted>,
    no_match: impl Fn(&[Glob]) -> Error,
) -> Result<Vec<Warning>> {
    let paths = [&sides.before.paths[..], &sides.after.paths[..]];
    if let Some(glob) = wanted.after.unmatched(&paths).into_iter().next() {
        return Err(no_match(&[glob]));
    }
    if sides.both().all(|side| side.snapshots.is_empty()) {
        return Err(no_match(&wanted.after.globs()));
    }
    let unmatched = wanted.before.unmatched(&paths).into_iter();
    Ok(unmatched
        .map(|glob| Warning::UnmatchedAtBase(glob.as_str().to_owned()))
        .collect())
}

fn snapshots(
    sides: &BeforeAfter<Side>,
    wanted: &BeforeAfter<Wanted>,
    search: &Search,
) -> Result<Snapshots> {
    let mut snapshots = Snapshots {
        possible_origins: sides.before.possible_origins.clone(),
        abandoned: search.abandoned(&wanted.after, &sides.after.paths),
        declared: wanted.as_ref().map(|side| side.declared.clone()),
        ..Snapshots::default()
    };
    for (name, server) in &sides.before.snapshots {
        match server {
            // A malformed base becomes a break that its repair can acknowledge.
            Ok(_) | Err(Error::Malformed { .. }) => {
                snapshots.base.insert(name.clone(), server.clone())
            }
            Err(unavailable) => return Err(unavailable.clone()),
        };
    }
    for (name, server) in &sides.after.snapshots {
        snapshots.head.insert(name.clone(), server.clone()?);
    }
    Ok(snapshots)
}

fn add_release(
    inputs: &mut Inputs,
    sides: &BeforeAfter<Side>,
    server: VersionedServer,
) -> Result<()> {
    let VersionedServer { snapshot, file } = server;
    let versions = sides.as_ref().map(|side| {
        side.version_files
            .get(&file)
            .cloned()
            .unwrap_or(VersionFile::Missing)
    });
    let head = match versions.after {
        VersionFile::Stated(version) => version,
        VersionFile::Unreadable(error) => return Err(error),
        VersionFile::Missing => {
            return Err(Error::io(
                &file,
                "no such file at the head. Check the path.",
            ));
        }
    };
    let is_own = |pair: &&Pair| snapshot.as_ref().is_none_or(|name| *name == pair.head.name);
    let is_first_baseline = inputs
        .pairs
        .iter()
        .filter(is_own)
        .all(|pair| matches!(pair.base, Baseline::Absent));
    // The repair of a version file may merge, but not beside a change that needs the comparison.
    let needs_no_bump = is_first_baseline || inputs.pairs.iter().all(Pair::is_unchanged);
    let has_no_snapshot = is_first_baseline && inputs.pairs.iter().any(|pair| is_own(&pair));
    match versions.before {
        VersionFile::Stated(_) if has_no_snapshot && sides.before.is_release => {
            return Err(Error::Usage(format!(
                "{} has no snapshot, so the changes since that release are not known, and {file} cannot be \
                 checked. For this one release, pass the commit that added the snapshot as the base ref.",
                sides.before.label
            )));
        }
        VersionFile::Stated(base) => inputs.releases.push(Release {
            snapshot,
            file,
            versions: BeforeAfter::new(base, head),
        }),
        VersionFile::Missing | VersionFile::Unreadable(Error::Malformed { .. })
            if needs_no_bump =>
        {
            inputs.warnings.push(Warning::VersionNotChecked(file));
        }
        VersionFile::Missing => {
            let cause = "is not at the base, so its version cannot be compared. Add it in a change of its own.";
            return Err(Error::io(&file, cause));
        }
        VersionFile::Unreadable(error) => {
            return Err(Error::Usage(format!("At the base, {error}")));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::{AcknowledgmentFiles, ConfigFile, StatedVersion};
    use crate::model::config::{Config, DEFAULT_SNAPSHOT};
    use crate::snapshot;

    const ONE_TOOL: &str = r#"[{"name": "a"}]"#;

    fn side(snapshot: &str, lines: &str) -> Side {
        let file = Ok((DEFAULT_SNAPSHOT.to_owned(), snapshot.into()));
        let server = snapshot::from_files(DEFAULT_SNAPSHOT, [file]).map(Into::into);
        Side {
            paths: vec![DEFAULT_SNAPSHOT.into()],
            snapshots: [(DEFAULT_SNAPSHOT.into(), server)].into(),
            acknowledgments: AcknowledgmentFiles {
                files: vec![(ack::FILE.into(), lines.into())],
                ..Default::default()
            },
            ..Side::default()
        }
    }

    fn combined(base: Side, head: Side) -> Result<Inputs> {
        let file = ConfigFile {
            name: String::new(),
            folder: String::new(),
            bytes: BeforeAfter::default(),
        };
        let versioned = head
            .version_files
            .keys()
            .map(|file| VersionedServer {
                snapshot: None,
                file: file.clone(),
            })
            .collect();
        let policy = Policy::new(&file, &Config::default())?;
        let no_match = |_: &[Glob]| Error::Usage("no match".into());
        combine(
            BeforeAfter::new(base, head),
            Commits::Different,
            policy,
            &Search::default(),
            versioned,
            no_match,
        )
    }

    #[test]
    fn only_added_lines_count_even_beside_a_malformed_one() {
        let base = side(ONE_TOOL, "a|*|old\nmalformed");
        let inputs = combined(base, side(ONE_TOOL, "a|*|old\nb|*|new\na|*|old")).unwrap();
        let counted: Vec<usize> = inputs
            .acknowledgments
            .iter()
            .map(|line| line.place.line)
            .collect();
        assert_eq!((counted, inputs.spent.len()), (vec![2, 3], 1));
        assert!(matches!(inputs.warnings[..], [Warning::MalformedAtBase(_)]));
        assert!(combined(side(ONE_TOOL, ""), side(ONE_TOOL, "malformed")).is_err());
    }

    #[test]
    fn a_malformed_snapshot_may_be_at_the_base_only() {
        let inputs = combined(side("{", ""), side(ONE_TOOL, "")).unwrap();
        assert!(matches!(inputs.pairs[0].base, Baseline::Unreadable(_)));
        assert!(combined(side(ONE_TOOL, ""), side("{", "")).is_err());

        let mut unavailable = side(ONE_TOOL, "");
        unavailable
            .snapshots
            .insert("b.json".into(), Err(Error::Unavailable("offline".into())));
        assert!(combined(unavailable, side(ONE_TOOL, "")).is_err());
    }

    #[test]
    fn an_unentered_submodule_must_not_move() {
        let at = |commit: &str| Side {
            unentered: [("vendor".into(), commit.into())].into(),
            ..side(ONE_TOOL, "")
        };
        let inputs = combined(at("1"), at("1")).unwrap();
        assert!(matches!(inputs.warnings[..], [Warning::NotSearched(_)]));
        assert!(combined(at("1"), at("2")).is_err());
    }

    #[test]
    fn a_version_file_may_arrive_only_without_other_changes() {
        let with_version = |snapshot| {
            let version = StatedVersion::read("v.json", r#"{"version": "1.0.0"}"#.into()).unwrap();
            Side {
                version_files: [("v.json".into(), VersionFile::Stated(version))].into(),
                ..side(snapshot, "")
            }
        };
        let inputs = combined(side(ONE_TOOL, ""), with_version(ONE_TOOL)).unwrap();
        assert!(matches!(
            inputs.warnings[..],
            [Warning::VersionNotChecked(_)]
        ));
        assert!(combined(side(ONE_TOOL, ""), with_version("[]")).is_err());
    }
}
