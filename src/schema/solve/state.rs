//! What one branch of the search has decided about a value.

use std::rc::Rc;

use foldhash::HashSet;
use serde_json::Value;

use crate::base::decimal::Decimal;
use crate::base::json::member;
use crate::base::ordered::OrderedSet;
use crate::schema::node::{Arena, Atom, Id, Key, Node, Reader, Term, ValueSet};
use crate::schema::pattern::Pattern;
use crate::schema::ranges::{Bound, Count};
use crate::schema::{Doubt, Kinds};

/// A requirement that can be met in several ways.
#[derive(Clone, Copy)]
pub enum Clause {
    Term(Term),
    /// This many items of the array satisfy the term.
    Matches(Term, Count),
}

impl Clause {
    pub fn is_callers(&self) -> bool {
        matches!(self, Self::Term(term) if term.role == Reader::Caller)
    }

    pub fn term(self) -> Option<Term> {
        match self {
            Self::Term(term) => Some(term),
            Self::Matches(..) => None,
        }
    }
}

/// One way of meeting a clause, in terms that a value of the state's kind can be built from.
#[derive(Clone)]
pub enum Fact<'a> {
    Term(Term),
    Clause(Clause),
    /// Of characters, items or keys.
    Size(Count),
    NotListed(Rc<ValueSet<'a>>),
    Minimum(Bound),
    Maximum(Bound),
    NotMultipleOf(Decimal),
    Mismatch(Rc<Pattern>),
    Item(usize, Term),
    SameItems(usize, usize),
    Absent(Key<'a>),
    Present(Key<'a>, Term),
}

#[derive(Clone)]
pub struct State<'a> {
    pub goal: Rc<[Term]>,
    pub kinds: Kinds,
    pub atoms: Vec<(Term, Rc<Atom<'a>>)>,
    pub facts: Vec<Fact<'a>>,
    pub clauses: Vec<Clause>,
    pub doubt: Option<Doubt>,
    pub assumed: OrderedSet<Term>,
    /// The classes known to hold or to fail.
    pub decided: HashSet<(Id, bool)>,
}

impl<'a> State<'a> {
    pub fn new(goal: &[Term]) -> Self {
        Self {
            goal: goal.into(),
            kinds: Kinds::ALL,
            atoms: Vec::new(),
            facts: Vec::new(),
            clauses: Vec::new(),
            doubt: None,
            assumed: OrderedSet::default(),
            decided: [(Id::ANY, true), (Id::NEVER, false)].into_iter().collect(),
        }
    }

    pub fn size(&self) -> usize {
        4 + (self.assumed.len() + self.facts.len()) / 2
    }

    pub fn contradicts(&self, arena: &Arena<'a>, term: Term) -> bool {
        self.decided.contains(&(arena.class(term.id), !term.holds))
    }

    /// Adds terms and all that follows from them without a choice. False on a contradiction.
    pub fn assume(&mut self, arena: &Arena<'a>, terms: &[Term]) -> bool {
        let mut queue: Vec<Term> = terms.iter().rev().copied().collect();
        while let Some(term) = queue.pop() {
            if self.contradicts(arena, term) {
                return false;
            }
            if !self.assumed.insert(term) {
                continue;
            }
            self.decided.insert((arena.class(term.id), term.holds));
            match (arena.node(term.id), term.holds) {
                (Node::Atom(atom), true) => {
                    self.kinds = self.kinds & atom.kinds;
                    self.clauses.extend(
                        atom.contains
                            .map(|(id, count)| Clause::Matches(id.holds(Reader::Formal), count)),
                    );
                    self.atoms.push((term, atom.clone()));
                }
                (Node::All(ids), true) | (Node::AnyOf(ids), false) => {
                    queue.extend(ids.iter().rev().map(|id| term.about(*id)));
                }
                (Node::All(ids) | Node::AnyOf(ids) | Node::OneOf(ids), _) if ids.len() == 1 => {
                    queue.push(term.about(ids[0]));
                }
                (Node::Not(id), holds) => queue.push(Term {
                    id: *id,
                    holds: !holds,
                    role: Reader::Formal,
                }),
                (Node::Pinned(inner), holds) => {
                    queue.push(if holds { *inner } else { inner.negated() })
                }
                (Node::Opaque(doubt, _), _) => self.add_doubt(doubt.clone()),
                _ => self.clauses.push(Clause::Term(term)),
            }
        }
        !self.kinds.is_empty()
    }

    pub fn add_doubt(&mut self, doubt: Doubt) {
        if self.doubt.is_none() || doubt.hides_from_validator() {
            self.doubt = Some(doubt);
        }
    }

    /// This state with `facts` added, unless they contradict it.
    pub fn with(&self, arena: &Arena<'a>, facts: Vec<Fact<'a>>) -> Option<Self> {
        let mut next = self.clone();
        for fact in facts {
            match fact {
                Fact::Term(term) if !next.assume(arena, &[term]) => return None,
                Fact::Term(_) => {}
                Fact::Clause(clause) => next.clauses.push(clause),
                fact => next.facts.push(fact),
            }
        }
        Some(next)
    }

    /// The shortest list that the value must come from.
    pub fn listed(&self) -> Option<Rc<ValueSet<'a>>> {
        self.atoms
            .iter()
            .filter_map(|(_, atom)| atom.values.clone())
            .min_by_key(|values| values.len())
    }

    pub fn is_finite(&self) -> bool {
        self.kinds.meets(Kinds::BOOLEAN | Kinds::NULL)
            || self.atoms.iter().any(|(_, atom)| atom.values.is_some())
    }

    /// A listed value is tested against the goal, not against the facts. If that test was undecided, so are they.
    pub fn unsettled_by_listing(&self) -> Option<Doubt> {
        (!self.facts.is_empty()).then_some(Doubt::Unconfirmed)
    }

    /// The defaults and examples of the schemas that hold.
    pub fn suggestions(&self, arena: &Arena<'a>) -> impl Iterator<Item = &'a Value> {
        self.assumed
            .iter()
            .filter(|term| term.holds)
            .filter_map(|term| arena.source(term.id))
            .flat_map(|schema| {
                let examples = member(schema, "examples")
                    .and_then(Value::as_array)
                    .into_iter()
                    .flatten();
                member(schema, "default")
                    .into_iter()
                    .chain(examples)
                    .chain(member(schema, "example"))
            })
    }

    /// The sizes that the facts and one count of every atom allow.
    pub fn sizes(&self, count: impl Fn(&Atom<'a>) -> Count) -> Count {
        let mut sizes = Count::default();
        for (_, atom) in &self.atoms {
            sizes = sizes.and(count(atom));
        }
        for fact in &self.facts {
            if let Fact::Size(size) = fact {
                sizes = sizes.and(*size);
            }
        }
        sizes
    }

    pub fn excluded(&self) -> impl Iterator<Item = &Rc<ValueSet<'a>>> {
        self.facts.iter().filter_map(|fact| match fact {
            Fact::NotListed(values) => Some(values),
            _ => None,
        })
    }

    pub fn excluded_count(&self) -> usize {
        self.excluded().map(|values| values.len()).sum()
    }

    pub fn excludes(&self, value: &Value) -> bool {
        self.excluded()
            .any(|values| values.contains_key(&crate::base::json::identity(value)))
    }
}
