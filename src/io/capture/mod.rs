//! Asks a running server for its tools.

mod http;
mod process;
mod stdio;

use std::time::Duration;

use rmcp::model::{
    ClientConfig, ClientRequest, CustomResult, Implementation, ListToolsRequest, PaginatedRequestParams,
    ProtocolVersion, ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient};
use rmcp::transport::Transport;
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::text::{clip, quoted};
use crate::io::net;
use crate::snapshot::{self, Definition, Snapshot};

pub enum Target {
    Command(Vec<String>),
    Url { url: url::Url, headers: ::http::HeaderMap },
}

enum Failure {
    /// The server answered, and would not `initialize`.
    Refused(String),
    Other(String),
}

/// The server's tools, sorted by name and with every object's keys in a fixed order.
pub fn capture(target: &Target, timeout: Duration, secrets: &[String]) -> Result<Value> {
    let runtime = net::runtime()?;
    let mut servers = process::Supervisor::default();
    let outcome = runtime.block_on(async {
        let outcome = tokio::select! {
            // The signal handlers must be in place before anything is started.
            biased;
            () = process::interrupted() => Err("interrupted".to_owned()),
            () = tokio::time::sleep(timeout) => Err(format!(
                "the server did not finish listing its tools within {} s. Check that it speaks MCP there, or raise --timeout",
                timeout.as_secs_f64()
            )),
            tools = negotiate(target, &mut servers) => tools,
        };
        let aftermath = servers.stop().await;
        outcome.map_err(|cause| net::redact(&format!("cannot capture the tools: {cause}.{aftermath}"), secrets))
    });
    runtime.shutdown_background();
    let mut tools = outcome.map_err(Error::Unavailable)?;
    tools.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
    let tools = Value::from_iter(tools.into_iter().map(ordered));
    Snapshot::parse("the server's tool list", format!("{{\"tools\":{tools}}}"))?.verified()?;
    Ok(tools)
}

/// The handshake comes first: some older servers crash on a request that they do not know.
async fn negotiate(target: &Target, servers: &mut process::Supervisor) -> Result<Vec<Value>, String> {
    let refusal = match attempt(target, servers, ClientLifecycleMode::Initialize).await {
        Ok(tools) => return Ok(tools),
        Err(Failure::Other(cause)) => return Err(cause),
        Err(Failure::Refused(refusal)) => refusal,
    };
    servers.stop().await;
    let stateless = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    attempt(target, servers, stateless).await.map_err(|(Failure::Refused(cause) | Failure::Other(cause))| {
        if cause == refusal { cause } else { format!("{refusal}. Tried as revision 2026-07-28, {cause}") }
    })
}

async fn attempt(
    target: &Target,
    servers: &mut process::Supervisor,
    mode: ClientLifecycleMode,
) -> Result<Vec<Value>, Failure> {
    match target {
        Target::Command(command) => {
            let (transport, fault) = stdio::Pipes::new(servers.start(command).map_err(Failure::Other)?);
            let ended = || {
                Failure::Other(
                    fault.get().cloned().unwrap_or_else(|| "the server stopped before it listed its tools".into()),
                )
            };
            tokio::select! {
                biased;
                tools = list_tools(transport, mode) => tools.map_err(|failure| if fault.get().is_some() { ended() } else { failure }),
                // Something that it started may be holding its output open.
                () = servers.failed() => Err(ended()),
            }
        }
        Target::Url { url, headers } => {
            let (transport, fault) = http::connect(url, headers).map_err(|error| Failure::Other(error.to_string()))?;
            list_tools(transport, mode)
                .await
                .map_err(|failure| fault.lock().ok().and_then(|mut it| it.take()).unwrap_or(failure))
        }
    }
}

async fn list_tools(
    transport: impl Transport<RoleClient> + 'static,
    mode: ClientLifecycleMode,
) -> Result<Vec<Value>, Failure> {
    let mut identity = ClientConfig::default();
    identity.client_info = Implementation::new("mcp-evolution", env!("CARGO_PKG_VERSION"));
    identity.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
    let mut session = identity.serve_with_lifecycle(transport, mode).await.map_err(|error| match error {
        ClientInitializeError::JsonRpcError(refusal) => {
            Failure::Refused(format!("the server refused to start a session: {}", clip(&refusal.message, 300)))
        }
        other => Failure::Other(format!("the handshake failed: {}", clip(&other.to_string(), 300))),
    })?;
    let (mut tools, mut bytes, mut cursor) = (Vec::new(), 0, None);
    let mut cursors = foldhash::HashSet::default();
    loop {
        let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        let page = match session.send_request(ClientRequest::ListToolsRequest(request)).await {
            Ok(ServerResult::CustomResult(CustomResult(page))) if page["tools"].is_array() => page,
            Ok(_) => return Err(Failure::Other("the answer to tools/list holds no array of tools".into())),
            Err(error) => return Err(Failure::Other(format!("tools/list failed: {}", clip(&error.to_string(), 300)))),
        };
        bytes += page.to_string().len();
        tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
        cursor = match &page["nextCursor"] {
            Value::Null => break,
            Value::String(next) if next.is_empty() => break,
            Value::String(next) if cursors.insert(next.clone()) => Some(next.clone()),
            Value::String(next) => {
                return Err(Failure::Other(format!(
                    "the server pages for ever: it sent the cursor {} twice",
                    quoted(next)
                )));
            }
            _ => return Err(Failure::Other("the server sent a nextCursor that is not a string".into())),
        };
        if bytes > snapshot::MAX_BYTES || tools.len().max(cursors.len()) > snapshot::MAX_TOOLS {
            return Err(Failure::Other(
                "the server keeps paging past the limits of 50,000 tools, as many pages, and 64 MiB".into(),
            ));
        }
    }
    // Ending the session is a courtesy: the tools are in hand.
    _ = session.close_with_timeout(Duration::from_millis(500)).await;
    Ok(tools)
}

/// rmcp's own `Tool` drops the keys that it does not know, so a tool list is passed through as it came.
/// `None` for anything that needs no attention, notifications included.
fn decode(mut message: Value) -> Option<ServerJsonRpcMessage> {
    let id = serde_json::from_value(message.get("id")?.clone()).ok()?;
    if message["result"].get("tools").is_some() {
        return Some(ServerJsonRpcMessage::response(
            ServerResult::CustomResult(CustomResult(message["result"].take())),
            id,
        ));
    }
    // From text, since exact numbers do not survive rmcp's untagged enums on the way from a value.
    serde_json::from_str(&message.to_string()).ok()
}

fn ordered(mut tool: Value) -> Value {
    tool.sort_all_objects();
    let Value::Object(members) = tool else { return tool };
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by_key(|(key, _)| Definition::KEYS.iter().position(|known| known == key).unwrap_or(usize::MAX));
    Map::from_iter(members).into()
}
