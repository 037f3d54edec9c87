//! Streamable HTTP. Each request runs as a task, and all that comes back goes into one queue.

use std::time::Duration;

use base64::Engine;
use futures::StreamExt;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use sse_stream::SseStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::connection::Endpoint;
use super::incoming::TOO_MANY_BYTES;
use super::rejections::{error_message, lacks_scope, oauth_demand, older_transport, rejection};
use crate::base::encoding::MAX_BYTES;
use crate::io::net;
use crate::io::retry::{Refusal, Retry};
use crate::probe::{Breakdown, Era, Revision, RpcError};

const SESSION: &str = "mcp-session-id";
const MAX_REDIRECTS: usize = 5;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// A server that keeps the stream of each answer open would otherwise use up the sockets.
const MAX_OPEN_STREAMS: usize = 16;

const ENDPOINT_EVENT: &str = "endpoint";
const OPENING_PATIENCE: Duration = Duration::from_secs(2);
const MAX_OPENING_CHUNKS: usize = 16;
const USUAL_RESUMPTION_WAIT: Duration = Duration::from_millis(250);

/// Whether a request may be sent again after a failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Repetition {
    Safe,
    /// A call that seemed to fail may have taken effect.
    Never,
}

pub enum StreamEvent {
    Text(Vec<u8>),
    WrongContentType,
    /// Nothing more comes for the request with this id.
    Finished {
        id: Value,
        outcome: Result<Option<Resumption>, Breakdown>,
    },
}

/// A server may name its last event and close the stream. The client then asks for the rest.
#[derive(Clone)]
pub struct Resumption {
    last_event: String,
    wait: Duration,
}

pub struct Channel {
    client: reqwest::Client,
    url: url::Url,
    /// The session and the revision, once they are known.
    headers: HeaderMap,
    requests: JoinSet<()>,
    listener: JoinSet<()>,
    sender: mpsc::Sender<ChannelItem>,
    queue: mpsc::Receiver<ChannelItem>,
}

/// What decides the meaning of a request's HTTP status.
struct Sent {
    id: Value,
    repetition: Repetition,
    has_session: bool,
}

enum ChannelItem {
    SessionId(HeaderValue),
    Event(StreamEvent),
}

impl Channel {
    pub fn new(endpoint: &Endpoint) -> Result<Self, Breakdown> {
        let client = net::client(|builder| {
            let builder = builder
                .default_headers(endpoint.headers.clone())
                .redirect(redirects_within_origin())
                .retry(reqwest::retry::never());
            if net::is_loopback(&endpoint.url) {
                builder.no_proxy()
            } else {
                builder
            }
        });
        let (sender, queue) = mpsc::channel(1);
        Ok(Self {
            client: client.map_err(|error| Breakdown::Misconfigured(error.to_string()))?,
            url: endpoint.url.clone(),
            headers: HeaderMap::new(),
            requests: JoinSet::new(),
            listener: JoinSet::new(),
            sender,
            queue,
        })
    }

    pub fn set_revision(&mut self, date: &str) {
        self.headers
            .insert("mcp-protocol-version", header_value(date));
    }

    fn builder(&self, method: Method) -> RequestBuilder {
        let request = self.client.request(method, self.url.clone());
        request
            .headers(self.headers.clone())
            .header(header::ACCEPT, "application/json, text/event-stream")
    }

    /// The answer comes through [`Channel::next_event`].
    pub fn send_request(&mut self, message: &Value, headers: HeaderMap, repetition: Repetition) {
        while self.requests.try_join_next().is_some() {}
        if self.requests.len() >= MAX_OPEN_STREAMS {
            self.requests.abort_all();
        }
        let request = self.builder(Method::POST).headers(headers).json(message);
        let (id, sender) = (message["id"].clone(), self.sender.clone());
        let sent = Sent {
            id: id.clone(),
            repetition,
            has_session: self.headers.contains_key(SESSION),
        };
        self.requests.spawn(async move {
            let outcome = exchange(request, sent, &sender).await;
            _ = sender
                .send(ChannelItem::Event(StreamEvent::Finished { id, outcome }))
                .await;
        });
    }

    /// This sends no request again: it only asks for the rest of the answer.
    pub fn resume(&mut self, id: Value, from: Resumption) {
        let request = self
            .builder(Method::GET)
            .header("last-event-id", header_value(&from.last_event));
        let sender = self.sender.clone();
        self.requests.spawn(async move {
            tokio::time::sleep(from.wait).await;
            let outcome = match send(request, Repetition::Safe).await {
                Ok(response) if response.status().is_success() && is_event_stream(&response) => {
                    forward_events(response, &sender, Some(from)).await
                }
                _ => Err(Breakdown::Other(
                    "the server closed the stream before its answer, and did not resume it".into(),
                )),
            };
            _ = sender
                .send(ChannelItem::Event(StreamEvent::Finished { id, outcome }))
                .await;
        });
    }

    /// Fails if the address is that of the HTTP+SSE transport, whose stream starts with an `endpoint` event.
    pub async fn refuse_older_transport(&self) -> Result<(), Breakdown> {
        let first_event = async {
            let response = self
                .builder(Method::GET)
                .send()
                .await
                .ok()
                .filter(is_event_stream)?;
            let bytes = response.bytes_stream().take(MAX_OPENING_CHUNKS);
            SseStream::from_bytes_stream(bytes)
                .boxed()
                .next()
                .await?
                .ok()?
                .event
        };
        match tokio::time::timeout(OPENING_PATIENCE, first_event).await {
            Ok(Some(name)) if name == ENDPOINT_EVENT => Err(older_transport(&self.url)),
            _ => Ok(()),
        }
    }

    /// For a notification or a reply, which gets no answer. Returns the body that came all the same.
    pub async fn send_one_way(&self, message: &Value) -> Result<Vec<u8>, Breakdown> {
        let request = self.builder(Method::POST).json(message);
        let response = send(request, Repetition::Safe).await?;
        let status = response.status();
        if is_event_stream(&response) && status.is_success() {
            return Ok(Vec::new());
        }
        let body = small_body(response).await;
        if status.is_success() {
            Ok(body)
        } else {
            Err(rejection(status, &error_message(&body)))
        }
    }

    /// A server sends the requests that belong to no call on a stream of their own, and a tool may
    /// wait for the reply. It is free to offer no such stream.
    pub fn listen(&mut self) {
        if !self.headers.contains_key(SESSION) || !self.listener.is_empty() {
            return;
        }
        let (request, sender) = (self.builder(Method::GET), self.sender.clone());
        self.listener.spawn(async move {
            if let Ok(response) = request.send().await
                && response.status().is_success()
                && is_event_stream(&response)
            {
                _ = forward_events(response, &sender, None).await;
            }
        });
    }

    pub async fn next_event(&mut self) -> Result<StreamEvent, Breakdown> {
        loop {
            match self.queue.recv().await.ok_or(Breakdown::Ended)? {
                ChannelItem::SessionId(id) => _ = self.headers.insert(SESSION, id),
                ChannelItem::Event(event) => return Ok(event),
            }
        }
    }

    /// Ending the session is a courtesy, so its outcome does not matter.
    pub async fn close(mut self) {
        self.listener.abort_all();
        if self.headers.contains_key(SESSION) {
            _ = self
                .builder(Method::DELETE)
                .timeout(Duration::from_millis(500))
                .send()
                .await;
        }
    }
}

/// In the stateless era, a request repeats parts of its body in headers, for gateways to route by.
pub fn routing_headers(
    message: &Value,
    mirrored: &[(String, String)],
    revision: Revision,
) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if revision.era() == Era::Handshake {
        return headers;
    }
    headers.insert(
        "mcp-method",
        header_value(message["method"].as_str().unwrap_or_default()),
    );
    let params = &message["params"];
    if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
        headers.insert("mcp-name", header_value(name));
    }
    for (name, value) in mirrored {
        if let Ok(name) = format!("mcp-param-{name}").parse::<HeaderName>() {
            headers.insert(name, header_value(value));
        }
    }
    headers
}

fn header_value(text: &str) -> HeaderValue {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !text.starts_with("=?base64?");
    let written = if is_plain {
        text.to_owned()
    } else {
        format!(
            "=?base64?{}?=",
            base64::engine::general_purpose::STANDARD.encode(text)
        )
    };
    written.parse().expect("it is printable ASCII")
}

/// Headers hold secrets, so they follow no redirect to another origin.
fn redirects_within_origin() -> reqwest::redirect::Policy {
    reqwest::redirect::Policy::custom(|hop| {
        let earlier = hop.previous();
        let stays = earlier.iter().all(|url| url.origin() == hop.url().origin());
        if stays && earlier.len() < MAX_REDIRECTS {
            hop.follow()
        } else {
            hop.stop()
        }
    })
}

/// Returns the last response, whatever its status.
async fn send(request: RequestBuilder, repetition: Repetition) -> Result<Response, Breakdown> {
    let retry = Retry {
        retries: if repetition == Repetition::Safe { 2 } else { 0 },
        longest_wait: Duration::from_secs(20),
        rate_limit_wait: None,
    };
    let mut retries = 0;
    loop {
        let sent = request
            .try_clone()
            .expect("its body is in memory")
            .send()
            .await;
        let (refusal, outcome) = match sent {
            Ok(response) if response.status().is_success() => return Ok(response),
            Ok(response) => (
                Refusal::answered(response.status(), response.headers(), String::new()),
                Ok(response),
            ),
            Err(error) => {
                let refusal = Refusal::unanswered(error);
                let cause = format!("the server cannot be reached: {}", refusal.message);
                (refusal, Err(Breakdown::Unreachable(cause)))
            }
        };
        match retry.wait(&refusal, retries) {
            Some(wait) => tokio::time::sleep(wait).await,
            None => return outcome,
        }
        retries += 1;
    }
}

async fn exchange(
    request: RequestBuilder,
    sent: Sent,
    sender: &mpsc::Sender<ChannelItem>,
) -> Result<Option<Resumption>, Breakdown> {
    let response = send(request, sent.repetition).await?;
    let status = response.status();
    if status == StatusCode::NOT_FOUND && sent.has_session {
        return Err(Breakdown::SessionGone);
    }
    if sent.repetition == Repetition::Never && lacks_scope(&response) {
        let error = json!({"code": RpcError::INSUFFICIENT_SCOPE, "message": "insufficient_scope"});
        let answer = json!({"jsonrpc": "2.0", "id": sent.id, "error": error});
        _ = sender
            .send(ChannelItem::Event(StreamEvent::Text(
                answer.to_string().into(),
            )))
            .await;
        return Ok(None);
    }
    if let Some(demand) = oauth_demand(&response) {
        return Err(demand);
    }
    if !status.is_success() {
        let body = small_body(response).await;
        // In the stateless era, the JSON-RPC error of a call has an HTTP status too.
        let is_answer =
            serde_json::from_slice(&body).is_ok_and(|said: Value| !said["id"].is_null());
        let rejected = rejection(status, &error_message(&body));
        if is_answer && !matches!(rejected, Breakdown::Misconfigured(_)) {
            _ = sender
                .send(ChannelItem::Event(StreamEvent::Text(body)))
                .await;
        }
        return Err(rejected);
    }
    if let Some(id) = response.headers().get(SESSION) {
        _ = sender.send(ChannelItem::SessionId(id.clone())).await;
    }
    if is_event_stream(&response) {
        return forward_events(response, sender, None).await;
    }
    let is_json = has_content_type(&response, "application/json");
    let body = net::body(response, MAX_BYTES)
        .await
        .map_err(|error| Breakdown::Other(net::describe(error)))?;
    let body = body.ok_or(TOO_MANY_BYTES)?;
    if !is_json && body.trim_ascii_start().starts_with(b"{") {
        _ = sender
            .send(ChannelItem::Event(StreamEvent::WrongContentType))
            .await;
    }
    _ = sender
        .send(ChannelItem::Event(StreamEvent::Text(body)))
        .await;
    Ok(None)
}

async fn forward_events(
    response: Response,
    sender: &mpsc::Sender<ChannelItem>,
    mut resumption: Option<Resumption>,
) -> Result<Option<Resumption>, Breakdown> {
    let url = response.url().clone();
    let mut wait = resumption
        .as_ref()
        .map_or(USUAL_RESUMPTION_WAIT, |earlier| earlier.wait);
    let mut total = 0;
    {
        let bounded = response.bytes_stream().take_while(|chunk| {
            total += chunk.as_ref().map_or(0, |bytes| bytes.len());
            std::future::ready(total <= MAX_BYTES)
        });
        let mut events = SseStream::from_bytes_stream(bounded).boxed();
        while let Some(Ok(event)) = events.next().await {
            if event.event.as_deref() == Some(ENDPOINT_EVENT) {
                return Err(older_transport(&url));
            }
            wait = event.retry.map_or(wait, Duration::from_millis);
            let last_event = event.id.or(resumption.map(|earlier| earlier.last_event));
            resumption = last_event.map(|last_event| Resumption { last_event, wait });
            let data = event.data.unwrap_or_default();
            _ = sender
                .send(ChannelItem::Event(StreamEvent::Text(data.into_bytes())))
                .await;
        }
    }
    if total > MAX_BYTES {
        Err(TOO_MANY_BYTES)
    } else {
        Ok(resumption)
    }
}

fn has_content_type(response: &Response, wanted: &str) -> bool {
    net::header(response.headers(), "content-type")
        .is_some_and(|kind| kind.to_lowercase().starts_with(wanted))
}

fn is_event_stream(response: &Response) -> bool {
    has_content_type(response, "text/event-stream")
}

async fn small_body(response: Response) -> Vec<u8> {
    net::body(response, MAX_ERROR_BYTES)
        .await
        .ok()
        .flatten()
        .unwrap_or_default()
}
