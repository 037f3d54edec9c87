//! Starts a walk, and ends it.

use foldhash::HashMap;
use serde_json::Value;

use super::record::Record;
use super::state::Walk;
use crate::base::before_after::BeforeAfter;
use crate::base::similarity::Renaming;
use crate::schema::node::Atom;
use crate::schema::solve::{Meter, Solver};
use crate::schema::{Allowance, Flow, Kinds, SchemaComparison, lower};

/// The differences between two schemas. Needs the stack that `parallel` gives.
pub fn compare(
    old: &Value,
    new: &Value,
    flow: Flow,
    renaming: &Renaming,
    allowance: Allowance,
) -> SchemaComparison {
    let (mut arena, roots) = lower::lower([old, new]);
    let roots = BeforeAfter::from(roots);
    // Arguments are always an object, and one that is never free-form. A result is, unless it says otherwise.
    let is_object = |schema: &Value| {
        schema
            .get("type")
            .is_none_or(|declared| declared == "object")
    };
    let is_typed = |schema: &Value| schema.get("type").or(schema.get("properties")).is_some();
    let always_object = flow == Flow::Input
        || (is_object(old) && is_object(new) && (is_typed(old) || is_typed(new)));
    let object = arena.add_atom(Atom {
        has_properties: true,
        ..Atom::of(if always_object {
            Kinds::OBJECT
        } else {
            Kinds::ALL
        })
    });
    let mut walk = Walk {
        solver: Solver::new(arena, allowance),
        documents: BeforeAfter::new(old, new),
        validators: Default::default(),
        flow,
        renaming,
        trail: Vec::new(),
        kind_nodes: HashMap::default(),
        visits: HashMap::default(),
        recursive_visits: Vec::new(),
        differing_places: 0,
        alike_places: 0,
        covered: HashMap::default(),
        successors: HashMap::default(),
        masked: 0,
        default_is_explained: false,
        record: Record::default(),
    };
    walk.place(roots.map(|root| vec![root, object]));
    walk.lost_fields(roots);
    walk.remaining_prose(roots);
    let Meter {
        granted,
        spent,
        ran_out,
    } = walk.solver.meter;
    let differences = walk.record.finish(new);
    SchemaComparison {
        differences,
        granted,
        spent,
        ran_out,
    }
}
