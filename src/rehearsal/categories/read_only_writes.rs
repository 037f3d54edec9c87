use crate::base::before_after::BeforeAfter;
use crate::diff::Deviation;
use crate::rehearsal::duet::{Duet, Suspicion};
use crate::traffic::ApiRequest;

/// Many searches are a POST.
const WRITING_METHODS: [&str; 3] = ["PUT", "PATCH", "DELETE"];

pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    if !duet.is_read_only {
        return None;
    }
    let is_new_write = |request: &&ApiRequest| {
        let method = &request.route.method;
        let mut at_base = duet.base.work().chain(duet.earlier.work());
        WRITING_METHODS.contains(&method.as_str())
            && !at_base.any(|known| known.route.method == *method)
    };
    let write = duet.head.work().find(is_new_write)?;
    let requests = BeforeAfter::new(duet.api_requests(duet.base), vec![write]);
    Some(duet.by_requests(
        Deviation::ReadOnlyWrites(write.route.method.clone()),
        requests,
    ))
}
