//! Reads the calls in one file: JSON lines, an array, or a cassette.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};

use super::array::{self, ArrayError};
use crate::base::document::{Document, Syntax};
use crate::base::encoding::MAX_BYTES;
use crate::base::error::{Error, Result};
use crate::base::{json, json_text};
use crate::gate::RecordedCall;

const SHAPE: &str = "Write a tools/call request, or {\"name\": ..., \"arguments\": {...}}.";
const BUFFER_BYTES: usize = 64 << 10;

pub fn read(file: &str, source: impl Read, visit: &mut dyn FnMut(RecordedCall<'_>)) -> Result<()> {
    let decoded = DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(source);
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, decoded);
    let mut calls = CallReader { file, visit };
    let mut text = String::new();
    let mut is_at_start = true;
    for line in 1.. {
        let unreadable = |error: io::Error| {
            Error::malformed(
                file,
                line,
                format!("cannot be read: {error}. Save it as UTF-8."),
            )
        };
        if is_at_start
            && reader
                .fill_buf()
                .map_err(unreadable)?
                .trim_ascii_start()
                .starts_with(b"[")
        {
            return calls.array(reader, line);
        }
        text.clear();
        if reader
            .by_ref()
            .take(MAX_BYTES as u64)
            .read_line(&mut text)
            .map_err(unreadable)?
            == 0
        {
            break;
        }
        let opens_document = text.trim() == "{" || text.trim_end().ends_with('[');
        if is_at_start && opens_document {
            reader
                .take(MAX_BYTES as u64)
                .read_to_string(&mut text)
                .map_err(unreadable)?;
            return calls.document("\n".repeat(line - 1) + &text);
        }
        // A file whose lines end with carriage returns alone arrives in one piece.
        for (record, line) in text.split('\r').zip(line..) {
            if !record.trim().is_empty() {
                calls.record(record, line)?;
                is_at_start = false;
            }
        }
    }
    Ok(())
}

struct CallReader<'r> {
    file: &'r str,
    visit: &'r mut dyn FnMut(RecordedCall<'_>),
}

impl CallReader<'_> {
    fn not_json(&self, line: usize) -> Error {
        Error::malformed(
            self.file,
            line,
            format!("is not valid JSON, or repeats a key. {SHAPE}"),
        )
    }

    fn array(&mut self, reader: impl Read, first_line: usize) -> Result<()> {
        match array::for_each_item(reader, first_line, |text, line| self.record(text, line)) {
            Ok(()) => Ok(()),
            Err(ArrayError::InItem(error)) => Err(error),
            Err(ArrayError::NotJson { line }) => Err(self.not_json(line)),
        }
    }

    /// One message, or a whole cassette on one line.
    fn record(&mut self, text: &str, line: usize) -> Result<()> {
        let value = json_text::read(text).map_err(|_| self.not_json(line))?;
        self.value(&value, line, |_| line)
    }

    /// The same, spread over the whole file.
    fn document(&mut self, text: String) -> Result<()> {
        let (document, value) =
            Document::parse(self.file, text, Syntax::Json).map_err(|error| match error {
                Error::Malformed {
                    line: Some(line), ..
                } => self.not_json(line),
                _ => self.not_json(1),
            })?;
        let line_of_exchange = |index: usize| {
            document
                .locate(&["interactions".into(), index.to_string(), "request".into()])
                .line()
        };
        self.value(&value, document.locate(&[]).line(), line_of_exchange)
    }

    fn value(
        &mut self,
        value: &Value,
        line: usize,
        line_of_exchange: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let Some(exchanges) = value["interactions"].as_array() else {
            return self.message(value, line);
        };
        for (index, exchange) in exchanges.iter().enumerate() {
            if exchange["request"]["method"] == "tools/call" {
                self.message(&exchange["request"], line_of_exchange(index))?;
            }
        }
        Ok(())
    }

    fn message(&mut self, message: &Value, line: usize) -> Result<()> {
        // A log of a whole session has other messages too.
        let has_outcome = message.get("result").is_some() || message.get("error").is_some();
        let is_answer = message["jsonrpc"].is_string() && has_outcome;
        let is_other_request = message["method"]
            .as_str()
            .is_some_and(|method| method != "tools/call");
        if is_answer || is_other_request {
            return Ok(());
        }
        let call = match message.get("params") {
            Some(params) if message.get("name").is_none() => params,
            _ => message,
        };
        let no_arguments = Value::Object(Map::new());
        let arguments = match &call["arguments"] {
            Value::Null if !may_hide_arguments(call) => &no_arguments,
            arguments => arguments,
        };
        match call["name"].as_str() {
            Some(tool) if arguments.is_object() => {
                (self.visit)(RecordedCall {
                    file: self.file,
                    line,
                    tool,
                    arguments,
                });
                Ok(())
            }
            _ => Err(Error::malformed(
                self.file,
                line,
                format!("is not a call. {SHAPE}"),
            )),
        }
    }
}

/// Arguments under another key would count as a call without any, and pass.
fn may_hide_arguments(call: &Value) -> bool {
    json::members(call).any(|(key, value)| value.is_object() && key != "_meta" && key != "task")
}
