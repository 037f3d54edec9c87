use foldhash::HashSet;
use jsonschema::error::{TypeKind, ValidationErrorKind};
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::call::{AnsweredCall, literal, name_of};
use crate::base::json_type::JsonType;
use crate::base::sentence::{Sentence, command, joined, sentence};
use crate::base::{json, json_extent};
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::referee;

pub static RULE: Rule = Rule::live(
    "result-mismatch",
    Level::Error,
    Explanation {
        summary: "A tool with an outputSchema returns structuredContent that fits it, formats included.",
        detail: "Clients check the result against the schema that they listed, and throw. Clients on version 1 of the TypeScript SDK also check an error result, which hides the real error.",
        bad: r#"{"cents": "3.50"}, where the schema says integer"#,
        good: r#"{"cents": 350}"#,
    },
);

const CLIENTS_THROW: &str = "Clients check this and throw, so the model never sees the result";

/// Loaded once for all the calls of a tool.
pub struct OutputSchema {
    document: Value,
    validator: Result<Validator, String>,
}

impl OutputSchema {
    pub fn new(document: &Value) -> Self {
        Self {
            document: document.clone(),
            validator: referee::asserting_formats(document),
        }
    }
}

pub fn check(call: &AnsweredCall<'_>, schema: Option<&OutputSchema>) -> Option<Problem> {
    let schema = schema?;
    let tool = name_of(call.probe);
    if call.was_caught_by_sdk() {
        let message = sentence![
            "The result of ",
            tool,
            " broke its outputSchema, and the SDK sent an error in its place"
        ];
        let help = sentence![
            "The call fails in every client. Correct the result or the schema. ",
            command("--verbose"),
            " shows what the SDK found"
        ];
        return Some(Problem::new("", message, help));
    }
    let Some(content) = call.result.get("structuredContent") else {
        let message = sentence![
            tool,
            " has an outputSchema, and returned no structuredContent"
        ];
        let help = format!("{CLIENTS_THROW}. Return it beside the text, or remove the schema");
        return call
            .has_succeeded()
            .then(|| Problem::new("", message, help));
    };
    if json_extent::may_be_cut(content) {
        return None;
    }
    let validator = match &schema.validator {
        Ok(validator) => validator,
        Err(cause) => {
            let message = sentence![
                "The outputSchema of ",
                tool,
                " cannot be loaded, so no result can fit it"
            ];
            let help = sentence![
                "Clients cannot check it either. ",
                command("mcp-evolution lint"),
                " shows the place"
            ];
            return Some(Problem::new("", message, help).with_details(vec![cause.clone()]));
        }
    };
    let error = validator.validate(content).err()?;
    let mut declared = HashSet::default();
    collect_declared(&schema.document, &mut declared);
    let pointer = without_data(&error.instance_path().to_string(), content, &declared);
    let (subject, help) = if call.is_error_result() {
        let help = "Clients on version 1 of the TypeScript SDK throw, which hides the real error. \
            Leave structuredContent out of an error result";
        ("The error result of ", help.to_owned())
    } else {
        (
            "The result of ",
            format!("{CLIENTS_THROW}. Correct the result or the schema"),
        )
    };
    let message = sentence![subject, tool, " ", predicate(&error, &pointer)];
    Some(Problem::new(pointer, message, help))
}

/// The validator's own message would show the value.
fn predicate(error: &ValidationError<'_>, pointer: &str) -> Sentence {
    let at = (!pointer.is_empty()).then(|| sentence![" at ", literal(pointer)]);
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            let missing = json::child_pointer(pointer, &json::as_text(property));
            sentence![
                "lacks ",
                literal(&missing),
                ", which its outputSchema requires"
            ]
        }
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            let names = unexpected.iter().filter(|key| is_plain_name(key));
            let mut keys = joined(names.map(|key| literal(key)), 5);
            if keys.is_empty() {
                keys = "a key".into();
            }
            sentence!["has ", keys, at, ", which its outputSchema does not allow"]
        }
        ValidationErrorKind::Type { kind } => {
            let wanted: Vec<String> = match kind {
                TypeKind::Single(only) => vec![only.to_string()],
                TypeKind::Multiple(types) => types.iter().map(|each| each.to_string()).collect(),
            };
            let found = JsonType::of(error.instance()).phrase();
            sentence![
                "has ",
                found,
                at,
                ", where its outputSchema says ",
                wanted.join(" or ")
            ]
        }
        ValidationErrorKind::Format { format } => {
            sentence![
                "has a string",
                at,
                " that is not of the format ",
                literal(format)
            ]
        }
        other => sentence![
            "has a value",
            at,
            " that breaks ",
            literal(other.keyword()),
            " in its outputSchema"
        ],
    }
}

fn collect_declared<'s>(schema: &'s Value, declared: &mut HashSet<&'s str>) {
    declared.extend(json::members(&schema["properties"]).map(|(key, _)| key.as_str()));
    for inner in json::members(schema)
        .map(|(_, member)| member)
        .chain(json::items(schema))
    {
        collect_declared(inner, declared);
    }
}

/// A pointer into a result, with `*` for each key that may be data. Positions in lists stay.
fn without_data(pointer: &str, value: &Value, declared: &HashSet<&str>) -> String {
    let mut shown = Vec::new();
    let mut holder = value;
    for segment in json::segments(pointer) {
        let is_shown = holder.is_array() || declared.contains(segment.as_str());
        holder = match segment.parse::<usize>() {
            Ok(index) if holder.is_array() => &holder[index],
            _ => &holder[&segment],
        };
        shown.push(if is_shown { segment } else { "*".to_owned() });
    }
    json::pointer(shown)
}

/// A key that the schema does not name may be data. One with a digit, a dot or a space is not shown.
fn is_plain_name(key: &str) -> bool {
    const MAX_BYTES: usize = 40;
    let bare = key.trim_start_matches(['@', '$']);
    let is_plain = |single: char| single.is_ascii_alphabetic() || "_-".contains(single);
    !bare.is_empty() && key.len() <= MAX_BYTES && bare.chars().all(is_plain)
}
