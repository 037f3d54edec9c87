//! Bounds, patterns, listed values and rules: the edits that concern one keyword at one place.

use std::borrow::Cow;

use serde_json::Value;

use super::record::Note;
use super::shape::Variant;
use super::state::{Found, NEW, OLD, Walk};
use crate::base::decimal::Decimal;
use crate::base::ordered::OrderedSet;
use crate::model::topic::CautionKind;
use crate::schema::node::{Arena, Atom, Id, Reader, ValueSet};
use crate::schema::ranges::{Bound, Count};
use crate::schema::solve::Truth;
use crate::schema::{Effect, Flow, Kinds, Limit, SchemaEdit, Written};

fn limits_of(kinds: Kinds) -> &'static [Limit] {
    use Limit::*;
    match kinds {
        Kinds::STRING => &[Enum, MinLength, MaxLength, Pattern, Format],
        Kinds::ARRAY => &[MinItems, MaxItems, UniqueItems, Contains],
        Kinds::OBJECT => &[MinProperties, MaxProperties, PropertyNames],
        _ => &[Enum, Minimum, Maximum, MultipleOf],
    }
}

/// One limit of an atom, as an atom of its own, and as it is written.
fn facet<'a>(arena: &Arena<'a>, atom: &Atom<'a>, limit: Limit) -> Option<(Atom<'a>, Written)> {
    let number = |value: Decimal| Written::Bound {
        value,
        exclusive: false,
    };
    let least = |count: Count| {
        (count.min > 0).then(|| {
            (
                Count::at_least(count.min),
                number(Decimal::count(count.min)),
            )
        })
    };
    let most = |count: Count| {
        (count.max < u64::MAX)
            .then(|| (Count::at_most(count.max), number(Decimal::count(count.max))))
    };
    let bound = |it: &Bound| Written::Bound {
        value: it.value.clone(),
        exclusive: it.exclusive,
    };
    let schema = |id: Id| {
        arena
            .source(id)
            .map_or_else(|| (id == Id::ANY).into(), Value::clone)
    };
    let mut only = Atom::default();
    let written;
    match limit {
        Limit::Enum => {
            (only.values, written) = (atom.values.clone(), listed(atom.values.as_ref()?))
        }
        Limit::Minimum => {
            (only.minimum, written) = (atom.minimum.clone(), bound(atom.minimum.as_ref()?))
        }
        Limit::Maximum => {
            (only.maximum, written) = (atom.maximum.clone(), bound(atom.maximum.as_ref()?))
        }
        Limit::MultipleOf => {
            (only.multiple_of, written) =
                (atom.multiple_of.clone(), number(atom.multiple_of.clone()?))
        }
        Limit::MinLength => (only.length, written) = least(atom.length)?,
        Limit::MaxLength => (only.length, written) = most(atom.length)?,
        Limit::Pattern => {
            written = Written::Pattern(atom.pattern.as_ref()?.source().to_owned());
            (only.pattern, only.pattern_format) = (atom.pattern.clone(), atom.pattern_format);
        }
        Limit::Format => {
            (only.format, written) = (atom.format, Written::Format(atom.format?.name()))
        }
        Limit::MinItems => (only.item_count, written) = least(atom.item_count)?,
        Limit::MaxItems => (only.item_count, written) = most(atom.item_count.and(tuple_end(atom)))?,
        Limit::UniqueItems => {
            (only.unique, written) = atom.unique.then(|| (true, Written::Value(true.into())))?
        }
        Limit::Contains => {
            let (id, count) = atom.contains?;
            let most = Some(count.max).filter(|max| *max < u64::MAX);
            (only.contains, written) = (
                atom.contains,
                Written::Matches {
                    least: count.min,
                    most,
                    schema: schema(id),
                },
            );
        }
        Limit::MinProperties => (only.key_count, written) = least(atom.key_count)?,
        Limit::MaxProperties => (only.key_count, written) = most(atom.key_count)?,
        Limit::PropertyNames if atom.names != Id::ANY => {
            (only.names, written) = (atom.names, Written::Value(schema(atom.names)));
        }
        Limit::PropertyNames | Limit::PatternProperties | Limit::AdditionalProperties => {
            return None;
        }
    }
    Some((only, written))
}

/// `items: false` ends a tuple, just as `maxItems` does.
pub fn tuple_end(atom: &Atom<'_>) -> Count {
    let end = atom
        .prefix
        .iter()
        .chain([&atom.items])
        .position(|id| *id == Id::NEVER);
    end.map_or_else(Count::default, |end| Count::at_most(end as u64))
}

fn listed(values: &ValueSet<'_>) -> Written {
    Written::List(values.values().map(|value| Value::clone(value)).collect())
}

impl<'a> Walk<'a> {
    pub(super) fn limits(&mut self, pair: [&Variant<'a>; 2], kinds: Kinds) -> Found {
        let mut found = Found::NOTHING;
        let arena = &self.solver.arena;
        if arena.classes_of(pair[OLD].ids()) == arena.classes_of(pair[NEW].ids()) {
            return found;
        }
        for &limit in limits_of(kinds) {
            let arena = &self.solver.arena;
            let sides: [(Vec<_>, Vec<_>); 2] = pair.map(|it| {
                it.each()
                    .filter_map(|atom| facet(arena, atom, limit))
                    .unzip()
            });
            // These may hide what a reference points to.
            let may_differ =
                matches!(limit, Limit::Contains | Limit::PropertyNames) && !sides[OLD].1.is_empty();
            if sides[OLD].1 == sides[NEW].1 && !may_differ {
                continue;
            }
            let sources = pair.map(|variant| variant.source(arena, limit.keyword()));
            let texts = sides.each_ref().map(|(_, each)| match &each[..] {
                [] | [_] => each.first().cloned(),
                _ => Some(Written::Each(each.clone())),
            });
            let facets = sides.map(|(atoms, _)| self.all_of(atoms));
            let effect = self.judge(facets, kinds);
            let are_uuids = pair.iter().all(|it| {
                it.each()
                    .any(|atom| atom.format.is_some_and(|it| it.name() == "uuid"))
            });
            if limit == Limit::Pattern
                && self.flow == Flow::Input
                && are_uuids
                && effect == Some(Effect::Compatible)
                && let witness @ Some(_) = self.strictly_breaks(facets, kinds)
            {
                self.report(
                    Note::new(SchemaEdit::Caution(CautionKind::StricterFormat), sources),
                    Some(Effect::Caution(witness)),
                );
            }
            found |= self.report(
                Note::new(SchemaEdit::Limit(limit), sources).showing(texts),
                effect,
            );
        }
        found |= self.rules(pair, kinds);
        found
    }

    pub(super) fn all_of(&mut self, atoms: impl IntoIterator<Item = Atom<'a>>) -> Id {
        let ids: Vec<Id> = atoms
            .into_iter()
            .map(|atom| self.solver.arena.add_atom(atom))
            .collect();
        self.solver.arena.add_all(&ids)
    }

    fn rules(&mut self, pair: [&Variant<'a>; 2], kinds: Kinds) -> Found {
        let mut found = Found::NOTHING;
        let keyword = |arena: &Arena<'a>, id: Id| {
            arena
                .origin(id)
                .and_then(|origin| origin.keyword)
                .unwrap_or_default()
        };
        let rules = pair.iter().flat_map(|variant| &variant.rules);
        for name in rules
            .map(|id| keyword(&self.solver.arena, *id))
            .collect::<OrderedSet<_>>()
        {
            let arena = &self.solver.arena;
            let named = pair.map(|it| {
                it.rules
                    .iter()
                    .copied()
                    .filter(|id| keyword(arena, *id) == name)
                    .collect::<Vec<_>>()
            });
            let classes = named
                .each_ref()
                .map(|ids| arena.classes_of(ids.iter().copied()));
            let edited = [OLD, NEW].map(|side| {
                let is_new = |id: &Id| classes[1 - side].binary_search(&arena.class(*id)).is_err();
                named[side]
                    .iter()
                    .copied()
                    .filter(is_new)
                    .collect::<Vec<_>>()
            });
            if edited.iter().all(Vec::is_empty) {
                continue;
            }
            let holders = edited.each_ref().map(|ids| arena.source(*ids.first()?));
            let sources =
                [OLD, NEW].map(|side| holders[side].or_else(|| pair[side].source(arena, name)));
            let texts = holders.map(|holder| Some(Written::of(&rule_text(holder?, name))));
            let facets = edited.map(|ids| self.solver.arena.add_all(&ids));
            let effect = self.judge(facets, kinds);
            found |= self.report(
                Note::new(SchemaEdit::Rule(name), sources).showing(texts),
                effect,
            );
        }
        found
    }

    /// Compares places where at least one side lists its values, however the list is spelled.
    pub(super) fn listed_values(
        &mut self,
        sides: &[Vec<&Variant<'a>>; 2],
        is_listed: [bool; 2],
        kinds: Kinds,
    ) -> Found {
        let lists = [OLD, NEW]
            .map(|side| is_listed[side].then(|| self.accepted_values(&sides[side], side, kinds)));
        let only_in = |side: usize, other: &ValueSet<'a>| -> Vec<Value> {
            let values = lists[side]
                .iter()
                .flatten()
                .filter(|(identity, _)| !other.contains_key(*identity));
            values
                .map(|(_, value)| value.clone().into_owned())
                .collect()
        };
        let edit = match &lists {
            [Some(old), Some(new)] => SchemaEdit::Values {
                removed: only_in(OLD, new),
                added: only_in(NEW, old),
            },
            _ => SchemaEdit::Limit(Limit::Enum),
        };
        if matches!(&edit, SchemaEdit::Values { removed, added } if removed.is_empty() && added.is_empty())
        {
            return Found::NOTHING;
        }
        let effect = self.judge([Id::NEVER; 2], kinds);
        let sources = self.anchors();
        self.report(
            Note::new(edit, sources).showing(lists.map(|list| list.map(|list| listed(&list)))),
            effect,
        )
    }

    fn accepted_values(
        &mut self,
        variants: &[&Variant<'a>],
        side: usize,
        kinds: Kinds,
    ) -> ValueSet<'a> {
        let view = self.frame().views[side].clone();
        let mut accepted = ValueSet::default();
        for variant in variants {
            let tests: Vec<Id> = if variant.exclusive && variants.len() < 100 {
                view.clone()
            } else {
                variant.ids().collect()
            };
            for (identity, value) in variant
                .listed()
                .into_iter()
                .flat_map(|values| values.iter())
            {
                let mut is_rejected =
                    |id: &Id| self.solver.test(id.holds(Reader::Formal), value) == Truth::No;
                if kinds.meets(Kinds::of(value)) && !tests.iter().any(&mut is_rejected) {
                    accepted.insert(identity.clone(), value.clone());
                }
            }
        }
        accepted
    }
}

fn rule_text<'v>(holder: &'v Value, keyword: &str) -> Cow<'v, Value> {
    if keyword != "if" {
        return Cow::Borrowed(holder.get(keyword).unwrap_or(holder));
    }
    Cow::Owned(
        ["if", "then", "else"]
            .into_iter()
            .filter_map(|key| Some((key, holder.get(key)?.clone())))
            .collect(),
    )
}
