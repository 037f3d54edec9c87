//! The requests of Streamable HTTP. rmcp runs the session; this reads the answers, so that no key is lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::StreamExt;
use futures::stream::BoxStream;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError, StreamableHttpPostResponse,
};
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};

use super::{Failure, decode};
use crate::base::text::clip;
use crate::io::net;
use crate::snapshot::MAX_BYTES;

const SESSION: &str = "mcp-session-id";

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<std::io::Error>>;

/// The first thing that went wrong, in better words than reach the caller through rmcp.
pub type Fault = Arc<Mutex<Option<Failure>>>;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    fault: Fault,
}

pub fn connect(
    url: &url::Url,
    headers: &HeaderMap,
) -> crate::base::error::Result<(StreamableHttpClientTransport<Client>, Fault)> {
    // Headers hold secrets, so they follow no redirect to another origin.
    let redirects = || {
        reqwest::redirect::Policy::custom(|hop| {
            let is_home =
                hop.previous().len() < 5 && hop.previous().iter().all(|earlier| earlier.origin() == hop.url().origin());
            if is_home { hop.follow() } else { hop.stop() }
        })
    };
    let client = Client {
        http: net::client(|it| it.default_headers(headers.clone()).redirect(redirects()))?,
        fault: Fault::default(),
    };
    let fault = client.fault.clone();
    Ok((
        StreamableHttpClientTransport::with_client(client, StreamableHttpClientTransportConfig::with_uri(url.as_str())),
        fault,
    ))
}

impl Client {
    fn request(&self, method: Method, uri: &str, session: Option<&str>, headers: &Headers) -> reqwest::RequestBuilder {
        let request = self.http.request(method, uri).headers(headers.clone().into_iter().collect());
        let request = request.header(header::ACCEPT, "application/json, text/event-stream");
        session.into_iter().fold(request, |request, session| request.header(SESSION, session))
    }

    async fn post(
        &self,
        uri: &str,
        message: ClientJsonRpcMessage,
        session: Option<&str>,
        headers: &Headers,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let sent = self.request(Method::POST, uri, session, headers).json(&message).send().await;
        let response =
            sent.map_err(|error| Failure::Other(format!("cannot reach the server: {}", net::describe(error))))?;
        if !response.status().is_success() {
            return Err(rejection(response).await);
        }
        if !matches!(message, ClientJsonRpcMessage::Request(_)) {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        let session = net::header(response.headers(), SESSION).or(session).map(str::to_owned);
        let answer = if net::header(response.headers(), "content-type")
            .is_some_and(|it| it.starts_with("text/event-stream"))
        {
            self.answer_in_stream(response, uri, session.as_deref(), headers).await
        } else {
            serde_json::from_slice(&net::body(response, MAX_BYTES).await.map_err(Failure::Other)?).ok().and_then(decode)
        };
        let unreadable = || {
            Failure::Other(
                "the server's answer holds no JSON-RPC response. Check that the URL is its MCP endpoint, often /mcp"
                    .into(),
            )
        };
        Ok(StreamableHttpPostResponse::Json(answer.ok_or_else(unreadable)?, session))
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
            match serde_json::from_str(&data).ok().and_then(decode) {
                // The server may hold back its answer until its own request, usually a ping, has one.
                Some(ServerJsonRpcMessage::Request(request)) => {
                    let reply = match request.request {
                        rmcp::model::ServerRequest::PingRequest(_) => {
                            json!({"jsonrpc": "2.0", "id": request.id, "result": {}})
                        }
                        _ => {
                            json!({"jsonrpc": "2.0", "id": request.id, "error": {"code": -32601, "message": "Method not found"}})
                        }
                    };
                    self.request(Method::POST, uri, session, headers).json(&reply).send().await.ok()?;
                }
                Some(answer) => return Some(answer),
                None => {}
            }
        }
    }
}

async fn rejection(response: reqwest::Response) -> Failure {
    let status = response.status();
    let body = net::body(response, 1 << 20).await.unwrap_or_default();
    let said = serde_json::from_slice::<Value>(&body)
        .ok()
        .and_then(|body| Some(format!(" ({})", clip(body["error"]["message"].as_str()?, 300))));
    let answered = format!("the server answered HTTP {status}{}", said.unwrap_or_default());
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
            Failure::Other(format!("{answered}. Put a valid token in MCP_TOKEN, or pass --header"))
        }
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => {
            Failure::Refused(format!("{answered}. Check that the URL is its Streamable HTTP endpoint, often /mcp"))
        }
        _ if status.is_redirection() => {
            Failure::Other(format!("{answered}, a redirect to another origin. Pass the final URL"))
        }
        _ if status.is_client_error() => Failure::Refused(answered),
        _ => Failure::Other(answered),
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
        self.post(&uri, message, session.as_deref(), &headers).await.map_err(|failure| {
            _ = self.fault.lock().map(|mut fault| _ = fault.get_or_insert(failure));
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
        let sent = self.request(Method::DELETE, &uri, Some(&session), &headers).send().await;
        sent.map(drop).map_err(|_| StreamableHttpError::ServerDoesNotSupportDeleteSession)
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
