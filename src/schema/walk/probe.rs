//! Asks what one edit does to whole values, given all that lies between it and the root.

use serde_json::Value;

use super::frame::Descent;
use super::state::Walk;
use crate::base::before_after::{BeforeAfter, When};
use crate::schema::node::{Atom, Id, Key, Reader, Term};
use crate::schema::solve::{Outcome, Sample};
use crate::schema::{Doubt, Effect, Flow, Kinds, Proof, referee};

/// Facets that every value fails, so that the question is about the place as a whole.
pub const WHOLE: BeforeAfter<Id> = BeforeAfter {
    before: Id::NEVER,
    after: Id::NEVER,
};

/// A search for a value that one side accepts and the other side's facet does not.
#[derive(Clone, Copy)]
struct Question {
    from: When,
    accepted_as: Reader,
    rejected_as: Reader,
    spares_siblings: bool,
}

impl<'a> Walk<'a> {
    pub fn stated(&self) -> Reader {
        if self.flow == Flow::Input {
            Reader::Stated
        } else {
            Reader::Formal
        }
    }

    /// The effect of replacing one facet with the other, among values of `kinds`. `None` if it changes nothing.
    pub fn judge(&mut self, facets: BeforeAfter<Id>, kinds: Kinds) -> Option<Effect> {
        if let Some(proof) = self.breaks(facets, kinds) {
            return Some(Effect::Breaking(proof));
        }
        let ambiguous = self.trail.iter().any(|frame| frame.ambiguous);
        let role = self.stated();
        let differs = |from| {
            let probe = Question {
                from,
                accepted_as: role,
                rejected_as: role,
                spares_siblings: false,
            };
            let Some(local) = self.local_goal(probe, facets, kinds) else {
                return false;
            };
            !self.solver.find(local.clone()).is_empty()
                && (!ambiguous || !self.in_context(probe, local).is_empty())
        };
        [When::After, When::Before]
            .into_iter()
            .any(differs)
            .then_some(Effect::Compatible)
    }

    pub fn breaks(&mut self, facets: BeforeAfter<Id>, kinds: Kinds) -> Option<Proof> {
        let probe = match self.flow {
            Flow::Input => Question {
                from: When::Before,
                accepted_as: Reader::Caller,
                rejected_as: Reader::Server,
                spares_siblings: false,
            },
            Flow::Output => Question {
                from: When::After,
                accepted_as: Reader::Formal,
                rejected_as: Reader::Client,
                spares_siblings: false,
            },
        };
        let goal = self.local_goal(probe, facets, kinds)?;
        let local = self.solver.find(goal.clone());
        if local.is_empty() {
            return None;
        }
        // Under a renamed field every old value fails anyway, so none shows this edit.
        let renamed = self
            .trail
            .iter()
            .any(|frame| frame.descent.as_ref().is_some_and(Descent::is_rename));
        let outcome = if renamed {
            local
        } else {
            self.witness(probe, goal)
        };
        match outcome {
            Outcome::Empty => {
                self.masked += 1;
                None
            }
            Outcome::Unknown(doubt) => Some(Proof::Unproven(doubt)),
            Outcome::Found(sample) if renamed => {
                Some(sample.doubt.clone().map_or(Proof::Rule, Proof::Unproven))
            }
            Outcome::Found(sample) => Some(self.confirm(&sample, probe.from)),
        }
    }

    /// A value that breaks for a validator, which bends no rule for the receiver.
    pub fn strictly_breaks(&mut self, facets: BeforeAfter<Id>, kinds: Kinds) -> Option<Value> {
        let (from, accepted_as) = if self.flow == Flow::Input {
            (When::Before, Reader::Caller)
        } else {
            (When::After, Reader::Formal)
        };
        let probe = Question {
            from,
            accepted_as,
            rejected_as: Reader::Formal,
            spares_siblings: false,
        };
        let goal = self.local_goal(probe, facets, kinds)?;
        let Outcome::Found(sample) = self.witness(probe, goal) else {
            return None;
        };
        if let Proof::Witness(value) = self.confirm(&sample, from) {
            Some(value)
        } else {
            None
        }
    }

    fn frame_terms(&mut self, level: usize, probe: Question) -> Option<Vec<Term>> {
        let frame = &self.trail[level];
        let own = frame.views[probe.from]
            .iter()
            .chain(frame.branches[probe.from].as_ref()?);
        let mut terms: Vec<Term> = own.map(|id| id.holds(probe.accepted_as)).collect();
        terms.push(
            self.solver
                .arena
                .add_all(&frame.views[probe.from.other()])
                .fails(probe.rejected_as),
        );
        Some(terms)
    }

    fn local_goal(
        &mut self,
        probe: Question,
        facets: BeforeAfter<Id>,
        kinds: Kinds,
    ) -> Option<Vec<Term>> {
        let mut goal = self.frame_terms(self.trail.len().checked_sub(1)?, probe)?;
        goal.push(facets[probe.from.other()].fails(probe.rejected_as));
        goal.push(self.of_kinds(kinds).holds(Reader::Formal));
        Some(goal)
    }

    pub fn of_kinds(&mut self, kinds: Kinds) -> Id {
        *self
            .kind_nodes
            .entry(kinds)
            .or_insert_with(|| self.solver.arena.add_atom(Atom::of(kinds)))
    }

    /// Prefers a value whose other fields are fine on both sides, so that it shows this edit alone.
    fn witness(&mut self, probe: Question, goal: Vec<Term>) -> Outcome {
        if self
            .trail
            .iter()
            .any(|frame| !frame.siblings[probe.from].is_empty())
        {
            let isolated = self.in_context(
                Question {
                    spares_siblings: true,
                    ..probe
                },
                goal.clone(),
            );
            if isolated.is_certain() {
                return isolated;
            }
        }
        self.in_context(probe, goal)
    }

    fn sibling_terms(&mut self, level: usize, probe: Question) -> Option<Term> {
        if !probe.spares_siblings {
            return None;
        }
        let frame = &self.trail[level];
        let is_entered = |key: &Key<'a>| {
            frame.subject.as_ref() == Some(key)
                || matches!(&frame.descent, Some(Descent::Property(keys)) if keys.before == *key)
        };
        let mut wanted = Atom::default();
        for (key, id) in &frame.siblings[probe.from] {
            if !is_entered(key) {
                wanted = wanted
                    .with_property(key.clone(), *id)
                    .requiring(key.clone());
            }
        }
        Some(self.solver.arena.add_atom(wanted).holds(Reader::Formal))
    }

    /// Solves for a whole value that holds one for `goal` at the current place.
    fn in_context(&mut self, probe: Question, mut goal: Vec<Term>) -> Outcome {
        goal.extend(self.sibling_terms(self.trail.len() - 1, probe));
        if !self.solver.charge(8 * self.trail.len() as u64) {
            return Outcome::Unknown(Doubt::Budget);
        }
        for level in (0..self.trail.len() - 1).rev() {
            let arena = &mut self.solver.arena;
            let inner = arena.pin(&goal);
            // "Some member is like this" is the failure of "no member is".
            let unlike = arena.pin(&[inner.fails(Reader::Formal)]);
            let Some(descent) = self.trail[level].descent.clone() else {
                continue;
            };
            let holds = matches!(descent, Descent::Property(_));
            let mut atom = Atom::default();
            match descent {
                Descent::Property(keys) => {
                    let key = &keys[probe.from];
                    atom = Atom::of(Kinds::OBJECT)
                        .with_property(key.clone(), inner)
                        .requiring(key.clone());
                }
                Descent::Index(index) => {
                    atom.prefix = [vec![Id::ANY; index], vec![unlike]].concat()
                }
                Descent::ItemsFrom(index) => {
                    atom.prefix = vec![Id::ANY; index];
                    atom.items = unlike;
                }
                Descent::Extras(known) => {
                    atom = Atom::clone(&known);
                    atom.additional = Some(unlike);
                }
                Descent::Matching(pattern) => atom.pattern_properties = vec![(pattern, unlike)],
            }
            let outer = Term {
                id: arena.add_atom(atom),
                holds,
                role: Reader::Formal,
            };
            goal = self.frame_terms(level, probe).unwrap_or_default();
            goal.push(outer);
            goal.extend(self.sibling_terms(level, probe));
        }
        self.solver.find(goal)
    }

    fn confirm(&mut self, sample: &Sample, accepting: When) -> Proof {
        if let Some(doubt) = sample.doubt.clone().filter(Doubt::hides_from_validator) {
            return Proof::Unproven(doubt);
        }
        self.solver.charge(sample.size * 2);
        let accepts = |side: When| self.validate(side, &sample.value);
        match (
            accepts(accepting),
            accepts(accepting.other()),
            sample.doubt.clone(),
        ) {
            (Ok(true), Ok(false), _) => Proof::Witness(sample.value.clone()),
            (_, _, Some(doubt)) => Proof::Unproven(doubt),
            (Err(cause), ..) | (_, Err(cause), _) => Proof::Unproven(Doubt::Unloadable(cause)),
            _ if self.solver.arena.bends_rules => Proof::Rule,
            _ => Proof::Unproven(Doubt::Unconfirmed),
        }
    }

    fn validate(&self, side: When, value: &Value) -> Result<bool, String> {
        let validator =
            self.validators[side].get_or_init(|| referee::validator(self.documents[side]));
        validator
            .as_ref()
            .map(|validator| validator.is_valid(value))
            .map_err(String::clone)
    }
}
