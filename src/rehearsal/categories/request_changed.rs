use std::collections::BTreeSet;

use crate::base::before_after::BeforeAfter;
use crate::diff::{Deviation, RequestChange};
use crate::rehearsal::duet::{Duet, RequestFact, Suspicion};
use crate::traffic::{ApiRequest, EMPTY_OBJECT, Route};

/// The first change in a call: of a route, of a credential, or else of a field.
pub fn check(duet: &Duet<'_>) -> Option<Suspicion> {
    let mut requests =
        BeforeAfter::new(duet.base, duet.head).map(|record| duet.api_requests(record));
    // What a local tool newly sends is telemetry, and a head that fails at once is no matter of requests.
    if requests.before.is_empty() || (requests.after.is_empty() && !duet.head.has_succeeded()) {
        return None;
    }
    let (base, head, noise) = (duet.facts(duet.base), duet.facts(duet.head), duet.noise());
    // A lookup may have moved from the call to the start, or back.
    let only_in = |own: &BTreeSet<RequestFact>, other, other_start: &[Route]| {
        let mut facts = Vec::from_iter(own.difference(other).cloned());
        facts.retain(|fact| !fact.is_like_any(&noise));
        facts.retain(|fact| fact.field.is_some() || !other_start.contains(&fact.route));
        facts
    };
    let differing = BeforeAfter::new(
        only_in(&base, &head, duet.at_start.after),
        only_in(&head, &base, duet.at_start.before),
    );
    let change = of_route(duet, &differing)
        .or_else(|| of_credential(duet, &requests))
        .or_else(|| of_field(&differing, &base, &head))?;

    let is_concerned = |request: &&ApiRequest| {
        differing
            .both()
            .any(|facts| facts.iter().any(|fact| fact.route == request.route))
    };
    for side in [&mut requests.before, &mut requests.after] {
        if side.iter().any(is_concerned) {
            side.retain(is_concerned);
        }
    }
    Some(duet.by_requests(Deviation::RequestChanged(change), requests))
}

fn of_route(duet: &Duet<'_>, differing: &BeforeAfter<Vec<RequestFact>>) -> Option<RequestChange> {
    let routes = differing.as_ref().map(|facts| {
        facts
            .iter()
            .find(|fact| fact.field.is_none())
            .map(|fact| &fact.route)
    });
    let named = |route: &Route| duet.call.named_in(&route.to_string());
    match (routes.before, routes.after) {
        (Some(before), Some(after)) => Some(RequestChange::Route(differing_part(
            BeforeAfter::new(before, after).map(named),
        ))),
        // Otherwise it may have stopped at a made-up reply.
        (Some(before), None) if duet.head.has_succeeded() => {
            Some(RequestChange::NoLongerSent(named(before)))
        }
        // Otherwise the base may have stopped at one.
        (None, Some(after)) if duet.base.has_succeeded() => {
            Some(RequestChange::NewlySent(named(after)))
        }
        _ => None,
    }
}

/// The method, or else the address up to the last segment that differs.
fn differing_part(routes: BeforeAfter<String>) -> BeforeAfter<String> {
    let parts = routes
        .as_ref()
        .map(|route| route.split_once(' ').unwrap_or_default());
    if parts.before.1 == parts.after.1 {
        return parts.map(|(method, _)| method.to_owned());
    }
    let mut segments = parts.map(|(_, address)| Vec::from_iter(address.split('/')));
    while segments.both().all(|own| own.len() > 1)
        && segments.before.last() == segments.after.last()
    {
        segments.before.pop();
        segments.after.pop();
    }
    segments.map(|own| own.join("/"))
}

fn of_credential(
    duet: &Duet<'_>,
    requests: &BeforeAfter<Vec<&ApiRequest>>,
) -> Option<RequestChange> {
    for credential in duet.credentials {
        let variable = credential.variable.clone();
        let hosts = requests.as_ref().map(|requests| {
            let carrying = requests
                .iter()
                .filter(|request| request.carries(&credential.value));
            BTreeSet::from_iter(carrying.map(|request| request.route.host.clone()))
        });
        if hosts.before.is_empty() {
            continue;
        }
        if hosts.after.is_empty() && !requests.after.is_empty() {
            return Some(RequestChange::CredentialNotSent(variable));
        }
        if let Some(host) = hosts.after.difference(&hosts.before).next() {
            return Some(RequestChange::CredentialToNewHost {
                variable,
                host: host.clone(),
            });
        }
    }
    None
}

/// Only in the routes that both sides use.
fn of_field(
    differing: &BeforeAfter<Vec<RequestFact>>,
    base: &BTreeSet<RequestFact>,
    head: &BTreeSet<RequestFact>,
) -> Option<RequestChange> {
    let is_shared = |fact: &&RequestFact| {
        let route = RequestFact {
            route: fact.route.clone(),
            field: None,
        };
        base.contains(&route) && head.contains(&route)
    };
    let changed = differing.as_ref().map(|facts| {
        let fields = facts
            .iter()
            .filter(is_shared)
            .filter_map(|fact| fact.field.as_ref());
        // An empty body that gets a key, or loses its last, is said by that key.
        let telling = fields.filter(|(_, value)| value != EMPTY_OBJECT);
        BTreeSet::from_iter(telling.map(|(name, _)| name))
    });
    let lacks = |side: &BTreeSet<RequestFact>, name: &String| {
        let mut fields = side.iter().filter_map(|fact| fact.field.as_ref());
        fields.all(|(own, _)| own != name)
    };
    if let Some(name) = changed.before.iter().find(|name| lacks(head, name)) {
        return Some(RequestChange::FieldLost((*name).clone()));
    }
    if let Some(name) = changed.after.iter().find(|name| lacks(base, name)) {
        return Some(RequestChange::FieldGained((*name).clone()));
    }
    let name = changed.before.first().or(changed.after.first())?;
    Some(RequestChange::FieldChanged((*name).clone()))
}
