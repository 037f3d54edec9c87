use crate::diff::Deviation;
use crate::rehearsal::duet::{Duet, Suspicion};
use crate::rehearsal::record::CallRecord;

pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    // A log is not shown to the model.
    if !duet.head.has_answered() {
        return None;
    }
    let whole = |record: &CallRecord| {
        record
            .result()
            .map_or_else(|| record.text(), ToString::to_string)
    };
    let (before, now) = (whole(duet.base), whole(duet.head));
    let exposed = duet
        .credentials
        .iter()
        .find(|each| now.contains(&each.value) && !before.contains(&each.value))?;
    Some(duet.by_outcomes(Deviation::CredentialExposed(exposed.variable.clone())))
}
