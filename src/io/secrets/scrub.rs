//! Puts a variable in place of each value that must not be committed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::mask::secrets_in_environment;
use super::nature::{Naming, Nature, nature};
use super::settings::{EntryValue, Slot, values_of};
use super::spans::{is_secret_name, secret_spans};
use super::variables::{self, Values};
use crate::base::text::words;
use crate::model::config::Declaration;

/// What becomes of a value that is neither plainly harmless nor surely a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubtful {
    /// The user has just typed it, to have it written down.
    Kept,
    /// It comes from a client's file, where people keep passwords.
    Replaced,
}

pub struct Scrubber {
    doubtful: Doubtful,
    /// The new variables, with what they replaced.
    pub values: Values,
    /// The variables and headers whose values were kept.
    pub kept: BTreeSet<String>,
}

impl Scrubber {
    pub fn new(doubtful: Doubtful) -> Self {
        Self {
            doubtful,
            values: Values::new(),
            kept: BTreeSet::new(),
        }
    }

    pub fn scrub(&mut self, entry: &Declaration) -> Declaration {
        let mut scrubbed = entry.clone();
        for value in values_of(entry) {
            let text = format!("{}{}", value.lead, self.replacement(&value));
            if let Slot::Env(name) | Slot::Header(name) = value.slot
                && variables::written_part(&text, "").len() > value.lead.len()
            {
                self.kept.insert(name.to_owned());
            }
            match value.slot {
                Slot::Word(position) => scrubbed.command[position] = text,
                Slot::Url => scrubbed.url = Some(text),
                Slot::Env(name) => _ = scrubbed.env.insert(name.to_owned(), text),
                Slot::Header(name) => _ = scrubbed.headers.insert(name.to_owned(), text),
            }
        }
        scrubbed
    }

    fn may_stay(&self, nature: Nature) -> bool {
        nature == Nature::Harmless || (nature == Nature::Unknown && self.doubtful == Doubtful::Kept)
    }

    fn replacement(&mut self, value: &EntryValue<'_>) -> String {
        if let Slot::Env(name) = value.slot {
            return if self.may_stay(value.nature) {
                value.text.to_owned()
            } else {
                self.variable(name, value.text)
            };
        }
        // The shell has filled in `$TOKEN` before this program sees it. A plain word that happens
        // to be a password too, such as `postgres`, is left alone.
        let is_plain_word = value.nature == Nature::Harmless
            && value.text.chars().all(|single| !single.is_ascii_digit());
        if !is_plain_word && let Some(name) = self.source_in_environment(value) {
            return self.variable(&name, value.text);
        }
        if self.may_stay(value.nature) {
            return value.text.to_owned();
        }
        if !is_secret_name(value.name)
            && let Some(partly) = self.without_spans(value.text)
        {
            return partly;
        }
        let name = match words(value.name).join("_").to_uppercase() {
            name if name.len() > 1 => name,
            _ if value.text.contains("://") => "MCP_URL".to_owned(),
            _ => "MCP_ARGUMENT".to_owned(),
        };
        self.own_variable(&name, value.text)
    }

    /// Of several variables with the value, the one whose name is nearest to that of the flag.
    fn source_in_environment(&self, value: &EntryValue<'_>) -> Option<String> {
        let own_words = words(value.name);
        let names = secrets_in_environment()
            .filter(|(_, secret)| secret == value.text)
            .map(|(name, _)| name);
        names.min_by_key(|name| {
            let shared = words(name)
                .iter()
                .filter(|word| own_words.contains(word))
                .count();
            (
                Reverse(shared),
                self.values.contains_key(name),
                name.clone(),
            )
        })
    }

    /// An address keeps what is harmless in it, so that the entry still shows where it leads.
    fn without_spans(&mut self, text: &str) -> Option<String> {
        let spans = secret_spans(text);
        let mut trial = text.to_owned();
        for span in spans.iter().rev() {
            trial.replace_range(span.range.clone(), "${VARIABLE}");
        }
        if !text.contains("://") || !self.may_stay(nature("", &trial, Naming::Argument)) {
            return None;
        }
        let mut partly = text.to_owned();
        for span in spans.into_iter().rev() {
            let reference = self.own_variable(
                &words(&span.name).join("_").to_uppercase(),
                &text[span.range.clone()],
            );
            partly.replace_range(span.range, &reference);
        }
        Some(partly)
    }

    /// A reference to a variable that the user knows by this name. Another value under it gets a number.
    fn variable(&mut self, stem: &str, text: &str) -> String {
        let value = variables::expand(text, &Values::new()).text;
        self.numbered(stem, value.clone(), |other| *other != value)
    }

    /// The same for a name that is made up here. Two values that are equal today may differ
    /// tomorrow, so each gets its own.
    fn own_variable(&mut self, stem: &str, text: &str) -> String {
        self.numbered(stem, variables::expand(text, &Values::new()).text, |_| true)
    }

    fn numbered(&mut self, stem: &str, value: String, clashes: impl Fn(&String) -> bool) -> String {
        let stem = stem.replace(|single: char| !single.is_ascii_alphanumeric(), "_");
        let mut name = stem.clone();
        let mut number = 1;
        while self.values.get(&name).is_some_and(&clashes) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.values.insert(name.clone(), value);
        format!("${{{name}}}")
    }
}
