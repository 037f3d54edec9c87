//! Finds what is surely a secret: by its name, by its place, or by its looks. This only ever adds
//! to what is hidden. Nothing counts as harmless because it is not found here.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::address;
use crate::base::text::words;
use crate::io::variables;

/// A word of a name may also end in one of these, as `PGPASSWORD` does.
const SECRET_ENDINGS: [&str; 10] = [
    "token",
    "key",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "credential",
    "credentials",
    "cookie",
];
const SECRET_WORDS: [&str; 13] = [
    "pass",
    "login",
    "pw",
    "auth",
    "authorization",
    "pat",
    "dsn",
    "bearer",
    "pin",
    "salt",
    "sig",
    "signature",
    "creds",
];
/// A name that ends in one of these only says where a secret is, or of what kind.
const ABOUT_A_SECRET: [&str; 10] = [
    "file", "path", "dir", "mode", "type", "method", "env", "sock", "url", "enabled",
];
const KEY_PREFIXES: [&str; 6] = ["sk-", "sk_", "ghp_", "github_pat_", "glpat-", "xox"];
const MIN_PREFIXED_KEY_BYTES: usize = 12;
const MIN_RANDOM_RUN: usize = 16;

/// `name=value` or `name: value`, as in a query, a connection string or JSON.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([A-Za-z][A-Za-z0-9_-]*)(?:=|["']?: +|["']:)["']?(?:(?:Bearer|Basic|Token) )?(\$\{[^}]*\}|[^;&"' ]+)"#).expect("the pattern is valid")
});
/// With what marks it as the digest of an image or the id of a commit, which are no secrets.
static LONG_RUN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"((?:@sha256:|[@#])[0-9a-f]{40,64}$)|[A-Za-z0-9_-]{12,}")
        .expect("the pattern is valid")
});

/// A secret inside a longer value.
pub struct SecretSpan {
    pub range: Range<usize>,
    /// What to call its variable.
    pub name: String,
}

pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let is_secret = |word: &String| {
        SECRET_WORDS.contains(&word.as_str())
            || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    };
    let is_about_one = words
        .last()
        .is_some_and(|last| ABOUT_A_SECRET.contains(&last.as_str()));
    let is_negated = words.first().is_some_and(|first| first == "no");
    !["PWD", "OLDPWD"].contains(&name)
        && !is_about_one
        && !is_negated
        && words.iter().any(is_secret)
}

/// A value that turns something on or off is no secret, even under a name such as `USE_AUTH`.
pub fn is_switch(value: &str) -> bool {
    ["0", "1", "true", "false", "none"].contains(&value.to_lowercase().as_str())
}

pub fn passwords_in_addresses(value: &str) -> Vec<SecretSpan> {
    let as_span = |range| SecretSpan {
        range,
        name: "MCP_PASSWORD".into(),
    };
    address::passwords(value).into_iter().map(as_span).collect()
}

/// Those that their place gives away: in an address, or after a name such as `Password=`.
pub fn labelled_spans(value: &str) -> Vec<SecretSpan> {
    let mut found = passwords_in_addresses(value);
    for assignment in ASSIGNMENT.captures_iter(value) {
        if let Some(assigned) = assignment.get(2)
            && is_secret_name(&assignment[1])
            && !is_switch(assigned.as_str())
        {
            found.push(SecretSpan {
                range: assigned.range(),
                name: assignment[1].to_owned(),
            });
        }
    }
    found
}

/// In order, and without overlaps.
pub fn secret_spans(value: &str) -> Vec<SecretSpan> {
    let mut found = labelled_spans(value);
    // Build tools put hashes into paths.
    let is_path = value.contains('/') && Path::new(value).exists();
    for run in LONG_RUN.captures_iter(value) {
        if !is_path && run.get(1).is_none() && looks_random(&run[0]) {
            found.push(SecretSpan {
                range: run.get_match().range(),
                name: "MCP_SECRET".into(),
            });
        }
    }

    let mut spans: Vec<SecretSpan> = Vec::new();
    for span in found {
        let is_variable = variables::written_part(&value[span.range.clone()], "").is_empty();
        let overlaps = |other: &SecretSpan| {
            other.range.start < span.range.end && span.range.start < other.range.end
        };
        if !is_variable && !spans.iter().any(overlaps) {
            spans.push(span);
        }
    }
    spans.sort_by_key(|span| span.range.start);
    spans
}

/// Keys have a long run of mixed letters and digits, and names do not.
fn looks_random(run: &str) -> bool {
    let is_mixed = |part: &str| {
        part.len() >= MIN_RANDOM_RUN
            && part.contains(|single: char| single.is_ascii_digit())
            && part.contains(|single: char| single.is_ascii_alphabetic())
    };
    let has_prefix = KEY_PREFIXES.iter().any(|prefix| run.starts_with(prefix));
    (has_prefix && run.len() >= MIN_PREFIXED_KEY_BYTES) || run.split(['-', '_']).any(is_mixed)
}
