//! Collects differences, one for each edit, and finds where each was written.

use std::borrow::Cow;
use std::mem::{Discriminant, discriminant};

use foldhash::HashMap;
use serde_json::Value;

use super::{Found, Walk};
use crate::base::json::child_pointer;
use crate::base::text::brief;
use crate::schema::{Difference, Edit, Effect, OrderedMap, Proof, Step};

pub const EXCERPT: usize = 160;

/// An edit that has yet to be judged.
pub struct Note<'a> {
    edit: Edit,
    /// The schema objects that it was made in.
    sources: [Option<&'a Value>; 2],
    /// The field it concerns, when it was found while comparing the field's object.
    field: Option<String>,
    excerpts: [Option<String>; 2],
}

impl<'a> Note<'a> {
    pub fn new(edit: Edit, sources: [Option<&'a Value>; 2]) -> Self {
        Self { edit, sources, field: None, excerpts: [None, None] }
    }

    pub fn at(self, field: &str) -> Self {
        Self { field: Some(field.to_owned()), ..self }
    }

    pub fn showing(self, excerpts: [Option<String>; 2]) -> Self {
        Self { excerpts, ..self }
    }

    pub fn quoting(self, values: [Option<&Value>; 2]) -> Self {
        self.showing(values.map(|value| value.map(|value| brief(value, EXCERPT))))
    }
}

/// The same edit reached by two routes, as through a shared definition, has one identity.
type Identity =
    ([Option<*const Value>; 2], Discriminant<Edit>, Option<&'static str>, Option<String>, [Option<String>; 2]);

#[derive(Default)]
pub struct Record<'a> {
    entries: OrderedMap<Identity, (Difference, [Option<&'a Value>; 2])>,
}

impl<'a> Walk<'a> {
    pub(super) fn report(&mut self, note: Note<'a>, effect: Option<Effect>) -> Found {
        let Some(effect) = effect else { return Found::NOTHING };
        let is_annotation = matches!(note.edit, Edit::Default | Edit::Deprecated(_) | Edit::Prose(_));
        let found = Found { broke: matches!(effect, Effect::Breaking(_)), changed: !is_annotation, ..Found::NOTHING };
        let Note { edit, sources, field, excerpts } = note;
        let steps = self.trail.iter().filter_map(|frame| Some(frame.descent.as_ref()?.step()));
        let route: Vec<Step> = steps.chain(field.clone().map(Step::Property)).collect();
        let variant = self.trail.iter().rev().find_map(|frame| frame.variant.clone());
        let addresses = sources.map(|source| source.map(std::ptr::from_ref));
        let identity = (addresses, discriminant(&edit), edit.keyword(), field, excerpts.clone());
        let difference = Difference { edit, effect, route, variant, pointers: [None, None], excerpts };
        match self.record.entries.get_mut(&identity) {
            Some((earlier, _)) => {
                let rank = |it: &Difference| (weight(&it.effect), std::cmp::Reverse(it.route.len()));
                let in_several_variants = earlier.route == difference.route && earlier.variant != difference.variant;
                if rank(&difference) > rank(earlier) {
                    *earlier = difference;
                }
                earlier.variant.take_if(|_| in_several_variants);
            }
            None => _ = self.record.entries.insert(identity, (difference, sources)),
        }
        found
    }
}

fn weight(effect: &Effect) -> u8 {
    match effect {
        Effect::Cosmetic => 0,
        Effect::Compatible => 1,
        Effect::Breaking(Proof::Unproven(_)) => 2,
        Effect::Breaking(Proof::Rule) => 3,
        Effect::Breaking(Proof::Witness(_)) => 4,
    }
}

impl Record<'_> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn finish(self, documents: [&Value; 2]) -> Vec<Difference> {
        let pointers = [0, 1].map(|side| {
            let sources = self.entries.values().filter_map(|(_, sources)| sources[side]);
            let mut wanted: HashMap<_, _> = sources.map(|source| (std::ptr::from_ref(source), String::new())).collect();
            if !wanted.is_empty() {
                locate(documents[side], &mut Vec::new(), &mut wanted);
            }
            wanted
        });
        let with_pointers = |(mut difference, sources): (Difference, [Option<&Value>; 2])| {
            difference.pointers = [0, 1].map(|side| {
                let schema = pointers[side].get(&std::ptr::from_ref(sources[side]?))?;
                Some(difference.edit.keyword().map_or_else(|| schema.clone(), |keyword| child_pointer(schema, keyword)))
            });
            difference
        };
        self.entries.into_values().map(with_pointers).collect()
    }
}

fn locate<'v>(value: &'v Value, path: &mut Vec<Cow<'v, str>>, wanted: &mut HashMap<*const Value, String>) {
    if let Some(pointer) = wanted.get_mut(&std::ptr::from_ref(value)) {
        *pointer = path.iter().fold(String::new(), |pointer, segment| child_pointer(&pointer, segment));
    }
    let mut enter = |segment, child| {
        path.push(segment);
        locate(child, path, wanted);
        path.pop();
    };
    match value {
        Value::Object(members) => members.iter().for_each(|(key, member)| enter(key.into(), member)),
        Value::Array(items) => {
            let schemas = items.iter().enumerate().filter(|(_, item)| item.is_object());
            schemas.for_each(|(index, item)| enter(index.to_string().into(), item));
        }
        _ => {}
    }
}
