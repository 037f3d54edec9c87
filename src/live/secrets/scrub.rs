//! Puts a variable in place of each value that must not be committed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::mask::environment;
use super::settings::{EntryValue, Slot, values_of};
use super::spans::{SecretSpan, is_secret_name, passwords_in_addresses, secret_spans};
use crate::base::text::words;
use crate::io::console::variable;
use crate::io::variables::{self, Values};
use crate::model::config::Declaration;

const MIN_KEY_BYTES: usize = 8;

/// Whether a value may be written down, where nothing shows that it is a secret.
pub enum Trust<'t> {
    /// The user has just typed it, to have it written down.
    Typed,
    /// It comes from a client's file that is not committed, where people keep passwords. The
    /// function decides on each word of the command, and on the address.
    Private(&'t mut dyn FnMut(&EntryValue<'_>) -> bool),
}

#[derive(Default)]
pub struct Scrubber {
    /// The words, variables and headers that the user has asked to keep.
    keep: Vec<String>,
    /// The variables that the user has named, to stand for a word with their value.
    named: Vec<String>,
    /// The new variables, with what they replaced.
    pub values: Values,
    /// The variables and headers whose values were kept.
    pub kept: BTreeSet<String>,
}

impl Scrubber {
    pub fn new(keep: Vec<String>, named: Vec<String>) -> Self {
        Self {
            keep,
            named,
            ..Self::default()
        }
    }

    pub fn scrub(&mut self, entry: &Declaration, mut trust: Trust<'_>) -> Declaration {
        let mut scrubbed = entry.clone();
        for value in values_of(entry) {
            let text = format!("{}{}", value.lead, self.replacement(&value, &mut trust));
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

    fn replacement(&mut self, value: &EntryValue<'_>, trust: &mut Trust<'_>) -> String {
        if variables::written_part(value.text, "").is_empty() {
            return value.text.to_owned();
        }
        if self.is_kept(value) {
            return self.without(passwords_in_addresses(value.text), value.text);
        }
        let spans = secret_spans(value.text);
        let is_secret = value.is_named_secret() || !spans.is_empty();
        let is_typed = matches!(trust, Trust::Typed);
        if let Slot::Env(name) = value.slot {
            if is_typed && !is_secret {
                return value.text.to_owned();
            }
            return self.variable(name, value.text);
        }
        if let Some(name) = self.source_in_environment(value) {
            return self.variable(&name, value.text);
        }
        if is_typed && !value.is_named_secret() && value.text.contains("://") {
            // The rest of the address stays, so that the entry still shows where it leads.
            return self.without(spans, value.text);
        }
        let may_be_written = match trust {
            _ if is_secret => false,
            Trust::Typed => true,
            Trust::Private(_) if matches!(value.slot, Slot::Header(_)) => false,
            Trust::Private(decide) => decide(value),
        };
        if may_be_written {
            return value.text.to_owned();
        }
        let name = match words(value.name).join("_").to_uppercase() {
            name if name.len() > 1 => name,
            _ if value.text.contains("://") => "MCP_URL".to_owned(),
            _ => "MCP_ARGUMENT".to_owned(),
        };
        self.own_variable(&name, value.text)
    }

    /// A variable or a header goes by its name. A word goes by itself, with or without its `--flag=`.
    fn is_kept(&self, value: &EntryValue<'_>) -> bool {
        self.keep.iter().any(|kept| match value.slot {
            Slot::Env(name) => kept == name,
            Slot::Header(name) => kept.eq_ignore_ascii_case(name),
            Slot::Word(_) | Slot::Url => {
                kept.strip_prefix(value.lead).unwrap_or(kept) == value.text
            }
        })
    }

    /// Of several variables with the value, the one whose name is nearest to that of the flag.
    fn source_in_environment(&self, value: &EntryValue<'_>) -> Option<String> {
        let own_words = words(value.name);
        // The shell has filled in `$TOKEN` before this program sees it. A plain word that happens
        // to be a password too, such as `postgres`, is left alone.
        let is_plain_word =
            value.text.len() < MIN_KEY_BYTES || value.text.chars().all(char::is_alphabetic);
        let could_be_source = |name: &String| {
            self.named.contains(name)
                || (is_secret_name(name) && (!is_plain_word || value.is_named_secret()))
        };
        let names = environment()
            .filter(|(name, secret)| secret == value.text && could_be_source(name))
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

    /// The text, with a variable for each of these parts.
    fn without(&mut self, spans: Vec<SecretSpan>, text: &str) -> String {
        let mut partly = text.to_owned();
        for span in spans.into_iter().rev() {
            let reference = self.own_variable(
                &words(&span.name).join("_").to_uppercase(),
                &text[span.range.clone()],
            );
            partly.replace_range(span.range, &reference);
        }
        partly
    }

    /// A reference to a variable that the user knows by this name. Another value under it gets a number.
    fn variable(&mut self, stem: &str, text: &str) -> String {
        let value = variables::expand(text, &Values::new()).text;
        self.numbered(stem, value.clone(), |other| *other != value)
    }

    /// The same for a name that is made up here. Two values that are equal today may differ
    /// tomorrow, so each gets its own.
    fn own_variable(&mut self, stem: &str, text: &str) -> String {
        let value = variables::expand(text, &Values::new()).text;
        // `--user` must not read the shell's own USER.
        if !stem.starts_with("MCP_") && variable(stem).is_some_and(|other| other != value) {
            return self.numbered(&format!("MCP_{stem}"), value, |_| true);
        }
        self.numbered(stem, value, |_| true)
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
