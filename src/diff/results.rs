//! What a result has lost, by its recorded shape. A gain is no change, since other data may show more.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::loss::Loss;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::json_type::JsonType;
use crate::model::results::{PooledShape, ResultShape};
use crate::model::shape::{ANY_MEMBER, Shape};

/// How a shape afterwards falls short of the one before.
#[derive(Default)]
pub struct Shortfall {
    pub losses: IndexSet<Loss>,
    /// The pointers at which it is still there, and would no longer be missed.
    pub loosened: Vec<String>,
    /// Those of them at which fields became a map.
    pub new_maps: Vec<String>,
}

pub fn shortfall(results: BeforeAfter<&ResultShape>) -> Shortfall {
    let BeforeAfter { before, after } = results;
    let mut found = Shortfall::default();
    let may_be_empty = before.structured.is_none()
        && !before.texts.is_empty()
        && before.texts.iter().all(|text| text.is_list);
    if *after == ResultShape::default() {
        if before != after && !may_be_empty {
            found.lose(Loss::Everything);
        }
        return found;
    }
    found.compare_blocks(results.map(|result| &result.blocks));
    if before.has_json() && !after.has_json() {
        found.lose(Loss::Json);
        return found;
    }
    match (&before.structured, &after.structured) {
        (Some(old), Some(new)) => found.compare(BeforeAfter::new(old, new), ""),
        (Some(_), None) => found.lose(Loss::Structured),
        (None, _) => {}
    }
    found.compare_texts(results);
    found
}

pub fn pooled_shortfall(results: BeforeAfter<&PooledShape>) -> Shortfall {
    let mut found = Shortfall::default();
    found.compare_blocks(results.map(|result| &result.blocks));
    let types = results.map(|result| result.data.telling_types());
    let prose = BTreeSet::from([JsonType::String]);
    // Release 1.2 took the one field in which an SDK wraps prose for data.
    let data = &results.before.data;
    let mut members = data
        .fields
        .values()
        .map(|field| &field.shape)
        .chain(data.entries.as_deref());
    let may_be_wrapped_prose = matches!((members.next(), members.next()), (Some(only), None) if only.telling_types() == prose);
    if types.before.is_empty() || types.before == prose {
        // Prose promises nothing, and an SDK may start to wrap it.
    } else if types.after != prose || types.before.contains(&JsonType::String) {
        found.compare(results.map(|result| &result.data), "");
    } else if !may_be_wrapped_prose {
        found.lose(Loss::Json);
    }
    found
}

/// Whether two blocks hold the same kind of thing, as the items of one list do.
pub fn are_of_one_kind(shapes: BeforeAfter<&Shape>) -> bool {
    let BeforeAfter { before, after } = shapes;
    let keys = before.fields.keys();
    let shared = keys.filter(|key| after.fields.contains_key(*key)).count();
    let (fewer, more) = (
        before.fields.len().min(after.fields.len()),
        before.fields.len().max(after.fields.len()),
    );
    let only_lacks_some = shared == fewer && shared * 2 >= more;
    before.types == after.types && (shared * 2 > more || only_lacks_some)
}

impl Shortfall {
    fn lose(&mut self, loss: Loss) {
        self.losses.insert(loss);
    }

    fn compare_blocks(&mut self, blocks: BeforeAfter<&BTreeSet<String>>) {
        if !blocks.after.is_empty() {
            for kind in blocks.before.difference(blocks.after) {
                self.lose(Loss::Block(kind.clone()));
            }
        }
    }

    fn compare_texts(&mut self, results: BeforeAfter<&ResultShape>) {
        let BeforeAfter { before, after } = results;
        let now = after.shapes_in_text();
        if before.text_repeats_structured {
            if after.text_repeats_structured {
                return;
            }
            let as_it_was = before.shapes_in_text();
            let mut pairs = as_it_was
                .iter()
                .flat_map(|old| now.iter().map(|new| BeforeAfter::new(*old, *new)));
            let same_kind = pairs.find(|pair| are_of_one_kind(*pair));
            match (same_kind, as_it_was.first(), now.first()) {
                (Some(pair), ..) => self.compare(pair, ""),
                (None, Some(old), Some(new)) => self.compare(BeforeAfter::new(old, new), ""),
                _ => self.lose(Loss::JsonInText),
            }
            return;
        }
        for text in &before.texts {
            let is_for_other = |new: &Shape| {
                let mut others = before.texts.iter().filter(|other| *other != text);
                others.any(|other| are_of_one_kind(BeforeAfter::new(&other.shape, new)))
            };
            let mut candidates = now.iter().copied();
            let successor = candidates
                .clone()
                .find(|new| are_of_one_kind(BeforeAfter::new(&text.shape, new)))
                .or_else(|| candidates.find(|new| !is_for_other(new)));
            match successor {
                Some(new) => self.compare(BeforeAfter::new(&text.shape, new), ""),
                None if text.is_list => {}
                None if now.is_empty() => self.lose(Loss::JsonInText),
                None => self.lose(Loss::TextBlock),
            }
        }
    }

    fn compare(&mut self, shapes: BeforeAfter<&Shape>, pointer: &str) {
        let BeforeAfter { before, after } = shapes;
        let types = shapes.map(Shape::telling_types);
        if types.before.is_empty() {
            return;
        }
        if !types.after.is_empty() && types.before.is_disjoint(&types.after) {
            let pointer = pointer.to_owned();
            return self.lose(Loss::Type { pointer, types });
        }
        let became_map = after.entries.is_some() && !before.fields.is_empty();
        let has_no_items = before.items.is_some() && after.items.is_none();
        if types.after.is_empty()
            || !types.after.is_subset(&types.before)
            || became_map
            || has_no_items
        {
            self.loosened.push(pointer.to_owned());
        }
        if became_map {
            self.new_maps.push(pointer.to_owned());
        }
        let any_member = json::child_pointer(pointer, ANY_MEMBER);
        if let (Some(old), Some(new)) = (&before.items, &after.items) {
            self.compare(BeforeAfter::new(old, new), &any_member);
        }
        if !types.after.contains(&JsonType::Object) {
            return;
        }
        if let Some(old) = &before.entries {
            let mut as_map = after.clone();
            as_map.make_map();
            let new = as_map.entries.unwrap_or_default();
            self.compare(BeforeAfter::new(old, &new), &any_member);
        } else if after.entries.is_none() {
            self.compare_fields(shapes, pointer);
        }
    }

    fn compare_fields(&mut self, shapes: BeforeAfter<&Shape>, holder: &str) {
        let BeforeAfter { before, after } = shapes;
        let has_newcomers = after
            .fields
            .keys()
            .any(|key| !before.fields.contains_key(key));
        for (key, old) in &before.fields {
            let pointer = json::child_pointer(holder, key);
            let Some(new) = after.fields.get(key) else {
                if old.is_in_every_sample {
                    self.lose(Loss::Key {
                        pointer,
                        has_newcomers,
                    });
                }
                continue;
            };
            self.compare(BeforeAfter::new(&old.shape, &new.shape), &pointer);
            if old.is_in_every_sample && !new.is_in_every_sample {
                self.loosened.push(pointer);
            }
        }
    }
}
