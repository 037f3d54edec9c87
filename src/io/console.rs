//! Standard output, standard error and the environment. Only the commands print.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::error::{Error, Result};

/// Writes to standard output. A reader that has left, like `head`, changes no verdict.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::io(
            "standard output",
            format!("the report cannot be written: {error}. Send it somewhere else."),
        )),
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    _ = writeln!(
        std::io::stderr(),
        "{}",
        crate::base::text::printable_lines(text)
    );
}

pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirms(question: &str) -> bool {
    _ = write!(std::io::stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    _ = std::io::stdin().read_line(&mut answer);
    ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}

pub fn takes_color() -> bool {
    std::io::stdout().is_terminal()
        && variable("NO_COLOR").is_none()
        && variable("TERM").as_deref() != Some("dumb")
}

/// An environment variable, unless it is blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// For what each of several starts of a server would say again.
pub fn warn_once(text: &str) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    if let Ok(mut said) = SAID.lock()
        && !said.iter().any(|earlier| earlier == text)
    {
        said.push(text.to_owned());
        warn(text);
    }
}

/// It draws only when standard error is a terminal.
pub fn progress_bar(template: &str, calls: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    let bar = ProgressBar::new(calls as u64).with_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
