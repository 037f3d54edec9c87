//! Text files as people save them.

use crate::base::error::{Error, Result};

/// The most that is read of one file.
pub const MAX_BYTES: usize = 64 << 20;

pub fn too_large(file: &str) -> Error {
    Error::malformed(
        file,
        None,
        format!(
            "is larger than the limit of {} MiB. Split it.",
            MAX_BYTES >> 20
        ),
    )
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. Any other encoding would be a guess.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8, with NULs.
    if let Some(at) = if is_damaged {
        text.find('\u{FFFD}')
    } else {
        text.find('\0')
    } {
        let cause = format!(
            "is not valid {} text (another encoding, or not text). Save it as UTF-8.",
            encoding.name()
        );
        return Err(Error::malformed(file, line_at(text.as_bytes(), at), cause));
    }
    Ok(if text.contains('\n') {
        text.into_owned()
    } else {
        text.replace('\r', "\n")
    })
}

/// For text that is only searched, where a wrong character costs nothing.
pub fn decode_lossy(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace('\0', "")
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count()
}

pub fn reject_conflict_markers(file: &str, text: &str) -> Result<()> {
    match text
        .lines()
        .position(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))
    {
        Some(index) => Err(Error::malformed(
            file,
            index + 1,
            "has merge-conflict markers. Resolve the conflict.",
        )),
        None => Ok(()),
    }
}
