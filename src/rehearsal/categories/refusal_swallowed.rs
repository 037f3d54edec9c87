use crate::diff::Deviation;
use crate::rehearsal::duet::{Duet, Suspicion};

pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    // An answer from a cache is no swallowed refusal.
    let was_refused = |record| {
        duet.api_requests(record)
            .iter()
            .any(|request| request.was_refused)
    };
    let was_reported = !duet.base.reports_success() && !duet.earlier.reports_success();
    let is_swallowed = was_refused(duet.base)
        && was_refused(duet.head)
        && was_reported
        && duet.head.reports_success();
    is_swallowed.then(|| duet.by_outcomes(Deviation::RefusalSwallowed))
}
