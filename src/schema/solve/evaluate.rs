//! Tests a given value against the normal form.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::{Solver, Truth};
use crate::base::decimal::Decimal;
use crate::base::json;
use crate::schema::node::{Atom, Id, Node, Reader, Term};
use crate::schema::ranges::{Bound, Count};
use crate::schema::{Doubt, Kinds};

/// Keeps a schema that is referenced twice on each of many levels from being tested exponentially often.
type Memo = HashMap<(Id, Reader, *const Value), Truth>;

impl<'a> Solver<'a> {
    pub(super) fn evaluate(&mut self, term: Term, value: &Value) -> Truth {
        self.accepts(term.id, term.role, value, &mut Memo::default())
            .is(term.holds)
    }

    pub(super) fn evaluate_all(&mut self, terms: &[Term], value: &Value) -> Truth {
        let truth = Truth::all(terms.iter().map(|term| self.evaluate(*term, value)));
        if truth != Truth::No && !self.spend(0) {
            Truth::Unknown(Doubt::Budget)
        } else {
            truth
        }
    }

    fn accepts(&mut self, id: Id, role: Reader, value: &Value, memo: &mut Memo) -> Truth {
        if id == Id::ANY {
            return Truth::Yes;
        }
        if !self.spend(1) {
            return Truth::Unknown(Doubt::Budget);
        }
        let key = (id, role, std::ptr::from_ref(value));
        if let Some(known) = memo.get(&key) {
            return known.clone();
        }
        self.depth += 1;
        let node = self.arena.node(id).clone();
        let mut test = |id: &Id, role| self.accepts(*id, role, value, memo);
        let truth = match &node {
            Node::All(ids) => Truth::all(ids.iter().map(|id| test(id, role))),
            Node::AnyOf(ids) => Truth::all(ids.iter().map(|id| test(id, role).is(false))).is(false),
            Node::OneOf(ids) => Truth::all(ids.iter().map(|id| test(id, role).is(false)))
                .is(false)
                .and(|| {
                    Truth::count(
                        ids.iter().map(|id| test(id, Reader::Formal)),
                        Count::at_most(1),
                    )
                }),
            Node::Not(id) => test(id, Reader::Formal).is(false),
            Node::If {
                condition,
                then,
                otherwise,
            } => match test(condition, Reader::Formal) {
                Truth::Yes => test(then, role),
                Truth::No => test(otherwise, role),
                unknown => Some(test(then, role))
                    .filter(|then| *then == test(otherwise, role))
                    .unwrap_or(unknown),
            },
            Node::Pinned(term) => test(&term.id, term.role).is(term.holds),
            Node::Opaque(doubt, _) => Truth::Unknown(doubt.clone()),
            Node::Atom(atom) => self.atom_accepts(atom, role, value, memo),
        };
        self.depth -= 1;
        if matches!(node, Node::All(_)) {
            memo.insert(key, truth.clone());
        }
        truth
    }

    fn atom_accepts(
        &mut self,
        atom: &Atom<'a>,
        role: Reader,
        value: &Value,
        memo: &mut Memo,
    ) -> Truth {
        let is_listed = || {
            atom.values
                .as_ref()
                .is_none_or(|values| values.contains_key(&json::identity(value)))
        };
        if !atom.kinds.meets(Kinds::of(value)) || !is_listed() {
            return Truth::No;
        }
        match value {
            Value::Number(number) => match Decimal::from_json(number) {
                None => Truth::Unknown(Doubt::TooLarge),
                Some(number) => {
                    let (minimum, maximum) = (atom.minimum.as_ref(), atom.maximum.as_ref());
                    let is_multiple =
                        || atom.multiple_of.iter().all(|it| number.is_multiple_of(it));
                    Truth::from(Bound::enclose(minimum, maximum, &number) && is_multiple())
                }
            },
            Value::String(text) => self.string_accepts(atom, role, text),
            Value::Array(items) => self.array_accepts(atom, role, items, memo),
            Value::Object(map) => self.object_accepts(atom, role, map, memo),
            Value::Null | Value::Bool(_) => Truth::Yes,
        }
    }

    fn string_accepts(&mut self, atom: &Atom<'a>, role: Reader, text: &str) -> Truth {
        self.spend(text.len() / 64);
        let by_pattern = || match atom
            .pattern
            .as_ref()
            .map_or(Truth::Yes, |pattern| Truth::matches(pattern, text))
        {
            Truth::No if role.is_lenient() => self
                .arena
                .spelled_format(atom)
                .map_or(Truth::No, |format| Truth::matches(&format.pattern(), text)),
            truth => truth,
        };
        Truth::from(atom.length.allows(text.chars().count()))
            .and(|| {
                atom.format
                    .map_or(Truth::Yes, |format| Truth::matches(&format.pattern(), text))
            })
            .and(by_pattern)
    }

    fn array_accepts(
        &mut self,
        atom: &Atom<'a>,
        role: Reader,
        items: &[Value],
        memo: &mut Memo,
    ) -> Truth {
        let distinct = || HashSet::from_iter(items.iter().map(json::identity)).len() == items.len();
        Truth::from(atom.item_count.allows(items.len()) && (!atom.unique || distinct()))
            .and(|| {
                Truth::all(
                    items
                        .iter()
                        .enumerate()
                        .map(|(at, item)| self.accepts(atom.item(at), role, item, memo)),
                )
            })
            .and(|| match atom.contains {
                Some((id, count)) => Truth::count(
                    items
                        .iter()
                        .map(|it| self.accepts(id, Reader::Formal, it, memo)),
                    count,
                ),
                None => Truth::Yes,
            })
    }

    fn object_accepts(
        &mut self,
        atom: &Atom<'a>,
        role: Reader,
        map: &Map<String, Value>,
        memo: &mut Memo,
    ) -> Truth {
        self.spend(map.len() / 2);
        let is_complete = atom.required_by(role).all(|key| map.contains_key(&**key));
        Truth::from(is_complete && atom.key_count.allows(map.len())).and(|| {
            Truth::all(map.iter().map(|(key, value)| {
                self.name_accepts(atom.names, key)
                    .and(|| match atom.schemas_for(key, role) {
                        Ok(schemas) => Truth::all(
                            schemas
                                .into_iter()
                                .map(|id| self.accepts(id, role, value, memo)),
                        ),
                        Err(doubt) => Truth::Unknown(doubt),
                    })
            }))
        })
    }

    pub(super) fn name_accepts(&mut self, names: Id, key: &str) -> Truth {
        if names == Id::ANY {
            Truth::Yes
        } else {
            self.evaluate(names.holds(Reader::Formal), &key.into())
        }
    }
}
