//! The values in an entry, each with the name that it stands under.

use super::spans::{is_secret_name, is_switch};
use crate::io::variables::DEFAULT_TOKEN;
use crate::model::config::Declaration;

const SCHEMES: [&str; 3] = ["bearer", "basic", "token"];

#[derive(Clone, Copy, PartialEq)]
pub enum Slot<'e> {
    /// By its position in the command.
    Word(usize),
    Url,
    Env(&'e str),
    Header(&'e str),
}

pub struct EntryValue<'e> {
    pub slot: Slot<'e>,
    /// Empty for a word that follows no flag.
    pub name: &'e str,
    /// What stands before the value in its slot, such as `--token=` or `Bearer `.
    pub lead: &'e str,
    pub text: &'e str,
}

/// The program itself is no value.
pub fn values_of(entry: &Declaration) -> Vec<EntryValue<'_>> {
    let mut values = Vec::new();
    for (position, pair) in entry.command.windows(2).enumerate() {
        values.push(in_word(Slot::Word(position + 1), &pair[0], &pair[1]));
    }
    if let Some(url) = &entry.url {
        values.push(EntryValue::new(Slot::Url, "", url, 0));
    }
    for (name, text) in &entry.env {
        values.push(EntryValue::new(Slot::Env(name), name, text, 0));
    }
    for (name, text) in &entry.headers {
        values.push(EntryValue::new(Slot::Header(name), name, text, 0));
    }
    values
}

fn in_word<'e>(slot: Slot<'e>, previous: &'e str, word: &'e str) -> EntryValue<'e> {
    let is_name_character = |single: char| single.is_ascii_alphanumeric() || "_-.".contains(single);
    let (name, rest) = word.split_at(
        word.find(|single| !is_name_character(single))
            .unwrap_or(word.len()),
    );
    let follows_flag = previous.starts_with('-') && !previous.contains('=');
    let flag = if follows_flag && !word.starts_with("--") {
        previous
    } else {
        ""
    };
    if is_secret_name(flag) && !word.starts_with('-') {
        return EntryValue::new(slot, flag, word, 0);
    }
    // `--flag=value`, Docker's `-e NAME=value`, and `--header "Name: value"`. Elsewhere, what stands
    // before a `=` may be a key in base64.
    let expects_name = name.starts_with("--")
        || ["-e", "--env", "env"].contains(&previous)
        || is_secret_name(name);
    let has_value = rest.len() > 1 && !rest.starts_with("==");
    let is_header =
        rest.starts_with(':') && !rest.starts_with("://") && flag.to_lowercase().contains("-h");
    let is_assignment = (rest.starts_with('=') && has_value && expects_name) || is_header;
    if is_assignment && !name.is_empty() && !word.contains(';') {
        let start = word.len() - rest[1..].trim_start().len();
        return EntryValue::new(slot, name, word, start);
    }
    EntryValue::new(slot, if word.starts_with('-') { "" } else { flag }, word, 0)
}

impl<'e> EntryValue<'e> {
    /// The value begins at `start` of `whole`, or after a scheme such as `Bearer` there.
    fn new(slot: Slot<'e>, mut name: &'e str, whole: &'e str, mut start: usize) -> Self {
        if let Some((scheme, _)) = whole[start..].split_once(' ')
            && SCHEMES.contains(&scheme.to_lowercase().as_str())
            && !matches!(slot, Slot::Env(_))
        {
            name = DEFAULT_TOKEN;
            start += scheme.len() + 1;
        }
        let (lead, text) = whole.split_at(start);
        Self {
            slot,
            name,
            lead,
            text,
        }
    }

    /// Whether it stands under a name such as `API_KEY` or `--password`.
    pub fn is_named_secret(&self) -> bool {
        is_secret_name(self.name) && !is_switch(self.text)
    }
}
