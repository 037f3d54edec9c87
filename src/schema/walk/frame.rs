//! The way from the root of a value to the place being compared.

use std::rc::Rc;

use crate::schema::node::{Atom, Id, Key};
use crate::schema::pattern::Pattern;
use crate::schema::{Step, VariantLabel};

/// The walk treats both schemas alike, so it keeps them in arrays with these positions.
pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// One level of the way from the root to the place being compared.
#[derive(Default)]
pub struct Frame<'a> {
    pub views: [Vec<Id>; 2],
    /// The branches taken on each side. `None` where the other side's variant has no counterpart.
    pub branches: [Option<Vec<Id>>; 2],
    /// Whether another branch or a rule here could undo an edit further in.
    pub ambiguous: bool,
    pub variant: Option<VariantLabel>,
    /// For each side's fields that were edited, and that either side requires, what the other side asks of them.
    pub siblings: [Vec<(Key<'a>, Id)>; 2],
    /// The field whose presence is being judged.
    pub subject: Option<Key<'a>>,
    pub descent: Option<Descent<'a>>,
}

#[derive(Clone)]
pub enum Descent<'a> {
    /// The key on each side.
    Property([Key<'a>; 2]),
    Index(usize),
    ItemsFrom(usize),
    /// Holds the keys and patterns that are not extras.
    Extras(Rc<Atom<'a>>),
    Matching(Rc<Pattern>),
}

impl Descent<'_> {
    pub fn step(&self, side: usize) -> Step {
        match self {
            Self::Property(keys) => Step::Property(keys[side].to_string()),
            Self::Index(index) => Step::Index(*index),
            Self::ItemsFrom(_) => Step::Items,
            Self::Extras(_) => Step::Extras,
            Self::Matching(pattern) => Step::Matching(pattern.source().to_owned()),
        }
    }

    pub fn is_rename(&self) -> bool {
        matches!(self, Self::Property([old, new]) if old != new)
    }
}
