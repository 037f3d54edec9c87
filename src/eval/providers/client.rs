//! Sends requests within a cap, backs off when told to, and remembers answers.

use std::cell::{Cell, RefCell, RefMut};
use std::time::Duration;

use foldhash::HashMap;
use http::StatusCode;
use serde_json::Value;

use super::cache::Cache;
use super::chat::Dialect;
use super::conversation::{ModelRequest, Reply, StopReason};
use super::model::{Model, Protocol, Remote};
use super::{anthropic, chat, mock, responses};
use crate::base::error::Result;
use crate::base::text::clip;
use crate::io::console::variable;
use crate::io::net;
use crate::io::retry::{Refusal, Retry};

const MAX_ANSWER_BYTES: usize = 8 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// After this many requests in a row got no answer at all, the server is down.
const OUTAGE: usize = 8;
/// How many other dialects one request is tried in.
const MAX_DIALECTS: usize = 2;
const MAX_MESSAGE_CHARS: usize = 300;
const MIN_REAL_KEY_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub struct Limits {
    pub concurrency: usize,
    pub timeout: Duration,
    pub retries: u32,
    pub max_requests: usize,
    pub max_tokens: u32,
    pub temperature: Option<f64>,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        concurrency: 4,
        timeout: Duration::from_secs(120),
        retries: 4,
        max_requests: 5_000,
        // Models think out of this too. Several compatible servers refuse more.
        max_tokens: 8_192,
        temperature: None,
    };
}

pub struct ModelClient {
    http: reqwest::Client,
    cache: Option<Cache>,
    pub limits: Limits,
    pub sent: Cell<usize>,
    pub cached: Cell<usize>,
    /// By the model's name.
    models: RefCell<HashMap<String, ModelState>>,
}

/// What earlier requests have shown about a model.
#[derive(Clone, Default)]
struct ModelState {
    dialect: Option<Dialect>,
    unanswered_in_a_row: usize,
    /// Why every further request would fail, so that none is sent.
    lasting_error: Option<String>,
}

/// Why a model's reply cannot be scored.
#[derive(Debug, thiserror::Error)]
pub enum NoReply {
    #[error("{}", clip(&.0.to_string(), MAX_MESSAGE_CHARS))]
    Stopped(StopReason),
    #[error("{0}")]
    ProviderFailed(String),
}

impl ModelClient {
    pub fn new(limits: Limits, cache: Option<Cache>) -> Result<Self> {
        // A redirect would carry `x-api-key` wherever it leads.
        let http = net::client(|builder| {
            builder
                .timeout(limits.timeout)
                .redirect(reqwest::redirect::Policy::none())
        })?;
        Ok(Self {
            http,
            cache,
            limits,
            sent: Cell::new(0),
            cached: Cell::new(0),
            models: RefCell::default(),
        })
    }

    /// A wrong answer is still a reply.
    pub async fn ask(&self, model: &Model, request: &ModelRequest<'_>) -> Result<Reply, NoReply> {
        let Model::Remote(remote) = model else {
            return Ok(mock::reply(request));
        };
        let body = self.body(remote, request, Dialect::of(remote));
        let key = Cache::key(remote.url.as_str(), &body, request.repeat);
        if let Some(cache) = &self.cache
            && let Some(answer) = cache.get(&key)
            && let Ok(reply) = read(remote, &answer)
        {
            self.cached.update(|count| count + 1);
            return Ok(reply);
        }
        let answer = self
            .send_until_answered(&model.to_string(), remote, request)
            .await
            .map_err(NoReply::ProviderFailed)?;
        let reply = read(remote, &answer).map_err(|stop| match stop {
            StopReason::Unreadable => NoReply::ProviderFailed(stop.to_string()),
            _ => NoReply::Stopped(stop),
        })?;
        if let Some(cache) = &self.cache {
            cache.put(&key, &answer);
        }
        Ok(reply)
    }

    fn state(&self, model: &str) -> RefMut<'_, ModelState> {
        RefMut::map(self.models.borrow_mut(), |models| {
            models.entry(model.to_owned()).or_default()
        })
    }

    async fn send_until_answered(
        &self,
        model: &str,
        remote: &Remote,
        request: &ModelRequest<'_>,
    ) -> Result<Value, String> {
        let retry = Retry {
            retries: self.limits.retries,
            longest_wait: LONGEST_WAIT,
            rate_limit_wait: None,
        };
        let mut retries = 0;
        let mut dialects_tried = 0;
        loop {
            let state = self.state(model).clone();
            if let Some(error) = state.lasting_error {
                return Err(error);
            }
            self.count_request()?;
            let dialect = state.dialect.unwrap_or_else(|| Dialect::of(remote));
            let refusal = match self
                .send(remote, &self.body(remote, request, dialect))
                .await
            {
                Ok(answer) => {
                    self.state(model).unanswered_in_a_row = 0;
                    return Ok(answer);
                }
                Err(refusal) => refusal,
            };
            let refuses_parameters = remote.wire == Protocol::Chat
                && matches!(
                    refusal.status,
                    Some(StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY)
                );
            if refuses_parameters
                && dialects_tried < MAX_DIALECTS
                && let Some(next) = dialect.after(&refusal.message)
            {
                self.state(model).dialect = Some(next);
                dialects_tried += 1;
            } else if let Some(wait) = retry.wait(&refusal, retries) {
                tokio::time::sleep(wait).await;
                retries += 1;
            } else {
                self.note_failure(model, &refusal, retry);
                return Err(refusal.message);
            }
        }
    }

    fn count_request(&self) -> Result<(), String> {
        let cap = self.limits.max_requests;
        if self.sent.get() >= cap {
            return Err(format!(
                "the cap of {cap} requests is reached; raise --max-requests"
            ));
        }
        self.sent.update(|count| count + 1);
        Ok(())
    }

    fn note_failure(&self, model: &str, refusal: &Refusal, retry: Retry) {
        let mut state = self.state(model);
        if refusal.status.is_none() {
            state.unanswered_in_a_row += 1;
        }
        let is_key_or_model_wrong = matches!(
            refusal.status,
            Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
        );
        if is_key_or_model_wrong
            || retry.asks_too_long_a_wait(refusal)
            || state.unanswered_in_a_row >= OUTAGE
        {
            state
                .lasting_error
                .get_or_insert_with(|| refusal.message.clone());
        }
    }

    fn body(&self, remote: &Remote, request: &ModelRequest<'_>, dialect: Dialect) -> Value {
        let max_tokens = self.limits.max_tokens;
        let mut body = match remote.wire {
            Protocol::Anthropic => anthropic::body(&remote.name, request, max_tokens),
            Protocol::Chat => chat::body(&remote.name, request, max_tokens, dialect),
            Protocol::Responses => responses::body(&remote.name, request, max_tokens),
        };
        // It is sent only on request, since several current models refuse any value but their own.
        if let Some(temperature) = self.limits.temperature {
            body["temperature"] = temperature.into();
        }
        body
    }

    async fn send(&self, remote: &Remote, body: &Value) -> Result<Value, Refusal> {
        let unanswered = |error| {
            let mut refusal = Refusal::unanswered(error);
            refusal.message.insert_str(0, "no answer: ");
            refusal
        };
        let response = self
            .request_to(remote)
            .json(body)
            .send()
            .await
            .map_err(unanswered)?;
        let status = response.status();
        let headers = response.headers().clone();
        let Some(bytes) = net::body(response, MAX_ANSWER_BYTES)
            .await
            .map_err(unanswered)?
        else {
            return Err(Refusal::fatal(
                "the answer is larger than the limit of 8 MiB".into(),
            ));
        };
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        // A local server takes any word as its key, and that word may be in a real answer.
        if let Some(key) = &remote.key
            && (key.len() >= MIN_REAL_KEY_BYTES || !status.is_success())
        {
            text = net::redact(&text, &[key]);
        }
        let answer: Value = serde_json::from_str(&text).unwrap_or_default();
        if status.is_success() {
            return Ok(answer);
        }
        let said = clip(
            error_message(&answer).unwrap_or(&text).trim(),
            MAX_MESSAGE_CHARS,
        );
        Err(Refusal::answered(
            status,
            &headers,
            format!("HTTP {}: {said}", status.as_u16()),
        ))
    }

    fn request_to(&self, remote: &Remote) -> reqwest::RequestBuilder {
        let mut request = self.http.post(remote.url.clone());
        if remote.wire == Protocol::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
            // A key that spans workspaces is refused without it.
            if let Some(workspace) = variable("ANTHROPIC_WORKSPACE_ID") {
                request = request.header("anthropic-workspace-id", workspace);
            }
        }
        match (&remote.key, remote.wire) {
            (Some(key), Protocol::Anthropic) => request.header("x-api-key", key),
            (Some(key), Protocol::Chat | Protocol::Responses) => request.bearer_auth(key),
            (None, _) => request,
        }
    }
}

fn error_message(answer: &Value) -> Option<&str> {
    // Gemini wraps its error in an array.
    let error = answer.get(0).unwrap_or(answer);
    error["error"]["message"]
        .as_str()
        .or(error["message"].as_str())
}

fn read(remote: &Remote, answer: &Value) -> Result<Reply, StopReason> {
    match remote.wire {
        Protocol::Anthropic => anthropic::reply(answer),
        Protocol::Chat => chat::reply(answer),
        Protocol::Responses => responses::reply(answer),
    }
}
