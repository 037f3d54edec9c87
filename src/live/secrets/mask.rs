//! Hides secrets in what a server says, since it may repeat what it was given.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::address;
use super::public::{PublicText, places_of_word};
use super::settings::{Slot, values_of};
use super::spans::{is_secret_name, is_switch, labelled_spans, secret_spans};
use crate::base::json;
use crate::base::text::clip;
use crate::io::variables::{self, Values};
use crate::model::config::Declaration;

const MASK: &str = "***";
/// Hiding anything shorter would garble every text.
const MIN_BYTES: usize = 4;
/// A shorter value may be a part of any word by chance.
const MIN_EMBEDDED_BYTES: usize = 8;
/// Where a server puts the value that it was started with.
const VALUE_KEYWORDS: [&str; 3] = ["default", "examples", "example"];
/// The texts under these refer to names.
const REFERRING_KEYWORDS: [&str; 2] = ["required", "$ref"];

#[derive(Clone, Default)]
pub struct Secrets {
    /// The longest first, so that no secret leaves a part of a longer one behind.
    all: Vec<Secret>,
    public: Vec<Arc<PublicText>>,
}

/// What masking found in a server's lists.
#[derive(Default)]
pub struct Masked {
    pub has_secret: bool,
    /// The values that it hid in a text which the snapshot does not have, hidden or not. They may
    /// be the server's own words.
    pub in_doubt: BTreeSet<String>,
}

#[derive(Clone)]
struct Secret {
    text: String,
    /// Whether the server may say it by itself, as it may a setting or a plain name. A key that it
    /// lists without being given it has come from a file of its own.
    may_be_own_word: bool,
    /// Whether the server's snapshot has this word too.
    is_public: bool,
}

pub fn environment() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

impl Secrets {
    /// `filled` is `written` with its variables filled in from `values` and the environment.
    pub fn of(written: &Declaration, filled: &Declaration, values: &Values) -> Self {
        let mut found = Vec::new();
        for (name, value) in environment() {
            for span in labelled_spans(&value) {
                found.push(value[span.range].to_owned());
            }
            if is_secret_name(&name) || filled.token_env.as_ref() == Some(&name) {
                found.push(value.trim().to_owned());
            }
        }
        for value in values_of(filled) {
            for span in secret_spans(value.text) {
                found.push(value.text[span.range].to_owned());
            }
            if value.is_named_secret() || matches!(value.slot, Slot::Header(_)) {
                found.push(value.text.to_owned());
            }
        }
        let mut secrets = Self::default();
        for secret in found {
            let is_plain_name = secret
                .chars()
                .all(|single| single.is_alphabetic() || "_-".contains(single));
            secrets.add(&secret, is_plain_name);
        }
        // What a variable brings is not in the repository, so it may be private too.
        for setting in variables::brought(written, values).values() {
            secrets.add(setting, true);
        }
        secrets.all.sort_by_cached_key(|secret| {
            (
                Reverse(secret.text.len()),
                secret.text.clone(),
                secret.may_be_own_word,
            )
        });
        secrets
            .all
            .dedup_by(|later, first| later.text == first.text);
        secrets
    }

    /// In each spelling that a server may give it.
    fn add(&mut self, secret: &str, may_be_own_word: bool) {
        let as_json = Value::from(secret).to_string();
        let mut spellings = vec![
            secret.to_owned(),
            utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
            percent_decode_str(secret).decode_utf8_lossy().into_owned(),
            as_json.trim_matches('"').to_owned(),
        ];
        spellings.extend(secret.lines().map(str::to_owned));
        for text in spellings {
            if !text.is_empty() && !is_switch(&text) {
                self.all.push(Secret {
                    text,
                    may_be_own_word,
                    is_public: false,
                });
            }
        }
    }

    /// From now on, what `public` says is not hidden.
    pub fn disclose(&mut self, public: Arc<PublicText>) {
        for secret in &mut self.all {
            secret.is_public |= public.has_word(&secret.text);
        }
        self.public.push(public);
    }

    /// `lists` are those of the server when it is started without the values in `doubted`.
    pub fn disclose_own_words(&mut self, doubted: &BTreeSet<String>, mut lists: Value) {
        let mut others = self.clone();
        others.all.retain(|secret| !doubted.contains(&secret.text));
        others.mask(&mut lists);
        self.disclose(Arc::new(PublicText::of_lists(&lists)));
    }

    fn is_public_member(&self, key: &str, text: &str) -> bool {
        self.public
            .iter()
            .any(|public| public.has_member(key, text))
    }

    /// For a log or an error.
    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.all {
            if secret.is_public || secret.text.len() < MIN_BYTES {
                continue;
            }
            if secret.text.len() >= MIN_EMBEDDED_BYTES {
                text = text.replace(&secret.text, MASK);
                continue;
            }
            let starts = Vec::from_iter(places_of_word(&text, &secret.text));
            for start in starts.into_iter().rev() {
                text.replace_range(start..start + secret.text.len(), MASK);
            }
        }
        // A server may have read an address from a file of its own, which we never saw.
        without_passwords(&text, |_| true)
    }

    /// For a program that must not get them.
    pub fn with_placeholders(&self, text: &str) -> String {
        let is_plain_address = text.starts_with("http") && !text.contains(['@', '?']);
        let has_key = self.keys().iter().any(|key| text.contains(key));
        if is_plain_address && !has_key {
            return text.to_owned();
        }
        self.redact(text).replace(MASK, variables::PLACEHOLDER)
    }

    /// At most `limit` characters of a text. Cutting it first could leave half a secret.
    pub fn excerpt(&self, text: &str, limit: usize) -> String {
        clip(&self.redact(text), limit).into_owned()
    }

    /// Those that nobody would take for a word, such as tokens.
    pub fn keys(&self) -> Vec<String> {
        let keys = self
            .all
            .iter()
            .filter(|secret| !secret.is_word() && !secret.is_public);
        keys.map(|secret| secret.text.clone()).collect()
    }

    pub fn longest_bytes(&self) -> usize {
        self.all.first().map_or(0, |secret| secret.text.len())
    }

    /// Hides the secrets in a server's lists.
    pub fn mask(&self, lists: &mut Value) -> Masked {
        let names = names_in(lists);
        let mut masking = Masking {
            secrets: self,
            sought: Vec::new(),
            names: &names,
            found: Masked::default(),
        };
        for secret in &self.all {
            let is_in_name = |name: &String| places_of_word(name, &secret.text).next().is_some();
            if secret.is_word() || !(secret.is_public || names.iter().any(is_in_name)) {
                masking.sought.push(secret);
            }
        }
        masking.visit("", lists);
        masking.found
    }
}

impl Secret {
    /// A password such as `postgres` is also a word of the server's own. So it counts only where it
    /// is a whole value.
    fn is_word(&self) -> bool {
        self.text.len() < MIN_EMBEDDED_BYTES || self.text.chars().all(char::is_alphabetic)
    }
}

fn without_passwords(text: &str, is_hidden: impl Fn(&str) -> bool) -> String {
    let mut masked = text.to_owned();
    for range in address::passwords(text).into_iter().rev() {
        if is_hidden(&text[range.clone()]) {
            masked.replace_range(range, MASK);
        }
    }
    masked
}

/// What callers send to a server: the names of its tools, prompts and arguments.
fn names_in(lists: &Value) -> HashSet<String> {
    let mut names = HashSet::default();
    let mut open = Vec::new();
    for item in json::items(&lists["tools"]).chain(json::items(&lists["prompts"])) {
        for named in json::items(&item["arguments"]).chain([item]) {
            names.extend(named["name"].as_str().map(str::to_owned));
        }
        open.push(item);
    }
    while let Some(value) = open.pop() {
        names.extend(json::members(&value["properties"]).map(|(name, _)| name.clone()));
        open.extend(json::items(value));
        open.extend(json::members(value).map(|(_, member)| member));
    }
    names
}

struct Masking<'m> {
    secrets: &'m Secrets,
    /// Without those that are public, or a part of a name.
    sought: Vec<&'m Secret>,
    names: &'m HashSet<String>,
    found: Masked,
}

impl Masking<'_> {
    fn visit(&mut self, key: &str, value: &mut Value) {
        match value {
            Value::String(text) => {
                let is_name = self.names.contains(text) || REFERRING_KEYWORDS.contains(&key);
                if is_name {
                    return;
                }
                let masked = self.masked(key, text);
                if masked == *text || self.secrets.is_public_member(key, text) {
                    return;
                }
                if !self.secrets.is_public_member(key, &masked) {
                    let hidden = self
                        .sought
                        .iter()
                        .filter(|secret| secret.may_be_own_word && text.contains(&secret.text));
                    self.found
                        .in_doubt
                        .extend(hidden.map(|secret| secret.text.clone()));
                }
                *text = masked;
                self.found.has_secret = true;
            }
            Value::Array(items) => {
                for item in items {
                    self.visit(key, item);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.visit(key, member);
                }
            }
            _ => {}
        }
    }

    fn masked(&self, key: &str, text: &str) -> String {
        let mut masked = text.to_owned();
        for secret in &self.sought {
            if !secret.is_word() {
                masked = masked.replace(&secret.text, MASK);
            } else if VALUE_KEYWORDS.contains(&key) && masked == secret.text {
                masked = MASK.to_owned();
            }
        }
        // Elsewhere, an address that we did not give the server is an example.
        let is_in_use = ["default", "uri"].contains(&key) && text.contains("://");
        without_passwords(&masked, |password| {
            is_in_use
                || self
                    .secrets
                    .all
                    .iter()
                    .any(|secret| secret.text == password)
        })
    }
}
