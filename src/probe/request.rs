//! The request that a probe stands for.

use serde_json::{Value, json};

use super::placeholders::{self, SavedValues};
use crate::base::json;
use crate::model::item::{Item, Kind};
use crate::model::probe::Call;

#[derive(Clone)]
pub struct Request {
    pub method: &'static str,
    pub params: Value,
    /// The arguments that HTTP repeats in headers, each with the name that `x-mcp-header` gives it.
    pub mirrored: Vec<(String, String)>,
}

impl Request {
    /// `tool` is the definition of the tool that it calls, if it calls one.
    pub(super) fn of(call: &Call, tool: Option<&Item>, saved: &SavedValues) -> Self {
        let name = &*call.item.name;
        let arguments = placeholders::filled(&call.arguments, saved);
        let (method, params) = match call.item.kind {
            Kind::Tool => {
                return Self::of_tool(name, arguments, tool.map(|tool| tool.definition.input()));
            }
            Kind::Prompt => {
                // The arguments of a prompt are always text, and YAML reads `3` as a number.
                let texts: Value = json::members(&arguments)
                    .map(|(key, value)| (key.clone(), json::as_text(value)))
                    .collect();
                ("prompts/get", json!({"name": name, "arguments": texts}))
            }
            Kind::Resource | Kind::ResourceTemplate | Kind::Server => {
                let uri = placeholders::filled(&name.into(), saved);
                ("resources/read", json!({"uri": json::as_text(&uri)}))
            }
        };
        Self {
            method,
            params,
            mirrored: Vec::new(),
        }
    }

    pub fn of_tool(name: &str, arguments: Value, input_schema: Option<&Value>) -> Self {
        let mut mirrored = Vec::new();
        if let Some(schema) = input_schema {
            collect_mirrored(schema, &arguments, &mut mirrored);
        }
        Self {
            method: "tools/call",
            params: json!({"name": name, "arguments": arguments}),
            mirrored,
        }
    }

    pub fn arguments(&self) -> &Value {
        &self.params["arguments"]
    }
}

fn collect_mirrored(schema: &Value, arguments: &Value, mirrored: &mut Vec<(String, String)>) {
    for (key, value) in json::members(arguments) {
        let property = &schema["properties"][key];
        match property["x-mcp-header"].as_str() {
            Some(name) if !value.is_null() => {
                mirrored.push((name.to_owned(), json::as_text(value)))
            }
            _ => collect_mirrored(property, value, mirrored),
        }
    }
}
