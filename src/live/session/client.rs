//! Who we are to a server, and what we answer when it asks something.

use serde_json::{Value, json};

use crate::base::json;
use crate::probe::Era;

pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;

fn info() -> Value {
    json!({"name": "mcp-evolution", "version": env!("CARGO_PKG_VERSION")})
}

/// What we say that we can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Abilities {
    /// Servers list more for a client that can do more.
    All,
    /// For calls. There is no model here, and a tool may work without one where none is promised.
    WithoutSampling,
    None,
}

fn capabilities(abilities: Abilities) -> Value {
    let mut capabilities = json!({
        "roots": {},
        "elicitation": {"form": {}, "url": {}},
        "tasks": {"requests": {"elicitation": {"create": {}}}},
        "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}},
    });
    match abilities {
        Abilities::All => {
            capabilities["sampling"] = json!({});
            capabilities["tasks"]["requests"]["sampling"] = json!({"createMessage": {}});
        }
        Abilities::WithoutSampling => {}
        Abilities::None => capabilities = json!({}),
    }
    capabilities
}

pub fn handshake(abilities: Abilities) -> Value {
    json!({
        "protocolVersion": Era::Handshake.newest().date(),
        "capabilities": capabilities(abilities),
        "clientInfo": info(),
    })
}

/// The `_meta` of each request in the stateless era.
pub fn stateless_meta(abilities: Abilities) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": Era::Stateless.newest().date(),
        "io.modelcontextprotocol/clientCapabilities": capabilities(abilities),
        "io.modelcontextprotocol/clientInfo": info(),
    })
}

/// In the stateless era, a server asks its questions in a result, and gets the call again with the
/// replies. `None` if this result is no such one, or asks for what we cannot give.
pub fn continued(params: &Value, result: &Value) -> Option<Value> {
    if result["resultType"] != "input_required" {
        return None;
    }
    let mut params = params.clone();
    for (name, question) in json::members(&result["inputRequests"]) {
        params["inputResponses"][name] = reply_to(question).get("result")?.clone();
    }
    if let Some(state) = result.get("requestState") {
        params["requestState"] = state.clone();
    } else if params.get("inputResponses").is_none() {
        return None;
    }
    Some(params)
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
