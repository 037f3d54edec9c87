//! The marks that a verdict puts on the lines of a pull request.

use foldhash::HashMap;

use super::contents::Contents;
use super::summary;
use super::wording::{self, About, reworded_lines};
use crate::base::document::Place;
use crate::base::text::printable;
use crate::gate::Entry;
use crate::lint::Finding;
use crate::model::config::Level;

/// The runner keeps ten of each level. One warning is left for a comment that cannot be posted.
const MAX_ERRORS: usize = 10;
const MAX_WARNINGS: usize = 9;
pub const TITLE: &str = "mcp-evolution";

pub struct Annotation {
    pub level: Level,
    pub title: String,
    pub place: Option<Place>,
    pub message: String,
}

impl Annotation {
    /// About the run as a whole.
    pub fn general(level: Level, title: &str, message: impl ToString) -> Self {
        Self {
            level,
            title: title.to_owned(),
            place: None,
            message: message.to_string(),
        }
    }
}

/// Counts the annotations of each level, so that none is worded only to be dropped.
#[derive(Default)]
struct Quota(HashMap<Level, usize>);

impl Quota {
    fn admits(&mut self, level: Level) -> bool {
        let most = match level {
            Level::Error => MAX_ERRORS,
            Level::Warning => MAX_WARNINGS,
            Level::Info => 0,
        };
        let count = self.0.entry(level).or_default();
        *count += 1;
        *count <= most
    }
}

/// The most useful come first, since the runner drops the rest.
pub fn annotations(contents: &Contents<'_>) -> Vec<Annotation> {
    let verdict = contents.verdict;
    let current = verdict
        .findings()
        .filter(|finding| verdict.is_current(finding));
    let (urgent, in_snapshots): (Vec<_>, Vec<_>) =
        current.partition(|finding| finding.is_in_caller() || finding.is_live());
    let mut quota = Quota::default();
    let mut annotations = Vec::new();
    for run in &verdict.unfinished {
        if quota.admits(Level::Error) {
            annotations.push(Annotation::general(
                Level::Error,
                &format!("{} could not run", run.command),
                &run.cause,
            ));
        }
    }
    for step in verdict.failed_versions() {
        if !quota.admits(Level::Error) {
            break;
        }
        let message = format!("{}.", summary::version_fault(step));
        let place = Some(Place::new(&step.file, step.line));
        annotations.push(Annotation {
            place,
            ..Annotation::general(Level::Error, "Version", message)
        });
    }
    for finding in urgent {
        if quota.admits(finding.level) {
            annotations.push(of_finding(finding));
        }
    }
    for entry in verdict.entries() {
        if let Some(level) = verdict.level_of(entry)
            && quota.admits(level)
        {
            annotations.push(of_change(entry, level));
        }
    }
    for warning in &verdict.warnings {
        if quota.admits(Level::Warning) {
            annotations.push(Annotation {
                place: warning.place(),
                ..Annotation::general(Level::Warning, TITLE, wording::warning(warning))
            });
        }
    }
    for finding in in_snapshots {
        if quota.admits(finding.level) {
            annotations.push(of_finding(finding));
        }
    }
    annotations
}

fn of_change(entry: &Entry, level: Level) -> Annotation {
    let change = &entry.change;
    let kind = if change.is_breaking() {
        "Breaking change"
    } else if change.is_caution() {
        "Caution"
    } else {
        "Made an error by the configuration"
    };
    let mut message = format!(
        "{}: {}.",
        printable(&change.item.name),
        wording::description(change, About::One)
    );
    message += &reworded_lines(change);
    if let Some(advice) = wording::migration(entry) {
        message += &format!("\n{advice}.");
    }
    Annotation {
        level,
        title: format!("{kind}: {}", change.topic().name()),
        place: Some(entry.place()),
        message,
    }
}

fn of_finding(finding: &Finding) -> Annotation {
    let mut message = format!("{}.\n{}", finding.message, finding.help);
    let source = if finding.is_live() { "Probe" } else { "Lint" };
    if finding.item.is_some() && !finding.is_live() {
        message.insert_str(0, &format!("{}: ", printable(finding.item_name())));
    }
    Annotation {
        level: finding.level,
        title: format!("{source}: {}", finding.rule.id),
        place: Some(finding.place()),
        message,
    }
}
