//! What a walk carries along, and what it has found.

use std::cell::OnceCell;

use foldhash::HashMap;
use serde_json::Value;

use super::frame::Frame;
use crate::base::before_after::{BeforeAfter, SIDES};

use super::record::{Note, Record};
use crate::base::similarity::Renaming;
use crate::schema::node::Id;
use crate::schema::solve::Solver;
use crate::schema::{Effect, Flow, Kinds, SchemaEdit};

pub struct Walk<'a> {
    pub solver: Solver<'a>,
    pub documents: BeforeAfter<&'a Value>,
    pub validators: BeforeAfter<OnceCell<Result<jsonschema::Validator, String>>>,
    pub flow: Flow,
    pub renaming: &'a Renaming,
    pub trail: Vec<Frame<'a>>,
    pub kind_nodes: HashMap<Kinds, Id>,
    pub visits: HashMap<VisitKey, Found>,
    /// Finished visits that lead back to an open one, whose findings they will share.
    pub recursive_visits: Vec<VisitKey>,
    /// How many places were entered that differ, and how many that are alike.
    pub differing_places: usize,
    pub alike_places: usize,
    /// For an old atom and a new schema at the same place.
    pub covered: HashMap<(Id, Id), EditCoverage>,
    /// The new schemas of each field that was renamed.
    pub successors: HashMap<Id, Vec<Id>>,
    /// How many edits would have been breaks, had their surroundings not undone them.
    pub masked: usize,
    /// Set while entering a field whose default came or went in a change that is already reported.
    pub default_is_explained: bool,
    pub record: Record<'a>,
}

/// What the walk has done about the fields of an old atom. Without an entry, nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EditCoverage {
    /// Each was paired or reported. Those further in may not have been.
    OwnFields,
    /// Its values are reported as gone, with all that is inside them.
    Settled,
}

pub type VisitKey = (BeforeAfter<Vec<Id>>, Kinds);

/// What was found at and below a place.
#[derive(Clone, Copy)]
pub struct Found {
    pub broke: bool,
    pub changed: bool,
    /// The outermost place that is still being compared and occurs again below this one.
    pub recurs_to: usize,
}

impl Found {
    pub const NOTHING: Self = Self {
        broke: false,
        changed: false,
        recurs_to: usize::MAX,
    };
}

impl std::ops::BitOrAssign for Found {
    fn bitor_assign(&mut self, other: Self) {
        self.broke |= other.broke;
        self.changed |= other.changed;
        self.recurs_to = self.recurs_to.min(other.recurs_to);
    }
}

impl<'a> Walk<'a> {
    pub fn report(&mut self, note: Note<'a>, effect: Option<Effect>) -> Found {
        let Some(effect) = effect else {
            return Found::NOTHING;
        };
        let is_annotation = matches!(
            note.edit,
            SchemaEdit::Default
                | SchemaEdit::Deprecation
                | SchemaEdit::Prose(_)
                | SchemaEdit::Caution(_)
        );
        let found = Found {
            broke: matches!(effect, Effect::Breaking(_)),
            changed: !is_annotation,
            ..Found::NOTHING
        };
        let route = |side| {
            self.trail
                .iter()
                .filter_map(|frame| Some(frame.descent.as_ref()?.step(side)))
                .collect()
        };
        let variant = self
            .trail
            .iter()
            .rev()
            .find_map(|frame| frame.variant.clone());
        self.record.add(note, effect, SIDES.map(route), variant);
        found
    }
}
