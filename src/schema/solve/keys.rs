//! Which keys an object may be given: the named ones, and stand-ins for all others.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;

use super::state::{Clause, State};
use super::{Outcome, Solver, solver::Goal};
use crate::base::ordered::{OrderedMap, OrderedSet};
use crate::schema::node::{Arena, Atom, Id, Key, Node, Reader};
use crate::schema::{Doubt, Kinds};

/// Each pattern and `propertyNames` doubles the kinds of unnamed key.
const MAX_REGIONS: usize = 64;

/// What the old schema tells callers about an object's keys.
pub struct Declarations<'a> {
    /// The atoms of the branch taken.
    chosen: Vec<Rc<Atom<'a>>>,
    /// The atoms of every branch.
    anywhere: Vec<Rc<Atom<'a>>>,
    /// Whether a branch has yet to be taken, and may declare more.
    undecided: bool,
    /// Whether a reference that cannot be followed may declare any key.
    is_partial: bool,
}

impl<'a> Declarations<'a> {
    pub fn of(arena: &Arena<'a>, state: &State<'a>) -> Self {
        let chosen = state
            .atoms
            .iter()
            .filter(|(term, _)| term.role == Reader::Caller)
            .map(|(_, atom)| atom.clone());
        let roots: Vec<Id> = state
            .assumed
            .iter()
            .filter(|it| it.role == Reader::Caller)
            .map(|term| term.id)
            .collect();
        let is_partial = roots
            .iter()
            .any(|id| matches!(arena.node(*id), Node::Opaque(doubt, _) if doubt.hides_fields()));
        Self {
            chosen: chosen.collect(),
            anywhere: arena.atoms_in_place(&roots),
            undecided: state.clauses.iter().any(Clause::is_callers),
            is_partial,
        }
    }

    fn is_free_form(&self) -> bool {
        self.is_partial || !self.chosen.iter().any(|atom| atom.has_properties)
    }

    fn relevant(&self) -> &[Rc<Atom<'a>>] {
        if self.undecided {
            &self.anywhere
        } else {
            &self.chosen
        }
    }

    fn invites(atom: &Atom<'a>, key: &str) -> bool {
        atom.declares(key)
            || atom
                .schemas_for(key, Reader::Formal)
                .map_or(true, |ids| ids.iter().any(|id| *id != Id::NEVER))
    }

    /// Whether a caller might send `key` at all.
    pub fn may_send(&self, key: &str) -> bool {
        self.is_free_form() || self.anywhere.iter().any(|atom| Self::invites(atom, key))
    }

    /// Whether a caller can count on `key` being let through.
    pub fn admits(&self, key: &str) -> bool {
        self.is_free_form() || self.relevant().iter().any(|atom| Self::invites(atom, key))
    }

    /// Whether a caller can count on the values that `key` takes. An untyped extra may get a type later.
    pub fn describes(&self, arena: &Arena<'a>, key: &str) -> bool {
        let is_type = |id: &Id| ![Id::ANY, Id::NEVER].contains(&arena.class(*id));
        let types = |atom: &Atom<'a>| {
            atom.schemas_for(key, Reader::Formal)
                .map_or(true, |ids| ids.iter().any(is_type))
        };
        self.is_free_form()
            || self
                .relevant()
                .iter()
                .any(|atom| atom.declares(key) || types(atom))
    }

    /// Whether any key without a declaration might be sent.
    pub fn may_send_extras(&self) -> bool {
        let invites = |atom: &Atom<'a>| atom.additional.is_some_and(|id| id != Id::NEVER);
        self.is_free_form()
            || self
                .anywhere
                .iter()
                .any(|atom| invites(atom) || !atom.pattern_properties.is_empty())
    }
}

/// Every distinction that a goal makes between keys.
pub struct Keys<'a> {
    pub named: OrderedSet<Key<'a>>,
    /// Goals for a key's text. All unnamed keys in one region are interchangeable.
    pub regions: Vec<Goal>,
    pub doubt: Option<Doubt>,
}

impl<'a> Solver<'a> {
    pub(super) fn keys(&mut self, state: &State<'a>, with_unnamed: bool) -> Keys<'a> {
        let mut roots: Vec<Id> = state.atoms.iter().map(|(term, _)| term.id).collect();
        roots.extend(state.assumed.iter().map(|term| term.id));
        let atoms = self.arena.atoms_in_place(&roots);
        let mut named: OrderedSet<Key<'a>> = atoms
            .iter()
            .flat_map(|atom| atom.declared())
            .cloned()
            .collect();
        named.extend(state.present_keys().cloned());
        let listed = atoms
            .iter()
            .flat_map(|atom| atom.values.iter().flat_map(|values| values.values()));
        named.extend(
            listed
                .filter_map(|value| value.as_object())
                .flatten()
                .map(|(key, _)| key.clone().into()),
        );
        self.spend(named.len());
        let mut keys = Keys {
            named,
            regions: Vec::new(),
            doubt: None,
        };
        if !with_unnamed {
            return keys;
        }

        let mut tests: OrderedSet<Id> = atoms
            .iter()
            .map(|atom| self.arena.class(atom.names))
            .collect();
        tests.shift_remove(&Id::ANY);
        let patterns = atoms
            .iter()
            .flat_map(|atom| &atom.pattern_properties)
            .map(|(it, _)| (it.source(), it));
        for pattern in patterns.collect::<OrderedMap<_, _>>().into_values() {
            tests.insert(self.arena.add_atom(Atom::matching(pattern.clone())));
        }
        // Its example makes the first stand-in read well.
        static TEXT: std::sync::LazyLock<Value> =
            std::sync::LazyLock::new(|| serde_json::json!({"example": "extra"}));
        let text = self.arena.add(Node::Atom(Rc::new(Atom::of(Kinds::STRING))));
        self.arena.origins[text.index()] = Some(crate::schema::node::NodeOrigin {
            schema: &TEXT,
            keyword: None,
        });

        keys.regions.push(vec![text.holds(Reader::Formal)]);
        for test in tests {
            let sides = [test.holds(Reader::Formal), test.fails(Reader::Formal)];
            let split = keys
                .regions
                .iter()
                .flat_map(|region| sides.map(|side| [region.as_slice(), &[side]].concat()));
            keys.regions = split
                .filter(|region| !self.solve(region.clone()).is_empty())
                .collect();
            if keys.regions.len() > MAX_REGIONS {
                keys.regions.truncate(MAX_REGIONS);
                keys.doubt = Some(Doubt::Budget);
            }
        }
        keys
    }

    /// A key of the region that has no name yet, and is then named.
    pub(super) fn fresh_key(&mut self, keys: &mut Keys<'a>, region: usize) -> Option<Key<'a>> {
        let taken: Vec<Value> = keys.named.iter().map(|key| Value::from(&**key)).collect();
        match self.solve_apart(&keys.regions[region], &taken.iter().collect::<Vec<_>>()) {
            Outcome::Empty => None,
            Outcome::Unknown(doubt) => {
                keys.doubt = Some(doubt);
                None
            }
            Outcome::Found(sample) => {
                keys.doubt = keys.doubt.take().or(sample.doubt.clone());
                let key: Key<'a> = Cow::Owned(sample.value.as_str()?.to_owned());
                keys.named.insert(key.clone()).then_some(key)
            }
        }
    }
}
