//! Decides which new resource template continues which that is gone.

use foldhash::HashMap;

use super::templates::{Matcher, TemplateIndex};
use crate::model::item::Item;

/// What a new template may have in common with the one that it continues.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'s> {
    Address(&'s str),
    Name(&'s str),
    Prefix(&'s str),
}

/// From the surest to the least sure. `equivalent` matches the same URIs as `template`.
fn likenesses<'s>(
    template: &'s Matcher<'s>,
    equivalent: Option<&'s Item>,
) -> [Option<Likeness<'s>>; 3] {
    [
        equivalent.map(|item| Likeness::Address(&item.id.name)),
        template.item.definition.text("name").map(Likeness::Name),
        Some(Likeness::Prefix(template.template.prefix())),
    ]
}

/// For each template that is gone, the new one that continues it. `index` holds `added`.
pub fn continuations<'s>(
    gone: &'s [Matcher<'s>],
    added: &'s [Matcher<'s>],
    index: &TemplateIndex<'s>,
) -> Vec<Option<&'s Matcher<'s>>> {
    // Positions in `added`, the first one last.
    let mut by_likeness = HashMap::<Likeness<'s>, Vec<usize>>::default();
    for (position, template) in added.iter().enumerate().rev() {
        for likeness in likenesses(template, Some(template.item))
            .into_iter()
            .flatten()
        {
            by_likeness.entry(likeness).or_default().push(position);
        }
    }
    let wanted: Vec<_> = gone
        .iter()
        .map(|old| likenesses(old, index.equivalent(old).map(|found| found.item)))
        .collect();
    let mut unpaired: Vec<Option<&Matcher<'_>>> = added.iter().map(Some).collect();
    let mut paired = vec![None; gone.len()];
    // A sure likeness is served first for all, so that no guess takes another's successor.
    for rank in 0..3 {
        for (own, continuation) in wanted.iter().zip(&mut paired) {
            let Some(positions) = own[rank]
                .as_ref()
                .and_then(|likeness| by_likeness.get_mut(likeness))
            else {
                continue;
            };
            while continuation.is_none()
                && let Some(position) = positions.pop()
            {
                *continuation = unpaired[position].take();
            }
        }
    }
    paired
}
