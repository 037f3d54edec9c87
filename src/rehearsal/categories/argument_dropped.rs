use crate::base::before_after::BeforeAfter;
use crate::diff::Deviation;
use crate::rehearsal::calls::Aim;
use crate::rehearsal::duet::{Duet, RequestFact, Suspicion};
use crate::traffic::ApiRequest;

pub fn check(duet: &Duet<'_>) -> Vec<Suspicion> {
    if !duet.head.has_answered() {
        return Vec::new();
    }
    let (base, head) = (duet.api_requests(duet.base), duet.api_requests(duet.head));
    if head.iter().any(|request| request.is_compressed()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut add = |path: &[String], position: usize| {
        let carrier: &ApiRequest = base[position];
        if has_got_as_far(duet, &base[..=position], &head) {
            let mut now = head.clone();
            if head.iter().any(|request| request.route == carrier.route) {
                now.retain(|request| request.route == carrier.route);
            }
            found.push(duet.by_requests(
                Deviation::ArgumentDropped(path.join(".")),
                BeforeAfter::new(vec![carrier], now),
            ));
        }
    };
    let mut is_traced = false;
    for mark in &duet.call.arguments.marks {
        let carries = |request: &ApiRequest| request.carries(&mark.text);
        let Some(position) = base.iter().position(|request| carries(request)) else {
            continue;
        };
        is_traced |= matches!(&duet.call.aim, Aim::Optional(path) if mark.path.starts_with(path));
        if duet.earlier.work().any(carries) && !head.iter().any(|request| carries(request)) {
            add(&mark.path, position);
        }
    }
    if let (Aim::Optional(path), false) = (&duet.call.aim, is_traced)
        && let Some(effect) = lost_effect(duet)
        && let Some(position) = base
            .iter()
            .position(|request| request.route == effect.route)
    {
        add(path, position);
    }
    found
}

/// The head may have stopped at a made-up reply, before the request that would have had the value.
/// `needed` are the base's requests up to that one.
fn has_got_as_far(duet: &Duet<'_>, needed: &[&ApiRequest], head: &[&ApiRequest]) -> bool {
    let method = needed.last().map(|request| &request.route.method);
    let count = |requests: &[&ApiRequest]| {
        requests
            .iter()
            .filter(|request| Some(&request.route.method) == method)
            .count()
    };
    let is_known =
        |request: &&ApiRequest| duet.base.work().any(|known| known.route == request.route);
    let has_sent_nothing_new = head.iter().all(is_known);
    count(head) >= count(needed) || (has_sent_nothing_new && duet.head.has_succeeded())
}

/// A flag or an enum cannot be found again by its value. So this is what it added to the base's
/// requests, if the head's are now the same with it and without it.
fn lost_effect(duet: &Duet<'_>) -> Option<RequestFact> {
    let plain = duet.plain?.map(|record| duet.facts(record));
    let noise = duet.noise();
    let head = duet.facts(duet.head);
    let has_effect = head
        .symmetric_difference(&plain.after)
        .any(|fact| !fact.is_like_any(&noise));
    let base = duet.facts(duet.base);
    let effect = Vec::from_iter(
        base.difference(&plain.before)
            .filter(|fact| !fact.is_like_any(&noise)),
    );
    // With another default, the head may send the same without being told.
    if has_effect || effect.iter().any(|fact| head.contains(fact)) {
        return None;
    }
    effect.into_iter().next().cloned()
}
