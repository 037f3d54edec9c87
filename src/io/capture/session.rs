//! One session with a server: the handshake, and every page of its lists.

use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{
    ClientConfig, ClientRequest, CustomResult, ErrorCode, Implementation, ListPromptsRequest,
    ListResourceTemplatesRequest, ListResourcesRequest, ListToolsRequest, PaginatedRequestParams,
    ProtocolVersion, ServerResult,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, Peer, RoleClient,
};
use rmcp::transport::Transport;
use serde_json::{Value, json};

use super::connection::{Connection, Target};
use super::message::SessionError;
use super::{http, process, stdio};
use crate::base::encoding::MAX_BYTES;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::listing;
use crate::io::console::warn;
use crate::io::net;
use crate::io::secrets::Secrets;
use crate::model::item::Kind;
use crate::snapshot::MAX_ITEMS;

const MAX_CAUSE_CHARS: usize = 800;
/// For each list that is read only to say that there is more.
const HINT_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Tools,
    /// The other lists only as far as they come quickly, to say that there is more.
    ToolsAndHint,
    Whole,
}

/// An object with the four lists, `instructions` and `capabilities`, as the server sent them.
pub fn capture(connection: &Connection, extent: Extent, timeout: Duration) -> Result<Value> {
    let runtime = net::runtime()?;
    let mut servers = process::Supervisor::default();
    let outcome = runtime.block_on(async {
        let outcome = tokio::select! {
            // The signal handlers must be in place before anything is started.
            biased;
            () = process::interrupted() => Err("interrupted".to_owned()),
            () = tokio::time::sleep(timeout) => Err(format!(
                "the server did not finish its lists within {} s. Check that it speaks MCP there, or raise --timeout",
                timeout.as_secs_f64()
            )),
            captured = negotiate(&connection.target, extent, &mut servers) => captured,
        };
        let aftermath = servers.stop(&connection.secrets).await;
        let unset = if connection.unset.is_empty() {
            String::new()
        } else {
            format!(" Not set: {}.", listing(&connection.unset, 9))
        };
        outcome.map_err(|cause| {
            let cause = connection.secrets.excerpt(&cause, MAX_CAUSE_CHARS);
            format!("cannot capture the server: {cause}.{unset}{aftermath}")
        })
    });
    runtime.shutdown_background();
    let mut captured = outcome.map_err(Error::Unavailable)?;
    if connection.secrets.mask(&mut captured) {
        warn(
            "the server lists a secret that it was given, so every client sees it. The snapshot has *** in its place.",
        );
    }
    Ok(captured)
}

/// The handshake comes first: some older servers crash on a request that they do not know.
async fn negotiate(
    target: &Target,
    extent: Extent,
    servers: &mut process::Supervisor,
) -> Result<Value, String> {
    let refusal = match attempt(target, extent, servers, ClientLifecycleMode::Initialize).await {
        Ok(captured) => return Ok(captured),
        Err(SessionError::Other(cause)) => return Err(cause),
        Err(SessionError::Refused(refusal)) => refusal,
    };
    servers.stop(&Secrets::default()).await;
    let stateless = ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
    };
    attempt(target, extent, servers, stateless).await.map_err(
        |(SessionError::Refused(cause) | SessionError::Other(cause))| {
            if cause == refusal {
                cause
            } else {
                format!("{refusal}. Tried as revision 2026-07-28, {cause}")
            }
        },
    )
}

async fn attempt(
    target: &Target,
    extent: Extent,
    servers: &mut process::Supervisor,
    mode: ClientLifecycleMode,
) -> Result<Value, SessionError> {
    match target {
        Target::Command(launch) => {
            let (transport, fault) =
                stdio::Pipes::new(servers.start(launch).map_err(SessionError::Other)?);
            let ended = || {
                SessionError::Other(
                    fault
                        .get()
                        .cloned()
                        .unwrap_or_else(|| stdio::STOPPED.into()),
                )
            };
            tokio::select! {
                biased;
                captured = describe(transport, extent, mode) => captured.map_err(|failure| if fault.get().is_some() { ended() } else { failure }),
                // Something that it started may be holding its output open.
                () = servers.failed() => Err(ended()),
            }
        }
        Target::Url { url, headers } => {
            let (transport, fault) = http::connect(url, headers)
                .map_err(|error| SessionError::Other(error.to_string()))?;
            describe(transport, extent, mode).await.map_err(|failure| {
                fault
                    .lock()
                    .ok()
                    .and_then(|mut it| it.take())
                    .unwrap_or(failure)
            })
        }
    }
}

/// Servers list more for a client that can do more. What they then ask of this one is declined.
fn identity() -> Result<ClientConfig, SessionError> {
    let capabilities = json!({
        "roots": {},
        "sampling": {},
        "elicitation": {"form": {}, "url": {}},
        "tasks": {"requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}},
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}},
    });
    let mut identity = ClientConfig::default();
    identity.client_info = Implementation::new("mcp-evolution", env!("CARGO_PKG_VERSION"));
    identity.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
    identity.capabilities = serde_json::from_value(capabilities)
        .map_err(|error| SessionError::Other(error.to_string()))?;
    Ok(identity)
}

async fn describe(
    transport: impl Transport<RoleClient> + 'static,
    extent: Extent,
    mode: ClientLifecycleMode,
) -> Result<Value, SessionError> {
    let mut session = identity()?
        .serve_with_lifecycle(transport, mode)
        .await
        .map_err(|error| match error {
            ClientInitializeError::JsonRpcError(refusal) => SessionError::Refused(format!(
                "the server refused to start a session: {}",
                refusal.message
            )),
            other => SessionError::Other(format!("the handshake failed: {}", other)),
        })?;
    let about = session.peer_info();
    let instructions = about
        .as_ref()
        .and_then(|it| it.instructions.clone())
        .unwrap_or_default();
    let mut captured = json!({"instructions": instructions, "capabilities": about.as_ref().map(|it| &it.capabilities)});
    for kind in Kind::LISTED {
        let capability = if kind == Kind::ResourceTemplate {
            Kind::Resource
        } else {
            kind
        }
        .section();
        let is_declared = !captured["capabilities"][capability].is_null();
        // Some servers have tools without declaring them.
        let items = match extent {
            _ if kind == Kind::Tool => list(session.peer(), kind, is_declared).await?,
            Extent::Whole if is_declared => {
                list(session.peer(), kind, kind != Kind::ResourceTemplate).await?
            }
            Extent::ToolsAndHint if is_declared => {
                tokio::time::timeout(HINT_TIMEOUT, list(session.peer(), kind, true))
                    .await
                    .ok()
                    .and_then(Result::ok)
                    .unwrap_or_default()
            }
            _ => Vec::new(),
        };
        captured[kind.section()] = items.into();
    }
    // Ending the session is a courtesy: the lists are in hand.
    _ = session.close_with_timeout(Duration::from_millis(500)).await;
    Ok(captured)
}

/// Unless the list is promised, a server may not know the method.
async fn list(
    server: &Peer<RoleClient>,
    kind: Kind,
    is_promised: bool,
) -> Result<Vec<Value>, SessionError> {
    let (mut items, mut bytes, mut cursor) = (Vec::new(), 0, None::<String>);
    let (mut cursors, mut pages) = (foldhash::HashSet::default(), foldhash::HashSet::default());
    let (method, fail) = (kind.list_method(), |cause: String| {
        Err(SessionError::Other(cause))
    });
    loop {
        // `""` is a cursor, but some servers send it on their last page, and then refuse it or start again.
        let may_have_ended = cursor.as_deref() == Some("");
        let parameters = PaginatedRequestParams::default().with_cursor(cursor);
        let request = match kind {
            Kind::Prompt => {
                ClientRequest::ListPromptsRequest(ListPromptsRequest::with_param(parameters))
            }
            Kind::Resource => {
                ClientRequest::ListResourcesRequest(ListResourcesRequest::with_param(parameters))
            }
            Kind::ResourceTemplate => ClientRequest::ListResourceTemplatesRequest(
                ListResourceTemplatesRequest::with_param(parameters),
            ),
            Kind::Tool | Kind::Server => {
                ClientRequest::ListToolsRequest(ListToolsRequest::with_param(parameters))
            }
        };
        let page = match server.send_request(request).await {
            // Go writes an empty list as null.
            Ok(ServerResult::CustomResult(CustomResult(page)))
                if page
                    .get(kind.section())
                    .is_some_and(|it| it.is_array() || it.is_null()) =>
            {
                page
            }
            Ok(_) => {
                return fail(format!(
                    "the answer to {method} holds no array of {}",
                    kind.section()
                ));
            }
            Err(ServiceError::McpError(error))
                if may_have_ended && error.code == ErrorCode::INVALID_PARAMS =>
            {
                break;
            }
            Err(ServiceError::McpError(error))
                if pages.is_empty()
                    && error.code == ErrorCode::METHOD_NOT_FOUND
                    && !is_promised =>
            {
                break;
            }
            Err(error) => {
                return fail(format!("{method} failed: {}", error));
            }
        };
        let listed = page[kind.section()]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let names = Value::from_iter(listed.iter().map(|item| item[kind.identity()].clone()));
        if !pages.insert(names) && may_have_ended {
            break;
        }
        bytes += page.to_string().len();
        items.extend_from_slice(listed);
        cursor = match &page["nextCursor"] {
            Value::Null if !json::is_blank(&page["next_cursor"]) => {
                return fail("the server spells its cursor next_cursor, so clients see only its first page. Send nextCursor".into());
            }
            Value::Null => break,
            Value::String(next) if next.is_empty() || cursors.insert(next.clone()) => {
                Some(next.clone())
            }
            Value::String(next) => {
                return fail(format!(
                    "the server pages for ever: it sent the cursor {next:?} twice"
                ));
            }
            _ => return fail("the server sent a nextCursor that is not a string".into()),
        };
        if bytes > MAX_BYTES || items.len().max(cursors.len()) > MAX_ITEMS {
            return fail(format!(
                "the server keeps paging past the limits of 50,000 {}, as many pages, and 64 MiB",
                kind.section()
            ));
        }
    }
    Ok(items)
}
