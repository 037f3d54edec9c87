//! Streams the items of a JSON array, each with its line, without holding the array.

use std::cell::Cell;
use std::io::{self, Read};

use serde::Deserializer;
use serde::de::{self, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::error::{Error, Result};

pub enum ArrayError {
    NotJson { line: usize },
    InItem(Error),
}

/// `visit` gets the text of each item, and the line on which it starts.
pub fn for_each_item(
    reader: impl Read,
    first_line: usize,
    visit: impl FnMut(&str, usize) -> Result<()>,
) -> Result<(), ArrayError> {
    let line = Cell::new(first_line);
    let mut items = ItemVisitor {
        visit,
        line: &line,
        error: None,
    };
    let mut parser = serde_json::Deserializer::from_reader(LineCounter {
        reader,
        line: &line,
    });
    let parsed = parser
        .deserialize_seq(&mut items)
        .and_then(|()| parser.end());
    match items.error {
        Some(error) => Err(ArrayError::InItem(error)),
        None => parsed.map_err(|_| ArrayError::NotJson { line: line.get() }),
    }
}

/// `serde_json` reads a byte at a time, so `line` is the one that it has reached.
struct LineCounter<'l, R> {
    reader: R,
    line: &'l Cell<usize>,
}

impl<R: Read> Read for LineCounter<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        let line_breaks = buffer[..length]
            .iter()
            .filter(|byte| **byte == b'\n')
            .count();
        self.line.update(|line| line + line_breaks);
        Ok(length)
    }
}

struct ItemVisitor<'l, F> {
    visit: F,
    line: &'l Cell<usize>,
    /// Why `visit` stopped. serde's own errors cannot carry ours.
    error: Option<Error>,
}

impl<'de, F: FnMut(&str, usize) -> Result<()>> Visitor<'de> for &mut ItemVisitor<'_, F> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            let start_line = self.line.get() - item.get().matches('\n').count();
            if let Err(error) = (self.visit)(item.get(), start_line) {
                self.error = Some(error);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
