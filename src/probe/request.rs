//! The request that a probe stands for.

use serde_json::{Value, json};

use super::file::Probe;
use super::placeholders::{self, SavedValues};
use crate::base::json;
use crate::model::item::{Item, Kind};

pub struct Request {
    pub method: &'static str,
    pub params: Value,
    /// The arguments that HTTP repeats in headers, each with the name that `x-mcp-header` gives it.
    pub mirrored: Vec<(String, String)>,
}

impl Request {
    /// `tool` is the definition of the tool that it calls, if it calls one.
    pub(super) fn of(probe: &Probe, tool: Option<&Item>, saved: &SavedValues) -> Self {
        let name = &*probe.item.name;
        let arguments = placeholders::filled(&probe.arguments, saved);
        let mut mirrored = Vec::new();
        if let Some(tool) = tool {
            collect_mirrored(tool.definition.input(), &arguments, &mut mirrored);
        }
        let (method, params) = match probe.item.kind {
            Kind::Tool => ("tools/call", json!({"name": name, "arguments": arguments})),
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
            mirrored,
        }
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
