//! Colour and detail for a terminal, and untrusted text made safe for one.

use crate::base::text::{clip, listing, printable, printable_lines};

/// How much of a name is shown. It is a little more than MCP allows a tool.
pub const NAME_CHARS: usize = 130;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub color: bool,
    pub verbose: bool,
}

/// The values are the terminal's colour codes.
#[derive(Clone, Copy)]
pub enum Tone {
    Bad = 31,
    Good = 32,
    Caution = 33,
    Strong = 39,
}

impl Style {
    pub(super) fn paint(self, tone: Tone, text: &str) -> String {
        if self.color {
            format!("\x1b[1;{}m{text}\x1b[0m", tone as u8)
        } else {
            text.to_owned()
        }
    }

    pub(super) fn verdict(self, passed: bool) -> String {
        if passed {
            self.paint(Tone::Good, "Passed")
        } else {
            self.paint(Tone::Bad, "Failed")
        }
    }

    /// How many of something to show.
    pub(super) fn limit(self, usual: usize) -> usize {
        if self.verbose { usize::MAX } else { usual }
    }
}

/// Untrusted text as part of one line, wherever in the line it stands.
pub fn safe(text: impl ToString) -> String {
    printable_lines(&printable(&text.to_string()))
}

pub fn safe_list(names: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> String {
    listing(
        names
            .into_iter()
            .map(|name| safe(clip(name.as_ref(), NAME_CHARS))),
        limit,
    )
}
