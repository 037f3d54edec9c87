//! Sends requests within a cap, backs off when told to, and remembers answers.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use foldhash::HashMap;
use http::StatusCode;
use serde_json::Value;

use super::cache::Cache;
use super::chat::Dialect;
use super::conversation::{Reply, Request, Stop};
use super::model::{Model, Remote, Wire};
use super::{anthropic, chat, mock, responses};
use crate::base::error::Result;
use crate::base::text::clip;
use crate::io::net;
use crate::io::retry::{Refusal, Retry};

const MAX_ANSWER_BYTES: usize = 8 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// After this many requests in a row got no answer at all, the server is down.
const OUTAGE: usize = 8;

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
        max_tokens: 2_048,
        temperature: None,
    };
}

pub struct ModelClient {
    http: reqwest::Client,
    cache: Option<Cache>,
    pub limits: Limits,
    pub sent: Cell<usize>,
    pub cached: Cell<usize>,
    models: RefCell<HashMap<String, Experience>>,
}

/// What earlier requests have shown about a model.
#[derive(Clone, Default)]
struct Experience {
    dialect: Option<Dialect>,
    unanswered: usize,
    /// Why every further request would fail.
    hopeless: Option<String>,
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

    /// The error is the provider's, never the model's: a wrong answer is still a reply.
    pub async fn ask(&self, model: &Model, request: &Request<'_>) -> Result<Reply, String> {
        self.attempt(model, request)
            .await?
            .map_err(|stop| clip(&stop.to_string(), 200).into())
    }

    /// The same, with a reply that was stopped told apart from a provider that failed.
    pub async fn attempt(
        &self,
        model: &Model,
        request: &Request<'_>,
    ) -> Result<Result<Reply, Stop>, String> {
        let Model::Remote(remote) = model else {
            return Ok(Ok(mock::reply(request)));
        };
        let key = Cache::key(
            remote.url.as_str(),
            &self.body(remote, request, Dialect::of(remote)),
            request.repeat,
        );
        if let Some(reply) = self
            .cache
            .as_ref()
            .and_then(|cache| read(remote, &cache.get(&key)?).ok())
        {
            self.cached.set(self.cached.get() + 1);
            return Ok(Ok(reply));
        }
        let answer = self
            .ask_patiently(&model.to_string(), remote, request)
            .await?;
        match read(remote, &answer) {
            Err(stop @ Stop::Unreadable) => Err(stop.to_string()),
            reply => {
                Ok(reply.inspect(|_| self.cache.iter().for_each(|cache| cache.put(&key, &answer))))
            }
        }
    }

    async fn ask_patiently(
        &self,
        name: &str,
        remote: &Remote,
        request: &Request<'_>,
    ) -> Result<Value, String> {
        let learn = |lesson: &dyn Fn(&mut Experience)| {
            lesson(self.models.borrow_mut().entry(name.to_owned()).or_default())
        };
        let (mut retries, mut dialects_tried) = (0, 0);
        loop {
            let experience = self.models.borrow().get(name).cloned().unwrap_or_default();
            experience.hopeless.map_or(Ok(()), Err)?;
            if self.sent.get() >= self.limits.max_requests {
                return Err(format!(
                    "the cap of {} requests is reached; raise --max-requests",
                    self.limits.max_requests
                ));
            }
            self.sent.set(self.sent.get() + 1);
            let dialect = experience.dialect.unwrap_or_else(|| Dialect::of(remote));
            let refusal = match self
                .send(remote, &self.body(remote, request, dialect))
                .await
            {
                Ok(answer) => {
                    learn(&|it| it.unanswered = 0);
                    return Ok(answer);
                }
                Err(refusal) => refusal,
            };
            let may_adapt = refusal.status == Some(StatusCode::BAD_REQUEST)
                && remote.wire == Wire::Chat
                && dialects_tried < 2;
            let retry = Retry {
                retries: self.limits.retries,
                longest_wait: LONGEST_WAIT,
                rate_limit_wait: None,
            };
            if let Some(next) = dialect.after(&refusal.message).filter(|_| may_adapt) {
                learn(&|it| it.dialect = Some(next));
                dialects_tried += 1;
            } else if let Some(wait) = retry.wait(&refusal, retries) {
                tokio::time::sleep(wait).await;
                retries += 1;
            } else {
                learn(&|it| {
                    it.unanswered += usize::from(refusal.status.is_none());
                    let is_for_all = refusal
                        .status
                        .is_some_and(|status| [401, 403, 404].contains(&status.as_u16()))
                        || retry.is_too_long(&refusal);
                    it.hopeless = it
                        .hopeless
                        .take()
                        .or((is_for_all || it.unanswered >= OUTAGE)
                            .then(|| refusal.message.clone()));
                });
                return Err(refusal.message);
            }
        }
    }

    fn body(&self, remote: &Remote, request: &Request<'_>, dialect: Dialect) -> Value {
        let mut body = match remote.wire {
            Wire::Anthropic => anthropic::body(&remote.name, request, self.limits.max_tokens),
            Wire::Chat => chat::body(&remote.name, request, self.limits.max_tokens, dialect),
            Wire::Responses => responses::body(&remote.name, request, self.limits.max_tokens),
        };
        // Only on request: several current models refuse any value but their own.
        self.limits
            .temperature
            .into_iter()
            .for_each(|temperature| body["temperature"] = temperature.into());
        body
    }

    async fn send(&self, remote: &Remote, body: &Value) -> Result<Value, Refusal> {
        let request = self.http.post(remote.url.clone()).json(body);
        let request = match (remote.wire, &remote.key) {
            (Wire::Anthropic, key) => key.iter().fold(
                request.header("anthropic-version", "2023-06-01"),
                |it, key| it.header("x-api-key", key),
            ),
            (_, key) => key
                .iter()
                .fold(request, |request, key| request.bearer_auth(key)),
        };
        let unanswered = |error| {
            let mut refusal = Refusal::unanswered(error);
            refusal.message.insert_str(0, "no answer: ");
            refusal
        };
        let response = request.send().await.map_err(unanswered)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let bytes = net::body(response, MAX_ANSWER_BYTES)
            .await
            .map_err(unanswered)?;
        let bytes = bytes
            .ok_or_else(|| Refusal::fatal("the answer is larger than the limit of 8 MiB".into()))?;
        let text = net::redact(
            &String::from_utf8_lossy(&bytes),
            &Vec::from_iter(
                remote
                    .key
                    .iter()
                    .filter(|key| key.len() >= 8 || !status.is_success()),
            ),
        );
        let answer: Value = serde_json::from_str(&text).unwrap_or_default();
        if status.is_success() {
            return Ok(answer);
        }
        // Gemini wraps its error in an array.
        let error = answer.get(0).unwrap_or(&answer);
        let said = error["error"]["message"]
            .as_str()
            .or(error["message"].as_str())
            .unwrap_or(&text);
        Err(Refusal::answered(
            status,
            &headers,
            format!("HTTP {}: {}", status.as_u16(), clip(said.trim(), 300)),
        ))
    }
}

fn read(remote: &Remote, answer: &Value) -> Result<Reply, Stop> {
    match remote.wire {
        Wire::Anthropic => anthropic::reply(answer),
        Wire::Chat => chat::reply(answer),
        Wire::Responses => responses::reply(answer),
    }
}
