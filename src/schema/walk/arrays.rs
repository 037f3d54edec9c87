//! Pairs the items of two arrays, position by position.

use super::frame::Descent;
use super::limits::tuple_end;
use super::shape::Variant;
use super::state::{Found, Walk};
use crate::schema::ranges::Count;

impl<'a> Walk<'a> {
    pub(super) fn array(&mut self, pair: [&Variant<'a>; 2]) -> Found {
        let atoms = || pair.iter().flat_map(|variant| variant.each());
        let positions = atoms().map(|atom| atom.prefix.len()).max().unwrap_or(0);
        // Items past the end of either side belong to the change of length.
        let shared = atoms().fold(Count::default(), |count, atom| {
            count.and(atom.item_count).and(tuple_end(atom))
        });
        let mut found = Found::NOTHING;
        for index in (0..=positions).take_while(|index| (*index as u64) < shared.max) {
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
