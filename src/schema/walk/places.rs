//! Compares one place in a value: its types, its variants, and then all of it at once.

use serde_json::Value;

use super::frame::{Descent, Frame};
use super::pairing;
use super::probe::WHOLE;
use super::record::Note;
use super::shape::{Variant, variants};
use super::state::{EditCoverage, Found, Walk};
use crate::base::before_after::{BeforeAfter, SIDES, When};
use crate::schema::node::{Id, Node, Reader};
use crate::schema::{Doubt, Effect, Flow, Kinds, Proof, SchemaEdit};

const MAX_DEPTH: usize = 300;
const MAX_PLACES: usize = 60_000;

impl<'a> Walk<'a> {
    pub(super) fn descend(&mut self, descent: Descent<'a>, views: BeforeAfter<Vec<Id>>) -> Found {
        if descent.is_rename() {
            self.successors
                .extend(views.before.iter().map(|old| (*old, views.after.clone())));
        }
        self.frame().descent = Some(descent);
        let found = self.place(views);
        self.frame().descent = None;
        found
    }

    pub(super) fn frame(&mut self) -> &mut Frame<'a> {
        let last = self.trail.len() - 1;
        &mut self.trail[last]
    }

    pub(super) fn place(&mut self, views: BeforeAfter<Vec<Id>>) -> Found {
        let same = self.solver.arena.are_alike(&views.before, &views.after);
        if views.both().flatten().all(|id| *id == Id::ANY) || (same && self.is_untouched(&views)) {
            return Found::NOTHING;
        }
        // Counted apart, so that a search for rewordings cannot use up what the real edits need.
        let entered = if same {
            &mut self.alike_places
        } else {
            &mut self.differing_places
        };
        *entered += 1;
        if self.trail.len() > MAX_DEPTH || *entered > MAX_PLACES {
            let unproven = (!same).then_some(Effect::Breaking(Proof::Unproven(Doubt::NotWalked)));
            return self.report(
                Note::new(SchemaEdit::Unpaired, BeforeAfter::default()),
                unproven,
            );
        }
        let arena = &self.solver.arena;
        let shapes = views.as_ref().map(|view| variants(arena, view));
        let branches = BeforeAfter::same(Some(Vec::new()));
        self.trail.push(Frame {
            views: views.clone(),
            branches,
            ..Frame::default()
        });

        let mut found = Found::NOTHING;
        self.place_annotations(&views, &shapes);
        let mut kinds = Kinds::ALL;
        if !same {
            kinds = self.types(&views, &shapes, &mut found);
            for variant in &shapes.before {
                if !variant.kinds.meets(kinds & (Kinds::ARRAY | Kinds::OBJECT)) {
                    self.cover(variant, EditCoverage::Settled);
                }
            }
        }
        for group in [
            Kinds::STRING,
            Kinds::NUMBER,
            Kinds::BOOLEAN,
            Kinds::ARRAY,
            Kinds::OBJECT,
        ] {
            if kinds.meets(group) && (!same || group.meets(Kinds::ARRAY | Kinds::OBJECT)) {
                found |= self.group(&shapes, group & kinds, same);
            }
        }
        let has_rules = shapes.both().flatten().any(|it| !it.rules.is_empty());
        if !same && kinds.meets(Kinds::NULL) && has_rules {
            found |= self.whole(Kinds::NULL, found);
        }
        if !found.changed {
            self.listed_prose(&shapes);
        }
        self.trail.pop();
        found
    }

    /// Whether both sides are one plain schema with nothing inside it, in the same words. Most fields are.
    fn is_untouched(&self, views: &BeforeAfter<Vec<Id>>) -> bool {
        let arena = &self.solver.arena;
        let keywords = |view: &[Id]| {
            let [only] = *view else { return None };
            arena
                .atom(only)
                .filter(|atom| atom.children().all(|id| id == Id::ANY))?;
            arena.source(only)?.as_object()
        };
        keywords(&views.before)
            .zip(keywords(&views.after))
            .is_some_and(|(old, new)| {
                old.len() == new.len()
                    && old.len() <= 16
                    && old
                        .iter()
                        .all(|member| new.iter().any(|other| other == member))
            })
    }

    /// Compares the kinds of value that the sides accept. Returns those that both do.
    fn types(
        &mut self,
        views: &BeforeAfter<Vec<Id>>,
        shapes: &BeforeAfter<Vec<Variant<'a>>>,
        found: &mut Found,
    ) -> Kinds {
        let mut kinds = SIDES.map(|side| self.inhabited(&views[side], &shapes[side]));
        // `multipleOf` or an edited list can rule out fractions without being a change of type.
        let numbers = shapes
            .as_ref()
            .map(|shape| shape.iter().filter(|it| it.kinds.meets(Kinds::NUMBER)));
        let declared = numbers
            .clone()
            .map(|side| side.fold(Kinds::NONE, |all, it| all | it.declared) & Kinds::NUMBER);
        let are_listed = numbers
            .before
            .chain(numbers.after)
            .all(|variant| variant.listed().is_some());
        if kinds.both().all(|side| side.meets(Kinds::NUMBER))
            && (declared.before == declared.after || are_listed)
        {
            kinds = kinds.map(|side| side | ((kinds.before | kinds.after) & Kinds::NUMBER));
        }
        if kinds.differ() {
            let facets = kinds.map(|kinds| self.of_kinds(kinds));
            let effect = self.judge(facets, Kinds::ALL);
            let sources = views.as_ref().map(|view| self.anchor(view));
            let note = Note::new(SchemaEdit::Types(kinds), sources);
            *found |= self.report(note, effect);
        }
        // From anything to a list of values is one edit, and the change of type has told it.
        let is_listed = |side: When| {
            shapes[side]
                .iter()
                .all(|variant| variant.listed().is_some())
        };
        let is_told = found.broke
            && SIDES
                .both()
                .any(|side| kinds[*side] == Kinds::ALL && is_listed(side.other()));
        if is_told {
            Kinds::NONE
        } else {
            kinds.before & kinds.after
        }
    }

    fn inhabited(&mut self, view: &[Id], shape: &[Variant<'a>]) -> Kinds {
        let mut inhabited = Kinds::NONE;
        let role = self.stated();
        for kind in shape
            .iter()
            .fold(Kinds::NONE, |all, variant| all | variant.kinds)
            .each()
        {
            // An object that its fields make impossible is better explained by those fields.
            let is_plain =
                |it: &Variant<'a>| it.kinds.meets(kind) && it.rules.is_empty() && !it.exclusive;
            let is_evident =
                kind != Kinds::INTEGER && kind != Kinds::FRACTION && shape.iter().any(is_plain);
            let goal = view
                .iter()
                .map(|id| id.holds(role))
                .chain([self.of_kinds(kind).holds(Reader::Formal)]);
            if is_evident || !self.solver.find(goal.collect()).is_empty() {
                inhabited = inhabited | kind;
            }
        }
        inhabited
    }

    /// Compares the strings, numbers, booleans, arrays or objects of a place.
    fn group(&mut self, shapes: &BeforeAfter<Vec<Variant<'a>>>, kinds: Kinds, same: bool) -> Found {
        let sides = shapes.as_ref().map(|shape| {
            shape
                .iter()
                .filter(|it| it.kinds.meets(kinds))
                .collect::<Vec<_>>()
        });
        let is_union = sides.both().any(|side| side.len() > 1);
        let has_rules = sides.both().flatten().any(|it| !it.rules.is_empty());
        self.frame().ambiguous = is_union || has_rules;
        let is_listed = sides
            .as_ref()
            .map(|side| side.iter().all(|variant| variant.listed().is_some()));
        let mut found = Found::NOTHING;
        if is_listed.before || is_listed.after {
            if !same {
                found |= self.listed_values(&sides, is_listed, kinds);
            }
        } else {
            let is_exclusive = is_union && sides.both().flatten().any(|variant| variant.exclusive);
            let pairing = pairing::pair(&self.solver.arena, sides.clone(), kinds);
            for pair in &pairing.pairs {
                if !same {
                    self.cover(pair.before, EditCoverage::OwnFields);
                }
                self.enter(pair.map(Some), is_union);
                found |= self.variant(*pair, &pairing.unpaired, kinds, is_union);
            }
            for &side in SIDES.both() {
                for variant in &pairing.unpaired[side] {
                    found |= self.unpaired(variant, side, &sides, kinds);
                }
            }
            self.leave();
            if is_exclusive && !same {
                found |= self.overlap(&sides, kinds);
            }
        }
        if !same {
            found |= self.whole(kinds, found);
        }
        found
    }

    /// Notes how much of an old variant needs no further look at this place.
    fn cover(&mut self, variant: &Variant<'a>, coverage: EditCoverage) {
        let view = self.frame().views.after.clone();
        for (atom, _) in &variant.atoms {
            for new in view.iter().chain(view.is_empty().then_some(&Id::ANY)) {
                let known = self.covered.entry((*atom, *new)).or_insert(coverage);
                // An atom that several variants share is settled only if all of them are.
                *known = coverage.min(*known);
            }
        }
    }

    fn enter(&mut self, pair: BeforeAfter<Option<&Variant<'a>>>, is_union: bool) {
        let arena = &self.solver.arena;
        let mut named = None;
        if is_union {
            let mut sides = pair.both().flatten();
            let by_tag = sides.clone().find_map(|it| it.tag_label(arena));
            named = by_tag.or_else(|| sides.find_map(|it| it.key_label(arena)));
        }
        let frame = self.frame();
        frame.branches = pair.map(|variant| variant.map(|variant| variant.branches.clone()));
        frame.variant = named;
        frame.siblings = Default::default();
    }

    fn leave(&mut self) {
        self.enter(BeforeAfter::same(Some(&Variant::default())), false);
    }

    /// Compares two variants once, however many places use them. That also ends recursion.
    fn variant(
        &mut self,
        pair: BeforeAfter<&Variant<'a>>,
        unpaired: &BeforeAfter<Vec<&Variant<'a>>>,
        kinds: Kinds,
        is_union: bool,
    ) -> Found {
        if is_union {
            self.annotations(pair.map(|variant| variant.branches.clone()));
        }
        if !kinds.meets(Kinds::ARRAY | Kinds::OBJECT) {
            return self.limits(pair, kinds);
        }
        let written = |variant: &Variant<'a>| {
            variant
                .ids()
                .filter(|id| self.solver.arena.origin(*id).is_some())
                .collect()
        };
        let key = (pair.map(written), kinds);
        if let Some(visit) = self.visits.get(&key) {
            return *visit;
        }
        let depth = self.trail.len();
        let masked = self.masked;
        let first_recursive = self.recursive_visits.len();
        self.visits.insert(
            key.clone(),
            Found {
                recurs_to: depth,
                ..Found::NOTHING
            },
        );
        let mut found = if kinds == Kinds::ARRAY {
            self.array(pair)
        } else {
            self.object(pair, unpaired)
        };
        found |= self.limits(pair, kinds);

        self.recursive_visits.push(key.clone());
        self.visits.insert(key, found);
        if found.recurs_to >= depth {
            found.recurs_to = usize::MAX;
            for key in self.recursive_visits.drain(first_recursive..) {
                // What was undone here may be a break at the next place that uses it.
                if self.masked > masked && !found.broke {
                    self.visits.remove(&key);
                } else {
                    self.visits.insert(key, found);
                }
            }
        }
        found
    }

    fn unpaired(
        &mut self,
        variant: &Variant<'a>,
        side: When,
        sides: &BeforeAfter<Vec<&Variant<'a>>>,
        kinds: Kinds,
    ) -> Found {
        let (alone, others) = (sides[side].len() == 1, &sides[side.other()]);
        let on_side = |at| (at == side).then_some(variant);
        self.enter(SIDES.map(on_side), true);
        let effect = self.judge(WHOLE, kinds);
        let is_covered = !matches!(effect, Some(Effect::Breaking(_)));
        let written = variant
            .branches
            .last()
            .and_then(|id| self.solver.arena.source(*id));
        let sources = SIDES.map(|at| {
            on_side(at)
                .and(written)
                .or_else(|| self.anchor(&self.trail.last()?.views[at]))
        });
        let shown =
            SIDES.map(|at| on_side(at).and_then(|it| it.source(&self.solver.arena, "type")));
        if side == When::Before && is_covered && self.flow == Flow::Input {
            // Its values are still sent, so each of its fields must be accounted for.
            self.cover(variant, EditCoverage::OwnFields);
            if kinds == Kinds::OBJECT {
                let lost = self.lost_arguments(variant, others);
                if lost.broke {
                    return lost;
                }
            }
        } else if side == When::Before {
            self.cover(variant, EditCoverage::Settled);
        }
        let edit = match side {
            When::Before => SchemaEdit::VariantRemoved { alone },
            When::After => SchemaEdit::VariantAdded { alone },
        };
        self.report(Note::new(edit, sources).quoting(shown), effect)
    }

    /// A `oneOf` also rejects values that fit two branches.
    fn overlap(&mut self, sides: &BeforeAfter<Vec<&Variant<'a>>>, kinds: Kinds) -> Found {
        let facets = sides.as_ref().map(|side| {
            let arena = &mut self.solver.arena;
            let each: Vec<Id> = side
                .iter()
                .map(|variant| arena.add_all(&variant.ids().collect::<Vec<_>>()))
                .collect();
            let any = arena.add(Node::AnyOf(each.into()));
            arena.add(Node::Not(any))
        });
        let receiver = if self.flow == Flow::Input {
            When::After
        } else {
            When::Before
        };
        if !sides[receiver].iter().any(|it| it.exclusive) {
            return Found::NOTHING;
        }
        let proof = self.breaks(facets, kinds);
        let sources = self.anchors();
        self.report(
            Note::new(SchemaEdit::Overlap, sources),
            proof.map(Effect::Breaking),
        )
    }

    /// Asks about the place as a whole, for what its parts did not explain.
    fn whole(&mut self, kinds: Kinds, found: Found) -> Found {
        if found.broke || found.recurs_to < self.trail.len() {
            return Found::NOTHING;
        }
        let effect = if found.changed {
            self.breaks(WHOLE, kinds).map(Effect::Breaking)
        } else {
            self.judge(WHOLE, kinds)
        };
        if effect.is_none() {
            return Found::NOTHING;
        }
        let sources = self.anchors();
        self.report(
            Note::new(SchemaEdit::Meaning, sources).quoting(sources),
            effect,
        )
    }

    /// The schema object that gives a place its meaning, past any that only refer to it.
    pub(super) fn anchor(&self, view: &[Id]) -> Option<&'a Value> {
        let arena = &self.solver.arena;
        let conjuncts = arena.conjuncts(view);
        let own = conjuncts
            .iter()
            .filter(|id| !matches!(arena.node(**id), Node::All(_)));
        own.chain(&conjuncts).find_map(|id| arena.source(*id))
    }

    /// The anchor of each side of the place that is being compared.
    pub(super) fn anchors(&mut self) -> BeforeAfter<Option<&'a Value>> {
        self.frame().views.clone().map(|view| self.anchor(&view))
    }
}
