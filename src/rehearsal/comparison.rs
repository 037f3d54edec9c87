//! Holds the head's record of a call to the base's.

use super::calls::Aim;
use super::categories;
use super::duet::{Duet, Suspicion};

/// The breaks of a call, or if it has none, its cautions.
pub fn suspicions(duet: &Duet<'_>) -> Vec<Suspicion> {
    if !duet.base.has_answered() || !duet.earlier.has_answered() {
        return Vec::new();
    }
    if let Some(failure) = categories::call_fails::check(duet) {
        return vec![failure];
    }
    let mut found = Vec::from_iter(categories::credential_exposed::check(duet));
    found.extend(categories::read_only_writes::check(duet));
    if duet.call.aim == Aim::Refusal {
        found.extend(categories::refusal_swallowed::check(duet));
        return found;
    }
    found.extend(categories::argument_dropped::check(duet));
    found.extend(categories::result_changed::check(duet));
    if found.is_empty() {
        found.extend(categories::result_differs::new_failure(duet));
    }
    if found.is_empty() {
        found.extend(categories::request_changed::check(duet));
    }
    if found.is_empty() {
        found.extend(categories::result_differs::check(duet));
    }
    found
}
