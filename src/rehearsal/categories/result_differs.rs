use serde_json::Value;

use super::result_changed::first_loss;
use crate::base::json;
use crate::diff::{Deviation, ResultDifference};
use crate::probe::data;
use crate::rehearsal::duet::{Duet, Suspicion};
use crate::rehearsal::record::CallRecord;

pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    let difference = first_loss(duet)
        .map(ResultDifference::Lost)
        .or_else(|| other_data(duet))?;
    Some(duet.by_outcomes(Deviation::ResultDiffers(difference)))
}

/// A failure that a made-up reply or value may have caused, and that is no deliberate check of the reply.
pub fn new_failure(duet: &Duet<'_>) -> Option<Suspicion> {
    let has_worked = duet.base.has_succeeded() && duet.earlier.has_succeeded();
    let is_at_once = duet.head.traffic.requests.is_empty() && duet.base.work().next().is_some();
    let fails = duet.head.shows_exception() || (is_at_once && !duet.head.has_succeeded());
    (has_worked && fails)
        .then(|| duet.by_outcomes(Deviation::ResultDiffers(ResultDifference::Fails)))
}

fn other_data(duet: &Duet<'_>) -> Option<ResultDifference> {
    let data_of = |record: &CallRecord| {
        record
            .result()
            .filter(|_| record.has_succeeded())
            .map(data::whole)
    };
    let (earlier, base, head) = (
        data_of(duet.earlier)?,
        data_of(duet.base)?,
        data_of(duet.head)?,
    );
    for (pointer, now) in json::leaves(&head) {
        let (Some(before), Some(again)) = (base.pointer(&pointer), earlier.pointer(&pointer))
        else {
            continue;
        };
        let has_items = |value: &Value| json::items(value).next().is_some();
        if now.is_array() && has_items(before) && has_items(again) {
            return Some(ResultDifference::EmptyList(pointer));
        }
        if let (Some(before), Some(now)) = (before.as_str(), now.as_str())
            && again == before
            && !says_the_same(before, now)
        {
            return Some(ResultDifference::OtherValue(pointer));
        }
    }
    None
}

/// A clock may stand still between two runs, and a version differs in each release.
fn says_the_same(before: &str, now: &str) -> bool {
    let letters =
        |text: &str| String::from_iter(text.chars().filter(|single| single.is_alphabetic()));
    letters(before) == letters(now)
}
