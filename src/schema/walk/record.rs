//! Collects differences, one for each edit, and finds where each was written.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::mem::{Discriminant, discriminant};

use foldhash::HashMap;
use serde_json::Value;

use crate::base::before_after::BeforeAfter;
use crate::base::json::{self, child_pointer};
use crate::base::ordered::OrderedMap;
use crate::model::deprecation::Deprecation;
use crate::schema::{Difference, Effect, Proof, SchemaEdit, Step, VariantLabel, Written};

/// An edit that has yet to be judged.
pub struct Note<'a> {
    pub edit: SchemaEdit,
    /// The schema objects that it was made in.
    sources: BeforeAfter<Option<&'a Value>>,
    /// The field it concerns, when it was found while comparing the field's object.
    field: Option<String>,
    new_name: Option<String>,
    written: BeforeAfter<Option<Written>>,
    /// That of a field which is gone.
    deprecation: Option<Deprecation>,
}

impl<'a> Note<'a> {
    pub fn new(edit: SchemaEdit, sources: BeforeAfter<Option<&'a Value>>) -> Self {
        Self {
            edit,
            sources,
            field: None,
            new_name: None,
            written: BeforeAfter::default(),
            deprecation: None,
        }
    }

    pub fn at(self, field: &str) -> Self {
        Self {
            field: Some(field.to_owned()),
            ..self
        }
    }

    pub fn now_named(self, name: &str) -> Self {
        Self {
            new_name: Some(name.to_owned()),
            ..self
        }
    }

    pub fn announced_by(self, deprecation: Option<Deprecation>) -> Self {
        Self {
            deprecation,
            ..self
        }
    }

    pub fn showing(self, written: BeforeAfter<Option<Written>>) -> Self {
        Self { written, ..self }
    }

    pub fn quoting(self, values: BeforeAfter<Option<&Value>>) -> Self {
        self.showing(values.map(|value| value.map(Written::of)))
    }
}

/// The same edit reached by two routes, as through a shared definition, has one identity.
#[derive(PartialEq, Eq, Hash)]
struct EditIdentity {
    sources: BeforeAfter<Option<*const Value>>,
    kind: Discriminant<SchemaEdit>,
    keyword: Option<&'static str>,
    field: Option<String>,
    written: BeforeAfter<Option<Written>>,
}

struct Recorded<'a> {
    difference: Difference,
    effect: Effect,
    /// The schema object of the new side that the difference will point into.
    source: Option<&'a Value>,
}

#[derive(Default)]
pub struct Record<'a> {
    entries: OrderedMap<EditIdentity, Recorded<'a>>,
}

fn weight(effect: &Effect) -> u8 {
    match effect {
        Effect::Cosmetic => 0,
        Effect::Compatible | Effect::Caution(_) => 1,
        Effect::Breaking(Proof::Unproven(_)) => 2,
        Effect::Breaking(Proof::Rule) => 3,
        Effect::Breaking(Proof::Witness(_)) => 4,
    }
}

impl<'a> Record<'a> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn breaks(&self) -> impl Iterator<Item = &Difference> {
        self.entries
            .values()
            .filter(|it| matches!(it.effect, Effect::Breaking(_)))
            .map(|it| &it.difference)
    }

    pub fn add(
        &mut self,
        note: Note<'a>,
        effect: Effect,
        routes: BeforeAfter<Vec<Step>>,
        variant: Option<VariantLabel>,
    ) {
        let (mut route, mut new_route) = (routes.before, routes.after);
        route.extend(note.field.clone().map(Step::Property));
        new_route.extend(note.new_name.or(note.field.clone()).map(Step::Property));
        let identity = EditIdentity {
            sources: note.sources.map(|source| source.map(std::ptr::from_ref)),
            kind: discriminant(&note.edit),
            keyword: note.edit.keyword(),
            field: note.field,
            written: note.written.clone(),
        };
        let deprecation = match note.edit {
            SchemaEdit::Deprecation => note.sources.map(|source| Deprecation::of(source?)),
            _ => BeforeAfter::new(note.deprecation, None),
        };
        let difference = Difference {
            edit: note.edit,
            route,
            new_route,
            variant,
            pointer: None,
            written: note.written,
            deprecation,
        };
        let Some(earlier) = self.entries.get_mut(&identity) else {
            let entry = Recorded {
                difference,
                effect,
                source: note.sources.after,
            };
            self.entries.insert(identity, entry);
            return;
        };
        let rank = |it: &Difference, effect| (weight(effect), Reverse(it.route.len()));
        let in_several_variants = earlier.difference.route == difference.route
            && earlier.difference.variant != difference.variant;
        if rank(&difference, &effect) > rank(&earlier.difference, &earlier.effect) {
            earlier.difference = difference;
            earlier.effect = effect;
        }
        if in_several_variants {
            earlier.difference.variant = None;
        }
    }

    pub fn finish(self, new: &Value) -> Vec<(Difference, Effect)> {
        let sources = self.entries.values().filter_map(|it| it.source);
        let mut pointers: HashMap<_, _> = sources
            .map(|source| (std::ptr::from_ref(source), String::new()))
            .collect();
        if !pointers.is_empty() {
            locate(new, &mut Vec::new(), &mut pointers);
        }
        let mut differences = Vec::new();
        for mut entry in self.entries.into_values() {
            if let Some(source) = entry.source {
                let schema = &pointers[&std::ptr::from_ref(source)];
                entry.difference.pointer = Some(match entry.difference.edit.keyword() {
                    Some(keyword) => child_pointer(schema, keyword),
                    None => schema.clone(),
                });
            }
            differences.push((entry.difference, entry.effect));
        }
        differences
    }
}

fn locate<'v>(
    value: &'v Value,
    path: &mut Vec<Cow<'v, str>>,
    wanted: &mut HashMap<*const Value, String>,
) {
    if let Some(pointer) = wanted.get_mut(&std::ptr::from_ref(value)) {
        *pointer = json::pointer(path.iter());
    }
    let mut enter = |segment, child| {
        path.push(segment);
        locate(child, path, wanted);
        path.pop();
    };
    match value {
        Value::Object(members) => members
            .iter()
            .for_each(|(key, member)| enter(key.into(), member)),
        Value::Array(items) => {
            let schemas = items
                .iter()
                .enumerate()
                .filter(|(_, item)| item.is_object());
            schemas.for_each(|(index, item)| enter(index.to_string().into(), item));
        }
        _ => {}
    }
}
