//! Which rows of the alias table the calls in the old spelling have confirmed.

use super::confirming::ToolPair;
use crate::base::key_moves::KeyMove;
use crate::diff::Behaviour;
use crate::model::alias::Alias;
use crate::probe::AliasCheck;
use crate::rehearsal::{Aim, Duet};

pub fn checks(table: &[Alias], pairs: &[ToolPair], differences: &[Behaviour]) -> Vec<AliasCheck> {
    let mut checks = Vec::new();
    for row in table {
        let pair = pairs.iter().find(|pair| pair.base.tool == row.tool);
        let duets = pair.map(|pair| pair.duets(&[])).unwrap_or_default();
        let is_broken = differences
            .iter()
            .any(|each| each.tool == row.tool && each.deviation.is_break());
        // A server without the hook may word "Unknown tool" as a success.
        let has_name = duets
            .iter()
            .any(|duet| duet.head.work().next().is_some() || has_same_result(duet));
        checks.push(AliasCheck {
            tool: row.tool.clone(),
            line: row.place.line,
            is_confirmed: has_name
                && !is_broken
                && row.arguments.iter().all(|moved| has_arrived(moved, &duets)),
        });
    }
    checks
}

fn has_same_result(duet: &Duet<'_>) -> bool {
    duet.head.has_succeeded() && duet.head.text() == duet.base.text()
}

/// Whether the value turned up in a request, or else did to the result what it did at the base.
fn has_arrived(moved: &KeyMove, duets: &[Duet<'_>]) -> bool {
    for duet in duets {
        let marks = &duet.call.arguments.marks;
        for mark in marks
            .iter()
            .filter(|mark| mark.path.starts_with(&moved.from))
        {
            let is_sent = duet.head.work().any(|request| request.carries(&mark.text));
            let is_echoed = duet.head.text().contains(&mark.text);
            let is_under_test =
                matches!(&duet.call.aim, Aim::Optional(path) if *path == moved.from);
            let has_effect = is_under_test
                && duet
                    .plain
                    .is_some_and(|plain| plain.after.text() != duet.head.text());
            if is_sent || (has_same_result(duet) && (is_echoed || has_effect)) {
                return true;
            }
        }
    }
    false
}
