//! Keywords that describe a value without constraining it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::record::Note;
use super::shape::{Variant, variants};
use super::state::{NEW, OLD, Walk};
use crate::base::json;
use crate::model::deprecation::Deprecation;
use crate::schema::format::StringFormat;
use crate::schema::node::{Id, Node};
use crate::schema::{Effect, Kinds, SchemaEdit};

const PROSE: [&str; 10] = [
    "description",
    "title",
    "examples",
    "example",
    "format",
    "contentMediaType",
    "contentEncoding",
    "readOnly",
    "writeOnly",
    "x-mcp-header",
];

impl<'a> Walk<'a> {
    /// Reads a place's annotations. Those of an optional value may stand on its one branch that is not null.
    pub(super) fn place_annotations(
        &mut self,
        views: &[Vec<Id>; 2],
        shapes: &[Vec<Variant<'a>>; 2],
    ) {
        self.annotations([OLD, NEW].map(|side| annotated(&views[side], &shapes[side])));
    }

    /// The deprecation of a field, which may stand behind a reference or on a branch.
    pub(super) fn deprecation_of(&self, view: &[Id]) -> Option<Deprecation> {
        let arena = &self.solver.arena;
        let conjuncts = arena.conjuncts(&annotated(view, &variants(arena, view)));
        let schemas: Vec<&Value> = conjuncts
            .iter()
            .filter_map(|id| arena.source(*id))
            .collect();
        deprecated_among(&schemas).map(|(_, deprecation)| deprecation)
    }

    pub(super) fn annotations(&mut self, views: [Vec<Id>; 2]) {
        let arena = &self.solver.arena;
        let schemas = views.map(|view| {
            arena
                .conjuncts(&view)
                .iter()
                .filter_map(|id| arena.source(*id))
                .collect::<Vec<_>>()
        });
        let is_renamed = self
            .trail
            .iter()
            .rev()
            .nth(1)
            .and_then(|it| it.descent.as_ref())
            .is_some_and(|it| it.is_rename());
        let changed = |keyword: &str| {
            let holders = schemas
                .each_ref()
                .map(|side| side.iter().copied().find(|it| said(it, keyword).is_some()));
            let values = holders.map(|holder| said(holder?, keyword));
            let sources = [OLD, NEW].map(|side| holders[side].or(schemas[side].last().copied()));
            (!json::equal_or_absent(values[OLD], values[NEW])).then_some((sources, values))
        };
        // Generators derive a title from the field's name.
        let prose = PROSE
            .into_iter()
            .filter(|keyword| !(is_renamed && *keyword == "title"));
        let prose: Vec<_> = prose
            .filter_map(|keyword| Some((keyword, changed(keyword)?)))
            .collect();
        if let Some((_, (sources, values))) = prose.first() {
            let edit = SchemaEdit::Prose(prose.iter().map(|(keyword, _)| *keyword).collect());
            self.report(
                Note::new(edit, *sources).quoting(*values),
                Some(Effect::Cosmetic),
            );
        }
        if let Some((sources, values)) = changed("default").filter(|_| !self.default_is_explained) {
            self.report(
                Note::new(SchemaEdit::Default, sources).quoting(values),
                Some(Effect::Cosmetic),
            );
        }
        self.default_is_explained = false;
        let marked = schemas.each_ref().map(|side| deprecated_among(side));
        if Deprecation::differs(
            marked
                .each_ref()
                .map(|side| side.as_ref().map(|(_, it)| it))
                .into(),
        ) {
            let sources = [OLD, NEW].map(|side| {
                marked[side]
                    .as_ref()
                    .map(|it| it.0)
                    .or(schemas[side].last().copied())
            });
            self.report(
                Note::new(SchemaEdit::Deprecation, sources),
                Some(Effect::Compatible),
            );
        }
    }

    /// Notices rewording among values that are listed as a union, each with its own description.
    pub(super) fn listed_prose(&mut self, shapes: &[Vec<Variant<'a>>; 2]) {
        let sides = shapes
            .each_ref()
            .map(|shape| shape.iter().filter(|it| it.listed().is_some()));
        if sides.iter().all(|side| side.clone().count() < 2) {
            return;
        }
        let branches = sides.map(|side| side.flat_map(|it| &it.branches).copied().collect());
        let sources = self.anchors();
        self.prose_among(branches, sources);
    }

    /// Notices rewording in parts that are compared only as a whole, such as conditions.
    pub(super) fn remaining_prose(&mut self, roots: [Id; 2]) {
        let edges = |node: &Node<'a>| {
            if let Node::Atom(atom) = node {
                atom.children().collect()
            } else {
                node.operands()
            }
        };
        if self.record.is_empty() {
            self.prose_among(
                roots.map(|root| self.solver.arena.reach(&[root], edges)),
                self.documents.map(Some),
            );
        }
    }

    fn prose_among(&mut self, nodes: [Vec<Id>; 2], sources: [Option<&'a Value>; 2]) {
        let description = |id: Id| said(self.solver.arena.source(id)?, "description")?.as_str();
        let [old, new] = nodes.map(|ids| {
            ids.into_iter()
                .filter_map(description)
                .collect::<BTreeSet<_>>()
        });
        let reworded = [old.difference(&new).next(), new.difference(&old).next()]
            .map(|it| it.map(|it| Value::from(*it)));
        if reworded != [None, None] {
            let note = Note::new(SchemaEdit::Prose(vec!["description"]), sources);
            self.report(
                note.quoting(reworded.each_ref().map(Option::as_ref)),
                Some(Effect::Cosmetic),
            );
        }
    }
}

/// The value of an annotation, unless it says the same as leaving it out.
fn said<'v>(schema: &'v Value, keyword: &str) -> Option<&'v Value> {
    json::member(schema, keyword).filter(|value| match keyword {
        "default" | "example" => true,
        "format" => value.as_str().and_then(StringFormat::named).is_none(),
        _ => !value.is_null() && *value != false && *value != "",
    })
}

/// The nodes that hold a place's annotations.
fn annotated(view: &[Id], shape: &[Variant<'_>]) -> Vec<Id> {
    let values: Vec<_> = shape
        .iter()
        .filter(|variant| variant.kinds != Kinds::NULL)
        .collect();
    match values[..] {
        [only] => [view, &only.branches].concat(),
        _ => view.to_vec(),
    }
}

/// The first schema that states a sunset, or else the first that is deprecated.
fn deprecated_among<'v>(schemas: &[&'v Value]) -> Option<(&'v Value, Deprecation)> {
    schemas
        .iter()
        .filter_map(|schema| Some((*schema, Deprecation::of(schema)?)))
        .min_by_key(|(_, deprecation)| !deprecation.sunset.is_stated())
}
