//! Hides secrets in what a server says, since it may repeat what it was given.

use std::cmp::Reverse;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::nature::{Naming, Nature, nature};
use super::settings::{Slot, values_of};
use super::spans::{is_secret_name, secret_spans};
use crate::base::text::clip;
use crate::io::net;
use crate::model::config::Declaration;

const MASK: &str = "***";
/// The environment is full of short values under names such as `KEY`.
const MIN_ENVIRONMENT_BYTES: usize = 8;
/// A shorter value may be a part of any text by chance.
const MIN_EMBEDDED_BYTES: usize = 8;
/// Where a server puts the key that it was started with.
const VALUE_KEYWORDS: [&str; 3] = ["default", "examples", "example"];

/// The longest first, so that no secret leaves a part of a longer one behind.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

pub(super) fn secrets_in_environment() -> impl Iterator<Item = (String, String)> {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.filter(|(name, value)| {
        value.len() >= MIN_ENVIRONMENT_BYTES
            && is_secret_name(name)
            && nature(name, value, Naming::Assigned) == Nature::Secret
    })
}

impl Secrets {
    /// `filled` is `written` with its variables filled in. What they brought is not in the
    /// repository, and so counts as a secret unless it is plainly harmless.
    pub fn of(written: &Declaration, filled: &Declaration, token: Option<&str>) -> Self {
        let in_repository = values_of(written);
        let mut found: Vec<String> = secrets_in_environment().map(|(_, value)| value).collect();
        found.extend(token.map(str::to_owned));
        for value in values_of(filled) {
            let is_private = matches!(value.slot, Slot::Header(_))
                || in_repository.iter().all(|other| other.text != value.text);
            let spans = secret_spans(value.text);
            let is_whole_secret =
                value.nature == Nature::Secret && (spans.is_empty() || is_secret_name(value.name));
            if is_whole_secret || (value.nature == Nature::Unknown && is_private) {
                found.push(value.text.to_owned());
            }
            if value.nature == Nature::Secret {
                found.extend(
                    spans
                        .into_iter()
                        .map(|span| value.text[span.range].to_owned()),
                );
            }
        }

        let mut spellings = Vec::new();
        for secret in found {
            spellings.push(utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string());
            spellings.push(percent_decode_str(&secret).decode_utf8_lossy().into_owned());
            spellings.push(
                Value::from(secret.as_str())
                    .to_string()
                    .trim_matches('"')
                    .to_owned(),
            );
            spellings.extend(secret.lines().map(str::to_owned));
            spellings.push(secret);
        }
        spellings.retain(|spelling| !spelling.is_empty());
        spellings.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        spellings.dedup();
        Self(spellings)
    }

    pub fn redact(&self, text: &str) -> String {
        net::redact(text, &self.0)
    }

    /// At most `limit` characters of a text. Cutting it first could leave half a secret.
    pub fn excerpt(&self, text: &str, limit: usize) -> String {
        clip(&self.redact(text), limit).into_owned()
    }

    pub fn longest_bytes(&self) -> usize {
        self.0.first().map_or(0, String::len)
    }

    /// Hides the secrets in a server's lists. Returns whether there was one.
    pub fn mask(&self, listed: &mut Value) -> bool {
        !self.0.is_empty() && self.mask_under("", listed)
    }

    fn mask_under(&self, key: &str, value: &mut Value) -> bool {
        let mut has_secret = false;
        match value {
            Value::String(text) => {
                for secret in &self.0 {
                    // A password such as "postgres" is also a word of the server's own.
                    let is_word = secret.len() < MIN_EMBEDDED_BYTES
                        || secret.chars().all(char::is_alphabetic);
                    let is_found = if is_word {
                        VALUE_KEYWORDS.contains(&key)
                            && (text == secret || text.contains(&format!(":{secret}@")))
                    } else {
                        text.contains(secret)
                    };
                    if is_found {
                        *text = text.replace(secret, MASK);
                        has_secret = true;
                    }
                }
            }
            Value::Array(items) => {
                for item in items {
                    has_secret |= self.mask_under(key, item);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    has_secret |= self.mask_under(key, member);
                }
            }
            _ => {}
        }
        has_secret
    }
}
