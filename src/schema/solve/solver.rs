//! The search itself: goals, their answers, and the steps that they may take.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::Value;

use super::number;
use super::outcome::{Outcome, Truth};
use super::state::{Clause, State};
use crate::base::json;
use crate::base::ordered::{OrderedMap, OrderedSet};
use crate::schema::node::{Arena, Atom, Id, Reader, Term};
use crate::schema::{Allowance, Doubt, Kinds};

/// An ordinary allowance: this many steps, and some for each node.
const ORDINARY_STEPS: u64 = 30_000;
const STEPS_PER_NODE: u64 = 300;
/// Steps for a question once the allowance is spent, so that a plain field beside a hard one is still decided.
const SPARE_STEPS: u64 = 4_000;
/// The same, once as much again has gone to such questions.
const LAST_STEPS: u64 = 300;
const MAX_DEPTH: usize = 2_000;
pub type Goal = Vec<Term>;

#[derive(Clone, Copy)]
pub struct Meter {
    pub granted: u64,
    pub spent: u64,
    /// Whether some question went unanswered for lack of steps.
    pub ran_out: bool,
}

pub struct Solver<'a> {
    pub arena: Arena<'a>,
    answers: HashMap<Goal, Outcome>,
    /// The goals being solved, outermost first. Inside itself a goal counts as empty: values are finite.
    open: OrderedSet<Goal>,
    /// Goals that are empty if the open goal at the given depth is.
    provisional: OrderedMap<Goal, usize>,
    /// The outermost open goal that the current answer leans on.
    leaned_on: usize,
    pub(super) exclusions: HashMap<Vec<String>, Id>,
    pub(super) steps: u64,
    pub meter: Meter,
    pub(super) depth: usize,
}

impl<'a> Solver<'a> {
    pub fn new(arena: Arena<'a>, allowance: Allowance) -> Self {
        let granted = match allowance {
            Allowance::Ordinary => {
                (ORDINARY_STEPS + STEPS_PER_NODE * arena.nodes.len() as u64).min(Allowance::MOST)
            }
            Allowance::Steps(steps) => steps,
        };
        Self {
            arena,
            answers: HashMap::default(),
            open: Default::default(),
            provisional: OrderedMap::default(),
            leaned_on: usize::MAX,
            exclusions: HashMap::default(),
            steps: 0,
            meter: Meter {
                granted,
                spent: 0,
                ran_out: false,
            },
            depth: 0,
        }
    }

    pub fn find(&mut self, goal: Goal) -> Outcome {
        self.with_budget(|solver| solver.solve(goal))
    }

    pub fn test(&mut self, term: Term, value: &Value) -> Truth {
        self.with_budget(|solver| solver.evaluate(term, value))
    }

    /// Counts work done outside the solver. False once the spare steps are spent too.
    pub fn charge(&mut self, steps: u64) -> bool {
        let meter = &mut self.meter;
        meter.spent += steps;
        let has_spare = meter.spent < meter.granted + meter.granted.min(Allowance::MOST / 8);
        meter.ran_out |= !has_spare;
        has_spare
    }

    fn with_budget<T>(&mut self, question: impl FnOnce(&mut Self) -> T) -> T {
        let Meter { granted, spent, .. } = self.meter;
        // A hard question leaves some for the others.
        let share = granted.saturating_sub(spent).min(granted * 3 / 8);
        let steps = if self.charge(0) {
            share.max(SPARE_STEPS)
        } else {
            LAST_STEPS
        };
        self.steps = steps;
        let answer = question(self);
        self.meter.ran_out |= self.steps == 0;
        self.charge(steps - self.steps);
        answer
    }

    /// False once the question is out of steps or too deep.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps as u64);
        self.steps > 0 && self.depth < MAX_DEPTH
    }

    pub(super) fn solve(&mut self, mut goal: Goal) -> Outcome {
        goal.retain(|term| term.id != if term.holds { Id::ANY } else { Id::NEVER });
        goal.sort_unstable();
        goal.dedup();
        let has_steps = self.spend(1);
        if let Some(answer) = self.answers.get(&goal) {
            return answer.clone();
        }
        if let Some(depth) = self
            .open
            .get_index_of(&goal)
            .or_else(|| self.provisional.get(&goal).copied())
        {
            self.leaned_on = self.leaned_on.min(depth);
            return Outcome::Empty;
        }
        if !has_steps {
            return Outcome::Unknown(Doubt::Budget);
        }
        let (depth, first_provisional) = (self.open.len(), self.provisional.len());
        let outer_lean = std::mem::replace(&mut self.leaned_on, usize::MAX);
        self.open.insert(goal.clone());
        let outcome = self.solve_each_kind(&goal);
        self.open.pop();

        let leaned_on = std::mem::replace(&mut self.leaned_on, outer_lean);
        if outcome.is_empty() && leaned_on < depth {
            for depth in self.provisional[first_provisional..].values_mut() {
                *depth = leaned_on.min(*depth);
            }
            self.provisional.insert(goal, leaned_on);
            self.leaned_on = outer_lean.min(leaned_on);
            return outcome;
        }
        let dependents = self.provisional.drain(first_provisional..);
        if outcome.is_empty() {
            self.answers
                .extend(dependents.map(|(goal, _)| (goal, Outcome::Empty)));
        }
        if self.steps > 0 {
            self.answers.insert(goal, outcome.clone());
        }
        outcome
    }

    fn solve_each_kind(&mut self, goal: &[Term]) -> Outcome {
        let mut state = State::new(goal);
        if !state.assume(&self.arena, goal) {
            return Outcome::Empty;
        }
        let suggested = state
            .suggestions(&self.arena)
            .map(Kinds::of)
            .find(|kind| *kind != Kinds::NULL);
        let first = suggested.unwrap_or(Kinds::NONE) & state.kinds;
        let kinds = first.each().chain((state.kinds - first).each());
        self.first_of(kinds, |solver, kind| {
            solver.search(State {
                kinds: kind,
                ..state.clone()
            })
        })
    }

    /// Tries alternatives until one gives a certain value.
    pub(super) fn first_of<T>(
        &mut self,
        alternatives: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(&mut Self, T) -> Outcome,
    ) -> Outcome {
        let mut best = Outcome::Empty;
        for alternative in alternatives {
            if !self.spend(1) {
                return best.or(Outcome::Unknown(Doubt::Budget));
            }
            self.depth += 1;
            best = best.or(attempt(self, alternative));
            self.depth -= 1;
            if best.is_certain() {
                break;
            }
        }
        best
    }

    pub(super) fn search(&mut self, state: State<'a>) -> Outcome {
        if !self.spend(state.size()) {
            return Outcome::Unknown(Doubt::Budget);
        }
        let model = self.model(&state);
        let violated = match &model {
            Outcome::Empty => return model,
            Outcome::Found(sample) => self.violated_clause(&state, &sample.value),
            // Without a value to try, every clause is split: the goal may still prove empty.
            Outcome::Unknown(_) => (0..state.clauses.len())
                .filter(|index| !matches!(state.clauses[*index], Clause::Matches(..)))
                .min_by_key(|index| self.split_order(state.clauses[*index])),
        };
        match violated {
            Some(index) => self.split(state, index, &model),
            None => model.doubted(state.doubt),
        }
    }

    /// A small value that satisfies the state's atoms and facts.
    pub(super) fn model(&mut self, state: &State<'a>) -> Outcome {
        let listed = state.listed();
        let mut candidates: Vec<&Value> = state.suggestions(&self.arena).collect();
        match &listed {
            Some(values) => candidates.extend(values.values().map(|value| &**value)),
            None => candidates.extend([&Value::Bool(true), &Value::Bool(false), &Value::Null]),
        }
        let is_complete = state.is_finite();
        // A suggested container may hold keys that callers never send, and is seldom minimal.
        if is_complete || !state.kinds.meets(Kinds::OBJECT | Kinds::ARRAY) {
            let mut undecided = Outcome::Empty;
            for value in candidates
                .into_iter()
                .filter(|value| Kinds::of(value) == state.kinds)
            {
                match self.fits(state, value) {
                    Truth::Yes => return Outcome::plain(value.clone()),
                    Truth::Unknown(Doubt::Budget) => return Outcome::Unknown(Doubt::Budget),
                    Truth::Unknown(_) if undecided.is_empty() => {
                        let atoms: Vec<Term> = state.atoms.iter().map(|(term, _)| *term).collect();
                        undecided = Outcome::plain(value.clone())
                            .doubted(self.evaluate_all(&atoms, value).doubt());
                    }
                    _ => {}
                }
            }
            if is_complete {
                return undecided.doubted(state.unsettled_by_listing());
            }
        }
        match state.kinds {
            Kinds::STRING => self.string(state),
            Kinds::ARRAY => self.array(state),
            Kinds::OBJECT => self.object(state),
            _ => number::number(state),
        }
    }

    /// Whether a ready-made value answers the goal within this branch.
    fn fits(&mut self, state: &State<'a>, value: &Value) -> Truth {
        let clauses = state.clauses.iter().filter_map(|clause| clause.term());
        let mut terms: Goal = clauses
            .chain(state.atoms.iter().map(|(term, _)| *term))
            .collect();
        terms.extend(state.goal.iter());
        if state.kinds == Kinds::STRING && state.is_finite() {
            // Each listed string is one that callers send, so no pattern is excused for rejecting it.
            for term in &mut terms {
                term.role = Reader::Formal;
            }
        }
        self.evaluate_all(&terms, value)
    }

    /// A value for `goal` that is none of `taken`.
    pub(super) fn solve_apart(&mut self, goal: &[Term], taken: &[&Value]) -> Outcome {
        if taken.is_empty() {
            return self.solve(goal.to_vec());
        }
        self.spend(taken.len());
        // One node for each set, or a recursive goal would never meet itself again.
        let listing = *self
            .exclusions
            .entry(taken.iter().map(|it| json::identity(it)).collect())
            .or_insert_with(|| {
                self.arena.add_atom(Atom::listing(
                    taken.iter().map(|value| Cow::Owned((*value).clone())),
                ))
            });
        self.solve([goal, &[listing.fails(Reader::Formal)]].concat())
    }
}
