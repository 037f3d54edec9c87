//! The Messages API.

use serde_json::{Value, json};

use super::conversation::{Message, Reply, Request, Stop, ToolCall, Usage, parameters};

/// The first leaves out whatever the provider's prompt cache held or took in.
const INPUT_TOKENS: [&str; 3] = [
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
];

pub fn body(model: &str, request: &Request<'_>, max_tokens: u32) -> Value {
    let mut messages: Vec<Value> = Vec::new();
    for message in request.messages {
        let follows_results = messages.last().is_some_and(|last| last["role"] == "user");
        match (
            message,
            messages
                .last_mut()
                .and_then(|last| last["content"].as_array_mut()),
        ) {
            // Results open the user's next message, and roles must alternate.
            (Message::User(text), Some(results)) if follows_results => {
                results.push(json!({"type": "text", "text": text}))
            }
            (Message::User(text), _) => messages.push(json!({"role": "user", "content": text})),
            (Message::Assistant(reply), _) => {
                let is_silent = reply.calls.is_empty() && reply.text.trim().is_empty();
                messages.push(json!({"role": "assistant", "content": if is_silent { "(no answer)".into() } else { reply.raw.clone() }}));
            }
            (Message::Results(results), _) => {
                let blocks = results.iter().map(|it| json!({"type": "tool_result", "tool_use_id": it.call_id, "content": it.content, "is_error": it.is_error}));
                messages.push(json!({"role": "user", "content": Value::from_iter(blocks)}));
            }
        }
    }
    let mut body = json!({"model": model, "max_tokens": max_tokens, "system": request.system, "messages": messages});
    if !request.tools.is_empty() {
        let tools = request
            .tools
            .iter()
            .map(|it| json!({"name": it.name(), "description": it.description(), "input_schema": parameters(it)}));
        body["tools"] = tools.collect();
    }
    body
}

pub fn reply(answer: &Value) -> Result<Reply, Stop> {
    match answer["stop_reason"].as_str() {
        None | Some("end_turn" | "tool_use" | "stop_sequence") => {}
        Some("max_tokens") => return Err(Stop::CutOff),
        Some("model_context_window_exceeded") => return Err(Stop::Overflowed),
        Some("refusal") => return Err(Stop::Refused),
        Some(other) => return Err(Stop::Unfinished(other.to_owned())),
    }
    let blocks = answer["content"].as_array().ok_or(Stop::Unreadable)?;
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
