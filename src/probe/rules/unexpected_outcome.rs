use serde_json::Value;

use super::call::{AnsweredCall, literal, name_of};
use crate::base::json_type::JsonType;
use crate::base::sentence::{Sentence, command, sentence};
use crate::base::text::brief;
use crate::base::{json, json_text, subset};
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::probe::transcript::{Answer, RpcError};
use crate::schema::referee;

pub static RULE: Rule = Rule::live(
    "unexpected-outcome",
    Level::Error,
    Explanation {
        summary: "A call succeeds or fails as its probe says, and its data has what the probe expects and saves.",
        detail: "A probe is a call that real callers make. If it now goes otherwise, so do theirs.",
        bad: r#"{tool: get_price, arguments: {drink_id: none}}"#,
        good: r#"{tool: get_price, arguments: {drink_id: none}, fails: true}"#,
    },
);

const EXPECTED_CHARS: usize = 80;
/// How Node, Python and Go say that no connection could be made. They only choose the advice.
const UNREACHABLE_SIGNS: [&str; 9] = [
    "ECONNREFUSED",
    "ENOTFOUND",
    "EAI_AGAIN",
    "fetch failed",
    "onnection refused",
    "All connection attempts failed",
    "Name or service not known",
    "failure in name resolution",
    "no such host",
];

pub fn check(call: &AnsweredCall<'_>) -> Option<Problem> {
    let name = name_of(call.probe);
    if call.was_caught_by_sdk() {
        // That is the finding of `result-mismatch`.
        return None;
    }
    match (call.has_succeeded(), call.probe.fails) {
        (false, false) => Some(failure(call)),
        (true, true) => {
            let help = sentence![
                "Callers take a bad request for a good one. Return an error, or remove ",
                command("fails")
            ];
            Some(Problem::new(
                "",
                sentence![name, " succeeded, and its probe says that it fails"],
                help,
            ))
        }
        _ => missed_expectation(call).or_else(|| missed_save(call)),
    }
}

fn see_the_answer() -> Sentence {
    sentence![command("--verbose"), " shows the answer"]
}

fn failure(call: &AnsweredCall<'_>) -> Problem {
    let name = name_of(call.probe);
    let message = match call.answer {
        Answer::Error(error) if error.code == RpcError::INSUFFICIENT_SCOPE => {
            sentence![
                name,
                " was refused with HTTP 403, since the token lacks its scope"
            ]
        }
        Answer::Error(error) => sentence![
            name,
            " failed with the JSON-RPC error ",
            error.code.to_string()
        ],
        Answer::Result(_) if call.asks_for_input() => sentence![
            name,
            " asked the client for input, which probe does not give"
        ],
        Answer::Result(_) => sentence![name, " returned an error"],
    };
    let validator = call
        .tool
        .and_then(|tool| referee::validator(tool.definition.input()).ok());
    let complaint = call.complaint();
    let way_out = if UNREACHABLE_SIGNS
        .iter()
        .any(|sign| complaint.contains(sign))
    {
        "Its answer says that it could not reach an address. Start the API or its mock before the probe"
    } else if call.probe.only_old_spelling().is_some() {
        "It was sent in its old spelling, as old clients send it. Add or repair the server's alias hook"
    } else if validator.is_some_and(|validator| !validator.is_valid(call.arguments)) {
        "Its inputSchema rejects these arguments too. Correct the probe"
    } else {
        "Every client that makes this call gets the same. Repair the server"
    };
    let help = sentence![
        way_out,
        ", or add ",
        command("fails: true"),
        " if that is meant. ",
        see_the_answer()
    ];
    Problem::new("", message, help)
}

fn missed_expectation(call: &AnsweredCall<'_>) -> Option<Problem> {
    let expected = call.expected?;
    if let Some(part) = expected.as_str() {
        if call.texts().any(|text| text.contains(part)) {
            return None;
        }
        return Some(missing_text(call));
    }
    // A text such as `3.5` is the number that a probe expects.
    let as_json = call
        .data
        .as_str()
        .and_then(|text| json_text::read(text).ok());
    if as_json.is_some_and(|value| json::equal(expected, &value)) {
        return None;
    }
    let pointer = json::pointer(subset::first_miss(expected, &call.data)?);
    // As it is written, since a placeholder stands for a value of a result.
    let written = call.probe.expect.as_ref()?;
    let (pointer, wanted) = match written.pointer(&pointer) {
        Some(wanted) => (pointer, wanted),
        None => (String::new(), written),
    };
    let found = match call.data.pointer(&pointer) {
        None => "nothing",
        Some(value) if JsonType::of(value) == JsonType::of(wanted) => "something else",
        Some(value) => JsonType::of(value).phrase(),
    };
    let at = (!pointer.is_empty()).then(|| sentence![" at ", literal(&pointer)]);
    let message = sentence![
        "The data of ",
        name_of(call.probe),
        " has ",
        found,
        at,
        ", where its probe expects ",
        command(brief(wanted, EXPECTED_CHARS))
    ];
    Some(Problem::new(pointer, message, help_for_expectation()))
}

fn missing_text(call: &AnsweredCall<'_>) -> Problem {
    // As it is written, since a placeholder stands for a value of a result.
    let written = call.probe.expect.as_ref().unwrap_or_default();
    let message = sentence![
        "The text of ",
        name_of(call.probe),
        " does not contain ",
        command(brief(written, EXPECTED_CHARS))
    ];
    Problem::new("", message, help_for_expectation())
}

fn help_for_expectation() -> Sentence {
    sentence![
        "Callers that read it get the same. Repair the server, or change the probe. ",
        see_the_answer()
    ]
}

fn missed_save(call: &AnsweredCall<'_>) -> Option<Problem> {
    let mut save = call.probe.save.iter();
    let (name, pointer) =
        save.find(|(_, pointer)| call.data.pointer(pointer).is_none_or(Value::is_null))?;
    let what = if call.data.is_string() {
        " is text without JSON, so it has nothing at "
    } else {
        " has nothing at "
    };
    let message = sentence![
        "The data of ",
        name_of(call.probe),
        what,
        literal(pointer),
        " to save as ",
        literal(name)
    ];
    let help = sentence![
        "Callers that pass this value on cannot. Repair the server, or correct the pointer. ",
        see_the_answer()
    ];
    Some(Problem::new(pointer, message, help))
}
