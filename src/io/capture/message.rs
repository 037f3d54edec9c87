//! A server's messages, and the ways in which talking to it fails.

use rmcp::model::{CustomResult, ServerJsonRpcMessage, ServerResult};
use serde_json::Value;

use crate::model::item::Kind;

pub enum SessionError {
    /// The server answered, and would not `initialize`.
    Refused(String),
    Other(String),
}

/// rmcp's own types drop the keys that they do not know, so a list is passed through as it came.
/// `None` for anything that needs no attention, notifications included.
pub fn decode(mut message: Value) -> Option<ServerJsonRpcMessage> {
    let id = serde_json::from_value(message.get("id")?.clone()).ok()?;
    if Kind::LISTED
        .iter()
        .any(|kind| message["result"].get(kind.section()).is_some())
    {
        return Some(ServerJsonRpcMessage::response(
            ServerResult::CustomResult(CustomResult(message["result"].take())),
            id,
        ));
    }
    // From text, since exact numbers do not survive rmcp's untagged enums on the way from a value.
    serde_json::from_str(&message.to_string()).ok()
}
