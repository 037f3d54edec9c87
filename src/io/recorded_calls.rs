//! Streams recorded calls from JSON lines, an array or a cassette. No error repeats a value.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserializer;
use serde::de::{SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::files;
use crate::base::document::{Document, Syntax};
use crate::base::encoding::MAX_BYTES;
use crate::base::error::{Error, Result};
use crate::base::json_text;
use crate::gate::Call;

const SHAPE: &str = "Write a tools/call request, or {\"name\": ..., \"arguments\": {...}}.";

struct Replay<'r> {
    file: &'r str,
    each: &'r mut dyn FnMut(Call<'_>),
}

pub fn replay(path: &Path, each: &mut dyn FnMut(Call<'_>)) -> Result<()> {
    let file = files::name_of(path);
    let source = File::open(path).map_err(|error| Error::io(path, error))?;
    let mut reader = BufReader::with_capacity(
        1 << 16,
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(source),
    );
    let mut replay = Replay { file: &file, each };
    let (mut text, mut is_first) = (String::new(), true);
    for line in 1.. {
        let unreadable = |error: io::Error| {
            Error::malformed(
                &file,
                line,
                format!("cannot be read: {error}. Save it as UTF-8."),
            )
        };
        if is_first
            && reader
                .fill_buf()
                .map_err(unreadable)?
                .trim_ascii_start()
                .starts_with(b"[")
        {
            return replay.array(reader, line);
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
        if is_first && (text.trim() == "{" || text.trim_end().ends_with('[')) {
            reader
                .take(MAX_BYTES as u64)
                .read_to_string(&mut text)
                .map_err(unreadable)?;
            return replay.document("\n".repeat(line - 1) + &text);
        }
        // A file whose lines end with carriage returns alone arrives in one piece.
        for (text, line) in text
            .split('\r')
            .zip(line..)
            .filter(|(text, _)| !text.trim().is_empty())
        {
            replay.record(text, line)?;
            is_first = false;
        }
    }
    Ok(())
}

impl Replay<'_> {
    fn invalid(&self, line: usize) -> Error {
        Error::malformed(
            self.file,
            line,
            format!("is not valid JSON, or repeats a key. {SHAPE}"),
        )
    }

    fn record(&mut self, text: &str, line: usize) -> Result<()> {
        let value = json_text::read(text).map_err(|_| self.invalid(line))?;
        match value["interactions"].as_array() {
            Some(exchanges) => exchanges
                .iter()
                .try_for_each(|exchange| self.exchange(exchange, line)),
            None => self.call(&value, line),
        }
    }

    fn document(&mut self, text: String) -> Result<()> {
        let line_of = |error| {
            if let Error::Malformed {
                line: Some(line), ..
            } = error
            {
                line
            } else {
                1
            }
        };
        let (document, value) = Document::parse(self.file, text, Syntax::Json)
            .map_err(|error| self.invalid(line_of(error)))?;
        let Some(exchanges) = value["interactions"].as_array() else {
            return self.call(&value, document.locate(&[]).line());
        };
        let line = |index: usize| {
            document
                .locate(&["interactions".into(), index.to_string(), "request".into()])
                .line()
        };
        exchanges
            .iter()
            .enumerate()
            .try_for_each(|(index, exchange)| self.exchange(exchange, line(index)))
    }

    fn exchange(&mut self, exchange: &Value, line: usize) -> Result<()> {
        if exchange["request"]["method"] == "tools/call" {
            self.call(&exchange["request"], line)
        } else {
            Ok(())
        }
    }

    fn call(&mut self, message: &Value, line: usize) -> Result<()> {
        let is_answer = message["jsonrpc"].is_string()
            && (message.get("result").is_some() || message.get("error").is_some());
        // A log of a whole session has other messages too.
        if is_answer
            || message["method"]
                .as_str()
                .is_some_and(|method| method != "tools/call")
        {
            return Ok(());
        }
        let call = message
            .get("params")
            .filter(|_| message.get("name").is_none())
            .unwrap_or(message);
        let none = Value::Object(Default::default());
        let arguments = call.get("arguments").filter(|it| !it.is_null());
        // Arguments under another key would replay as a call without any, and pass.
        let is_bare = || {
            call.as_object().is_some_and(|keys| {
                keys.iter()
                    .all(|(key, it)| key == "_meta" || key == "task" || !it.is_object())
            })
        };
        match (
            call["name"].as_str(),
            arguments.or_else(|| is_bare().then_some(&none)),
        ) {
            (Some(tool), Some(arguments @ Value::Object(_))) => {
                (self.each)(Call {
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

    fn array(&mut self, reader: impl Read, first_line: usize) -> Result<()> {
        let line = Cell::new(first_line);
        let mut parser = serde_json::Deserializer::from_reader(Counting {
            reader,
            line: &line,
        });
        let outcome = parser.deserialize_seq(Items {
            replay: self,
            line: &line,
        });
        outcome
            .and_then(|replayed| {
                if replayed.is_ok() {
                    parser.end().map(|()| replayed)
                } else {
                    Ok(replayed)
                }
            })
            .map_err(|_| self.invalid(line.get()))?
    }
}

/// `serde_json` reads a byte at a time, so this is the line that it has reached.
struct Counting<'l, R> {
    reader: R,
    line: &'l Cell<usize>,
}

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.line.update(|line| {
            line + buffer[..length]
                .iter()
                .filter(|byte| **byte == b'\n')
                .count()
        });
        Ok(length)
    }
}

struct Items<'i, 'r> {
    replay: &'i mut Replay<'r>,
    line: &'i Cell<usize>,
}

impl<'de> Visitor<'de> for Items<'_, '_> {
    type Value = Result<()>;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("an array of calls")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut outcome = Ok(());
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            outcome = outcome.and_then(|()| {
                self.replay.record(
                    item.get(),
                    self.line.get() - item.get().matches('\n').count(),
                )
            });
        }
        Ok(outcome)
    }
}
