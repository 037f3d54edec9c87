//! A stand-in for a model that picks the tool whose words best match the user's. It sees only the request.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::conversation::{CONTEXT, Message, ModelRequest, Reply, ToolCall};
use crate::base::json;
use crate::base::similarity::terms;
use crate::model::definition::Definition;

const MAX_DEPTH: usize = 4;

pub fn reply(request: &ModelRequest<'_>) -> Reply {
    let Some(Message::User(text)) = request.messages.last() else {
        return Reply {
            text: "Done.".into(),
            ..Reply::default()
        };
    };
    let Some(tool) = choose(text, request.tools) else {
        return Reply {
            text: "No tool fits that.".into(),
            ..Reply::default()
        };
    };
    let context = match request.system.rsplit_once(CONTEXT) {
        Some((_, known)) => serde_json::from_str(known).unwrap_or_default(),
        None => Value::Null,
    };
    let call = ToolCall {
        id: format!("mock_{}", request.messages.len()),
        name: tool.name().to_owned(),
        arguments: Filler { text, context }.object(tool.input(), 0),
    };
    Reply {
        calls: vec![call],
        ..Reply::default()
    }
}

struct ToolTerms<'t> {
    tool: &'t Definition,
    in_name: BTreeSet<String>,
    in_description: BTreeSet<String>,
}

impl ToolTerms<'_> {
    /// A term in the name counts twice what it does in the description.
    fn hits(&self, term: &str) -> u8 {
        2 * u8::from(self.in_name.contains(term)) + u8::from(self.in_description.contains(term))
    }
}

fn choose<'t>(text: &str, tools: &'t [Definition]) -> Option<&'t Definition> {
    let offered: Vec<ToolTerms<'_>> = tools
        .iter()
        .map(|tool| ToolTerms {
            tool,
            in_name: terms(tool.name()),
            in_description: terms(tool.description()),
        })
        .collect();
    let mut scores = vec![0.0; tools.len()];
    for term in terms(text) {
        // Rare terms weigh more than common ones.
        let tools_with_it = offered.iter().filter(|tool| tool.hits(&term) > 0).count();
        let weight = (1.0 + tools.len() as f64 / tools_with_it.max(1) as f64).ln();
        for (score, tool) in scores.iter_mut().zip(&offered) {
            *score += weight * f64::from(tool.hits(&term));
        }
    }
    let scored = scores
        .into_iter()
        .zip(offered.iter().map(|terms| terms.tool));
    let (score, best) = scored.max_by(|(score, tool), (other_score, other)| {
        score
            .total_cmp(other_score)
            .then_with(|| other.name().cmp(tool.name()))
    })?;
    (score > 0.0).then_some(best)
}

/// Makes arguments from what the user said and from the context of the case.
struct Filler<'t> {
    text: &'t str,
    context: Value,
}

impl Filler<'_> {
    fn object(&self, schema: &Value, depth: usize) -> Value {
        let mut arguments = Map::new();
        for (name, field) in json::members(&schema["properties"]) {
            if let Some(value) = self.given(name, field) {
                arguments.insert(name.clone(), value);
            } else if json::items(&schema["required"]).any(|required| required == name) {
                arguments.insert(name.clone(), self.invented(field, depth));
            }
        }
        arguments.into()
    }

    /// The context's value of that name, a listed value that the user said, or the first number.
    fn given(&self, name: &str, field: &Value) -> Option<Value> {
        let lowered = self.text.to_lowercase();
        let was_said = |value: &&Value| {
            value
                .as_str()
                .is_some_and(|word| lowered.contains(&word.to_lowercase()))
        };
        if let Some(value) = self
            .context
            .get(name)
            .or(json::items(&field["enum"]).find(was_said))
        {
            return Some(value.clone());
        }
        if field["type"] != "integer" {
            return None;
        }
        self.text
            .split_whitespace()
            .find_map(|word| word.parse::<u64>().ok())
            .map(Value::from)
    }

    fn invented(&self, field: &Value, depth: usize) -> Value {
        if let Some(value) = field.get("default").or(field["enum"].get(0)) {
            return value.clone();
        }
        let may_nest = depth < MAX_DEPTH;
        match field["type"].as_str() {
            Some("integer" | "number") => field.get("minimum").cloned().unwrap_or(1.into()),
            Some("boolean") => true.into(),
            Some("object") if may_nest => self.object(field, depth + 1),
            Some("array") if may_nest && field["items"]["type"] == "object" => {
                json!([self.object(&field["items"], depth + 1)])
            }
            Some("array") => json!([]),
            _ => self.text.into(),
        }
    }
}
