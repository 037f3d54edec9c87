//! Keywords that describe a value without constraining it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::record::Note;
use super::shape::{Variant, variants};
use super::state::Walk;
use crate::base::before_after::{BeforeAfter, SIDES};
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
        views: &BeforeAfter<Vec<Id>>,
        shapes: &BeforeAfter<Vec<Variant<'a>>>,
    ) {
        self.annotations(SIDES.map(|side| annotated(&views[side], &shapes[side])));
    }

    /// The deprecation of a field, which may stand behind a reference or on a branch.
    pub(super) fn deprecation_of(&self, view: &[Id]) -> Option<Deprecation> {
        let shape = variants(&self.solver.arena, view);
        let schemas = self.schema_objects(&annotated(view, &shape));
        deprecated_among(&schemas).map(|(_, deprecation)| deprecation)
    }

    pub(super) fn annotations(&mut self, views: BeforeAfter<Vec<Id>>) {
        let schemas = views.map(|view| self.schema_objects(&view));
        self.prose(&schemas);
        if !self.default_is_explained && is_edited(&schemas, "default") {
            let note = keyword_note(&schemas, "default", SchemaEdit::Default);
            self.report(note, Some(Effect::Cosmetic));
        }
        self.default_is_explained = false;
        self.deprecation(&schemas);
    }

    fn schema_objects(&self, view: &[Id]) -> Vec<&'a Value> {
        let arena = &self.solver.arena;
        let conjuncts = arena.conjuncts(view).into_iter();
        conjuncts.filter_map(|id| arena.source(id)).collect()
    }

    /// All keywords of prose that changed make one edit, which quotes the first.
    fn prose(&mut self, schemas: &BeforeAfter<Vec<&'a Value>>) {
        let mut changed = Vec::from_iter(PROSE.into_iter().filter(|it| is_edited(schemas, it)));
        // Generators derive a title from the field's name.
        let parent = self.trail.iter().rev().nth(1);
        if let Some(descent) = parent.and_then(|it| it.descent.as_ref())
            && descent.is_rename()
        {
            changed.retain(|keyword| *keyword != "title");
        }
        if let Some(&first) = changed.first() {
            let note = keyword_note(schemas, first, SchemaEdit::Prose(changed));
            self.report(note, Some(Effect::Cosmetic));
        }
    }

    fn deprecation(&mut self, schemas: &BeforeAfter<Vec<&'a Value>>) {
        let marked = schemas.as_ref().map(|side| deprecated_among(side));
        let deprecations = marked.as_ref().map(|side| side.as_ref().map(|(_, it)| it));
        if Deprecation::differs(deprecations) {
            let sources = SIDES.map(|side| match &marked[side] {
                Some((schema, _)) => Some(*schema),
                None => schemas[side].last().copied(),
            });
            let note = Note::new(SchemaEdit::Deprecation, sources);
            self.report(note, Some(Effect::Compatible));
        }
    }

    /// Notices rewording among values that are listed as a union, each with its own description.
    pub(super) fn listed_prose(&mut self, shapes: &BeforeAfter<Vec<Variant<'a>>>) {
        let sides = shapes
            .as_ref()
            .map(|shape| shape.iter().filter(|it| it.listed().is_some()));
        if sides.both().all(|side| side.clone().count() < 2) {
            return;
        }
        let branches = sides.map(|side| side.flat_map(|it| &it.branches).copied().collect());
        let sources = self.anchors();
        self.prose_among(branches, sources);
    }

    /// Notices rewording in parts that are compared only as a whole, such as conditions.
    pub(super) fn remaining_prose(&mut self, roots: BeforeAfter<Id>) {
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

    fn prose_among(
        &mut self,
        nodes: BeforeAfter<Vec<Id>>,
        sources: BeforeAfter<Option<&'a Value>>,
    ) {
        let description = |id: Id| said(self.solver.arena.source(id)?, "description")?.as_str();
        let texts = nodes.map(|ids| {
            ids.into_iter()
                .filter_map(description)
                .collect::<BTreeSet<_>>()
        });
        let reworded = SIDES.map(|side| {
            let mut only_here = texts[side].difference(&texts[side.other()]);
            only_here.next().map(|it| Value::from(*it))
        });
        if reworded.both().any(Option::is_some) {
            let note = Note::new(SchemaEdit::Prose(vec!["description"]), sources);
            self.report(
                note.quoting(reworded.as_ref().map(Option::as_ref)),
                Some(Effect::Cosmetic),
            );
        }
    }
}

fn first_said<'v>(schemas: &[&'v Value], keyword: &str) -> Option<&'v Value> {
    schemas.iter().find_map(|schema| said(schema, keyword))
}

fn is_edited(schemas: &BeforeAfter<Vec<&Value>>, keyword: &str) -> bool {
    let values = schemas.as_ref().map(|side| first_said(side, keyword));
    !json::equal_or_absent(values.before, values.after)
}

/// Quotes a keyword, and points at the schema that has it, or else at the last one.
fn keyword_note<'v>(
    schemas: &BeforeAfter<Vec<&'v Value>>,
    keyword: &str,
    edit: SchemaEdit,
) -> Note<'v> {
    let sources = schemas.as_ref().map(|side| {
        let holder = side.iter().find(|it| said(it, keyword).is_some());
        holder.or(side.last()).copied()
    });
    Note::new(edit, sources).quoting(sources.map(|source| said(source?, keyword)))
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
