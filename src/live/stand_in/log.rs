//! What the stand-in has heard since the last call began.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::watch;

use crate::rehearsal::Traffic;
use crate::traffic::{ApiRequest, Replies, ReplyKind};

/// A handler that polls would never end.
const MAX_REQUESTS: usize = 40;

struct Heard {
    replies: Replies,
    traffic: Traffic,
}

#[derive(Clone)]
pub struct Log(Arc<watch::Sender<Heard>>);

impl Log {
    pub fn new(replies: Replies) -> Self {
        Self(Arc::new(watch::Sender::new(Heard {
            replies,
            traffic: Traffic::default(),
        })))
    }

    /// Forgets what came after the last result.
    pub fn begin(&self, kind: ReplyKind) {
        self.0.send_modify(|heard| {
            heard.replies.kind = kind;
            heard.traffic = Traffic::default();
        });
    }

    pub fn traffic(&self) -> Traffic {
        self.0.borrow().traffic.clone()
    }

    /// Resolves when one call has sent all that it may.
    pub async fn overflowed(&self) {
        let is_full = |heard: &Heard| heard.traffic.requests.len() >= MAX_REQUESTS;
        _ = self.0.subscribe().wait_for(is_full).await;
    }

    /// Returns the status and the body of the reply.
    pub(super) fn hear(&self, mut request: ApiRequest) -> (u16, Value) {
        let reply = self.0.borrow().replies.to(&request);
        self.0.send_modify(|heard| {
            request.was_refused = heard.replies.refuses(&request);
            if heard.traffic.requests.len() < MAX_REQUESTS {
                heard.traffic.requests.push(request);
            }
        });
        reply
    }

    pub(super) fn hear_closed_port(&self, port: u16) {
        self.0
            .send_modify(|heard| _ = heard.traffic.closed_port.get_or_insert(port));
    }
}
