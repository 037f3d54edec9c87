//! Text files as people save them.

use crate::base::error::{Error, Result};

const SAVE_AS_UTF8: &str = "Save it as UTF-8.";

/// Reads UTF-8, or UTF-16 with a byte-order mark. Any other encoding would be a guess.
pub fn decode(file: &str, mut bytes: Vec<u8>) -> Result<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (units, rest) = bytes[2..].as_chunks::<2>();
        let text = char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>().ok();
        let broken =
            || Error::malformed(file, None, format!("starts as UTF-16 but is not valid UTF-16. {SAVE_AS_UTF8}"));
        text.filter(|_| rest.is_empty()).ok_or_else(broken)
    };
    let mut text = match bytes[..] {
        [0xFF, 0xFE, ..] => utf16(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] => utf16(u16::from_be_bytes)?,
        _ => {
            if bytes.starts_with("\u{FEFF}".as_bytes()) {
                bytes.drain(..3);
            }
            String::from_utf8(bytes).map_err(|error| {
                let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
                Error::malformed(
                    file,
                    line,
                    format!("is not valid UTF-8 (a legacy encoding, or not text). {SAVE_AS_UTF8}"),
                )
            })?
        }
    };
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        let cause =
            format!("has NUL bytes: it is UTF-16 without a byte-order mark, UTF-32, or not text. {SAVE_AS_UTF8}");
        return Err(Error::malformed(file, line_at(text.as_bytes(), at), cause));
    }
    if memchr::memchr(b'\n', text.as_bytes()).is_none() && text.contains('\r') {
        text = text.replace('\r', "\n");
    }
    Ok(text)
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count()
}

pub fn reject_conflict_markers(file: &str, text: &str) -> Result<()> {
    match text.lines().position(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")) {
        Some(index) => Err(Error::malformed(file, index + 1, "has merge-conflict markers. Resolve the conflict.")),
        None => Ok(()),
    }
}
