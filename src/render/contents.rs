//! What a report shows, whatever its format.

use std::cell::OnceCell;

use super::groups::Row;
use super::sections::Sections;
use super::{acknowledgment, wording};
use crate::base::document::Place;
use crate::base::sentence::Sentence;
use crate::diff::Bump;
use crate::eval::Review;
use crate::gate::{Failure, Verdict};

/// For a command, all of this follows from the verdict. A user of the library may have edited it.
pub struct Contents<'v> {
    pub verdict: &'v Verdict,
    pub passed: bool,
    pub failures: Vec<(Failure, usize)>,
    pub bump: Bump,
    /// One for each entry, in the verdict's order.
    pub(super) rows: Vec<Row<'v>>,
    pub warnings: Vec<WordedWarning>,
    pub evaluation: Option<&'v Review>,
    pub(super) acknowledgment_lines: OnceCell<Vec<String>>,
    sections: OnceCell<Sections<'v>>,
}

#[derive(Clone)]
pub struct WordedWarning {
    pub sentence: Sentence,
    pub place: Option<Place>,
}

impl<'v> Contents<'v> {
    pub fn of(verdict: &'v Verdict) -> Self {
        let failures = verdict.failures();
        let mut warnings = Vec::new();
        for warning in &verdict.warnings {
            warnings.push(WordedWarning {
                sentence: wording::warning(warning),
                place: warning.place(),
            });
        }
        Self {
            verdict,
            passed: failures.is_empty(),
            failures,
            bump: verdict.bump(),
            rows: verdict
                .entries()
                .map(|entry| Row {
                    entry,
                    rewording: None,
                })
                .collect(),
            warnings,
            evaluation: None,
            acknowledgment_lines: OnceCell::new(),
            sections: OnceCell::new(),
        }
    }

    pub(super) fn sections(&self) -> &Sections<'v> {
        self.sections.get_or_init(|| Sections::of(&self.rows))
    }

    /// The lines that would acknowledge the open entries.
    pub(super) fn acknowledgment_lines(&self) -> &[String] {
        self.acknowledgment_lines.get_or_init(|| {
            let open = self.verdict.entries().filter(|entry| entry.is_open());
            acknowledgment::lines(open, &self.verdict.comparison, None)
        })
    }
}
