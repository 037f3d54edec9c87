//! Accounts for every field of the old schema, wherever it is declared.
//!
//! A removed field may change no accepted value, so the solver cannot be relied on to notice it. This pass trusts the
//! walk only where the walk recorded that it looked.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::limits::max_items;
use super::record::Note;
use super::shape::{Tags, Variant, variants};
use super::state::{EditCoverage, Walk};
use crate::base::before_after::BeforeAfter;
use crate::base::ordered::{OrderedMap, OrderedSet};

use crate::schema::node::{Arena, Atom, Id, Key, Node};
use crate::schema::{Doubt, Effect, Kinds, Proof, SchemaEdit, Step};

/// Nodes and keys to look at, for each node of the two schemas.
const WORK_PER_NODE: usize = 200;

/// The schemas that may apply at one place, on each side.
struct FieldPlace {
    schemas: BeforeAfter<Vec<Id>>,
    parent: Option<(usize, Step)>,
}

/// What is gone from a place, or cannot be shown to be still there.
enum Unaccounted<'a> {
    Field {
        key: Key<'a>,
        schema: Id,
    },
    /// Each field of this atom is somewhere, but no one schema has them all.
    Scattered(Id),
    /// This node may declare fields that cannot be seen.
    Hidden(Id, Doubt),
    OutOfWork,
}

/// The schemas one step inside a place.
#[derive(Default)]
struct Inside(OrderedMap<Step, BeforeAfter<OrderedSet<Id>>>);

impl Inside {
    fn add(&mut self, step: Step, old: Id, new: &[Id]) {
        let schemas = self.0.entry(step).or_default();
        schemas.before.insert(old);
        schemas.after.extend(new);
        if new.is_empty() {
            schemas.after.insert(Id::ANY);
        }
    }
}

/// The nodes that describe the same value in some branch. A condition or a negation only tests it.
fn describing(arena: &Arena<'_>, schemas: &[Id]) -> Vec<Id> {
    arena.reach(schemas, |node| match node {
        Node::If {
            then, otherwise, ..
        } => vec![*then, *otherwise],
        Node::Not(_) => Vec::new(),
        Node::Opaque(_, inner) => inner.to_vec(),
        other => other.operands(),
    })
}

fn fields<'s, 'a>(
    arena: &'s Arena<'a>,
    atom: &'s Atom<'a>,
) -> impl Iterator<Item = (&'s Key<'a>, Id)> {
    atom.properties
        .iter()
        .filter(|(_, id)| !arena.is_never(**id))
        .map(|(key, id)| (key, *id))
}

/// The new side of a place.
struct NewSide<'s, 'a> {
    arena: &'s Arena<'a>,
    atoms: Vec<&'s Atom<'a>>,
    /// The atoms that apply in every branch.
    certain: Vec<&'s Atom<'a>>,
    /// For each key, every atom that declares it, with the field's schema there.
    declaring: OrderedMap<&'s Key<'a>, Vec<(Id, Id)>>,
    classes: HashSet<Id>,
}

impl<'s, 'a> NewSide<'s, 'a> {
    fn of(arena: &'s Arena<'a>, schemas: &[Id]) -> Self {
        let nodes = describing(arena, schemas);
        let atoms = |ids: &[Id]| {
            ids.iter()
                .filter_map(|id| Some(&**arena.atom(*id)?))
                .collect()
        };
        let mut declaring = OrderedMap::<_, Vec<_>>::default();
        for (id, atom) in nodes.iter().filter_map(|id| Some((*id, arena.atom(*id)?))) {
            for (key, field) in fields(arena, atom) {
                declaring.entry(key).or_default().push((id, field));
            }
        }
        let classes = nodes.iter().map(|id| arena.class(*id)).collect();
        Self {
            arena,
            atoms: atoms(&nodes),
            certain: atoms(&arena.conjuncts(schemas)),
            declaring,
            classes,
        }
    }

    /// The fields of an old atom that no schema with compatible tags declares any more.
    fn losses(&self, id: Id, old: &'s Atom<'a>) -> Vec<Unaccounted<'a>> {
        let old_tags = tags(self.arena, id);
        let mut losses = Vec::new();
        let mut holders_by_field = Vec::new();
        for (key, schema) in fields(self.arena, old) {
            if self.is_certain(key) {
                continue;
            }
            let declaring = self.declaring.get(key).into_iter().flatten();
            let mut holders: Vec<Id> = declaring.map(|(holder, _)| *holder).collect();
            holders.retain(|holder| !tags(self.arena, *holder).clash(&old_tags));
            if holders.is_empty() {
                let key = key.clone();
                losses.push(Unaccounted::Field { key, schema });
            }
            holders_by_field.push(holders);
        }
        let has_all = |holder| holders_by_field.iter().all(|it| it.contains(holder));
        if losses.is_empty()
            && let Some(candidates) = holders_by_field.first()
            && !candidates.iter().any(has_all)
        {
            losses.push(Unaccounted::Scattered(id));
        }
        losses
    }

    fn is_certain(&self, key: &Key<'a>) -> bool {
        let mut schemas = self.certain.iter().filter_map(|it| it.properties.get(key));
        schemas.any(|id| !self.arena.is_never(*id))
    }

    /// Pairs the items and the other keys of an old atom with the schemas that may continue them.
    fn add_unnamed(&self, old: &Atom<'a>, inside: &mut Inside) {
        let mut add = |step, old, new: Vec<Id>| {
            if old != Id::ANY {
                inside.add(step, old, &new);
            }
        };
        // Items past the end of the new array belong to the change of length.
        let lengths = self.certain.iter().map(|it| max_items(it));
        let length = lengths.min().unwrap_or(u64::MAX);
        for (index, id) in old.prefix.iter().enumerate() {
            if (index as u64) < length {
                add(Step::Index(index), *id, self.items_at(index));
            }
        }
        if (old.prefix.len() as u64) < length {
            add(Step::Items, old.items, self.items_from(old.prefix.len()));
        }
        if let Some((id, _)) = old.contains {
            add(Step::Items, id, self.items_from(0));
        }
        for (pattern, id) in &old.pattern_properties {
            add(Step::Matching(pattern.source().into()), *id, self.extras());
        }
        if let Some(id) = old.additional {
            add(Step::Extras, id, self.extras());
        }
    }

    fn items_at(&self, index: usize) -> Vec<Id> {
        let mut schemas = Vec::new();
        for atom in &self.atoms {
            schemas.push(atom.item(index));
            schemas.extend(atom.contains.map(|(id, _)| id));
        }
        schemas
    }

    fn items_from(&self, start: usize) -> Vec<Id> {
        let mut schemas = Vec::new();
        for atom in &self.atoms {
            schemas.extend(atom.prefix.iter().skip(start));
            schemas.push(atom.items);
            schemas.extend(atom.contains.map(|(id, _)| id));
        }
        schemas
    }

    fn extras(&self) -> Vec<Id> {
        let mut schemas = Vec::new();
        for atom in &self.atoms {
            schemas.extend(atom.pattern_properties.iter().map(|(_, id)| *id));
            schemas.extend(atom.additional);
        }
        schemas
    }
}

fn tags<'a>(arena: &Arena<'a>, id: Id) -> Tags<'a> {
    let alone = Variant {
        atoms: Vec::from_iter(arena.atom(id).map(|it| (id, it.clone()))),
        ..Variant::default()
    };
    alone.tags(arena)
}

fn may_hold_fields(arena: &Arena<'_>, schemas: &[Id]) -> bool {
    let mut all = schemas.iter().flat_map(|id| variants(arena, &[*id]));
    all.any(|it| it.kinds.meets(Kinds::OBJECT | Kinds::ARRAY))
}

fn route_to(places: &[FieldPlace], mut index: usize) -> Vec<Step> {
    let mut route = Vec::new();
    while let Some((parent, step)) = &places[index].parent {
        route.push(step.clone());
        index = *parent;
    }
    route.reverse();
    route
}

impl<'a> Walk<'a> {
    pub(super) fn lost_fields(&mut self, roots: BeforeAfter<Id>) {
        let breaks = self.record.breaks();
        let reported: HashSet<_> = breaks
            .map(|it| (it.route.clone(), it.edit.clone()))
            .collect();
        let mut places = vec![FieldPlace {
            schemas: roots.map(|root| vec![root]),
            parent: None,
        }];
        for (index, loss) in self.search(&mut places) {
            let route = route_to(&places, index);
            let mut whole_route = route.clone();
            if let Unaccounted::Field { key, .. } = &loss {
                whole_route.push(Step::Property(key.to_string()));
            }
            let (note, proof) = self.describe(loss, &places[index]);
            if !reported.contains(&(whole_route, note.edit.clone())) {
                let routes = BeforeAfter::same(route);
                self.record.add(note, Effect::Breaking(proof), routes, None);
            }
        }
    }

    /// Searches breadth first, and appends each place that it finds. A loss comes with the index of its place.
    fn search(&self, places: &mut Vec<FieldPlace>) -> Vec<(usize, Unaccounted<'a>)> {
        let arena = &self.solver.arena;
        let mut queue = VecDeque::from([0]);
        let mut seen = HashSet::default();
        let mut losses = Vec::new();
        let mut work_left = 100_000 + WORK_PER_NODE * arena.nodes.len();
        while let Some(index) = queue.pop_front() {
            let schemas = &places[index].schemas;
            let new_side = NewSide::of(arena, &schemas.after);
            let mut edited = describing(arena, &schemas.before);
            edited.retain(|id| !new_side.classes.contains(&arena.class(*id)));
            if edited.is_empty() || !may_hold_fields(arena, &schemas.after) {
                continue;
            }
            let work = edited.len() + new_side.classes.len() + new_side.declaring.len();
            if work > work_left {
                losses.push((index, Unaccounted::OutOfWork));
                break;
            }
            work_left -= work;

            let mut inside = Inside::default();
            for id in edited {
                let found = self.account_for(id, &schemas.after, &new_side, &mut inside);
                losses.extend(found.into_iter().map(|loss| (index, loss)));
            }
            for (step, schemas) in inside.0 {
                let schemas = schemas.map(Vec::from_iter);
                if !arena.are_alike(&schemas.before, &schemas.after) && seen.insert(schemas.clone())
                {
                    queue.push_back(places.len());
                    let parent = Some((index, step));
                    places.push(FieldPlace { schemas, parent });
                }
            }
        }
        losses
    }

    /// Returns what one old node has lost, and adds the schemas within it to `inside`.
    fn account_for<'s>(
        &'s self,
        id: Id,
        new: &[Id],
        new_side: &NewSide<'s, 'a>,
        inside: &mut Inside,
    ) -> Vec<Unaccounted<'a>> {
        let arena = &self.solver.arena;
        let coverage = new
            .iter()
            .filter_map(|it| self.covered.get(&(id, *it)))
            .min();
        let atom = match arena.node(id) {
            Node::Opaque(doubt, _) if doubt.hides_fields() => {
                return vec![Unaccounted::Hidden(id, doubt.clone())];
            }
            Node::Atom(atom) if coverage != Some(&EditCoverage::Settled) => atom,
            _ => return Vec::new(),
        };
        for (key, field) in fields(arena, atom) {
            let step = Step::Property(key.to_string());
            if let Some(renamed) = self.successors.get(&field) {
                inside.add(step, field, renamed);
            } else if let Some(declaring) = new_side.declaring.get(key) {
                let kept: Vec<Id> = declaring.iter().map(|(_, field)| *field).collect();
                inside.add(step, field, &kept);
            }
        }
        new_side.add_unnamed(atom, inside);
        match coverage {
            Some(_) => Vec::new(),
            None => new_side.losses(id, atom),
        }
    }

    fn describe(&self, loss: Unaccounted<'a>, place: &FieldPlace) -> (Note<'a>, Proof) {
        let arena = &self.solver.arena;
        let new = self.anchor(&place.schemas.after);
        let note = |edit, old| Note::new(edit, BeforeAfter::new(old, new));
        let not_walked = Proof::Unproven(Doubt::NotWalked);
        match loss {
            Unaccounted::Field { key, schema } => {
                let old = arena.source(schema);
                let removed = note(SchemaEdit::FieldRemoved, old)
                    .at(&key)
                    .quoting(BeforeAfter::new(old, None))
                    .announced_by(self.deprecation_of(&[schema]));
                (removed, Proof::Rule)
            }
            Unaccounted::Hidden(id, doubt) => {
                let edit = SchemaEdit::Rule(arena.keyword(id));
                (note(edit, arena.source(id)), Proof::Unproven(doubt))
            }
            Unaccounted::Scattered(id) => {
                (note(SchemaEdit::Unpaired, arena.source(id)), not_walked)
            }
            Unaccounted::OutOfWork => (note(SchemaEdit::Unpaired, None), not_walked),
        }
    }
}
