//! Builds arrays, and lists the ways in which one can fail a schema.

use std::rc::Rc;

use serde_json::Value;

use super::clauses::Ways;
use super::state::{Clause, Fact, State};
use super::{Outcome, Sample, Solver, Truth, outcome::MAX_SAMPLE_SIZE, solver::Goal};
use crate::base::json;
use crate::base::ordered::OrderedMap;
use crate::schema::Doubt;
use crate::schema::node::{Atom, Reader, Term};
use crate::schema::ranges::Count;

impl State<'_> {
    fn item_goal(&self, index: usize) -> Goal {
        let twin = self.facts.iter().find_map(|fact| match *fact {
            Fact::SameItems(a, b) if index == a || index == b => Some(a + b - index),
            _ => None,
        });
        let mut goal = Goal::new();
        for index in [index].into_iter().chain(twin) {
            goal.extend(
                self.atoms
                    .iter()
                    .map(|(term, atom)| term.about(atom.item(index))),
            );
            goal.extend(self.terms_at(index));
        }
        goal
    }

    fn terms_at(&self, index: usize) -> impl Iterator<Item = Term> {
        self.facts.iter().filter_map(move |fact| match *fact {
            Fact::Item(at, term) if at == index => Some(term),
            _ => None,
        })
    }

    /// How many items the facts speak of.
    fn used_items(&self) -> usize {
        let last = |fact: &Fact<'_>| match *fact {
            Fact::Item(index, _) | Fact::SameItems(_, index) => index + 1,
            _ => 0,
        };
        self.facts.iter().map(last).max().unwrap_or(0)
    }
}

impl<'a> Solver<'a> {
    pub(super) fn array(&mut self, state: &State<'a>) -> Outcome {
        let mut count = state
            .sizes(|atom| atom.item_count)
            .and(Count::at_least(state.used_items() as u64));
        for clause in &state.clauses {
            if let Clause::Matches(_, matches) = clause {
                count.min = count.min.max(matches.min);
            }
        }
        let unique = state.atoms.iter().any(|(_, atom)| atom.unique);
        if count.is_empty()
            || (unique
                && state
                    .facts
                    .iter()
                    .any(|fact| matches!(fact, Fact::SameItems(..))))
        {
            return Outcome::Empty;
        }
        // From this index on, all items have the same goal.
        let uniform = state
            .atoms
            .iter()
            .map(|(_, atom)| atom.prefix.len())
            .fold(state.used_items(), usize::max);
        let goals: Vec<Goal> = (0..count.min.min(uniform as u64 + 1) as usize)
            .map(|at| state.item_goal(at))
            .collect();
        let mut items = match self.solve_members(goals.iter().cloned()) {
            Ok(items) => items,
            Err(outcome) => return outcome,
        };
        if count.min > MAX_SAMPLE_SIZE {
            return Outcome::Unknown(Doubt::TooLarge);
        }
        if let Some(last) = items.last().cloned() {
            items.resize(count.min as usize, last);
        }
        if unique && items.len() > 1 {
            items = match self.distinct_items(&goals, items.len()) {
                Ok(items) => items,
                Err(outcome) => return outcome,
            };
        }
        self.spend(
            items
                .iter()
                .map(|item| item.size as usize)
                .sum::<usize>()
                .min(MAX_SAMPLE_SIZE as usize)
                / 4,
        );
        Outcome::holding(items.iter(), || {
            items.iter().map(|item| item.value.clone()).collect()
        })
    }

    /// A value for each goal. One empty goal settles the matter even if another is unknown.
    pub(super) fn solve_members(
        &mut self,
        goals: impl Iterator<Item = Goal>,
    ) -> Result<Vec<Rc<Sample>>, Outcome> {
        let mut members = Ok(Vec::new());
        for goal in goals {
            match (self.solve(goal), &mut members) {
                (Outcome::Empty, _) => return Err(Outcome::Empty),
                (Outcome::Found(sample), Ok(members)) => members.push(sample),
                (Outcome::Unknown(Doubt::Budget), _) => {
                    return Err(Outcome::Unknown(Doubt::Budget));
                }
                (Outcome::Unknown(doubt), _) => members = Err(Outcome::Unknown(doubt)),
                _ => {}
            }
        }
        members
    }

    /// Gives each position a value of its own. With as many candidates as positions, or all there are, a
    /// matching exists if any assignment does.
    fn distinct_items(
        &mut self,
        goals: &[Goal],
        length: usize,
    ) -> Result<Vec<Rc<Sample>>, Outcome> {
        let mut pool: OrderedMap<String, Rc<Sample>> = OrderedMap::default();
        let mut candidates = Vec::new();
        let mut shortfall = Outcome::Empty;
        for goal in goals {
            let mut found: Vec<Rc<Sample>> = Vec::new();
            while found.len() < length {
                match self.solve_apart(
                    goal,
                    &found.iter().map(|sample| &sample.value).collect::<Vec<_>>(),
                ) {
                    Outcome::Found(sample) => found.push(sample),
                    other => {
                        shortfall = shortfall.or(other);
                        break;
                    }
                }
            }
            candidates.push(
                found
                    .into_iter()
                    .map(|it| pool.insert_full(json::identity(&it.value), it).0)
                    .collect(),
            );
        }
        let mut matching = Assignment {
            candidates,
            owners: vec![None; pool.len()],
        };
        if !(0..length).all(|position| matching.place(position, &mut vec![false; pool.len()])) {
            return Err(shortfall);
        }
        let mut placed: Vec<_> = matching
            .owners
            .iter()
            .zip(pool.values())
            .filter(|(at, _)| at.is_some())
            .collect();
        placed.sort_by_key(|(position, _)| **position);
        Ok(placed
            .into_iter()
            .map(|(_, sample)| sample.clone())
            .collect())
    }

    /// The first index that nothing in the goal tells from any later one.
    fn first_free_index(&self, state: &State<'a>) -> usize {
        let roots: Vec<_> = state.assumed.iter().map(|term| term.id).collect();
        self.arena
            .atoms_in_place(&roots)
            .iter()
            .map(|atom| atom.prefix.len())
            .fold(state.used_items(), usize::max)
    }

    pub(super) fn ways_to_fail_array(
        &mut self,
        state: &State<'a>,
        term: Term,
        atom: &Atom<'a>,
        ways: &mut Ways<'a>,
    ) {
        let free = self.first_free_index(state);
        ways.add(
            atom.item_count
                .complement()
                .take_while(|size| size.min == 0)
                .map(Fact::Size),
        );
        for index in 0..=free {
            let fails = term.about(atom.item(index));
            if !self
                .solve([state.item_goal(index), vec![fails]].concat())
                .is_empty()
            {
                ways.add([Fact::Item(index, fails)]);
            }
        }
        ways.add(
            atom.item_count
                .complement()
                .filter(|size| size.min > 0)
                .map(Fact::Size),
        );
        if atom.unique && !state.atoms.iter().any(|(_, atom)| atom.unique) {
            if self.spend(free * free) {
                ways.add((1..free + 2).flat_map(|second| {
                    (0..second).map(move |first| Fact::SameItems(first, second))
                }));
            } else {
                ways.doubt = Some(Doubt::Budget);
            }
        }
        if let Some((id, count)) = atom.contains {
            ways.add(
                count
                    .complement()
                    .map(|count| Fact::Clause(Clause::Matches(id.holds(Reader::Formal), count))),
            );
        }
    }

    /// For each item, whether it matches: as decided, or else as it happens to be.
    fn matches(&mut self, state: &State<'a>, items: &[Value], term: Term) -> Vec<Truth> {
        let decided = |index| {
            state
                .terms_at(index)
                .find(|it| it.id == term.id)
                .map(|it| Truth::from(it.holds))
        };
        let decided = |index| decided(index).filter(|_| !state.is_finite());
        items
            .iter()
            .enumerate()
            .map(|(index, item)| decided(index).unwrap_or_else(|| self.evaluate(term, item)))
            .collect()
    }

    pub(super) fn has_wrong_matches(
        &mut self,
        state: &State<'a>,
        value: &Value,
        term: Term,
        count: Count,
    ) -> bool {
        value.as_array().is_some_and(|items| {
            Truth::count(self.matches(state, items, term).into_iter(), count) != Truth::Yes
        })
    }

    /// Decides for one more item whether it matches. The clause stays, and is looked at again.
    pub(super) fn ways_to_match(
        &mut self,
        state: &State<'a>,
        value: Option<&Value>,
        term: Term,
        count: Count,
    ) -> Ways<'a> {
        let mut ways = Ways::default();
        let matches = self.matches(
            state,
            value.and_then(Value::as_array).map_or(&[], Vec::as_slice),
            term,
        );
        let is_open = |index: &usize| !state.terms_at(*index).any(|it| it.id == term.id);
        let possible = || (0..matches.len()).filter(|index| matches[*index] != Truth::No);
        if count.is_empty() || possible().filter(|index| !is_open(index)).count() as u64 > count.max
        {
            return ways;
        }
        if possible().count() as u64 > count.max {
            let index = possible().find(is_open);
            ways.add(
                index
                    .into_iter()
                    .flat_map(|at| [Fact::Item(at, term.negated()), Fact::Item(at, term)]),
            );
        } else {
            ways.add(
                (0..=self.first_free_index(state))
                    .filter(is_open)
                    .map(|index| Fact::Item(index, term)),
            );
        }
        ways
    }
}

struct Assignment {
    /// The values open to each position. The last list serves all further positions.
    candidates: Vec<Vec<usize>>,
    owners: Vec<Option<usize>>,
}

impl Assignment {
    fn place(&mut self, position: usize, tried: &mut [bool]) -> bool {
        let mut candidates = self.candidates[position.min(self.candidates.len() - 1)].clone();
        candidates.sort_by_key(|value| self.owners[*value].is_some());
        for value in candidates {
            if !std::mem::replace(&mut tried[value], true)
                && self.owners[value].is_none_or(|it| self.place(it, tried))
            {
                self.owners[value] = Some(position);
                return true;
            }
        }
        false
    }
}
