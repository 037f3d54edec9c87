//! Who we are to a server, and what we answer when it asks something.

use serde_json::{Value, json};

use crate::probe::Era;

pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;

fn info() -> Value {
    json!({"name": "mcp-evolution", "version": env!("CARGO_PKG_VERSION")})
}

/// Servers list more for a client that can do more.
fn capabilities() -> Value {
    json!({
        "roots": {},
        "sampling": {},
        "elicitation": {"form": {}, "url": {}},
        "tasks": {"requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}},
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}},
    })
}

pub fn handshake(declares_capabilities: bool) -> Value {
    json!({
        "protocolVersion": Era::Handshake.newest().date(),
        "capabilities": if declares_capabilities { capabilities() } else { json!({}) },
        "clientInfo": info(),
    })
}

/// The `_meta` of each request in the stateless era.
pub fn stateless_meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": Era::Stateless.newest().date(),
        "io.modelcontextprotocol/clientCapabilities": capabilities(),
        "io.modelcontextprotocol/clientInfo": info(),
    })
}

/// A server may hold its own answer back until it has this one. There is no user and no model here,
/// so it is declined.
pub fn reply_to(request: &Value) -> Value {
    let result = match request["method"].as_str() {
        Some("ping") => json!({}),
        Some("roots/list") => json!({"roots": []}),
        Some("elicitation/create") => json!({"action": "decline"}),
        _ => {
            let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
            return json!({"jsonrpc": "2.0", "id": request["id"], "error": error});
        }
    };
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}
