use crate::base::json;
use crate::diff::{Breakage, Deviation};
use crate::rehearsal::calls::Aim;
use crate::rehearsal::duet::{Duet, Suspicion};
use crate::rehearsal::record::{CallOutcome, CallRecord};

pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    if !has_worked(duet, duet.base) || !has_worked(duet, duet.earlier) {
        return None;
    }
    let breakage = match duet.head.outcome {
        CallOutcome::Died(_) => Breakage::Dies,
        CallOutcome::Hung => Breakage::Hangs,
        _ if fails_at_once(duet) => Breakage::FailsAtOnce,
        _ if duet.head.lacks_name() && duet.base.has_succeeded() => Breakage::LacksName,
        _ => return None,
    };
    let mut suspicion = duet.by_outcomes(Deviation::CallFails(breakage, duet.call.optional_name()));
    if let Some(request) = duet.api_requests(duet.base).first() {
        suspicion.evidence.before = vec![duet.call.request_line(request)];
    }
    Some(suspicion)
}

/// A call that failed after a lookup may be one that the head rightly rejects sooner.
fn has_worked<'d>(duet: &Duet<'d>, record: &'d CallRecord) -> bool {
    let requests = duet.api_requests(record);
    let mut marks = duet.call.arguments.marks.iter();
    let has_sent_all = marks.all(|mark| requests.iter().any(|request| request.carries(&mark.text)));
    record.has_succeeded() || (!requests.is_empty() && has_sent_all)
}

/// An error that follows a request may come from the made-up reply.
fn fails_at_once(duet: &Duet<'_>) -> bool {
    let head = duet.head;
    let has_sent = !duet.api_requests(head).is_empty() || head.has_only_logged_in();
    if has_sent || head.has_succeeded() || !head.has_answered() || duet.call.aim == Aim::Refusal {
        return false;
    }
    // Some servers word every error as a success. Marking one as an error breaks nothing.
    let was_same_error =
        duet.api_requests(duet.base).is_empty() && is_in(&duet.base.text(), &head.text());
    head.shows_exception() || !(was_same_error || quotes_value_under_test(duet))
}

fn is_in(earlier: &str, text: &str) -> bool {
    !earlier.is_empty() && text.contains(earlier)
}

/// A new check may rightly refuse a made-up value.
fn quotes_value_under_test(duet: &Duet<'_>) -> bool {
    let Aim::Optional(path) = &duet.call.aim else {
        return false;
    };
    let text = duet.head.text();
    let mut own = duet
        .call
        .arguments
        .marks
        .iter()
        .filter(|mark| mark.path.starts_with(path));
    let value = duet.call.arguments.value.pointer(&json::pointer(path));
    own.any(|mark| text.contains(&mark.text))
        || value
            .and_then(|value| value.as_str())
            .is_some_and(|value| is_in(value, &text))
}
