//! Questions about the parts of one schema document, with its references in force.

use foldhash::HashMap;
use serde_json::Value;

use super::lower;
use super::node::{Id, Role};
use super::solve::{Solver, Truth};

/// Answers yes only when sure, and never about a part that nothing uses. Needs a stack of [`super::STACK_BYTES`].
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
            ids: ids.filter_map(|id| Some((std::ptr::from_ref(arena.source(id)?), id))).collect(),
            solver: Solver::new(arena),
        }
    }

    pub fn rejects(&mut self, schema: &Value, value: &Value) -> bool {
        self.ids
            .get(&std::ptr::from_ref(schema))
            .is_some_and(|id| self.solver.test(id.holds(Role::Formal), value) == Truth::No)
    }

    pub fn accepts_nothing(&mut self, schema: &Value) -> bool {
        self.ids
            .get(&std::ptr::from_ref(schema))
            .is_some_and(|id| self.solver.find(vec![id.holds(Role::Formal)]).is_empty())
    }
}
