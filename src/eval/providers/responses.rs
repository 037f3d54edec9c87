//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::conversation::{Message, ModelRequest, Reply, StopReason, ToolCall, Usage, parameters};
use crate::model::definition::Definition;

pub fn body(model: &str, request: &ModelRequest<'_>, max_tokens: u32) -> Value {
    let mut input = Vec::new();
    for message in request.messages {
        match message {
            Message::User(text) => input.push(json!({"role": "user", "content": text})),
            Message::Assistant(reply) => input.extend(output_items(reply)),
            Message::Results(results) => {
                for result in results {
                    input.push(json!({
                        "type": "function_call_output",
                        "call_id": result.call_id,
                        "output": result.content,
                    }));
                }
            }
        }
    }
    let mut body = json!({
        "model": model,
        "instructions": request.system,
        "input": input,
        "max_output_tokens": max_tokens,
        "store": false,
    });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    body
}

/// Nothing is stored, so the reasoning must come back with the calls that it led to.
fn output_items(reply: &Reply) -> Vec<Value> {
    let mut items = reply.raw.as_array().cloned().unwrap_or_default();
    let call_items = items
        .iter_mut()
        .filter(|item| item["type"] == "function_call");
    for (item, call) in call_items.zip(&reply.calls) {
        item["arguments"] = call.arguments_text().into();
    }
    items
}

fn tool(definition: &Definition) -> Value {
    json!({
        "type": "function",
        "name": definition.name(),
        "description": definition.description(),
        "parameters": parameters(definition),
        // Otherwise the schema is rewritten, and models fill in every optional argument.
        "strict": false,
    })
}

pub fn reply(answer: &Value) -> Result<Reply, StopReason> {
    match (
        answer["status"].as_str(),
        answer["incomplete_details"]["reason"].as_str(),
    ) {
        (None | Some("completed"), _) => {}
        (_, Some("max_output_tokens")) => return Err(StopReason::CutOff),
        (_, Some("content_filter")) => return Err(StopReason::Filtered),
        (Some(status), reason) => {
            return Err(StopReason::Unfinished(
                reason
                    .or(answer["error"]["code"].as_str())
                    .unwrap_or(status)
                    .to_owned(),
            ));
        }
    }
    let items = answer["output"].as_array().ok_or(StopReason::Unreadable)?;
    let of_type = |name: &'static str| items.iter().filter(move |item| item["type"] == name);
    let parts = || {
        of_type("message")
            .filter_map(|item| item["content"].as_array())
            .flatten()
    };
    if parts().any(|part| part["type"] == "refusal") {
        return Err(StopReason::Refused);
    }
    let call = |item: &Value| {
        ToolCall::from_text(
            item["call_id"].as_str().unwrap_or_default().to_owned(),
            &item["name"],
            &item["arguments"],
        )
    };
    Ok(Reply {
        text: parts().filter_map(|part| part["text"].as_str()).collect(),
        calls: of_type("function_call").map(call).collect(),
        usage: Usage::read(&answer["usage"], &["input_tokens"], "output_tokens"),
        raw: answer["output"].clone(),
    })
}
