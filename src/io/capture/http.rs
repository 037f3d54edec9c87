//! The requests of Streamable HTTP. rmcp runs the session; this reads the answers, so that no key is lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::StreamExt;
use futures::stream::BoxStream;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};

use super::message::{SessionError, decode};
use crate::base::encoding::MAX_BYTES;
use crate::base::json_text;
use crate::io::net;
use crate::io::retry::{Refusal, Retry};

/// Nothing that a capture sends changes the server, so all of it may be repeated.
const RETRY: Retry = Retry {
    retries: 2,
    longest_wait: std::time::Duration::from_secs(20),
    rate_limit_wait: None,
};
const SESSION: &str = "mcp-session-id";

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<std::io::Error>>;

/// The first thing that went wrong, in better words than reach the caller through rmcp.
pub type FirstError = Arc<Mutex<Option<SessionError>>>;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    fault: FirstError,
}

pub fn connect(
    url: &url::Url,
    headers: &HeaderMap,
) -> crate::base::error::Result<(StreamableHttpClientTransport<Client>, FirstError)> {
    // Headers hold secrets, so they follow no redirect to another origin.
    let redirects = || {
        reqwest::redirect::Policy::custom(|hop| {
            let is_home = hop.previous().len() < 5
                && hop
                    .previous()
                    .iter()
                    .all(|earlier| earlier.origin() == hop.url().origin());
            if is_home { hop.follow() } else { hop.stop() }
        })
    };
    let client = Client {
        http: net::client(|it| it.default_headers(headers.clone()).redirect(redirects()))?,
        fault: FirstError::default(),
    };
    let fault = client.fault.clone();
    Ok((
        StreamableHttpClientTransport::with_client(
            client,
            StreamableHttpClientTransportConfig::with_uri(url.as_str()),
        ),
        fault,
    ))
}

impl Client {
    fn request(
        &self,
        method: Method,
        uri: &str,
        session: Option<&str>,
        headers: &Headers,
    ) -> reqwest::RequestBuilder {
        let request = self
            .http
            .request(method, uri)
            .headers(headers.clone().into_iter().collect());
        let request = request.header(header::ACCEPT, "application/json, text/event-stream");
        session
            .into_iter()
            .fold(request, |request, session| request.header(SESSION, session))
    }

    async fn post(
        &self,
        uri: &str,
        message: ClientJsonRpcMessage,
        session: Option<&str>,
        headers: &Headers,
    ) -> Result<StreamableHttpPostResponse, SessionError> {
        let send = || async {
            let response = self
                .request(Method::POST, uri, session, headers)
                .json(&message)
                .send()
                .await
                .map_err(Refusal::unanswered)?;
            let (status, headers) = (response.status(), response.headers().clone());
            if status.is_success() {
                return Ok(response);
            }
            let body = net::body(response, 1 << 20)
                .await
                .ok()
                .flatten()
                .unwrap_or_default();
            let said: Value = serde_json::from_slice(&body).unwrap_or_default();
            Err(Refusal::answered(
                status,
                &headers,
                said["error"]["message"].as_str().unwrap_or_default().into(),
            ))
        };
        let response = RETRY.run(send).await.map_err(rejection)?;
        if !matches!(message, ClientJsonRpcMessage::Request(_)) {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        let session = net::header(response.headers(), SESSION)
            .or(session)
            .map(str::to_owned);
        let answer = if net::header(response.headers(), "content-type")
            .is_some_and(|it| it.starts_with("text/event-stream"))
        {
            self.answer_in_stream(response, uri, session.as_deref(), headers)
                .await
        } else {
            let body = net::body(response, MAX_BYTES)
                .await
                .map_err(|error| SessionError::Other(net::describe(error)))?;
            let body = body.ok_or_else(|| {
                SessionError::Other("the answer is larger than the limit of 64 MiB".into())
            })?;
            json_text::read(&String::from_utf8_lossy(&body))
                .ok()
                .and_then(decode)
        };
        let unreadable = || {
            SessionError::Other(
                "the server's answer holds no JSON-RPC response. Check that the URL is its MCP endpoint, often /mcp"
                    .into(),
            )
        };
        Ok(StreamableHttpPostResponse::Json(
            answer.ok_or_else(unreadable)?,
            session,
        ))
    }

    async fn answer_in_stream(
        &self,
        response: reqwest::Response,
        uri: &str,
        session: Option<&str>,
        headers: &Headers,
    ) -> Option<ServerJsonRpcMessage> {
        let mut total = 0;
        let bounded = response.bytes_stream().take_while(move |chunk| {
            total += chunk.as_ref().map_or(0, |bytes| bytes.len());
            std::future::ready(total <= MAX_BYTES)
        });
        let mut events = SseStream::from_bytes_stream(bounded).boxed();
        loop {
            let data = events.next().await?.ok()?.data.unwrap_or_default();
            match json_text::read(&data).ok().and_then(decode) {
                // The server may hold back its answer until its own request, usually a ping, has one.
                Some(ServerJsonRpcMessage::Request(request)) => {
                    let reply = match request.request {
                        rmcp::model::ServerRequest::PingRequest(_) => {
                            json!({"jsonrpc": "2.0", "id": request.id, "result": {}})
                        }
                        rmcp::model::ServerRequest::ListRootsRequest(_) => {
                            json!({"jsonrpc": "2.0", "id": request.id, "result": {"roots": []}})
                        }
                        _ => {
                            json!({"jsonrpc": "2.0", "id": request.id, "error": {"code": -32601, "message": "Method not found"}})
                        }
                    };
                    self.request(Method::POST, uri, session, headers)
                        .json(&reply)
                        .send()
                        .await
                        .ok()?;
                }
                Some(answer) => return Some(answer),
                None => {}
            }
        }
    }
}

fn rejection(
    Refusal {
        status, message, ..
    }: Refusal,
) -> SessionError {
    let Some(status) = status else {
        return SessionError::Other(format!("cannot reach the server: {message}"));
    };
    let answered = format!(
        "the server answered HTTP {status}{}",
        if message.is_empty() {
            message
        } else {
            format!(" ({message})")
        }
    );
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => SessionError::Other(format!(
            "{answered}. Put a valid token in MCP_TOKEN, or pass --header"
        )),
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => SessionError::Refused(format!(
            "{answered}. Check that the URL is its Streamable HTTP endpoint, often /mcp"
        )),
        _ if status.is_redirection() => SessionError::Other(format!(
            "{answered}, a redirect to another origin. Pass the final URL"
        )),
        _ if status.is_client_error() => SessionError::Refused(answered),
        _ => SessionError::Other(answered),
    }
}

impl StreamableHttpClient for Client {
    type Error = std::io::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        self.post(&uri, message, session.as_deref(), &headers)
            .await
            .map_err(|failure| {
                _ = self
                    .fault
                    .lock()
                    .map(|mut fault| _ = fault.get_or_insert(failure));
                StreamableHttpError::UnexpectedEndOfStream
            })
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        let sent = self
            .request(Method::DELETE, &uri, Some(&session), &headers)
            .send()
            .await;
        sent.map(drop)
            .map_err(|_| StreamableHttpError::ServerDoesNotSupportDeleteSession)
    }

    /// Nothing that a server announces on its own matters to a snapshot.
    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> Outcome<BoxStream<'static, Result<Sse, sse_stream::Error>>> {
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
