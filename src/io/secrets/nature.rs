//! Whether a value is plainly harmless, surely a secret, or neither.

use std::path::Path;

use super::spans::{is_secret_name, secret_spans};
use super::variables::written_part;
use crate::base::text::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Harmless,
    Unknown,
    Secret,
}

/// How a value comes by its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// It is assigned to a variable or a header. Any word could be a password there.
    Assigned,
    /// It is a word of a command, perhaps after a flag. Most of those name a package or a file.
    Argument,
}

const SWITCHES: [&str; 11] = [
    "", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "auto",
];
/// A plain word is harmless under a name that ends in one of these.
const SETTING_NOUNS: [&str; 24] = [
    "level",
    "mode",
    "env",
    "environment",
    "transport",
    "region",
    "format",
    "type",
    "lang",
    "language",
    "locale",
    "tz",
    "timezone",
    "encoding",
    "host",
    "version",
    "model",
    "tools",
    "toolsets",
    "features",
    "accept",
    "path",
    "dir",
    "file",
];
const MAX_NUMBER_DIGITS: usize = 5;
const MAX_LONE_WORD_LETTERS: usize = 14;
const MAX_PART_LETTERS: usize = 24;
const MAX_DIGITS_IN_WORD: usize = 3;
const SEPARATORS: &str = "-_./\\@:,~^=<>[]+";

pub fn nature(name: &str, value: &str, naming: Naming) -> Nature {
    let written = written_part(value, "");
    if SWITCHES.contains(&written.trim().to_lowercase().as_str()) || Path::new(value).exists() {
        return Nature::Harmless;
    }
    if is_secret_name(name) || !secret_spans(value).is_empty() {
        return Nature::Secret;
    }
    let text = written_part(value, "x");
    let is_harmless = if text.contains("://") {
        is_plain_address(value)
    } else if naming == Naming::Argument {
        is_plain(without_digest(&text))
    } else {
        let is_number = text.len() <= MAX_NUMBER_DIGITS && text.parse::<f64>().is_ok();
        let is_path = ["/", "./", "../", "~/", "${"]
            .iter()
            .any(|start| value.starts_with(start))
            && text.contains('/');
        let is_setting = words(name)
            .last()
            .is_some_and(|noun| SETTING_NOUNS.contains(&noun.as_str()));
        is_number || ((is_path || is_setting) && is_plain(&text))
    };
    if is_harmless {
        Nature::Harmless
    } else {
        Nature::Unknown
    }
}

/// An address of plain words. A user or a query value counts as plain only where it is a variable,
/// or where the password beside it is one.
fn is_plain_address(value: &str) -> bool {
    const FILLER: &str = "variable";
    let text = written_part(value, FILLER);
    let (address, query) = text.split_once('?').unwrap_or((&text, ""));
    let authority = address.split('/').nth(2).unwrap_or_default();
    let hides_user = authority
        .rsplit_once('@')
        .is_none_or(|(user, _)| user.ends_with(FILLER) || user == "git");
    let is_plain_parameter = |parameter: &str| {
        let (name, assigned) = parameter.split_once('=').unwrap_or(("", parameter));
        assigned == FILLER || nature(name, assigned, Naming::Assigned) == Nature::Harmless
    };
    hides_user && is_plain(without_digest(address)) && query.split('&').all(is_plain_parameter)
}

/// Without the digest of an image or the id of a commit at its end.
fn without_digest(text: &str) -> &str {
    const MIN_DIGITS: usize = 40;
    let rest = text.trim_end_matches(|digit: char| digit.is_ascii_hexdigit());
    let before = ["@sha256:", "@", "#"]
        .iter()
        .find_map(|mark| rest.strip_suffix(mark));
    before
        .filter(|_| text.len() - rest.len() >= MIN_DIGITS)
        .unwrap_or(text)
}

/// Words and small numbers, as in `@scope/context7-mcp@1.2.0`. A lone `hunter2` is not plain.
fn is_plain(text: &str) -> bool {
    let parts: Vec<&str> = text.split(|single| SEPARATORS.contains(single)).collect();
    let is_lone = parts.len() == 1;
    parts.iter().all(|part| {
        let digit_runs: Vec<&str> = part
            .split(|single: char| single.is_ascii_alphabetic())
            .filter(|run| !run.is_empty())
            .collect();
        let is_in_one_case =
            !part.chars().skip(1).any(char::is_uppercase) || !part.chars().any(char::is_lowercase);
        let most_letters = if is_lone {
            MAX_LONE_WORD_LETTERS
        } else {
            MAX_PART_LETTERS
        };
        let has_few_digits = match digit_runs[..] {
            [] => true,
            [run] if run == *part => run.len() <= MAX_NUMBER_DIGITS,
            [run] => !is_lone && run.len() <= MAX_DIGITS_IN_WORD,
            _ => false,
        };
        part.chars().all(|single| single.is_ascii_alphanumeric())
            && part.len() <= most_letters
            && is_in_one_case
            && has_few_digits
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_plainly_harmless_counts_as_harmless() {
        use Naming::*;
        use Nature::*;
        let table = [
            ("LOG_LEVEL", "debug", Assigned, Harmless),
            ("PORT", "3000", Assigned, Harmless),
            ("AUTH_REQUIRED", "false", Assigned, Harmless),
            (
                "API_URL",
                "https://api.example.com:8443/v1",
                Assigned,
                Harmless,
            ),
            (
                "DATABASE",
                "postgres://app:${PASSWORD}@localhost/shop",
                Assigned,
                Harmless,
            ),
            ("API_KEY", "${API_KEY}", Assigned, Harmless),
            ("--no-auth", "stdio", Argument, Harmless),
            ("-y", "@upstash/context7-mcp@1.2.0", Argument, Harmless),
            ("--from", "mcp-server[cli]>=1.2", Argument, Harmless),
            ("DB_LOGIN", "swordfish", Assigned, Unknown),
            (
                "HOOK",
                "https://hooks.example.com/T0a1/aBcDeF",
                Assigned,
                Unknown,
            ),
            ("REPO", "https://swordfish@example.com/a", Assigned, Unknown),
            ("-p", "hunter2", Argument, Unknown),
            (
                "",
                "123e4567-e89b-12d3-a456-426614174000",
                Argument,
                Unknown,
            ),
            ("PGPASSWORD", "swordfish", Assigned, Secret),
            ("API_KEY", "${API_KEY:-swordfish}", Assigned, Secret),
            (
                "DB",
                "Server=x;User Id=sa;Password=swordfish",
                Assigned,
                Secret,
            ),
            (
                "",
                "postgres://app:a@b/c#d@localhost/shop",
                Argument,
                Secret,
            ),
            ("--config", r#"{"apiKey":"swordfish"}"#, Argument, Secret),
        ];
        for (name, value, naming, expected) in table {
            assert_eq!(nature(name, value, naming), expected, "{name} {value}");
        }
    }
}
