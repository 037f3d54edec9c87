//! Bounds, patterns, listed values and rules: the edits that concern one keyword at one place.

use std::borrow::Cow;

use serde_json::Value;

use super::probe::WHOLE;
use super::record::Note;
use super::shape::Variant;
use super::state::{Found, Walk};
use crate::base::before_after::{BeforeAfter, SIDES, When};
use crate::base::decimal::Decimal;
use crate::base::ordered::OrderedSet;
use crate::model::topic::CautionKind;
use crate::schema::node::{Arena, Atom, Id, Reader, ValueSet};
use crate::schema::ranges::Bound;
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
    let written = written(arena, atom, limit)?;
    let mut only = Atom::default();
    match limit {
        Limit::Enum => only.values = atom.values.clone(),
        Limit::Minimum => only.minimum = atom.minimum.clone(),
        Limit::Maximum => only.maximum = atom.maximum.clone(),
        Limit::MultipleOf => only.multiple_of = atom.multiple_of.clone(),
        Limit::MinLength => only.length.min = atom.length.min,
        Limit::MaxLength => only.length.max = atom.length.max,
        Limit::Pattern => {
            only.pattern = atom.pattern.clone();
            only.pattern_format = atom.pattern_format;
        }
        Limit::Format => only.format = atom.format,
        Limit::MinItems => only.item_count.min = atom.item_count.min,
        Limit::MaxItems => only.item_count.max = max_items(atom),
        Limit::UniqueItems => only.unique = true,
        Limit::Contains => only.contains = atom.contains,
        Limit::MinProperties => only.key_count.min = atom.key_count.min,
        Limit::MaxProperties => only.key_count.max = atom.key_count.max,
        Limit::PropertyNames => only.names = atom.names,
        Limit::PatternProperties | Limit::AdditionalProperties => {}
    }
    Some((only, written))
}

/// `None` if the atom does not set this limit.
fn written(arena: &Arena<'_>, atom: &Atom<'_>, limit: Limit) -> Option<Written> {
    let least = |min: u64| (min > 0).then(|| number(Decimal::count(min)));
    let most = |max: u64| (max < u64::MAX).then(|| number(Decimal::count(max)));
    let schema = |id: Id| arena.source(id).cloned().unwrap_or((id == Id::ANY).into());
    match limit {
        Limit::Enum => atom.values.as_deref().map(listed),
        Limit::Minimum => atom.minimum.clone().map(bound),
        Limit::Maximum => atom.maximum.clone().map(bound),
        Limit::MultipleOf => atom.multiple_of.clone().map(number),
        Limit::MinLength => least(atom.length.min),
        Limit::MaxLength => most(atom.length.max),
        Limit::Pattern => Some(Written::Pattern(atom.pattern.as_ref()?.source().to_owned())),
        Limit::Format => Some(Written::Format(atom.format?.name())),
        Limit::MinItems => least(atom.item_count.min),
        Limit::MaxItems => most(max_items(atom)),
        Limit::UniqueItems => atom.unique.then(|| Written::Value(true.into())),
        Limit::Contains => atom.contains.map(|(id, count)| Written::Matches {
            least: count.min,
            most: (count.max < u64::MAX).then_some(count.max),
            schema: schema(id),
        }),
        Limit::MinProperties => least(atom.key_count.min),
        Limit::MaxProperties => most(atom.key_count.max),
        Limit::PropertyNames if atom.names != Id::ANY => Some(Written::Value(schema(atom.names))),
        Limit::PropertyNames | Limit::PatternProperties | Limit::AdditionalProperties => None,
    }
}

fn bound(Bound { value, exclusive }: Bound) -> Written {
    Written::Bound { value, exclusive }
}

fn number(value: Decimal) -> Written {
    let exclusive = false;
    Written::Bound { value, exclusive }
}

/// `items: false` ends a tuple, just as `maxItems` does.
pub fn max_items(atom: &Atom<'_>) -> u64 {
    let mut items = atom.prefix.iter().chain([&atom.items]);
    match items.position(|id| *id == Id::NEVER) {
        Some(end) => atom.item_count.max.min(end as u64),
        None => atom.item_count.max,
    }
}

fn only_in(own: &ValueSet<'_>, other: &ValueSet<'_>) -> Vec<Value> {
    let entries = own.iter().filter(|(key, _)| !other.contains_key(*key));
    entries.map(|(_, value)| Value::clone(value)).collect()
}

fn listed(values: &ValueSet<'_>) -> Written {
    Written::List(values.values().map(|value| Value::clone(value)).collect())
}

impl<'a> Walk<'a> {
    pub(super) fn limits(&mut self, pair: BeforeAfter<&Variant<'a>>, kinds: Kinds) -> Found {
        let mut found = Found::NOTHING;
        let arena = &self.solver.arena;
        if arena.classes_of(pair.before.ids()) == arena.classes_of(pair.after.ids()) {
            return found;
        }
        for &limit in limits_of(kinds) {
            let arena = &self.solver.arena;
            let sides: BeforeAfter<(Vec<_>, Vec<_>)> = pair.map(|it| {
                it.each()
                    .filter_map(|atom| facet(arena, atom, limit))
                    .unzip()
            });
            // These may hide what a reference points to.
            let may_differ = matches!(limit, Limit::Contains | Limit::PropertyNames)
                && !sides.before.1.is_empty();
            if sides.before.1 == sides.after.1 && !may_differ {
                continue;
            }
            let sources = pair.map(|variant| variant.source(arena, limit.keyword()));
            let texts = sides.as_ref().map(|(_, each)| match &each[..] {
                [] | [_] => each.first().cloned(),
                _ => Some(Written::Each(each.clone())),
            });
            let facets = sides.map(|(atoms, _)| self.all_of(atoms));
            let effect = self.judge(facets, kinds);
            let are_uuids = pair.both().all(|it| {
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

    fn rules(&mut self, pair: BeforeAfter<&Variant<'a>>, kinds: Kinds) -> Found {
        let mut found = Found::NOTHING;
        let rules = pair.both().flat_map(|variant| &variant.rules);
        for name in rules
            .map(|id| self.solver.arena.keyword(*id))
            .collect::<OrderedSet<_>>()
        {
            let arena = &self.solver.arena;
            let named = pair.map(|it| {
                it.rules
                    .iter()
                    .copied()
                    .filter(|id| arena.keyword(*id) == name)
                    .collect::<Vec<_>>()
            });
            let classes = named
                .as_ref()
                .map(|ids| arena.classes_of(ids.iter().copied()));
            let edited = SIDES.map(|side| {
                let is_new = |id: &Id| {
                    classes[side.other()]
                        .binary_search(&arena.class(*id))
                        .is_err()
                };
                named[side]
                    .iter()
                    .copied()
                    .filter(is_new)
                    .collect::<Vec<_>>()
            });
            if edited.both().all(Vec::is_empty) {
                continue;
            }
            let holders = edited.as_ref().map(|ids| arena.source(*ids.first()?));
            let sources =
                SIDES.map(|side| holders[side].or_else(|| pair[side].source(arena, name)));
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
        sides: &BeforeAfter<Vec<&Variant<'a>>>,
        is_listed: BeforeAfter<bool>,
        kinds: Kinds,
    ) -> Found {
        let lists = SIDES
            .map(|side| is_listed[side].then(|| self.accepted_values(&sides[side], side, kinds)));
        let mut edit = SchemaEdit::Limit(Limit::Enum);
        if let (Some(old), Some(new)) = (&lists.before, &lists.after) {
            let (removed, added) = (only_in(old, new), only_in(new, old));
            if removed.is_empty() && added.is_empty() {
                return Found::NOTHING;
            }
            edit = SchemaEdit::Values { removed, added };
        }
        let effect = self.judge(WHOLE, kinds);
        let sources = self.anchors();
        self.report(
            Note::new(edit, sources).showing(lists.map(|list| list.map(|list| listed(&list)))),
            effect,
        )
    }

    fn accepted_values(
        &mut self,
        variants: &[&Variant<'a>],
        side: When,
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
