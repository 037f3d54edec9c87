//! Walks two schemas side by side, and turns their edits into differences that a person would recognize.
//!
//! The walk only proposes. The solver decides what each edit does, and is asked about each place as a whole
//! where no edit explains a break. So a poor pairing can cost a good sentence, but never the verdict.

mod annotations;
mod arrays;
mod limits;
mod objects;
mod pairing;
mod probe;
mod record;
mod shape;

use std::cell::OnceCell;

use foldhash::HashMap;
use serde_json::Value;

use self::probe::{Descent, Frame};
use self::record::{Note, Record};
use self::shape::{Variant, variants};
use super::node::{Atom, Id, Node, Role};
use super::solve::Solver;
use super::{Difference, Edit, Effect, Flow, Kinds, lower};
use crate::base::similarity::Renaming;

const OLD: usize = 0;
const NEW: usize = 1;
const MAX_DEPTH: usize = 300;
const MAX_PLACES: usize = 60_000;

/// The differences between two schemas, in document order. Needs a stack of [`super::STACK_BYTES`].
pub fn compare(old: &Value, new: &Value, flow: Flow, renaming: &Renaming) -> Vec<Difference> {
    let (mut arena, roots) = lower::lower([old, new]);
    // Arguments are always an object, and one that is never free-form. A result is, unless it says otherwise.
    let is_object = |schema: &Value| schema.get("type").is_none_or(|declared| declared == "object");
    let is_typed = |schema: &Value| schema.get("type").or(schema.get("properties")).is_some();
    let always_object = flow == Flow::Input || (is_object(old) && is_object(new) && (is_typed(old) || is_typed(new)));
    let object = arena
        .add_atom(Atom { has_properties: true, ..Atom::of(if always_object { Kinds::OBJECT } else { Kinds::ALL }) });
    let mut walk = Walk {
        solver: Solver::new(arena),
        documents: [old, new],
        validators: Default::default(),
        flow,
        renaming,
        trail: Vec::new(),
        kind_nodes: HashMap::default(),
        visits: HashMap::default(),
        leaning: Vec::new(),
        places: 0,
        masked: 0,
        default_is_explained: false,
        record: Record::default(),
    };
    walk.place(roots.map(|root| vec![root, object]));
    walk.remaining_prose(roots);
    walk.record.finish([old, new])
}

struct Walk<'a> {
    solver: Solver<'a>,
    documents: [&'a Value; 2],
    validators: [OnceCell<Result<jsonschema::Validator, String>>; 2],
    flow: Flow,
    renaming: &'a Renaming,
    trail: Vec<Frame<'a>>,
    kind_nodes: HashMap<Kinds, Id>,
    visits: HashMap<VisitKey, Found>,
    /// Finished visits that lead back to an open one, whose findings they will share.
    leaning: Vec<VisitKey>,
    places: usize,
    /// How many edits would have been breaks, had their surroundings not undone them.
    masked: usize,
    /// Set while entering a field whose default came or went in a change that is already reported.
    default_is_explained: bool,
    record: Record<'a>,
}

type VisitKey = ([Vec<Id>; 2], Kinds);

/// What was found at and below a place.
#[derive(Clone, Copy)]
struct Found {
    broke: bool,
    changed: bool,
    /// The outermost place that is still being compared and occurs again below this one.
    leans_on: usize,
}

impl Found {
    const NOTHING: Self = Self { broke: false, changed: false, leans_on: usize::MAX };
}

impl std::ops::BitOrAssign for Found {
    fn bitor_assign(&mut self, other: Self) {
        self.broke |= other.broke;
        self.changed |= other.changed;
        self.leans_on = self.leans_on.min(other.leans_on);
    }
}

impl<'a> Walk<'a> {
    fn descend(&mut self, descent: Descent<'a>, views: [Vec<Id>; 2]) -> Found {
        self.frame().descent = Some(descent);
        let found = self.place(views);
        self.frame().descent = None;
        found
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        let last = self.trail.len() - 1;
        &mut self.trail[last]
    }

    fn place(&mut self, views: [Vec<Id>; 2]) -> Found {
        self.places += 1;
        let is_unwritten = views.iter().flatten().all(|id| *id == Id::ANY);
        if is_unwritten || self.trail.len() > MAX_DEPTH || self.places > MAX_PLACES {
            return Found::NOTHING;
        }
        let arena = &self.solver.arena;
        let same = arena.are_alike(&views[OLD], &views[NEW]);
        if same && self.is_untouched(&views) {
            return Found::NOTHING;
        }
        let shapes = views.each_ref().map(|view| variants(arena, view));
        let branches = [Some(Vec::new()), Some(Vec::new())];
        self.trail.push(Frame { views: views.clone(), branches, ..Frame::default() });

        let mut found = Found::NOTHING;
        self.place_annotations(&views, &shapes);
        let kinds = if same { Kinds::ALL } else { self.types(&views, &shapes, &mut found) };
        for group in [Kinds::STRING, Kinds::NUMBER, Kinds::BOOLEAN, Kinds::ARRAY, Kinds::OBJECT] {
            if kinds.meets(group) && (!same || group.meets(Kinds::ARRAY | Kinds::OBJECT)) {
                found |= self.group(&shapes, group & kinds, same);
            }
        }
        if !same && kinds.meets(Kinds::NULL) && shapes.iter().flatten().any(|variant| !variant.rules.is_empty()) {
            found |= self.whole(Kinds::NULL, found);
        }
        if !found.changed {
            self.listed_prose(&shapes);
        }
        self.trail.pop();
        found
    }

    /// Whether both sides are one plain schema with nothing inside it, in the same words. Most fields are.
    fn is_untouched(&self, views: &[Vec<Id>; 2]) -> bool {
        let arena = &self.solver.arena;
        let keywords = |view: &[Id]| {
            let [only] = *view else { return None };
            arena.atom(only).filter(|atom| atom.children().all(|id| id == Id::ANY))?;
            arena.source(only)?.as_object()
        };
        keywords(&views[OLD]).zip(keywords(&views[NEW])).is_some_and(|(old, new)| {
            old.len() == new.len()
                && old.len() <= 16
                && old.iter().all(|member| new.iter().any(|other| other == member))
        })
    }

    /// Compares the kinds of value that the sides accept. Returns those that both do.
    fn types(&mut self, views: &[Vec<Id>; 2], shapes: &[Vec<Variant<'a>>; 2], found: &mut Found) -> Kinds {
        let mut kinds = [OLD, NEW].map(|side| self.inhabited(&views[side], &shapes[side]));
        // `multipleOf` or an edited list can rule out fractions without being a change of type.
        let numbers = shapes.each_ref().map(|shape| shape.iter().filter(|it| it.kinds.meets(Kinds::NUMBER)));
        let declared = numbers.clone().map(|side| side.fold(Kinds::NONE, |all, it| all | it.declared) & Kinds::NUMBER);
        let are_listed = numbers.into_iter().flatten().all(|variant| variant.listed().is_some());
        if kinds.iter().all(|side| side.meets(Kinds::NUMBER)) && (declared[OLD] == declared[NEW] || are_listed) {
            kinds = kinds.map(|side| side | ((kinds[OLD] | kinds[NEW]) & Kinds::NUMBER));
        }
        if kinds[OLD] != kinds[NEW] {
            let facets = kinds.map(|kinds| self.of_kinds(kinds));
            let effect = self.judge(facets, Kinds::ALL);
            let sources = views.each_ref().map(|view| self.anchor(view));
            let note = Note::new(Edit::Types { old: kinds[OLD], new: kinds[NEW] }, sources);
            *found |= self.report(note.showing(kinds.map(|kinds| Some(kinds.to_string()))), effect);
        }
        // From anything to a list of values is one edit, and the change of type has told it.
        let is_listed = |side: usize| shapes[side].iter().all(|variant| variant.listed().is_some());
        let is_told = found.broke && [OLD, NEW].iter().any(|side| kinds[*side] == Kinds::ALL && is_listed(1 - side));
        if is_told { Kinds::NONE } else { kinds[OLD] & kinds[NEW] }
    }

    fn inhabited(&mut self, view: &[Id], shape: &[Variant<'a>]) -> Kinds {
        let mut inhabited = Kinds::NONE;
        let role = self.stated();
        for kind in shape.iter().fold(Kinds::NONE, |all, variant| all | variant.kinds).each() {
            // An object that its fields make impossible is better explained by those fields.
            let is_plain = |it: &Variant<'a>| it.kinds.meets(kind) && it.rules.is_empty() && !it.exclusive;
            let is_evident = kind != Kinds::INTEGER && kind != Kinds::FRACTION && shape.iter().any(is_plain);
            let goal = view.iter().map(|id| id.holds(role)).chain([self.of_kinds(kind).holds(Role::Formal)]);
            if is_evident || !self.solver.find(goal.collect()).is_empty() {
                inhabited = inhabited | kind;
            }
        }
        inhabited
    }

    /// Compares the strings, numbers, booleans, arrays or objects of a place.
    fn group(&mut self, shapes: &[Vec<Variant<'a>>; 2], kinds: Kinds, same: bool) -> Found {
        let sides = shapes.each_ref().map(|shape| shape.iter().filter(|it| it.kinds.meets(kinds)).collect::<Vec<_>>());
        let is_union = sides.iter().any(|side| side.len() > 1);
        self.frame().ambiguous = is_union || sides.iter().flatten().any(|variant| !variant.rules.is_empty());
        let is_listed = sides.each_ref().map(|side| side.iter().all(|variant| variant.listed().is_some()));
        let mut found = Found::NOTHING;
        if is_listed.contains(&true) {
            if !same {
                found |= self.listed_values(&sides, is_listed, kinds);
            }
        } else {
            let is_exclusive = is_union && sides.iter().flatten().any(|variant| variant.exclusive);
            let pairing = pairing::pair(&self.solver.arena, sides.clone(), kinds);
            for pair in &pairing.pairs {
                self.enter(pair.map(Some), is_union);
                found |= self.variant(*pair, &pairing.unpaired, kinds, is_union);
            }
            for side in [OLD, NEW] {
                for variant in &pairing.unpaired[side] {
                    found |= self.unpaired(variant, side, &sides[1 - side], kinds);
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

    fn enter(&mut self, pair: [Option<&Variant<'a>>; 2], is_union: bool) {
        let (arena, mut sides) = (&self.solver.arena, pair.into_iter().flatten().filter(|_| is_union));
        let named =
            sides.clone().find_map(|it| it.tag_label(arena)).or_else(|| sides.find_map(|it| it.key_label(arena)));
        let frame = self.frame();
        frame.branches = pair.map(|variant| variant.map(|variant| variant.branches.clone()));
        frame.variant = named;
        frame.siblings = Default::default();
    }

    fn leave(&mut self) {
        self.enter([Some(&Variant::default()); 2], false);
    }

    /// Compares two variants once, however many places use them. That also ends recursion.
    fn variant(
        &mut self,
        pair: [&Variant<'a>; 2],
        unpaired: &[Vec<&Variant<'a>>; 2],
        kinds: Kinds,
        is_union: bool,
    ) -> Found {
        if is_union {
            self.annotations(pair.map(|variant| variant.branches.clone()));
        }
        if !kinds.meets(Kinds::ARRAY | Kinds::OBJECT) {
            return self.limits(pair, kinds);
        }
        let written =
            |variant: &Variant<'a>| variant.ids().filter(|id| self.solver.arena.origin(*id).is_some()).collect();
        let key = (pair.map(written), kinds);
        if let Some(visit) = self.visits.get(&key) {
            return *visit;
        }
        let (depth, masked, first_leaning) = (self.trail.len(), self.masked, self.leaning.len());
        self.visits.insert(key.clone(), Found { leans_on: depth, ..Found::NOTHING });
        let mut found = if kinds == Kinds::ARRAY { self.array(pair) } else { self.object(pair, unpaired) };
        found |= self.limits(pair, kinds);

        self.leaning.push(key.clone());
        self.visits.insert(key, found);
        if found.leans_on >= depth {
            found.leans_on = usize::MAX;
            for key in self.leaning.drain(first_leaning..) {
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

    fn unpaired(&mut self, variant: &Variant<'a>, side: usize, others: &[&Variant<'a>], kinds: Kinds) -> Found {
        let on_side = |at| (at == side).then_some(variant);
        self.enter([OLD, NEW].map(on_side), true);
        let effect = self.judge([Id::NEVER; 2], kinds);
        let is_covered = !matches!(effect, Some(Effect::Breaking(_)));
        let written = variant.branches.last().and_then(|id| self.solver.arena.source(*id));
        let sources =
            [OLD, NEW].map(|at| on_side(at).and(written).or_else(|| self.anchor(&self.trail.last()?.views[at])));
        let shown = [OLD, NEW].map(|at| on_side(at).and_then(|it| it.source(&self.solver.arena, "type")));
        let edit = if side == OLD { Edit::VariantRemoved } else { Edit::VariantAdded };
        if is_covered && side == OLD && self.flow == Flow::Input && kinds == Kinds::OBJECT {
            let lost = self.lost_arguments(variant, others);
            if lost.broke {
                return lost;
            }
        }
        self.report(Note::new(edit, sources).quoting(shown), effect)
    }

    /// A `oneOf` also rejects values that fit two branches.
    fn overlap(&mut self, sides: &[Vec<&Variant<'a>>; 2], kinds: Kinds) -> Found {
        let facets = sides.each_ref().map(|side| {
            let arena = &mut self.solver.arena;
            let each: Vec<Id> = side.iter().map(|variant| arena.add_all(&variant.ids().collect::<Vec<_>>())).collect();
            let any = arena.add(Node::AnyOf(each.into()));
            arena.add(Node::Not(any))
        });
        let receiver = if self.flow == Flow::Input { NEW } else { OLD };
        let proof = sides[receiver].iter().any(|it| it.exclusive).then(|| self.breaks(facets, kinds)).flatten();
        let sources = self.anchors();
        self.report(Note::new(Edit::Overlap, sources), proof.map(Effect::Breaking))
    }

    /// Asks about the place as a whole, for what its parts did not explain.
    fn whole(&mut self, kinds: Kinds, found: Found) -> Found {
        if found.broke || found.leans_on < self.trail.len() {
            return Found::NOTHING;
        }
        let facets = [Id::NEVER; 2];
        let effect =
            if found.changed { self.breaks(facets, kinds).map(Effect::Breaking) } else { self.judge(facets, kinds) };
        if effect.is_none() {
            return Found::NOTHING;
        }
        let sources = self.anchors();
        self.report(Note::new(Edit::Meaning, sources).quoting(sources), effect)
    }

    /// The schema object that gives a place its meaning, past any that only refer to it.
    fn anchor(&self, view: &[Id]) -> Option<&'a Value> {
        let arena = &self.solver.arena;
        let conjuncts = arena.conjuncts(view);
        let own = conjuncts.iter().filter(|id| !matches!(arena.node(**id), Node::All(_)));
        own.chain(&conjuncts).find_map(|id| arena.source(*id))
    }

    /// The anchor of each side of the place that is being compared.
    fn anchors(&mut self) -> [Option<&'a Value>; 2] {
        self.frame().views.clone().map(|view| self.anchor(&view))
    }
}
