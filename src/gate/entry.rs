//! A change, with what the policy makes of it.

use jiff::civil::Date;

use super::calls::Affected;
use crate::diff::Change;

#[derive(Clone, Debug)]
pub struct Entry {
    pub change: Change,
    /// The snapshot at the head.
    pub snapshot: String,
    /// Whether it fails the gate unless something excuses it.
    pub is_gated: bool,
    /// The reason of the line that acknowledges it.
    pub reason: Option<String>,
    pub excuse: Option<Excuse>,
    pub affected: Option<Affected>,
}

/// Why a break needs no acknowledgment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Excuse {
    Unstable,
    /// `[changes]` lets its category pass.
    Level,
    /// It was deprecated, and its sunset has come, or none was needed.
    Sunset(Option<Date>),
}

impl Entry {
    pub fn new(change: Change, snapshot: &str) -> Self {
        Self {
            is_gated: change.is_breaking(),
            change,
            snapshot: snapshot.to_owned(),
            reason: None,
            excuse: None,
            affected: None,
        }
    }

    /// Whether it fails the gate.
    pub fn is_open(&self) -> bool {
        self.is_gated && self.reason.is_none() && self.excuse.is_none()
    }

    /// Its file and line at the head. What is gone has only its snapshot.
    pub fn place(&self) -> (String, usize) {
        self.change.location().map_or_else(
            || (self.snapshot.clone(), 1),
            |it| (it.file().to_owned(), it.line()),
        )
    }
}
