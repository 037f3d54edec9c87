//! Pairs the items of two arrays, position by position.

use super::frame::Descent;
use super::limits::max_items;
use super::shape::Variant;
use super::state::{Found, Walk};
use crate::base::before_after::BeforeAfter;

impl<'a> Walk<'a> {
    pub(super) fn array(&mut self, pair: BeforeAfter<&Variant<'a>>) -> Found {
        let atoms = || pair.both().flat_map(|variant| variant.each());
        let positions = atoms().map(|atom| atom.prefix.len()).max().unwrap_or(0);
        // Items past the end of either side belong to the change of length.
        let shared = atoms().map(max_items).min().unwrap_or(u64::MAX);
        let mut found = Found::NOTHING;
        for index in (0..=positions).take_while(|index| (*index as u64) < shared) {
            let descent = if index < positions {
                Descent::Index(index)
            } else {
                Descent::ItemsFrom(index)
            };
            found |= self.descend(
                descent,
                pair.map(|variant| variant.each().map(|atom| atom.item(index)).collect()),
            );
        }
        found
    }
}
