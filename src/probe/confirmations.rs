//! What the calls of a run have shown of each row of the alias table.

use foldhash::HashSet;
use serde_json::Value;

use super::coverage::AliasCheck;
use crate::base::json;
use crate::base::key_moves::value_at;
use crate::model::alias::{Alias, Chain};
use crate::model::probe::Call;

const MIN_TELLING_BYTES: usize = 3;

/// Rows go by their positions in the table, and arguments by theirs in the row.
#[derive(Default)]
pub struct Confirmations {
    names: HashSet<usize>,
    arguments: HashSet<(usize, usize)>,
    broken: HashSet<usize>,
}

impl Confirmations {
    pub fn name_arrived(&mut self, row: usize) {
        self.names.insert(row);
    }

    pub fn argument_arrived(&mut self, row: usize, argument: usize) {
        self.arguments.insert((row, argument));
    }

    pub fn has_argument(&self, row: usize, argument: usize) -> bool {
        self.arguments.contains(&(row, argument))
    }

    pub fn mark_as_broken(&mut self, row: usize) {
        self.broken.insert(row);
    }

    /// For a call that is sent only once, in its old spelling, and has gone as its probe says. With
    /// nothing to compare it to, an argument counts only if the probe expects its value back.
    pub fn add_single_call(&mut self, call: &Call, expected: Option<&Value>, table: &[Alias]) {
        let mut arguments = call.arguments.clone();
        for row in Chain::of(&call.item.name, table).rows {
            let position = table
                .element_offset(row)
                .expect("the chain is made of the table's rows");
            self.name_arrived(position);
            for (argument, moved) in row.arguments.iter().enumerate() {
                if let (Some(sent), Some(expected)) = (value_at(&arguments, &moved.from), expected)
                    && holds(expected, sent, moved.to.last())
                {
                    self.argument_arrived(position, argument);
                }
            }
            row.apply(&mut arguments);
        }
    }

    pub fn checks(&self, table: &[Alias]) -> Vec<AliasCheck> {
        let mut checks = Vec::new();
        for (position, row) in table.iter().enumerate() {
            let has_arguments =
                (0..row.arguments.len()).all(|argument| self.has_argument(position, argument));
            checks.push(AliasCheck {
                tool: row.tool.clone(),
                line: row.place.line,
                is_confirmed: self.names.contains(&position)
                    && has_arguments
                    && !self.broken.contains(&position),
            });
        }
        checks
    }
}

/// A text may come back anywhere. `true` or `1` may be there by chance, and count only under their `name`.
fn holds(expected: &Value, sent: &Value, name: Option<&String>) -> bool {
    if let (Some(text), Some(part)) = (expected.as_str(), sent.as_str()) {
        return part.len() >= MIN_TELLING_BYTES && text.contains(part);
    }
    for (key, member) in json::members(expected) {
        if (Some(key) == name && json::equal(member, sent)) || holds(member, sent, name) {
            return true;
        }
    }
    json::items(expected).any(|item| holds(item, sent, name))
}
