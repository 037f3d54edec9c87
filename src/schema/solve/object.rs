//! Builds objects, and lists the ways in which one can fail a schema.

use std::rc::Rc;

use super::clauses::Ways;
use super::keys::Declarations;
use super::naming::natural;
use super::state::{Fact, State};
use super::string::PLACEHOLDER;
use super::{Outcome, Sample, Solver, Truth, outcome::MAX_SAMPLE_SIZE, solver::Goal};
use crate::base::ordered::{OrderedMap, OrderedSet};
use crate::schema::Doubt;
use crate::schema::node::{Atom, Id, Key, Node, Reader, Term};

const MAX_INVENTED_KEYS: u64 = 2_000;

type Members<'a> = OrderedMap<Key<'a>, Rc<Sample>>;

impl<'a> State<'a> {
    pub(super) fn present_keys(&self) -> impl Iterator<Item = &Key<'a>> {
        self.facts.iter().filter_map(|fact| match fact {
            Fact::Present(key, _) => Some(key),
            _ => None,
        })
    }

    fn is_absent(&self, key: &str) -> bool {
        self.facts
            .iter()
            .any(|fact| matches!(fact, Fact::Absent(absent) if absent == key))
    }

    fn is_required(&self, key: &str) -> bool {
        let by = |term: &Term, defaulted: &bool| !(*defaulted && term.role.fills_defaults());
        self.atoms.iter().any(|(term, atom)| {
            atom.required
                .get(key)
                .is_some_and(|defaulted| by(term, defaulted))
        })
    }
}

impl<'a> Solver<'a> {
    /// What the value of `key` must satisfy. Doubt about the key becomes a term of the goal.
    fn member_goal(&mut self, state: &State<'a>, key: &str) -> Goal {
        let mut goal = Goal::new();
        let mut doubt = None;
        for (term, atom) in &state.atoms {
            match (
                self.name_accepts(atom.names, key),
                atom.schemas_for(key, term.role),
            ) {
                (Truth::No, _) => goal.push(Id::NEVER.holds(Reader::Formal)),
                (Truth::Unknown(cause), _) | (_, Err(cause)) => doubt = Some(cause),
                (Truth::Yes, Ok(ids)) => goal.extend(ids.into_iter().map(|id| term.about(id))),
            }
        }
        for fact in &state.facts {
            match fact {
                Fact::Present(present, term) if present == key => goal.push(*term),
                Fact::Absent(absent) if absent == key => goal.push(Id::NEVER.holds(Reader::Formal)),
                _ => {}
            }
        }
        let opaque = doubt.map(|doubt| self.arena.add(Node::Opaque(doubt, [].into())));
        goal.extend(opaque.map(|id| id.holds(Reader::Formal)));
        goal
    }

    pub(super) fn object(&mut self, state: &State<'a>) -> Outcome {
        let count = state.sizes(|atom| atom.key_count);
        let required = state
            .atoms
            .iter()
            .flat_map(|(term, atom)| atom.required_by(term.role));
        let listed = state
            .atoms
            .iter()
            .map(|(_, atom)| atom.required.len())
            .sum::<usize>();
        if !self.spend(listed * (1 + state.atoms.len() / 4)) {
            return Outcome::Unknown(Doubt::Budget);
        }
        let needed: OrderedSet<&Key<'a>> = required.chain(state.present_keys()).collect();
        let declared = Declarations::of(&self.arena, state);
        if count.is_empty()
            || needed.len() as u64 > count.max
            || !needed.iter().all(|key| declared.may_send(key))
        {
            return Outcome::Empty;
        }
        let goals: Vec<Goal> = needed
            .iter()
            .map(|key| self.member_goal(state, key))
            .collect();
        let mut members: Members<'a> = match self.solve_members(goals.iter().cloned()) {
            Ok(samples) => (needed.into_iter().zip(&goals).zip(samples))
                .map(|((key, goal), sample)| (key.clone(), self.suited_to(key, goal, sample)))
                .collect(),
            Err(outcome) => return outcome,
        };
        // A validator wants required keys even where they have a default.
        for key in state
            .atoms
            .iter()
            .flat_map(|(_, atom)| atom.required.keys())
        {
            if (members.len() as u64) < count.max && !state.is_absent(key) {
                self.add_member(state, key, &mut members);
            }
        }
        if (members.len() as u64) < count.min
            && let Err(outcome) = self.fill(state, &declared, count.min, &mut members)
        {
            return outcome;
        }
        self.spend(
            members
                .values()
                .map(|member| member.size as usize)
                .sum::<usize>()
                .min(MAX_SAMPLE_SIZE as usize)
                * 2,
        );
        Outcome::holding(members.values(), || {
            members
                .iter()
                .map(|(key, it)| (key.to_string(), it.value.clone()))
                .collect()
        })
    }

    /// A value that fits the key's name, if that answers the goal as well.
    fn suited_to(&mut self, key: &str, goal: &[Term], sample: Rc<Sample>) -> Rc<Sample> {
        let value = natural(key, &sample.value, PLACEHOLDER)
            .filter(|it| self.evaluate_all(goal, it) == Truth::Yes);
        value.map_or(sample.clone(), |value| {
            Rc::new(Sample {
                value,
                doubt: sample.doubt.clone(),
                ..*sample
            })
        })
    }

    /// Adds `key` if it can have a value. Returns the outcome of looking for one.
    fn add_member(
        &mut self,
        state: &State<'a>,
        key: &Key<'a>,
        members: &mut Members<'a>,
    ) -> Outcome {
        if members.contains_key(key) {
            return Outcome::Empty;
        }
        let goal = self.member_goal(state, key);
        let outcome = self.solve(goal);
        if let Outcome::Found(sample) = &outcome {
            members.insert(key.clone(), sample.clone());
        }
        outcome
    }

    /// Adds keys up to `minProperties`: declared ones, then invented ones, then those that other schemas name.
    fn fill(
        &mut self,
        state: &State<'a>,
        declared: &Declarations<'a>,
        wanted: u64,
        members: &mut Members<'a>,
    ) -> Result<(), Outcome> {
        let mut keys = self.keys(state, declared.may_send_extras());
        let is_own = |key: &Key<'a>| state.atoms.iter().any(|(_, atom)| atom.declares(key));
        let (own, others): (Vec<_>, Vec<_>) = keys.named.iter().cloned().partition(is_own);
        let mut doubt = None;
        let mut add = |solver: &mut Self, key: &Key<'a>, members: &mut Members<'a>| {
            if members.len() as u64 >= wanted || !declared.may_send(key) {
                return false;
            }
            match solver.add_member(state, key, members) {
                Outcome::Found(_) => return true,
                Outcome::Unknown(cause) => doubt = Some(cause),
                Outcome::Empty => {}
            }
            false
        };
        for key in &own {
            add(self, key, members);
        }
        for region in 0..keys.regions.len() {
            while (members.len() as u64) < wanted
                && let Some(key) = self.fresh_key(&mut keys, region)
                && add(self, &key, members)
            {
                if wanted > MAX_INVENTED_KEYS {
                    return Err(Outcome::Unknown(Doubt::TooLarge));
                }
            }
        }
        for key in &others {
            add(self, key, members);
        }
        if members.len() as u64 >= wanted {
            Ok(())
        } else {
            Err(doubt
                .or(keys.doubt)
                .map_or(Outcome::Empty, Outcome::Unknown))
        }
    }

    pub(super) fn ways_to_fail_object(
        &mut self,
        state: &State<'a>,
        term: Term,
        atom: &Atom<'a>,
        ways: &mut Ways<'a>,
    ) {
        let declared = Declarations::of(&self.arena, state);
        self.spend(atom.required.len() + atom.properties.len());
        ways.add(
            atom.required_by(term.role)
                .filter(|key| !state.is_required(key))
                .cloned()
                .map(Fact::Absent),
        );

        let additional = atom
            .additional
            .filter(|id| term.role != Reader::Client || *id != Id::NEVER)
            .unwrap_or_default();
        let limits_extras = !self.arena.classes_of([additional, atom.names]).is_empty()
            || !atom.pattern_properties.is_empty();
        let mut candidates: Vec<Key<'a>> = atom.properties.keys().cloned().collect();
        if limits_extras {
            let mut keys = self.keys(state, declared.may_send_extras());
            for region in 0..keys.regions.len() {
                self.fresh_key(&mut keys, region);
            }
            candidates = keys.named.into_iter().collect();
            ways.doubt = keys.doubt;
        }
        // Failing at a key that is there anyway keeps the value small.
        candidates.sort_by_cached_key(|key| !state.is_required(key));
        for key in candidates {
            let may_fail = match term.role {
                Reader::Server if atom.properties.contains_key(&key) => {
                    declared.describes(&self.arena, &key)
                }
                Reader::Server => declared.admits(&key),
                _ => declared.may_send(&key),
            };
            if may_fail {
                self.ways_to_fail_at(state, term, atom, key, ways);
            }
        }
        ways.add(atom.key_count.complement().map(Fact::Size));
    }

    fn ways_to_fail_at(
        &mut self,
        state: &State<'a>,
        term: Term,
        atom: &Atom<'a>,
        key: Key<'a>,
        ways: &mut Ways<'a>,
    ) {
        let schemas = match (
            self.name_accepts(atom.names, &key),
            atom.schemas_for(&key, term.role),
        ) {
            (Truth::No, _) => vec![Id::NEVER],
            (Truth::Yes, Ok(schemas)) => schemas,
            (Truth::Unknown(doubt), _) | (_, Err(doubt)) => {
                ways.doubt = Some(doubt);
                return;
            }
        };
        let goal = self.member_goal(state, &key);
        for fails in schemas.into_iter().map(|id| term.about(id)) {
            let is_kept = goal
                .iter()
                .any(|own| own.holds && self.arena.class(own.id) == self.arena.class(fails.id));
            if !is_kept && !self.solve([goal.as_slice(), &[fails]].concat()).is_empty() {
                ways.add([Fact::Present(key.clone(), fails)]);
            }
        }
    }
}
