//! Accounts for every field of the old schema, wherever it is declared.
//!
//! A removed field may change no accepted value, so the solver cannot be relied on to notice it. This pass trusts the
//! walk only where the walk recorded that it looked.

use foldhash::HashSet;

use super::limits::tuple_end;
use super::record::Note;
use super::shape::{Variant, variants};
use super::state::{EditCoverage, NEW, OLD, Walk};
use crate::base::ordered::{OrderedMap, OrderedSet};
use crate::schema::node::{Arena, Atom, Id, Key, Node};
use crate::schema::{Doubt, Effect, Kinds, Proof, SchemaEdit, Step};

/// Nodes and keys to look at, for each node of the two schemas.
const WORK_PER_NODE: usize = 200;

/// The schemas that may apply at one place, on each side.
struct FieldPlace {
    schemas: [Vec<Id>; 2],
    parent: Option<(usize, Step)>,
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
            fields(arena, atom)
                .for_each(|(key, field)| declaring.entry(key).or_default().push((id, field)));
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

    /// The keys of an old atom that are gone, or `None` if each is somewhere but no one schema has them all.
    fn lost(&self, id: Id, old: &'s Atom<'a>) -> Option<Vec<&'s Key<'a>>> {
        let arena = self.arena;
        let tags = |id: Id| {
            Variant {
                atoms: Vec::from_iter(arena.atom(id).map(|it| (id, it.clone()))),
                ..Variant::default()
            }
            .tags(arena)
        };
        let own = tags(id);
        let holders = |key: &Key<'a>| -> Vec<Id> {
            let all = self
                .declaring
                .get(key)
                .into_iter()
                .flatten()
                .map(|(holder, _)| *holder);
            all.filter(|holder| !tags(*holder).clash(&own)).collect()
        };
        let is_certain = |key: &Key<'a>| {
            self.certain.iter().any(|it| {
                it.properties
                    .get(key)
                    .is_some_and(|it| !arena.is_never(*it))
            })
        };
        let open: Vec<_> = fields(arena, old)
            .filter(|(key, _)| !is_certain(key))
            .map(|(key, _)| (key, holders(key)))
            .collect();
        let gone: Vec<_> = open
            .iter()
            .filter(|(_, holders)| holders.is_empty())
            .map(|(key, _)| *key)
            .collect();
        let has_all = |holder: &Id| open.iter().all(|(_, holders)| holders.contains(holder));
        (!gone.is_empty()
            || open
                .first()
                .is_none_or(|(_, holders)| holders.iter().any(has_all)))
        .then_some(gone)
    }

    /// The schemas inside an old atom that have no name, each with those that may continue it.
    fn unnamed(&self, old: &Atom<'a>) -> Vec<(Step, Id, Vec<Id>)> {
        let length = self
            .certain
            .iter()
            .map(|it| it.item_count.and(tuple_end(it)).max)
            .min()
            .unwrap_or(u64::MAX);
        let each = |pick: &dyn Fn(&Atom<'a>) -> Vec<Id>| {
            self.atoms
                .iter()
                .flat_map(|atom| pick(atom))
                .collect::<Vec<_>>()
        };
        let contained = |atom: &Atom<'a>| atom.contains.map(|(id, _)| id);
        let from = |start: usize| {
            each(&|it| {
                it.prefix
                    .iter()
                    .skip(start)
                    .copied()
                    .chain([it.items])
                    .chain(contained(it))
                    .collect()
            })
        };
        let mut inner = Vec::new();
        for (index, id) in old
            .prefix
            .iter()
            .enumerate()
            .take_while(|(index, _)| (*index as u64) < length)
        {
            inner.push((
                Step::Index(index),
                *id,
                each(&|it| [it.item(index)].into_iter().chain(contained(it)).collect()),
            ));
        }
        inner.extend(
            ((old.prefix.len() as u64) < length)
                .then(|| (Step::Items, old.items, from(old.prefix.len()))),
        );
        inner.extend(contained(old).map(|id| (Step::Items, id, from(0))));
        let extras = || {
            each(&|it| {
                it.pattern_properties
                    .iter()
                    .map(|(_, id)| *id)
                    .chain(it.additional)
                    .collect()
            })
        };
        inner.extend(
            old.pattern_properties
                .iter()
                .map(|(it, id)| (Step::Matching(it.source().into()), *id, extras())),
        );
        inner.extend(old.additional.map(|id| (Step::Extras, id, extras())));
        inner
    }
}

impl Walk<'_> {
    pub(super) fn lost_fields(&mut self, roots: [Id; 2]) {
        let arena = &self.solver.arena;
        let reported: HashSet<_> = self
            .record
            .breaks()
            .map(|it| (it.route.clone(), it.edit.clone()))
            .collect();
        let mut places = vec![FieldPlace {
            schemas: roots.map(|root| vec![root]),
            parent: None,
        }];
        let (mut seen, mut losses) = (HashSet::default(), Vec::new());
        let mut work = 100_000 + WORK_PER_NODE * arena.nodes.len();
        for index in 0.. {
            let Some(FieldPlace {
                schemas: [old, new],
                ..
            }) = places.get(index)
            else {
                break;
            };
            let (new_side, nodes) = (NewSide::of(arena, new), describing(arena, old));
            let nodes: Vec<Id> = nodes
                .into_iter()
                .filter(|id| !new_side.classes.contains(&arena.class(*id)))
                .collect();
            let holds_fields = |it: &Variant<'_>| it.kinds.meets(Kinds::OBJECT | Kinds::ARRAY);
            if nodes.is_empty()
                || !new
                    .iter()
                    .any(|id| variants(arena, &[*id]).iter().any(holds_fields))
            {
                continue;
            }
            let Some(left) =
                work.checked_sub(nodes.len() + new_side.classes.len() + new_side.declaring.len())
            else {
                losses.push((
                    index,
                    None,
                    SchemaEdit::Unpaired,
                    Proof::Unproven(Doubt::NotWalked),
                ));
                break;
            };
            work = left;
            let mut inner = OrderedMap::<Step, [OrderedSet<Id>; 2]>::default();
            let mut enter = |step: Step, old: Id, new: Vec<Id>| {
                let [olds, news] = inner.entry(step).or_default();
                olds.insert(old);
                news.extend(if new.is_empty() { vec![Id::ANY] } else { new });
            };
            for id in nodes {
                let coverage = new
                    .iter()
                    .filter_map(|new| self.covered.get(&(id, *new)))
                    .min()
                    .copied();
                let atom = match arena.node(id) {
                    Node::Opaque(doubt, _) if doubt.hides_fields() => {
                        let keyword = arena
                            .origin(id)
                            .and_then(|it| it.keyword)
                            .unwrap_or_default();
                        losses.push((
                            index,
                            Some((id, None)),
                            SchemaEdit::Rule(keyword),
                            Proof::Unproven(doubt.clone()),
                        ));
                        continue;
                    }
                    Node::Atom(atom) if coverage != Some(EditCoverage::Settled) => atom,
                    _ => continue,
                };
                match if coverage.is_some() {
                    Some(Vec::new())
                } else {
                    new_side.lost(id, atom)
                } {
                    None => losses.push((
                        index,
                        Some((id, None)),
                        SchemaEdit::Unpaired,
                        Proof::Unproven(Doubt::NotWalked),
                    )),
                    Some(keys) => losses.extend(keys.into_iter().map(|key| {
                        (
                            index,
                            Some((atom.properties[key], Some(key.clone()))),
                            SchemaEdit::FieldRemoved,
                            Proof::Rule,
                        )
                    })),
                }
                for (key, field) in fields(arena, atom) {
                    let kept = new_side
                        .declaring
                        .get(key)
                        .map(|all| all.iter().map(|(_, field)| *field).collect());
                    if let Some(new) = self.successors.get(&field).cloned().or(kept) {
                        enter(Step::Property(key.to_string()), field, new);
                    }
                }
                new_side
                    .unnamed(atom)
                    .into_iter()
                    .filter(|it| it.1 != Id::ANY)
                    .for_each(|(step, old, new)| enter(step, old, new));
            }
            for (step, schemas) in inner {
                let schemas = schemas.map(Vec::from_iter);
                if !arena.are_alike(&schemas[OLD], &schemas[NEW]) && seen.insert(schemas.clone()) {
                    places.push(FieldPlace {
                        schemas,
                        parent: Some((index, step)),
                    });
                }
            }
        }

        for (index, subject, edit, proof) in losses {
            let back = std::iter::successors(places[index].parent.as_ref(), |(parent, _)| {
                places[*parent].parent.as_ref()
            });
            let mut route: Vec<Step> = back.map(|(_, step)| step.clone()).collect();
            route.reverse();
            let deprecation = subject
                .as_ref()
                .filter(|(_, key)| key.is_some())
                .and_then(|(id, _)| self.deprecation_of(&[*id]));
            let (old, key) = subject.map_or((None, None), |(id, key)| (arena.source(id), key));
            let whole_route = route
                .iter()
                .cloned()
                .chain(key.iter().map(|it| Step::Property(it.to_string())))
                .collect();
            if !reported.contains(&(whole_route, edit.clone())) {
                let note = Note::new(edit, [old, self.anchor(&places[index].schemas[NEW])]);
                let note = match key {
                    Some(key) => note.at(&key).quoting([old, None]).announced_by(deprecation),
                    None => note,
                };
                self.record
                    .add(note, Effect::Breaking(proof), [route.clone(), route], None);
            }
        }
    }
}
