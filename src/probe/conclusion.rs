//! What one visit to a server came to.

use super::coverage::{Coverage, SnapshotState};
use super::rules::stale_snapshot;
use super::shapes::Recording;
use crate::base::document::Place;
use crate::base::sentence::sentence;
use crate::lint::{Finding, Site};
use crate::model::config::Level;

pub struct Conclusion {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    pub recording: Recording,
    /// Whether the server breaks what its snapshot promises.
    pub has_break: bool,
    /// What the first calls that failed unexpectedly said or logged. These may be values of results.
    pub complaints: Vec<String>,
}

impl Conclusion {
    /// Whether the server differs from its snapshot, and breaks nothing.
    pub fn only_adds(&self) -> bool {
        self.coverage.snapshot_state == SnapshotState::Stale && !self.has_break
    }

    /// For a server on fresh dependencies, whose checkout matches the snapshot.
    pub fn take_additions_as_note(&mut self) {
        for finding in &mut self.findings {
            if finding.rule.id == stale_snapshot::RULE.id && !self.has_break {
                finding.level = Level::Info;
                finding.help = "Fresh dependencies add this, and nothing breaks".into();
            }
        }
    }

    pub fn has_started(&self) -> bool {
        !self.coverage.revisions.is_empty()
    }

    /// Adds what another way to start the server has found, unless it is known. `file` says how to start it that way.
    pub fn add_way(&mut self, file: &str, other: Self) {
        let known = self.findings.clone();
        for mut finding in other.findings {
            let is_same = |earlier: &Finding| {
                earlier.rule.id == finding.rule.id
                    && earlier.item == finding.item
                    && earlier.level >= finding.level
            };
            if !known.iter().any(is_same) {
                finding.message = sentence!["As ", file, " starts it: ", &finding.message];
                finding.site = Site::Line(Place::new(file, 1));
                if finding.rule.id == stale_snapshot::RULE.id && finding.level == Level::Error {
                    finding.help = sentence![
                        "Its users get another server than the snapshot shows. Correct ",
                        file
                    ];
                }
                self.findings.push(finding);
            }
        }
        self.coverage.also_started.push(file.to_owned());
    }
}
