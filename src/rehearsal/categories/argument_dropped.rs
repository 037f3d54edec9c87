use std::collections::BTreeSet;

use crate::base::before_after::BeforeAfter;
use crate::diff::Deviation;
use crate::rehearsal::calls::Aim;
use crate::rehearsal::duet::{Duet, RequestFact, Suspicion};
use crate::rehearsal::record::CallRecord;
use crate::traffic::ApiRequest;

/// An argument that reached the base's API.
struct SentArgument<'d> {
    path: &'d [String],
    /// Of the first request that had it.
    position: usize,
    is_lost: bool,
}

pub fn check(duet: &Duet<'_>) -> Vec<Suspicion> {
    let (base, head) = (duet.api_requests(duet.base), duet.api_requests(duet.head));
    if !duet.head.has_answered() || head.iter().any(|request| request.is_compressed()) {
        return Vec::new();
    }
    let sent_arguments = sent_arguments(duet, &base, &head);
    let mut found = Vec::new();
    for lost in sent_arguments.iter().filter(|sent| sent.is_lost) {
        let carrier = base[lost.position];
        if !has_got_as_far(duet, &base[..=lost.position], &head)
            || was_telemetry(duet, carrier, &head)
        {
            continue;
        }
        let mut now = head.clone();
        if head.iter().any(|request| request.route == carrier.route) {
            now.retain(|request| request.route == carrier.route);
        }
        let name = outermost_loss(lost.path, &sent_arguments).join(".");
        found.push(duet.by_requests(
            Deviation::ArgumentDropped(name),
            BeforeAfter::new(vec![carrier], now),
        ));
    }
    found
}

fn sent_arguments<'d>(
    duet: &Duet<'d>,
    base: &[&ApiRequest],
    head: &[&ApiRequest],
) -> Vec<SentArgument<'d>> {
    let mut sent_arguments = Vec::new();
    for mark in &duet.call.arguments.marks {
        let carries = |request: &ApiRequest| request.carries(&mark.text);
        if let Some(position) = base.iter().position(|request| carries(request)) {
            sent_arguments.push(SentArgument {
                path: &mark.path,
                position,
                is_lost: duet.earlier.work().any(carries)
                    && !head.iter().any(|request| carries(request)),
            });
        }
    }
    if let Some(path) = duet.call.aim.argument()
        && !sent_arguments
            .iter()
            .any(|traced| traced.path.starts_with(path))
        && let Some(effect) = lost_effect(duet)
        && let Some(position) = base
            .iter()
            .position(|request| request.route == effect.route)
    {
        sent_arguments.push(SentArgument {
            path,
            position,
            is_lost: true,
        });
    }
    sent_arguments
}

/// An object that lost all of its several values is one loss.
fn outermost_loss<'p>(path: &'p [String], sent_arguments: &[SentArgument<'_>]) -> &'p [String] {
    for length in 1..path.len() {
        let inside = Vec::from_iter(
            sent_arguments
                .iter()
                .filter(|each| each.path.starts_with(&path[..length])),
        );
        if inside.iter().all(|each| each.is_lost) && inside.iter().any(|each| each.path != path) {
            return &path[..length];
        }
    }
    path
}

/// The head may have stopped at a made-up reply, before the request that would have had the value.
/// `needed` are the base's requests up to that one.
fn has_got_as_far(duet: &Duet<'_>, needed: &[&ApiRequest], head: &[&ApiRequest]) -> bool {
    let Some(carrier) = needed.last().map(|request| &request.route) else {
        return false;
    };
    let count = |requests: &[&ApiRequest]| {
        requests
            .iter()
            .filter(|request| request.route.method == carrier.method)
            .count()
    };
    // Such as PATCH in place of PUT. A GET may be a lookup that comes first.
    let has_other_method = head.iter().any(|ApiRequest { route, .. }| {
        route.method != "GET" && (&route.host, &route.path) == (&carrier.host, &carrier.path)
    });
    count(head) >= count(needed)
        || (duet.head.has_succeeded() && (has_nothing_new(duet, head) || has_other_method))
}

fn has_nothing_new(duet: &Duet<'_>, head: &[&ApiRequest]) -> bool {
    head.iter()
        .all(|request| duet.base.work().any(|known| known.route == request.route))
}

/// Whether the head gives the same result with no request to that host, which had no part in the
/// base's: another host did the work, or a refusal went unnoticed.
fn was_telemetry(duet: &Duet<'_>, carrier: &ApiRequest, head: &[&ApiRequest]) -> bool {
    let is_host_gone = head
        .iter()
        .all(|request| request.route.host != carrier.route.host);
    if !is_host_gone || duet.base.text() != duet.head.text() {
        return false;
    }
    if head.is_empty() {
        return duet.refused.is_some_and(CallRecord::has_succeeded) && !duet.is_signed(carrier);
    }
    has_nothing_new(duet, head)
}

/// A flag or an enum cannot be found again by its value. So this is what it changed in the base's
/// requests, if none of its values changes the head's.
fn lost_effect(duet: &Duet<'_>) -> Option<RequestFact> {
    if duet.counts_at_head || duet.has_effect_at_head() {
        return None;
    }
    let (tried, plain) = (duet.facts(duet.base), duet.facts(duet.plain?.before));
    let noise = duet.noise();
    let only_in = |own: &BTreeSet<RequestFact>, other| {
        let steady = own
            .difference(other)
            .filter(|fact| !fact.is_like_any(&noise));
        Vec::from_iter(steady.cloned())
    };
    let head = duet.facts(duet.head);
    let added = only_in(&tried, &plain);
    // With another default, the head may send the same without being told.
    if matches!(duet.call.aim, Aim::Optional(_)) && added.iter().any(|fact| head.contains(fact)) {
        return None;
    }
    let taken_away = only_in(&plain, &tried)
        .into_iter()
        .find(|fact| head.contains(fact));
    added.into_iter().next().or(taken_away)
}
