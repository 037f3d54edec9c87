use crate::base::before_after::BeforeAfter;
use crate::diff::{Deviation, Loss, shortfall};
use crate::model::results::ResultShape;
use crate::probe::{merge_shapes, settled, shape_of};
use crate::rehearsal::duet::{Duet, Suspicion};

/// Only where no made-up reply has a part in the result.
pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    if [duet.earlier, duet.base, duet.head]
        .iter()
        .any(|record| record.work().next().is_some())
    {
        return None;
    }
    Some(duet.by_outcomes(Deviation::ResultChanged(first_loss(duet)?)))
}

/// Of what both runs of the base have.
pub fn first_loss(duet: &Duet<'_>) -> Option<Loss> {
    let [earlier, base, head] = [duet.earlier, duet.base, duet.head]
        .map(|record| record.result().filter(|_| record.has_succeeded()));
    let (mut steady, other) = (shape_of(base?), shape_of(earlier?));
    // A result with this key tells of a failure, which the head may have mended.
    let tells_of_failure = steady
        .keys()
        .iter()
        .any(|key| key == "/error" || key.starts_with("/error/"));
    if tells_of_failure || steady.has_json() != other.has_json() {
        return None;
    }
    merge_shapes(&mut steady, other);
    let steady = settled(steady, &ResultShape::default(), None);
    shortfall(BeforeAfter::new(&steady, &shape_of(head?)))
        .losses
        .into_iter()
        .next()
}
