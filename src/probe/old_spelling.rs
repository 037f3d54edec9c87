//! A probe's call in today's spelling, and as a client with an older list would send it.

use serde_json::{Value, json};

use super::file::Probe;
use super::request::Request;
use crate::base::json;
use crate::base::key_moves::value_at;
use crate::base::subset::is_subset;
use crate::model::alias::{Alias, Chain};
use crate::model::item::{ItemId, Kind};

pub struct OldCall<'a> {
    /// The row that it is meant to try, by its position in the table.
    pub position: usize,
    pub row: &'a Alias,
    pub request: Request,
}

impl OldCall<'_> {
    /// The positions of the row's arguments that it has.
    pub fn tried_arguments(&self) -> impl Iterator<Item = usize> {
        let sent = &self.request.params["arguments"];
        let moves = self.row.arguments.iter().enumerate();
        moves
            .filter(|(_, each)| value_at(sent, &each.from).is_some())
            .map(|(position, _)| position)
    }
}

/// Brings a probe that was written before a rename into today's spelling. Its old one is then tried
/// like that of any other probe.
pub fn respell(probe: &mut Probe, table: &[Alias]) {
    if probe.item.kind != Kind::Tool {
        return;
    }
    let chain = Chain::of(&probe.item.name, table);
    probe.arguments = chain.applied_to(&probe.arguments);
    probe.item = ItemId::new(Kind::Tool, chain.target);
}

/// One for each row that would lead to this call of `tool`.
pub fn old_calls<'a>(tool: &str, arguments: &Value, table: &'a [Alias]) -> Vec<OldCall<'a>> {
    let mut calls = Vec::new();
    for (position, row) in table.iter().enumerate() {
        let chain = Chain::starting_at(row, table);
        if chain.target != tool {
            continue;
        }
        let old = chain.undone_in(arguments);
        // With another action, say, the call is none of this row's.
        if row.is_needed_by(&old)
            && json::equal(&chain.applied_to(&old), arguments)
            && is_subset(&chain.fixed_arguments(), arguments)
        {
            let params = json!({"name": row.tool, "arguments": old});
            calls.push(OldCall {
                position,
                row,
                request: Request {
                    method: "tools/call",
                    params,
                    mirrored: Vec::new(),
                },
            });
        }
    }
    calls
}
