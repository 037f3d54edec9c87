//! The stand-in's answers. It knows no API, so they are guesses.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::graphql;
use super::request::ApiRequest;
use crate::model::glob::Glob;
use crate::model::rehearsal::GivenReply;

pub const LOGIN_TOKEN: &str = "stand-in-access-token";
const FORBIDDEN: u16 = 403;
const LIST_KEYS: [&str; 5] = ["items", "results", "values", "records", "entries"];

/// What the requests of one call get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ReplyKind {
    #[default]
    EmptyObject,
    EmptyList,
    CommonKeys,
    Refusal,
}

impl ReplyKind {
    /// For a call that fails on the default.
    pub const ALTERNATIVES: [Self; 2] = [Self::EmptyList, Self::CommonKeys];
}

pub struct Replies {
    given: Vec<(Glob, GivenReply)>,
    pub kind: ReplyKind,
}

impl Replies {
    pub fn new(given: Vec<GivenReply>) -> Self {
        let with_glob = |reply: GivenReply| Some((Glob::for_names(&reply.request).ok()?, reply));
        Self {
            given: given.into_iter().filter_map(with_glob).collect(),
            kind: ReplyKind::default(),
        }
    }

    /// Without its login, a server would not get as far as the request that is to be refused.
    pub fn refuses(&self, request: &ApiRequest) -> bool {
        self.kind == ReplyKind::Refusal && !request.is_login()
    }

    /// The status and the body.
    pub fn to(&self, request: &ApiRequest) -> (u16, Value) {
        if self.refuses(request) {
            return (
                FORBIDDEN,
                json!({"error": "forbidden", "message": "The stand-in refuses this request"}),
            );
        }
        let route = request.route.to_string();
        if let Some((_, given)) = self.given.iter().find(|(glob, _)| glob.matches(&route)) {
            return (
                given.status.unwrap_or(200),
                given.json.clone().unwrap_or(json!({})),
            );
        }
        let body = match self.kind {
            // Without an expiry, some clients log in before each request.
            _ if request.is_login() => json!({
                "access_token": LOGIN_TOKEN, "token": LOGIN_TOKEN, "token_type": "Bearer", "expires_in": 86_400,
                "instance_url": format!("https://{}", request.route.host),
            }),
            ReplyKind::EmptyList => json!([]),
            ReplyKind::CommonKeys => common_keys(),
            ReplyKind::EmptyObject | ReplyKind::Refusal => {
                graphql::reply_to(request).unwrap_or(json!({}))
            }
        };
        (200, body)
    }
}

fn common_keys() -> Value {
    let mut record = json!({
        "id": "1", "key": "KEY-1", "name": "name", "title": "title", "status": "completed", "url": "https://example.com/1",
        "ok": true, "success": true, "total": 0, "count": 0, "data": {},
    });
    for key in LIST_KEYS {
        record[key] = json!([]);
    }
    record
}
