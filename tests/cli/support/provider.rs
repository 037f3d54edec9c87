//! A model provider on loopback, on either wire format.

use serde_json::{Value, json};

use super::http::{Request, Response};

pub const PROVIDERS: [&str; 2] = ["anthropic", "openai"];

fn is_anthropic(request: &Request) -> bool {
    request.url.ends_with("/v1/messages")
}

/// A completion with `text`, and a call for each name and its arguments.
pub fn completion(request: &Request, text: &str, calls: &[(&str, Value)]) -> Response {
    let calls = calls.iter().enumerate().map(|(index, (name, arguments))| (format!("id{index}"), name, arguments));
    let body = if is_anthropic(request) {
        let blocks = calls.map(|(id, name, input)| json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        let content = Value::from_iter([json!({"type": "text", "text": text})].into_iter().chain(blocks));
        json!({"content": content, "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 3}})
    } else {
        let calls = Value::from_iter(calls.map(|(id, name, arguments)| {
            let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
        }));
        let message = json!({"role": "assistant", "content": text, "tool_calls": calls});
        json!({"choices": [{"message": message}], "usage": {"prompt_tokens": 10, "completion_tokens": 3}})
    };
    Response::new(200, body)
}

/// The last message, as JSON text.
pub fn last_message(request: &Request) -> String {
    request.body["messages"].as_array().unwrap().last().unwrap().to_string()
}

/// A model that calls the first tool whose description has the user's first word.
pub fn literal_reader(request: &Request) -> Response {
    let said = request.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap_or_default();
    let word = said.split(' ').next().unwrap();
    let tools = request.body["tools"].as_array().unwrap().iter().map(|tool| tool.get("function").unwrap_or(tool));
    let chosen = tools.filter(|tool| tool["description"].as_str().unwrap().contains(word)).take(1);
    completion(request, "", &chosen.map(|tool| (tool["name"].as_str().unwrap(), json!({}))).collect::<Vec<_>>())
}

pub fn described(tools: &[(&str, &str)]) -> Value {
    tools.iter().map(|(name, text)| super::with(super::tool(name, json!({})), json!({"description": text}))).collect()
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
