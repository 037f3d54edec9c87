//! Decides which variant of the new side continues which variant of the old. Definition names play no part.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::shape::{Tags, Variant, variants};
use crate::base::before_after::BeforeAfter;
use crate::base::similarity::{best_pairs, dice};
use crate::schema::Kinds;
use crate::schema::node::{Arena, Id};

const MAX_SCORED: usize = 250_000;

pub struct Pairing<'v, 'a> {
    pub pairs: Vec<BeforeAfter<&'v Variant<'a>>>,
    pub unpaired: BeforeAfter<Vec<&'v Variant<'a>>>,
}

pub fn pair<'v, 'a>(
    arena: &Arena<'a>,
    sides: BeforeAfter<Vec<&'v Variant<'a>>>,
    kinds: Kinds,
) -> Pairing<'v, 'a> {
    let (old, new) = (sides.before, sides.after);
    if let ([old], [new]) = (&old[..], &new[..]) {
        return Pairing {
            pairs: vec![BeforeAfter::new(old, new)],
            unpaired: Default::default(),
        };
    }
    let mut by_structure: HashMap<Vec<Id>, Vec<usize>> = HashMap::default();
    for (index, variant) in new.iter().enumerate().rev() {
        by_structure
            .entry(arena.classes_of(variant.ids()))
            .or_default()
            .push(index);
    }
    let same = |(index, it): (usize, &&Variant<'a>)| {
        Some((
            index,
            by_structure.get_mut(&arena.classes_of(it.ids()))?.pop()?,
        ))
    };
    let identical: Vec<_> = old.iter().enumerate().filter_map(same).collect();
    let mut pairing = Pairing {
        pairs: Vec::new(),
        unpaired: BeforeAfter::new(old, new),
    };
    pairing.take(&identical);

    if pairing.unpaired.before.len() * pairing.unpaired.after.len() <= MAX_SCORED {
        let traits = pairing.unpaired.as_ref().map(|side| {
            side.iter()
                .map(|it| Traits::of(arena, it, kinds))
                .collect::<Vec<_>>()
        });
        let (old, new) = (traits.before, traits.after);
        let mut scored = Vec::new();
        for (i, old) in old.iter().enumerate() {
            scored.extend(
                new.iter()
                    .enumerate()
                    .filter_map(|(j, new)| Some((old.likeness(new)?, i, j))),
            );
        }
        let mut best = best_pairs(scored);
        // With one left on each side and the same fields, it is the tag that was renamed.
        let left = |len: usize, taken: BTreeSet<usize>| {
            (0..len)
                .filter(|it| !taken.contains(it))
                .collect::<Vec<_>>()
        };
        let rest = (
            left(old.len(), best.iter().map(|it| it.0).collect()),
            left(new.len(), best.iter().map(|it| it.1).collect()),
        );
        if let (&[i], &[j]) = (&rest.0[..], &rest.1[..])
            && old[i].parts == new[j].parts
        {
            best.push((i, j));
        }
        best.sort_unstable();
        pairing.take(&best);
    }
    pairing
}

impl Pairing<'_, '_> {
    fn take(&mut self, pairs: &[(usize, usize)]) {
        let mut sides = std::mem::take(&mut self.unpaired)
            .map(|side| side.into_iter().map(Some).collect::<Vec<_>>());
        for &(old, new) in pairs {
            if let Some(old) = sides.before[old].take()
                && let Some(new) = sides.after[new].take()
            {
                self.pairs.push(BeforeAfter::new(old, new));
            }
        }
        self.unpaired = sides.map(|side| side.into_iter().flatten().collect());
    }
}

struct Traits<'a> {
    tags: Tags<'a>,
    /// An object's keys, or the kinds of an array's items.
    parts: BTreeSet<String>,
    details: BTreeSet<String>,
}

impl<'a> Traits<'a> {
    fn of(arena: &Arena<'a>, variant: &Variant<'a>, kinds: Kinds) -> Self {
        let parts = match kinds {
            Kinds::OBJECT => variant
                .each()
                .flat_map(|atom| atom.declared())
                .map(|key| key.to_string())
                .collect(),
            Kinds::ARRAY => {
                let items = variants(
                    arena,
                    &variant.each().map(|atom| atom.item(0)).collect::<Vec<_>>(),
                );
                items
                    .iter()
                    .flat_map(|item| item.kinds.each())
                    .map(|kind| kind.to_string())
                    .collect()
            }
            _ => variant
                .listed()
                .map(|_| String::new())
                .into_iter()
                .collect(),
        };
        let children = variant
            .each()
            .flat_map(|atom| atom.children())
            .map(|id| format!("{:?}", arena.class(id)));
        let details = children.chain(
            variant
                .each()
                .flat_map(|atom| atom.required.keys())
                .map(|key| key.to_string()),
        );
        Self {
            tags: variant.tags(arena),
            parts,
            details: details.collect(),
        }
    }

    fn likeness(&self, other: &Self) -> Option<f64> {
        let shared = dice(&self.parts, &other.parts);
        let bonus = f64::from(u8::from(self.tags.agree(&other.tags)))
            + dice(&self.details, &other.details) / 2.0;
        (shared > 0.0 && !self.tags.clash(&other.tags)).then_some(shared + bonus)
    }
}
