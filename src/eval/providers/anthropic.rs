//! The Messages API.

use serde_json::{Value, json};

use super::conversation::{
    Message, ModelRequest, Reply, StopReason, ToolCall, ToolResult, Usage, parameters,
};
use crate::model::definition::Definition;

/// `input_tokens` leaves out whatever the provider's prompt cache held or took in.
const INPUT_TOKENS: [&str; 3] = [
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
];

pub fn body(model: &str, request: &ModelRequest<'_>, max_tokens: u32) -> Value {
    let mut messages = Vec::new();
    for message in request.messages {
        match message {
            Message::User(text) => add_user_text(&mut messages, text),
            Message::Assistant(reply) => {
                // The API refuses a message without content.
                let is_silent = reply.calls.is_empty() && reply.text.trim().is_empty();
                let content = if is_silent {
                    "(no answer)".into()
                } else {
                    reply.raw.clone()
                };
                messages.push(json!({"role": "assistant", "content": content}));
            }
            Message::Results(results) => {
                let blocks: Value = results.iter().map(result_block).collect();
                messages.push(json!({"role": "user", "content": blocks}));
            }
        }
    }
    let mut body = json!({
        "model": model,
        "max_tokens": max_tokens,
        "system": request.system,
        "messages": messages,
    });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    body
}

/// Roles must alternate, so text that follows tool results joins their message.
fn add_user_text(messages: &mut Vec<Value>, text: &str) {
    if let Some(last) = messages.last_mut()
        && last["role"] == "user"
        && let Some(blocks) = last["content"].as_array_mut()
    {
        blocks.push(json!({"type": "text", "text": text}));
    } else {
        messages.push(json!({"role": "user", "content": text}));
    }
}

fn result_block(result: &ToolResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": result.call_id,
        "content": result.content,
        "is_error": result.is_error,
    })
}

fn tool(definition: &Definition) -> Value {
    json!({
        "name": definition.name(),
        "description": definition.description(),
        "input_schema": parameters(definition),
    })
}

pub fn reply(answer: &Value) -> Result<Reply, StopReason> {
    match answer["stop_reason"].as_str() {
        None | Some("end_turn" | "tool_use" | "stop_sequence") => {}
        Some("max_tokens") => return Err(StopReason::CutOff),
        Some("model_context_window_exceeded") => return Err(StopReason::Overflowed),
        Some("refusal") => return Err(StopReason::Refused),
        Some(other) => return Err(StopReason::Unfinished(other.to_owned())),
    }
    let blocks = answer["content"].as_array().ok_or(StopReason::Unreadable)?;
    let text = |block: &Value, key: &str| block[key].as_str().unwrap_or_default().to_owned();
    let call = |block: &Value| ToolCall {
        id: text(block, "id"),
        name: text(block, "name"),
        arguments: block["input"].clone(),
    };
    Ok(Reply {
        text: blocks
            .iter()
            .filter(|block| block["type"] == "text")
            .map(|block| text(block, "text"))
            .collect(),
        calls: blocks
            .iter()
            .filter(|block| block["type"] == "tool_use")
            .map(call)
            .collect(),
        usage: Usage::read(&answer["usage"], &INPUT_TOKENS, "output_tokens"),
        raw: answer["content"].clone(),
    })
}
