//! What a report shows, whatever its format.

use std::cell::OnceCell;

use super::acknowledgment;
use super::sections::Sections;
use crate::diff::Bump;
use crate::eval::Review;
use crate::gate::{Failure, Verdict};

/// A verdict, with what several parts of a report derive from it.
pub struct Contents<'v> {
    pub verdict: &'v Verdict,
    pub passed: bool,
    pub failures: Vec<(Failure, usize)>,
    pub bump: Bump,
    pub evaluation: Option<&'v Review>,
    acknowledgment_lines: OnceCell<Vec<String>>,
    sections: OnceCell<Sections<'v>>,
}

impl<'v> Contents<'v> {
    pub fn of(verdict: &'v Verdict) -> Self {
        let failures = verdict.failures();
        Self {
            verdict,
            passed: failures.is_empty(),
            failures,
            bump: verdict.bump(),
            evaluation: None,
            acknowledgment_lines: OnceCell::new(),
            sections: OnceCell::new(),
        }
    }

    pub(super) fn sections(&self) -> &Sections<'v> {
        self.sections.get_or_init(|| Sections::of(self.verdict))
    }

    /// The lines that would acknowledge the open entries.
    pub(super) fn acknowledgment_lines(&self) -> &[String] {
        self.acknowledgment_lines.get_or_init(|| {
            let open = self.verdict.entries().filter(|entry| entry.is_open());
            acknowledgment::lines(open, &self.verdict.comparison, None)
        })
    }
}
