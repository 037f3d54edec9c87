//! One answered call, as the rules see it.

use serde_json::Value;

use crate::base::sentence::{Sentence, command, sentence};
use crate::base::text::{MAX_NAME_CHARS, clip};
use crate::model::item::Item;
use crate::model::probe::Probe;
use crate::probe::data;
use crate::probe::transcript::{Aftermath, Answer};

/// What SDKs say when a handler's result does not fit its schema. They then send an error in its place.
const CAUGHT_BY_SDK: [&str; 4] = [
    "Output validation error",
    "Invalid structured content for tool",
    "has an output schema but no structured content",
    "validating tool output",
];

pub struct AnsweredCall<'c> {
    pub probe: &'c Probe,
    /// `None` for a prompt, a resource, and a tool that is not listed.
    pub tool: Option<&'c Item>,
    /// As they were sent.
    pub arguments: &'c Value,
    /// With its placeholders filled in.
    pub expected: Option<&'c Value>,
    pub answer: &'c Answer,
    /// Null for a JSON-RPC error.
    pub result: &'c Value,
    pub data: Value,
}

impl AnsweredCall<'_> {
    pub fn is_error_result(&self) -> bool {
        self.result["isError"] == true
    }

    pub fn asks_for_input(&self) -> bool {
        self.result["resultType"] == "input_required"
    }

    pub fn has_succeeded(&self) -> bool {
        self.result.is_object() && !self.is_error_result() && !self.asks_for_input()
    }

    /// All that it says in words, in an error too.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let wrapped = data::wrapped_text(&self.result["structuredContent"]);
        let others = [self.data.as_str(), wrapped, Some(self.complaint())];
        data::texts(self.result).chain(others.into_iter().flatten())
    }

    /// What it says about its failure.
    pub fn complaint(&self) -> &str {
        match self.answer {
            Answer::Error(error) => &error.message,
            Answer::Result(result) => data::texts(result).next().unwrap_or_default(),
        }
    }

    pub fn was_caught_by_sdk(&self) -> bool {
        let says_so = |text: &str| CAUGHT_BY_SDK.iter().any(|words| text.contains(words));
        let has_schema = self
            .tool
            .is_some_and(|tool| tool.definition.output().is_some());
        has_schema
            && match self.answer {
                Answer::Error(error) => says_so(&error.message),
                Answer::Result(result) => {
                    self.is_error_result() && data::texts(result).any(says_so)
                }
            }
    }
}

/// A name or a pointer. In backticks it is still set apart when a report is read back from its JSON.
pub fn literal(text: &str) -> Sentence {
    command(clip(text, MAX_NAME_CHARS))
}

pub fn name_of(probe: &Probe) -> Sentence {
    literal(&probe.call.item.name)
}

/// What a help ends with, where the server's log is kept out of the report.
pub fn where_the_log_is(aftermath: &Aftermath) -> Option<Sentence> {
    if aftermath.private_stderr.is_empty() {
        return None;
    }
    Some(sentence![
        ". ",
        command("--verbose"),
        " shows the server's log"
    ])
}
