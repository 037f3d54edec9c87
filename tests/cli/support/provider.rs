//! A model provider on loopback, on any of the three wire formats.

use serde_json::{Value, json};

use super::http::{Request, Response};

pub const PROVIDERS: [&str; 2] = ["anthropic", "openai"];
/// A provider, and the flags that choose its wire format.
pub const FORMATS: [(&str, &str); 3] = [
    ("anthropic", ""),
    ("openai", ""),
    ("openai", "--openai-api responses"),
];
/// Stands for the reasoning that a provider wants back.
pub const THOUGHT: &str = "opaque-thought";

/// A completion with `text`, and a call for each name and its arguments.
pub fn completion(request: &Request, text: &str, calls: &[(&str, Value)]) -> Response {
    let calls = calls
        .iter()
        .enumerate()
        .map(|(index, (name, arguments))| (format!("id{index}"), name, arguments));
    let as_text = |arguments: &Value| {
        arguments
            .as_str()
            .map_or_else(|| arguments.to_string(), str::to_owned)
    };
    let body = if request.url.ends_with("/messages") {
        let opening = [
            json!({"type": "thinking", "thinking": "", "signature": THOUGHT}),
            json!({"type": "text", "text": text}),
        ];
        let blocks = calls.map(
            |(id, name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}),
        );
        let content = Value::from_iter(opening.into_iter().chain(blocks));
        json!({"content": content, "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 3}})
    } else if request.url.ends_with("/responses") {
        let opening = [
            json!({"type": "reasoning", "encrypted_content": THOUGHT}),
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}),
        ];
        let calls = calls.map(
            |(id, name, it)| json!({"type": "function_call", "call_id": id, "name": name, "arguments": as_text(it)}),
        );
        let output = Value::from_iter(opening.into_iter().chain(calls));
        json!({"status": "completed", "output": output, "usage": {"input_tokens": 10, "output_tokens": 3}})
    } else {
        let calls = Value::from_iter(calls.map(|(id, name, arguments)| {
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": as_text(arguments)}})
        }));
        let message = json!({"role": "assistant", "content": text, "reasoning_content": THOUGHT, "tool_calls": calls});
        json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 10, "completion_tokens": 3}})
    };
    Response::new(200, body)
}

/// The last message, as JSON text.
pub fn last_message(request: &Request) -> String {
    request
        .body
        .get("messages")
        .unwrap_or(&request.body["input"])
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .to_string()
}

/// Makes the calls, and stops once it has their results.
pub fn calls_once(request: &Request, calls: &[(&str, Value)]) -> Response {
    let has_results = ["tool_use_id", "call_id"]
        .iter()
        .any(|key| last_message(request).contains(key));
    completion(request, "Here.", if has_results { &[] } else { calls })
}

/// A model that calls the first tool whose description has the user's first word.
pub fn literal_reader(request: &Request) -> Response {
    let said = request.body["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap_or_default();
    let word = said.split(' ').next().unwrap();
    let tools = request.body["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool.get("function").unwrap_or(tool));
    let chosen = tools
        .filter(|tool| tool["description"].as_str().unwrap().contains(word))
        .take(1);
    calls_once(
        request,
        &chosen
            .map(|tool| (tool["name"].as_str().unwrap(), json!({})))
            .collect::<Vec<_>>(),
    )
}

pub fn described(tools: &[(&str, &str)]) -> Value {
    tools
        .iter()
        .map(|(name, text)| super::with(super::tool(name, json!({})), json!({"description": text})))
        .collect()
}

/// Cases in which a user starts with a word and expects a tool, `count` for each such pair.
pub fn cases(criticality: &str, kinds: &[(&str, &str, usize)]) -> Value {
    let each = kinds.iter().flat_map(|(word, tool, count)| {
        (0..*count).map(move |index| {
            let said = format!("{word} please now for table t{index}x");
            json!({"id": format!("{word}-{index}"), "user_instruction": said, "expected_tool": tool})
        })
    });
    json!({"criticality": criticality, "cases": Value::from_iter(each)})
}
