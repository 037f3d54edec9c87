//! Questions about the parts of one schema document, with its references in force.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::node::{Id, Reader};
use super::solve::{Outcome, Solver, Truth};
use super::subschemas::{self, Holds};
use super::{Allowance, Doubt, lower};

/// Answers yes only when sure, and never about a part that nothing uses. Needs the stack that `parallel` gives.
pub struct Inspector<'a> {
    solver: Solver<'a>,
    ids: HashMap<*const Value, Id>,
}

impl<'a> Inspector<'a> {
    pub fn new(document: &'a Value) -> Self {
        let (arena, _) = lower::lower([document]);
        // Backwards, because the first node made for a schema stands for all of it.
        let ids = (0..arena.nodes.len() as u32).rev().map(Id);
        Self {
            ids: ids
                .filter_map(|id| Some((std::ptr::from_ref(arena.source(id)?), id)))
                .collect(),
            solver: Solver::new(arena, Allowance::Ordinary),
        }
    }

    pub fn rejects(&mut self, schema: &Value, value: &Value) -> bool {
        self.ids
            .get(&std::ptr::from_ref(schema))
            .is_some_and(|id| self.solver.test(id.holds(Reader::Formal), value) == Truth::No)
    }

    pub fn accepts_nothing(&mut self, schema: &Value) -> bool {
        self.ids
            .get(&std::ptr::from_ref(schema))
            .is_some_and(|id| self.solver.find(vec![id.holds(Reader::Formal)]).is_empty())
    }
}

/// A string that matches `pattern` and none of `others`, preferably one of `examples`.
pub fn unmatched(
    pattern: &str,
    others: &[&str],
    examples: &[String],
) -> Result<Option<Value>, Doubt> {
    let others = Value::from_iter(
        others
            .iter()
            .map(|other| json!({"not": {"pattern": other}})),
    );
    let document =
        json!({"type": "string", "pattern": pattern, "examples": examples, "allOf": others});
    let (arena, [root]) = lower::lower([&document]);
    match Solver::new(arena, Allowance::Steps(Allowance::MOST / 8))
        .find(vec![root.holds(Reader::Formal)])
    {
        Outcome::Empty => Ok(None),
        Outcome::Found(sample) => sample
            .doubt
            .clone()
            .map_or_else(|| Ok(Some(sample.value.clone())), Err),
        Outcome::Unknown(doubt) => Err(doubt),
    }
}

/// A small value that a schema accepts.
pub fn smallest_example(schema: &Value) -> Option<Value> {
    let (arena, [root]) = lower::lower([schema]);
    match Solver::new(arena, Allowance::Ordinary).find(vec![root.holds(Reader::Formal)]) {
        Outcome::Found(sample) => Some(sample.value.clone()),
        Outcome::Empty | Outcome::Unknown(_) => None,
    }
}

/// A value that a schema accepts, with every declared field and no empty list if that can be.
pub fn full_example(schema: &Value) -> Option<Value> {
    fn fill(schema: &mut Value) {
        let Value::Object(keywords) = schema else {
            return;
        };
        if let Some(fields) = keywords.get("properties").and_then(Value::as_object) {
            let keys = Value::from_iter(
                fields
                    .iter()
                    .filter(|(_, it)| **it != false)
                    .map(|(key, _)| key.as_str()),
            );
            keywords.insert("required".into(), keys);
        }
        if keywords.get("items").is_some_and(Value::is_object) {
            keywords.entry("minItems").or_insert(1.into());
        }
        for (keyword, value) in keywords
            .iter_mut()
            .filter(|(keyword, _)| !["not", "if"].contains(&keyword.as_str()))
        {
            match (subschemas::holds(keyword), value) {
                (Some(Holds::ByName), Value::Object(members)) => {
                    members.values_mut().for_each(fill)
                }
                (Some(_), Value::Array(members)) => members.iter_mut().for_each(fill),
                (Some(_), inner) => fill(inner),
                (None, _) => {}
            }
        }
    }
    let mut full = schema.clone();
    fill(&mut full);
    smallest_example(&full).or_else(|| smallest_example(schema))
}
