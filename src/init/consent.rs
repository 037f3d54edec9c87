//! Which words of a client's private file may be copied into a file to commit.

use std::io::IsTerminal;
use std::path::Path;

use url::Url;

use super::entry::WorkingPlace;
use crate::base::error::{Error, Result};
use crate::base::text::{printable, quoted};
use crate::io::console;
use crate::live::secrets::{EntryValue, Slot, is_secret_name};
use crate::model::config::{self, Declaration};
use crate::package::naming_positions;

/// Any other path of an address may hold a key, as those of hosted servers often do.
const USUAL_PATHS: [&str; 3] = ["", "/mcp", "/sse"];

pub struct Consent<'c> {
    location: &'c WorkingPlace,
    can_ask: bool,
    /// Where the words stand that nobody could be asked about. The words themselves are never printed.
    waiting: Vec<String>,
}

impl<'c> Consent<'c> {
    pub fn new(location: &'c WorkingPlace) -> Self {
        Self {
            location,
            can_ask: std::io::stdin().is_terminal() && std::io::stderr().is_terminal(),
            waiting: Vec::new(),
        }
    }

    pub fn allows(&mut self, entry: &Declaration, value: &EntryValue<'_>) -> bool {
        if needs_none(entry, value, self.location) {
            return true;
        }
        let server = quoted(entry.name.as_deref().unwrap_or_default());
        let place = match value.slot {
            Slot::Word(position) => format!("argument {position} of {server}"),
            _ => format!("the address of {server}"),
        };
        if self.can_ask {
            return console::confirms(&format!(
                "Write {}{}, which is {place}, into {}? Otherwise it becomes a variable.",
                printable(value.lead),
                printable(value.text),
                config::FILE
            ));
        }
        self.waiting.push(place);
        false
    }

    pub fn refuse_waiting(&self, file: &Path) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let cause = format!(
            "is not committed, so any of these may be a password:\n  {}\nPass --keep WORD for each that may be written into {}. \
             For a secret, set a variable to it, and pass --env NAME. On a terminal, init asks.",
            self.waiting.join("\n  "),
            config::FILE
        );
        Err(Error::io(file, cause))
    }
}

/// Whether its place shows that a word is public: it says what runs, is a flag, or names what the repository has.
pub fn needs_none(entry: &Declaration, value: &EntryValue<'_>, location: &WorkingPlace) -> bool {
    let Slot::Word(position) = value.slot else {
        return is_usual_address(value.text);
    };
    let word = &entry.command[position];
    // Docker's `-e NAME` passes a variable on.
    let names_variable = entry.env.contains_key(word);
    let folder = location.here.join(entry.cwd.as_deref().unwrap_or_default());
    let previous = &entry.command[position - 1];
    let may_be_password =
        previous.starts_with('-') && !previous.contains('=') && is_secret_name(previous);
    naming_positions(&entry.command).contains(&position)
        || (is_flag(word) && !may_be_password)
        || names_variable
        || location.tracks(&folder, value.text)
}

/// In `-pswordfish`, a value follows the one letter.
fn is_flag(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(name) => name
            .chars()
            .all(|single| single.is_ascii_alphanumeric() || "-_.".contains(single)),
        None => word.starts_with('-') && word.len() == 2,
    }
}

fn is_usual_address(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| {
        USUAL_PATHS.contains(&url.path().trim_end_matches('/'))
            && url.username().is_empty()
            && url.query().is_none()
            && url.fragment().is_none()
    })
}
