//! Pairs the fields of two objects, and compares what each says about other keys.

use std::rc::Rc;

use serde_json::Value;

use super::frame::Descent;
use super::record::Note;
use super::shape::{Variant, variants};
use super::state::{Found, Walk};
use crate::base::before_after::{BeforeAfter, SIDES, When};
use crate::base::ordered::{OrderedMap, OrderedSet};
use crate::base::similarity::Profile;
use crate::model::topic::CautionKind;
use crate::schema::node::{Atom, Id, Key, Node, Reader};
use crate::schema::pattern::Pattern;
use crate::schema::{Effect, Flow, Kinds, Limit, Proof, SchemaEdit, Written};

const MAX_SPARED_SIBLINGS: usize = 16;
/// How many of an object's fields count toward telling whether it was renamed.
const MAX_PROFILED_FIELDS: usize = 200;

type Fields<'a> = OrderedMap<Key<'a>, Vec<Id>>;

struct Objects<'v, 'a> {
    pair: BeforeAfter<&'v Variant<'a>>,
    fields: BeforeAfter<Fields<'a>>,
    required: BeforeAfter<OrderedSet<Key<'a>>>,
}

impl<'a> Walk<'a> {
    pub(super) fn object(
        &mut self,
        pair: BeforeAfter<&Variant<'a>>,
        unpaired: &BeforeAfter<Vec<&Variant<'a>>>,
    ) -> Found {
        let arena = &self.solver.arena;
        let objects = Objects {
            pair,
            fields: pair.map(|it| it.fields(arena)),
            required: pair.map(|it| it.required(self.stated())),
        };
        let conditional = pair.map(|variant| variant.conditional_fields(arena));
        // A field that moved under a condition, or into a variant that was split off, neither came nor went.
        let only_on = |side: When| -> Vec<&Key<'a>> {
            let other = side.other();
            let split_off = unpaired[other]
                .iter()
                .filter(|it| !it.tags(arena).clash(&pair[side].tags(arena)));
            let moved: OrderedSet<Key<'a>> = split_off
                .flat_map(|variant| variant.fields(arena).into_keys())
                .collect();
            let is_kept = |key: &Key<'a>| {
                objects.fields[other].contains_key(key) || conditional[other].contains_key(key)
            };
            objects.fields[side]
                .keys()
                .filter(|key| !is_kept(key) && !moved.contains(*key))
                .collect()
        };
        let (removed, added) = (only_on(When::Before), only_on(When::After));
        let renames = self.renames(&objects, &removed, &added);
        let successors: OrderedSet<&Key<'a>> = renames.values().copied().collect();

        self.frame().siblings = SIDES.map(|side| self.edited_siblings(&objects, side));
        let is_field = |key: &Key<'a>| objects.fields.both().any(|it| it.contains_key(key));
        let mut found = Found::NOTHING;
        for key in objects.fields.before.keys() {
            if objects.fields.after.contains_key(key) {
                found |= self.field(&objects, BeforeAfter::same(key));
            }
        }
        for key in removed {
            found |= self.removed_field(&objects, key, renames.get(key).copied());
        }
        for key in added.into_iter().filter(|key| !successors.contains(key)) {
            found |= self.added_field(&objects, key);
        }
        for (key, id) in &conditional.before {
            if !is_field(key) && !conditional.after.contains_key(key) {
                found |= self.lost_field(key, &[*id]);
            }
        }
        for key in objects.required.both().flatten() {
            if !is_field(key) {
                found |= self.requirement(&objects, BeforeAfter::same(key));
            }
        }
        found |= self.other_keys(&objects);
        found
    }

    fn edited_siblings(&mut self, objects: &Objects<'_, 'a>, side: When) -> Vec<(Key<'a>, Id)> {
        let arena = &mut self.solver.arena;
        let edited = |key: &Key<'a>| {
            let own = objects.fields[side].get(key)?;
            let other = objects.fields[side.other()].get(key)?;
            let differs = !arena.are_alike(own, other);
            (differs || !objects.required[side].contains(key))
                .then(|| (key.clone(), arena.add_all(other)))
        };
        objects.required[side]
            .union(&objects.required[side.other()])
            .filter_map(edited)
            .take(MAX_SPARED_SIBLINGS)
            .collect()
    }

    fn renames<'k>(
        &self,
        objects: &Objects<'_, 'a>,
        removed: &[&'k Key<'a>],
        added: &[&'k Key<'a>],
    ) -> OrderedMap<&'k Key<'a>, &'k Key<'a>> {
        if removed.is_empty() || added.is_empty() {
            return OrderedMap::default();
        }
        let profiles = |keys: &[&Key<'a>], side: When| {
            keys.iter()
                .map(|key| self.profile(key, &objects.fields[side][*key]))
                .collect::<Vec<_>>()
        };
        let pairs = self.renaming.pairs(
            &profiles(removed, When::Before),
            &profiles(added, When::After),
        );
        pairs
            .into_iter()
            .map(|(old, new)| (removed[old], added[new]))
            .collect()
    }

    fn profile(&self, key: &str, view: &[Id]) -> Profile {
        let arena = &self.solver.arena;
        let shape = variants(arena, view);
        let values = shape.iter().filter(|variant| variant.kinds != Kinds::NULL);
        let branches: Vec<Id> = view
            .iter()
            .chain(values.clone().flat_map(|it| &it.branches))
            .copied()
            .collect();
        let description = arena
            .conjuncts(&branches)
            .iter()
            .find_map(|id| arena.source(*id)?.get("description")?.as_str());
        let kinds = values
            .clone()
            .flat_map(|it| (it.kinds - Kinds::NULL - Kinds::FRACTION).each())
            .map(|it| it.to_string());
        let fields = values
            .flat_map(|it| it.each())
            .flat_map(|atom| atom.properties.keys())
            .take(MAX_PROFILED_FIELDS);
        Profile::new(
            key,
            description,
            kinds.chain(fields.map(|key| format!(".{key}"))),
        )
    }

    fn declaration(&self, view: Option<&Vec<Id>>) -> Option<&'a Value> {
        view?.iter().find_map(|id| self.solver.arena.source(*id))
    }

    /// Where a field is declared, or else its object.
    fn field_sources(
        &self,
        objects: &Objects<'_, 'a>,
        keys: BeforeAfter<&Key<'a>>,
    ) -> BeforeAfter<Option<&'a Value>> {
        let object = |side: When| objects.pair[side].source(&self.solver.arena, "properties");
        SIDES.map(|side| {
            self.declaration(objects.fields[side].get(keys[side]))
                .or_else(|| object(side))
        })
    }

    fn field(&mut self, objects: &Objects<'_, 'a>, keys: BeforeAfter<&Key<'a>>) -> Found {
        let mut found = self.requirement(objects, keys);
        self.default_is_explained = found.changed && self.is_by_default(objects, keys);
        let views = SIDES.map(|side| objects.fields[side][keys[side]].clone());
        found |= self.descend(Descent::Property(keys.map(Key::clone)), views);
        self.default_is_explained = false;
        found
    }

    fn is_by_default(&self, objects: &Objects<'_, 'a>, keys: BeforeAfter<&Key<'a>>) -> bool {
        objects.pair.before.lists_as_required(keys.before)
            && objects.pair.after.lists_as_required(keys.after)
    }

    fn requirement(&mut self, objects: &Objects<'_, 'a>, keys: BeforeAfter<&Key<'a>>) -> Found {
        let required = SIDES.map(|side| objects.required[side].contains(keys[side]));
        if required.before == required.after {
            let key = keys.after;
            if !keys.differ()
                && !objects.pair.before.lists_as_required(key)
                && objects.pair.after.lists_as_required(key)
            {
                let edit = SchemaEdit::Caution(CautionKind::RequiredDefault);
                let facets = BeforeAfter::new(Id::ANY, self.requiring(key));
                self.caution(edit, objects, key, facets);
            }
            return Found::NOTHING;
        }
        let effect = if keys.before == keys.after {
            let facets = required.map(|required| {
                self.all_of(required.then(|| Atom::default().requiring(keys.before.clone())))
            });
            self.frame().subject = Some(keys.before.clone());
            let effect = self.judge(facets, Kinds::OBJECT);
            self.frame().subject = None;
            effect
        } else if required.after == (self.flow == Flow::Input) {
            Some(Effect::Breaking(Proof::Rule))
        } else {
            Some(Effect::Compatible)
        };
        let edit = SchemaEdit::Required {
            now: required.after,
            by_default: self.is_by_default(objects, keys),
        };

        self.report(
            Note::new(edit, self.field_sources(objects, keys))
                .at(keys.before)
                .now_named(keys.after),
            effect,
        )
    }

    fn requiring(&mut self, key: &Key<'a>) -> Id {
        self.all_of([Atom::default().requiring(key.clone())])
    }

    fn caution(
        &mut self,
        caution: SchemaEdit,
        objects: &Objects<'_, 'a>,
        key: &Key<'a>,
        facets: BeforeAfter<Id>,
    ) {
        self.frame().subject = Some(key.clone());
        let witness = self.strictly_breaks(facets, Kinds::OBJECT);
        self.frame().subject = None;
        let note = Note::new(caution, self.field_sources(objects, BeforeAfter::same(key))).at(key);
        self.report(note, Some(Effect::Caution(witness)));
    }

    /// All that one side says about one key.
    fn key_facet(&mut self, objects: &Objects<'_, 'a>, side: When, key: &Key<'a>) -> Id {
        let role = if self.flow == Flow::Output {
            Reader::Client
        } else {
            Reader::Formal
        };
        let arena = &mut self.solver.arena;
        let schema = arena.add_all(&objects.pair[side].schemas_for(key, role));
        let mut atom = Atom::default().with_property(key.clone(), schema);
        if objects.required[side].contains(key) {
            atom = atom.requiring(key.clone());
        }
        arena.add_atom(atom)
    }

    fn added_field(&mut self, objects: &Objects<'_, 'a>, key: &Key<'a>) -> Found {
        let facets = SIDES.map(|side| self.key_facet(objects, side, key));
        let effect = self
            .breaks(facets, Kinds::OBJECT)
            .map_or(Effect::Compatible, Effect::Breaking);
        let was_closed = objects
            .pair
            .before
            .schemas_for(key, Reader::Formal)
            .contains(&Id::NEVER);
        if effect == Effect::Compatible && self.flow == Flow::Output && was_closed {
            let facets = BeforeAfter::new(
                self.all_of([Atom::default().with_property(key.clone(), Id::NEVER)]),
                Id::ANY,
            );
            let edit = SchemaEdit::Caution(CautionKind::ClosedResult);
            self.caution(edit, objects, key, facets);
        } else if self.flow == Flow::Input
            && !objects.required.after.contains(key)
            && objects.pair.after.lists_as_required(key)
        {
            let facets = BeforeAfter::new(Id::ANY, self.requiring(key));
            self.caution(SchemaEdit::AddedAsRequired, objects, key, facets);
        }
        let edit = SchemaEdit::FieldAdded {
            required: objects.required.after.contains(key),
        };
        let note = Note::new(edit, self.field_sources(objects, BeforeAfter::same(key))).at(key);
        let new = self.declaration(objects.fields.after.get(key));
        self.report(note.quoting(BeforeAfter::new(None, new)), Some(effect))
    }

    fn removed_field(
        &mut self,
        objects: &Objects<'_, 'a>,
        key: &Key<'a>,
        successor: Option<&Key<'a>>,
    ) -> Found {
        let needed = |side: When, key: &Key<'a>| {
            objects.required[side]
                .contains(key)
                .then(|| Atom::default().requiring(key.clone()))
        };
        let old = self.all_of(needed(When::Before, key));
        let new = [
            self.key_facet(objects, When::After, key),
            self.all_of(successor.and_then(|key| needed(When::After, key))),
        ];
        let new = self.solver.arena.add_all(&new);
        // It breaks by rule even where no value shows it.
        let witness = self
            .breaks(BeforeAfter::new(old, new), Kinds::OBJECT)
            .filter(|proof| matches!(proof, Proof::Witness(_)));
        let effect = Some(Effect::Breaking(witness.unwrap_or(Proof::Rule)));
        let sources = self.field_sources(objects, BeforeAfter::new(key, successor.unwrap_or(key)));
        let deprecation = self.deprecation_of(&objects.fields.before[key]);
        let Some(successor) = successor else {
            let note = Note::new(SchemaEdit::FieldRemoved, sources)
                .at(key)
                .announced_by(deprecation);
            let old = self.declaration(objects.fields.before.get(key));
            return self.report(note.quoting(BeforeAfter::new(old, None)), effect);
        };
        let to = successor.to_string();
        let note = Note::new(SchemaEdit::FieldRenamed { to }, sources)
            .at(key)
            .announced_by(deprecation);
        let mut found = self.report(note, effect);
        found |= self.field(objects, BeforeAfter::new(key, successor));
        found
    }

    /// The arguments of a dropped variant whose calls are still accepted, but no longer read.
    pub(super) fn lost_arguments(
        &mut self,
        variant: &Variant<'a>,
        others: &[&Variant<'a>],
    ) -> Found {
        let arena = &self.solver.arena;
        let tags = variant.tags(arena);
        let successors = others
            .iter()
            .filter(|other| !other.tags(arena).clash(&tags));
        let kept: OrderedSet<Key<'a>> = successors
            .flat_map(|it| {
                it.fields(arena)
                    .into_keys()
                    .chain(it.conditional_fields(arena).into_keys())
            })
            .collect();
        let mut found = Found::NOTHING;
        for (key, view) in variant
            .fields(arena)
            .iter()
            .filter(|(key, _)| !kept.contains(*key))
        {
            found |= self.lost_field(key, view);
        }
        found
    }

    fn lost_field(&mut self, key: &str, view: &[Id]) -> Found {
        let sources = BeforeAfter::new(self.declaration(Some(&view.to_vec())), None);
        self.report(
            Note::new(SchemaEdit::FieldRemoved, sources)
                .at(key)
                .quoting(sources)
                .announced_by(self.deprecation_of(view)),
            Some(Effect::Breaking(Proof::Rule)),
        )
    }

    /// `patternProperties` and `additionalProperties`.
    fn other_keys(&mut self, objects: &Objects<'_, 'a>) -> Found {
        let pair = objects.pair;
        let mut found = Found::NOTHING;
        let patterns = pair
            .both()
            .flat_map(|variant| variant.each())
            .flat_map(|atom| &atom.pattern_properties);
        let patterns: OrderedMap<&str, _> = patterns
            .map(|(pattern, _)| (pattern.source(), pattern))
            .collect();
        let mut edited: BeforeAfter<Vec<_>> = Default::default();
        for (source, pattern) in &patterns {
            let views = pair.map(|variant| {
                let entries = variant.each().flat_map(|atom| &atom.pattern_properties);
                entries
                    .filter(|(other, _)| other.source() == *source)
                    .map(|(_, id)| *id)
                    .collect::<Vec<_>>()
            });
            if views.before.is_empty() {
                edited.after.push(*pattern);
            } else if views.after.is_empty() {
                edited.before.push(*pattern);
            } else {
                found |= self.descend(Descent::Matching((*pattern).clone()), views);
            }
        }

        let extras = pair.map(|variant| {
            variant
                .each()
                .filter_map(|atom| atom.additional)
                .collect::<Vec<_>>()
        });
        let classes = extras
            .as_ref()
            .map(|ids| self.solver.arena.classes_of(ids.iter().copied()));
        let are_typed = classes
            .both()
            .all(|classes| !classes.is_empty() && !classes.contains(&Id::NEVER));
        if classes.before == classes.after && !are_typed && edited.both().all(Vec::is_empty) {
            return found;
        }
        // Fields have their own changes, so they are exempt here.
        let mut known = Atom::default();
        for (key, _) in objects.fields.both().flatten() {
            known.properties.insert(key.clone(), Id::ANY);
        }
        if edited.both().any(|patterns| !patterns.is_empty()) {
            found |= self.key_patterns(objects, &[edited.before, edited.after].concat(), &known);
        }
        for &pattern in patterns.values() {
            known.pattern_properties.push((pattern.clone(), Id::ANY));
        }
        if are_typed {
            found |= self.descend(Descent::Extras(Rc::new(known)), extras);
        } else if classes.differ() {
            let facets = extras.map(|ids| {
                self.all_of(ids.into_iter().map(|id| Atom {
                    additional: Some(id),
                    ..known.clone()
                }))
            });
            found |= self.keyword_edit(objects, Limit::AdditionalProperties, facets);
        }
        found
    }

    /// Compares what the sides say about the keys of patterns that only one of them has.
    fn key_patterns(
        &mut self,
        objects: &Objects<'_, 'a>,
        edited: &[&Rc<Pattern>],
        known: &Atom<'a>,
    ) -> Found {
        let arena = &mut self.solver.arena;
        let matching: Vec<Id> = edited
            .iter()
            .map(|it| arena.add_atom(Atom::matching(Rc::clone(it))))
            .collect();
        let matching = arena.add(Node::AnyOf(matching.into()));
        let others = arena.add(Node::Not(matching));
        let has_no_such_key = arena.add_atom(Atom {
            names: others,
            ..Atom::default()
        });
        let facets = objects.pair.map(|variant| {
            let about_keys = |atom: &Atom<'a>| Atom {
                pattern_properties: atom.pattern_properties.clone(),
                additional: atom.additional,
                ..known.clone()
            };
            let accepts = self.all_of(variant.each().map(about_keys));
            self.solver
                .arena
                .add(Node::AnyOf([accepts, has_no_such_key].into()))
        });
        self.keyword_edit(objects, Limit::PatternProperties, facets)
    }

    fn keyword_edit(
        &mut self,
        objects: &Objects<'_, 'a>,
        limit: Limit,
        facets: BeforeAfter<Id>,
    ) -> Found {
        let effect = self.judge(facets, Kinds::OBJECT);
        let sources = objects
            .pair
            .map(|variant| variant.source(&self.solver.arena, limit.keyword()));
        let written = |schema: &'a Value| {
            schema
                .get(limit.keyword())
                .or(schema.get("unevaluatedProperties"))
        };
        let texts = sources.map(|source| Some(Written::of(written(source?)?)));
        self.report(
            Note::new(SchemaEdit::Limit(limit), sources).showing(texts),
            effect,
        )
    }
}
