//! Standard output and standard error. Only the commands use these.

use std::io::Write;

/// Writes to standard output. A reader that has left, like `head`, changes no verdict.
pub fn print(text: &str) {
    let mut out = std::io::stdout().lock();
    _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    _ = writeln!(std::io::stderr(), "{}", crate::base::text::inert_lines(text));
}
