//! Splits the search on a clause: the ways to satisfy a union, and the ways to fail a schema.

use std::borrow::Cow;

use serde_json::Value;

use super::state::{Clause, Fact, State};
use super::{Outcome, Solver, Truth};
use crate::base::json;
use crate::schema::format::are_zod_equivalents;
use crate::schema::node::{Atom, Id, Node, Reader, Term};
use crate::schema::ranges::Count;
use crate::schema::{Doubt, Kinds};

/// The alternatives of a split. A doubt means that the list may be incomplete.
#[derive(Default)]
pub struct Ways<'a> {
    pub each: Vec<Vec<Fact<'a>>>,
    pub doubt: Option<Doubt>,
}

impl<'a> Ways<'a> {
    pub fn add(&mut self, facts: impl IntoIterator<Item = Fact<'a>>) {
        self.each.extend(facts.into_iter().map(|fact| vec![fact]));
    }
}

impl<'a> Solver<'a> {
    /// What the question added comes first, so that the value fails for that reason and no other.
    /// Then come the clauses whose alternatives die soonest.
    pub(super) fn split_order(&self, clause: Clause) -> u8 {
        let Clause::Term(term) = clause else {
            return 4;
        };
        match self.arena.node(term.id) {
            _ if self.arena.origin(term.id).is_none() => 0,
            Node::All(_) => 1,
            Node::Atom(_) => 3,
            _ if term.holds => 2,
            _ => 4,
        }
    }

    pub(super) fn violated_clause(&mut self, state: &State<'a>, value: &Value) -> Option<usize> {
        let mut order: Vec<usize> = (0..state.clauses.len()).collect();
        order.sort_by_key(|index| self.split_order(state.clauses[*index]));
        let is_listed_string = state.kinds == Kinds::STRING && state.is_finite();
        order.into_iter().find(|index| match state.clauses[*index] {
            Clause::Term(mut term) => {
                if is_listed_string {
                    term.role = Reader::Formal;
                }
                self.evaluate(term, value) != Truth::Yes
            }
            Clause::Matches(term, count) => self.has_wrong_matches(state, value, term, count),
        })
    }

    pub(super) fn split(&mut self, mut state: State<'a>, index: usize, model: &Outcome) -> Outcome {
        let value = if let Outcome::Found(sample) = model {
            Some(&sample.value)
        } else {
            None
        };
        let term = match state.clauses[index] {
            Clause::Term(term) => term,
            Clause::Matches(..) if state.is_finite() => {
                return model.clone().doubted(Some(Doubt::Unconfirmed));
            }
            Clause::Matches(term, count) => {
                let ways = self.ways_to_match(&state, value, term, count);
                return self.try_ways(&state, ways);
            }
        };
        let Node::Atom(atom) = self.arena.node(term.id).clone() else {
            state.clauses.remove(index);
            return self.split_operator(&state, term);
        };
        if !atom.kinds.meets(state.kinds) || state.is_finite() {
            // Listed values that satisfy the atom are already ruled out, so this one is undecided.
            if let Some(doubt) = value.and_then(|value| self.evaluate(term, value).doubt()) {
                state.add_doubt(doubt);
            }
            state.clauses.remove(index);
            return self.search(state);
        }
        let ways = self.ways_to_fail(&state, term, &atom);
        // Which keys a caller may send depends on the branch, so the caller's unions are settled first.
        match state.clauses.iter().position(Clause::is_callers) {
            Some(union) if state.kinds == Kinds::OBJECT && !ways.each.is_empty() => {
                self.split(state, union, model)
            }
            _ => {
                state.clauses.remove(index);
                self.try_ways(&state, ways)
            }
        }
    }

    fn try_ways(&mut self, state: &State<'a>, ways: Ways<'a>) -> Outcome {
        let best = self.first_of(ways.each, |solver, facts| solver.try_facts(state, facts));
        ways.doubt
            .map_or(best.clone(), |doubt| best.or(Outcome::Unknown(doubt)))
    }

    fn try_facts(&mut self, state: &State<'a>, facts: Vec<Fact<'a>>) -> Outcome {
        self.spend(state.size());
        state
            .with(&self.arena, facts)
            .map_or(Outcome::Empty, |next| self.search(next))
    }

    fn try_terms(&mut self, state: &State<'a>, terms: Vec<Term>) -> Outcome {
        if terms
            .iter()
            .any(|term| state.contradicts(&self.arena, *term))
        {
            return Outcome::Empty;
        }
        self.try_facts(state, terms.into_iter().map(Fact::Term).collect())
    }

    fn split_operator(&mut self, state: &State<'a>, term: Term) -> Outcome {
        let formal = Reader::Formal;
        match self.arena.node(term.id).clone() {
            Node::OneOf(ids) if term.holds => self.first_of(0..ids.len(), |solver, chosen| {
                let Some(state) = solver.admitting(state, term.about(ids[chosen])) else {
                    return Outcome::Empty;
                };
                let others = ids.iter().enumerate().filter(|(index, _)| *index != chosen);
                solver.try_terms(&state, others.map(|(_, id)| id.fails(formal)).collect())
            }),
            Node::OneOf(ids) => {
                let none = self.try_terms(state, ids.iter().map(|id| term.about(*id)).collect());
                if none.is_certain() {
                    return none;
                }
                let possible: Vec<Term> = ids
                    .iter()
                    .map(|id| id.holds(formal))
                    .filter(|term| self.admitting(state, *term).is_some())
                    .collect();
                let pairs = (0..possible.len())
                    .flat_map(|second| (0..second).map(move |first| (first, second)));
                none.or(self.first_of(pairs, |solver, (a, b)| {
                    solver.try_terms(state, vec![possible[a], possible[b]])
                }))
            }
            Node::If {
                condition,
                then,
                otherwise,
            } => {
                let cases = [
                    [condition.fails(formal), term.about(otherwise)],
                    [condition.holds(formal), term.about(then)],
                ];
                self.first_of(cases, |solver, terms| solver.try_terms(state, terms.into()))
            }
            other => self.first_of(other.operands(), |solver, id| {
                solver.try_terms(state, vec![term.about(id)])
            }),
        }
    }

    /// The state with `term` added, unless their plain constraints already clash.
    fn admitting(&mut self, state: &State<'a>, term: Term) -> Option<State<'a>> {
        if state.contradicts(&self.arena, term) || self.has_other_tag(state, term.id) {
            return None;
        }
        self.spend(state.size());
        state
            .with(&self.arena, vec![Fact::Term(term)])
            .filter(|next| !self.model(next).is_empty())
    }

    /// Tells the branches of a tagged union apart without building a value for each.
    fn has_other_tag(&self, state: &State<'a>, branch: Id) -> bool {
        let listed = |id: Id| {
            self.arena
                .atom(self.arena.class(id))
                .and_then(|atom| atom.values.as_ref())
        };
        let differ = |a: Id, b: Id| {
            listed(a)
                .zip(listed(b))
                .is_some_and(|(a, b)| !a.keys().any(|it| b.contains_key(it)))
        };
        let Some(branch_atom) = self.arena.atom(self.arena.class(branch)) else {
            return false;
        };
        state.atoms.iter().any(|(term, atom)| {
            let mut tags = branch_atom.required_by(Reader::Stated).filter_map(|key| {
                atom.properties
                    .get(key)
                    .zip(branch_atom.properties.get(key))
            });
            differ(term.id, branch)
                || (state.kinds == Kinds::OBJECT && tags.any(|(a, b)| differ(*a, *b)))
        })
    }

    fn ways_to_fail(&mut self, state: &State<'a>, term: Term, atom: &Atom<'a>) -> Ways<'a> {
        let mut ways = Ways::default();
        if let Some(values) = &atom.values {
            if state.kinds.meets(Kinds::OBJECT | Kinds::ARRAY) {
                self.spend(values.len());
                let same_kind = values
                    .values()
                    .filter(|value| Kinds::of(value) == state.kinds);
                ways.each.push(
                    same_kind
                        .map(|value| Fact::Term(self.exactly(value).fails(Reader::Formal)))
                        .collect(),
                );
            } else {
                ways.add([Fact::NotListed(values.clone())]);
            }
        }
        match state.kinds {
            Kinds::STRING => {
                ways.add(atom.length.complement().map(Fact::Size));
                if let Some(pattern) = &atom.pattern {
                    // A pattern only spells its format out if the other side has none, or the same generator's.
                    let mut others = state
                        .atoms
                        .iter()
                        .filter_map(|(_, atom)| atom.pattern.as_ref());
                    let is_new =
                        others.all(|other| are_zod_equivalents(other.source(), pattern.source()));
                    let excuse = (is_new && term.role.is_lenient())
                        .then(|| self.arena.spelled_format(atom))
                        .flatten();
                    let excuse = excuse.map(|format| Fact::Mismatch(format.pattern()));
                    let (length, rest) = pattern
                        .without_length()
                        .unwrap_or((Count::default(), pattern.clone()));
                    for fact in length
                        .complement()
                        .map(Fact::Size)
                        .chain([Fact::Mismatch(rest)])
                    {
                        ways.each
                            .push([fact].into_iter().chain(excuse.clone()).collect());
                    }
                }
                ways.add(atom.format.map(|format| Fact::Mismatch(format.pattern())));
            }
            Kinds::ARRAY => self.ways_to_fail_array(state, term, atom, &mut ways),
            Kinds::OBJECT => self.ways_to_fail_object(state, term, atom, &mut ways),
            _ => {
                if let Some(bound) = &atom.maximum {
                    ways.add([Fact::Minimum(bound.complement())]);
                }
                if let Some(bound) = &atom.minimum {
                    ways.add([Fact::Maximum(bound.complement())]);
                }
                ways.add(atom.multiple_of.clone().map(Fact::NotMultipleOf));
            }
        }
        ways
    }

    /// A schema for one array or object, spelled with keywords that can each be failed.
    fn exactly(&mut self, value: &Value) -> Id {
        let identity = vec![String::new(), crate::base::json::identity(value)];
        if let Some(id) = self.exclusions.get(&identity) {
            return *id;
        }
        let mut atom = Atom::of(Kinds::of(value));
        let mut member = |value: &Value| {
            self.arena
                .add_atom(Atom::listing([Cow::Owned(value.clone())]))
        };
        for item in json::items(value) {
            atom.prefix.push(member(item));
        }
        for (key, value) in json::members(value) {
            atom = atom
                .with_property(key.clone().into(), member(value))
                .requiring(key.clone().into());
        }
        atom.item_count = Count {
            min: atom.prefix.len() as u64,
            max: atom.prefix.len() as u64,
        };
        atom.key_count = Count::at_most(atom.properties.len() as u64);
        let id = self.arena.add_atom(atom);
        self.exclusions.insert(identity, id);
        id
    }
}
