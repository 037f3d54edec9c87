//! Which rows of the alias table the calls in the old spelling have confirmed.

use super::confirming::ToolPair;
use crate::base::key_moves::KeyMove;
use crate::diff::Behaviour;
use crate::model::alias::Alias;
use crate::probe::AliasCheck;
use crate::rehearsal::Take;

pub fn checks(table: &[Alias], pairs: &[ToolPair], differences: &[Behaviour]) -> Vec<AliasCheck> {
    let mut checks = Vec::new();
    for row in table {
        let takes = pairs
            .iter()
            .find(|pair| pair.base.tool == row.tool)
            .map_or(&[][..], |pair| &pair.head.takes);
        let is_broken = differences
            .iter()
            .any(|each| each.tool == row.tool && each.deviation.is_break());
        // A server without the hook may word "Unknown tool" as a success.
        let has_name = takes.iter().any(|take| take.record.work().next().is_some());
        checks.push(AliasCheck {
            tool: row.tool.clone(),
            line: row.place.line,
            is_confirmed: has_name
                && !is_broken
                && row.arguments.iter().all(|moved| has_arrived(moved, takes)),
        });
    }
    checks
}

fn has_arrived(moved: &KeyMove, takes: &[Take]) -> bool {
    takes.iter().any(|Take { call, record }| {
        let mut own = call
            .arguments
            .marks
            .iter()
            .filter(|mark| mark.path.starts_with(&moved.from));
        own.any(|mark| record.work().any(|request| request.carries(&mark.text)))
    })
}
