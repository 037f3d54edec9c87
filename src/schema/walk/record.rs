//! Collects differences, one for each edit, and finds where each was written.

use std::borrow::Cow;
use std::mem::{Discriminant, discriminant};

use foldhash::HashMap;
use serde_json::Value;

use super::frame::NEW;
use crate::base::json::{self, child_pointer};
use crate::base::ordered::OrderedMap;
use crate::model::deprecation::Deprecation;
use crate::schema::{Difference, Effect, Proof, SchemaEdit, Step, VariantLabel, Written};

/// An edit that has yet to be judged.
pub struct Note<'a> {
    pub edit: SchemaEdit,
    /// The schema objects that it was made in.
    sources: [Option<&'a Value>; 2],
    /// The field it concerns, when it was found while comparing the field's object.
    field: Option<String>,
    new_name: Option<String>,
    written: [Option<Written>; 2],
    /// That of a field which is gone.
    deprecation: Option<Deprecation>,
}

impl<'a> Note<'a> {
    pub fn new(edit: SchemaEdit, sources: [Option<&'a Value>; 2]) -> Self {
        Self {
            edit,
            sources,
            field: None,
            new_name: None,
            written: [None, None],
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

    pub fn showing(self, written: [Option<Written>; 2]) -> Self {
        Self { written, ..self }
    }

    pub fn quoting(self, values: [Option<&Value>; 2]) -> Self {
        self.showing(values.map(|value| value.map(Written::of)))
    }
}

/// The same edit reached by two routes, as through a shared definition, has one identity.
type Identity = (
    [Option<*const Value>; 2],
    Discriminant<SchemaEdit>,
    Option<&'static str>,
    Option<String>,
    [Option<Written>; 2],
);

#[derive(Default)]
pub struct Record<'a> {
    entries: OrderedMap<Identity, (Difference, Effect, Option<&'a Value>)>,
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
            .filter(|(_, effect, _)| matches!(effect, Effect::Breaking(_)))
            .map(|(it, ..)| it)
    }

    pub fn add(
        &mut self,
        note: Note<'a>,
        effect: Effect,
        routes: [Vec<Step>; 2],
        variant: Option<VariantLabel>,
    ) {
        let Note {
            edit,
            sources,
            field,
            new_name,
            written,
            deprecation,
        } = note;
        let [mut route, mut new_route] = routes;
        route.extend(field.clone().map(Step::Property));
        new_route.extend(new_name.or(field.clone()).map(Step::Property));
        let addresses = sources.map(|source| source.map(std::ptr::from_ref));
        let identity = (
            addresses,
            discriminant(&edit),
            edit.keyword(),
            field,
            written.clone(),
        );
        let deprecations = match edit {
            SchemaEdit::Deprecation => sources.map(|source| Deprecation::of(source?)),
            _ => [deprecation, None],
        };
        let difference = Difference {
            edit,
            route,
            new_route,
            variant,
            pointer: None,
            written: written.into(),
            deprecation: deprecations.into(),
        };
        match self.entries.get_mut(&identity) {
            Some((earlier, known, _)) => {
                let rank = |it: &Difference, effect: &Effect| {
                    (weight(effect), std::cmp::Reverse(it.route.len()))
                };
                let in_several_variants =
                    earlier.route == difference.route && earlier.variant != difference.variant;
                if rank(&difference, &effect) > rank(earlier, known) {
                    (*earlier, *known) = (difference, effect);
                }
                earlier.variant.take_if(|_| in_several_variants);
            }
            None => {
                _ = self
                    .entries
                    .insert(identity, (difference, effect, sources[NEW]))
            }
        }
    }

    pub fn finish(self, new: &Value) -> Vec<(Difference, Effect)> {
        let sources = self.entries.values().filter_map(|(.., source)| *source);
        let mut pointers: HashMap<_, _> = sources
            .map(|source| (std::ptr::from_ref(source), String::new()))
            .collect();
        if !pointers.is_empty() {
            locate(new, &mut Vec::new(), &mut pointers);
        }
        let with_pointer = |(difference, effect, source): (Difference, Effect, Option<&Value>)| {
            let schema = source.and_then(|source| pointers.get(&std::ptr::from_ref(source)));
            let keyword = difference.edit.keyword();
            let pointer = schema.map(|schema| {
                keyword.map_or_else(|| schema.clone(), |it| child_pointer(schema, it))
            });
            (
                Difference {
                    pointer,
                    ..difference
                },
                effect,
            )
        };
        self.entries.into_values().map(with_pointer).collect()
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
