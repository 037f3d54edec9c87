//! The records of one call on both sides, with noise and telemetry told apart.

use std::collections::BTreeSet;

use super::calls::PlannedCall;
use super::record::CallRecord;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::diff::{Behaviour, Deviation};
use crate::traffic::{ApiRequest, LOGIN_TOKEN, Route};

const MAX_SHOWN_REQUESTS: usize = 3;

/// A placeholder that stands for a key.
#[derive(Clone)]
pub struct Credential {
    pub variable: String,
    pub value: String,
}

/// One call, as both sides played it.
#[derive(Clone, Copy)]
pub struct Duet<'d> {
    pub call: &'d PlannedCall,
    /// Another run of the base. Whatever differs from it is noise.
    pub earlier: &'d CallRecord,
    pub base: &'d CallRecord,
    pub head: &'d CallRecord,
    /// Another run of the head, which shows the clocks and nonces that only it sends.
    pub earlier_head: Option<&'d CallRecord>,
    /// The same call without the optional argument under test.
    pub plain: Option<BeforeAfter<&'d CallRecord>>,
    /// Whether any value of the argument under test changed the head's requests.
    pub counts_at_head: bool,
    /// What the base came to while the API refused.
    pub refused: Option<&'d CallRecord>,
    /// Where each side sent requests while it started.
    pub at_start: BeforeAfter<&'d [Route]>,
    /// Those that the base has sent in any call.
    pub credentials: &'d [Credential],
    pub is_read_only: bool,
}

/// A difference that a fresh server on each side has yet to confirm.
pub struct Suspicion {
    pub deviation: Deviation,
    pub evidence: BeforeAfter<Vec<String>>,
}

/// A route, or one field of a request with its value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestFact {
    pub route: Route,
    pub field: Option<(String, String)>,
}

impl Suspicion {
    pub fn about(self, call: &PlannedCall, credentials: &[Credential]) -> Behaviour {
        let named = |line: String| {
            let name_one = |line: String, each: &Credential| {
                line.replace(&each.value, &format!("${{{}}}", each.variable))
            };
            credentials.iter().fold(line, name_one)
        };
        Behaviour {
            tool: call.tool.clone(),
            also: Vec::new(),
            deviation: self.deviation,
            call: Some(call.shown_arguments()),
            evidence: self
                .evidence
                .map(|lines| lines.into_iter().map(named).collect()),
        }
    }
}

impl<'d> Duet<'d> {
    pub fn is_signed(&self, request: &ApiRequest) -> bool {
        request.carries(LOGIN_TOKEN)
            || self
                .credentials
                .iter()
                .any(|each| request.carries(&each.value))
    }

    /// The requests to the API itself. Where a key goes to some hosts, the others get telemetry and
    /// update checks, unless the base's work went there.
    pub fn api_requests(&self, record: &'d CallRecord) -> Vec<&'d ApiRequest> {
        let signed =
            |record: &'d CallRecord| record.work().filter(|request| self.is_signed(request));
        let mut hosts = BTreeSet::from_iter(signed(self.base).map(|request| &request.route.host));
        if hosts.is_empty() {
            return record.work().collect();
        }
        hosts.extend(signed(record).map(|request| &request.route.host));
        let is_to_api = |request: &&ApiRequest| hosts.contains(&request.route.host);
        if record.work().any(|request| is_to_api(&request)) || !record.reports_success() {
            return record.work().filter(is_to_api).collect();
        }
        record.work().collect()
    }

    pub fn facts(&self, record: &'d CallRecord) -> BTreeSet<RequestFact> {
        let mut facts = BTreeSet::new();
        for request in self.api_requests(record) {
            for field in request.fields().into_iter().map(Some).chain([None]) {
                facts.insert(RequestFact {
                    route: request.route.clone(),
                    field,
                });
            }
        }
        facts
    }

    /// What differs between two runs of one side.
    pub fn noise(&self) -> Vec<RequestFact> {
        let between = |one, other| {
            let (one, other) = (self.facts(one), self.facts(other));
            Vec::from_iter(one.symmetric_difference(&other).cloned())
        };
        let mut noise = between(self.base, self.earlier);
        if let Some(earlier) = self.earlier_head {
            let of_head = between(self.head, earlier);
            // A lookup that only a fresh head sends is no nonce.
            let is_steady = |route: &Route| {
                !of_head
                    .iter()
                    .any(|fact| fact.field.is_none() && fact.route == *route)
            };
            noise.extend(
                of_head
                    .iter()
                    .filter(|fact| is_steady(&fact.route))
                    .cloned(),
            );
        }
        noise
    }

    /// Whether the head's requests differ from those without the argument under test.
    pub fn has_effect_at_head(&self) -> bool {
        let (Some(plain), Some(path)) = (self.plain, self.call.aim.argument()) else {
            return false;
        };
        let noise = self.noise();
        let (tried, untried) = (self.facts(self.head), self.facts(plain.after));
        let mut differing = tried.symmetric_difference(&untried);
        let value = self.call.arguments.value.pointer(&json::pointer(path));
        let text = value.map(json::as_text).unwrap_or_default();
        let mut pairs = self.head.work().zip(plain.after.work());
        differing.any(|fact| !fact.is_like_any(&noise))
            || pairs.any(|(own, other)| {
                own.has_header_for(&text, other) || other.has_header_for(&text, own)
            })
    }

    pub fn by_requests(
        &self,
        deviation: Deviation,
        requests: BeforeAfter<Vec<&ApiRequest>>,
    ) -> Suspicion {
        let lines = |requests: Vec<&ApiRequest>, record: &CallRecord| {
            if requests.is_empty() {
                return vec![format!("no request; {}", self.call.outcome_line(record))];
            }
            let shown = requests.into_iter().take(MAX_SHOWN_REQUESTS);
            shown
                .map(|request| self.call.request_line(request))
                .collect()
        };
        let evidence = BeforeAfter::new(
            lines(requests.before, self.base),
            lines(requests.after, self.head),
        );
        Suspicion {
            deviation,
            evidence,
        }
    }

    pub fn by_outcomes(&self, deviation: Deviation) -> Suspicion {
        let evidence = BeforeAfter::new(self.base, self.head)
            .map(|record| vec![self.call.outcome_line(record)]);
        Suspicion {
            deviation,
            evidence,
        }
    }
}

impl RequestFact {
    /// Whether it stands where noise was seen: in that field, or in a path to that host.
    pub fn is_like_any(&self, noise: &[Self]) -> bool {
        noise.iter().any(|noisy| match (&noisy.field, &self.field) {
            (None, _) => {
                noisy.route.method == self.route.method && noisy.route.host == self.route.host
            }
            (Some((noisy_name, _)), Some((name, _))) => noisy_name == name,
            (Some(_), None) => false,
        })
    }
}
