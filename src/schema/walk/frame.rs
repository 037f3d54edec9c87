//! The way from the root of a value to the place being compared.

use std::rc::Rc;

use crate::base::before_after::{BeforeAfter, When};
use crate::schema::node::{Atom, Id, Key};
use crate::schema::pattern::Pattern;
use crate::schema::{Step, VariantLabel};

/// One level of the way from the root to the place being compared.
#[derive(Default)]
pub struct Frame<'a> {
    pub views: BeforeAfter<Vec<Id>>,
    /// The branches taken on each side. `None` where the other side's variant has no counterpart.
    pub branches: BeforeAfter<Option<Vec<Id>>>,
    /// Whether another branch or a rule here could undo an edit further in.
    pub ambiguous: bool,
    pub variant: Option<VariantLabel>,
    /// For each side's fields that were edited, and that either side requires, what the other side asks of them.
    pub siblings: BeforeAfter<Vec<(Key<'a>, Id)>>,
    /// The field whose presence is being judged.
    pub subject: Option<Key<'a>>,
    pub descent: Option<Descent<'a>>,
}

#[derive(Clone)]
pub enum Descent<'a> {
    /// The key on each side.
    Property(BeforeAfter<Key<'a>>),
    Index(usize),
    ItemsFrom(usize),
    /// Holds the keys and patterns that are not extras.
    Extras(Rc<Atom<'a>>),
    Matching(Rc<Pattern>),
}

impl Descent<'_> {
    pub fn step(&self, side: When) -> Step {
        match self {
            Self::Property(keys) => Step::Property(keys[side].to_string()),
            Self::Index(index) => Step::Index(*index),
            Self::ItemsFrom(_) => Step::Items,
            Self::Extras(_) => Step::Extras,
            Self::Matching(pattern) => Step::Matching(pattern.source().to_owned()),
        }
    }

    pub fn is_rename(&self) -> bool {
        matches!(self, Self::Property(keys) if keys.differ())
    }
}
