//! The password inside an address, which its place gives away, whatever it looks like.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::io::variables;

/// `user:password@host` without a scheme, as Go's database drivers take it. A version after the
/// `@` is no host.
static WITHOUT_SCHEME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?:^|[=(,;])([\w.-]+):(?:(.+)@(?:tcp|unix)\(|([^/\\@].*)@(?:\d*[A-Za-z]|[(\[/]|\d+\.\d+\.\d+\.\d+))";
    Regex::new(pattern).expect("the pattern is valid")
});
/// `npm:shop@latest` and `mailto:ada@example.com` have that form too.
const SCHEMES_WITHOUT_SLASHES: [&str; 4] = ["npm", "jsr", "github", "mailto"];

pub fn has_password(text: &str) -> bool {
    !passwords(text).is_empty()
}

/// In order. One that is only a variable is none.
pub fn passwords(text: &str) -> Vec<Range<usize>> {
    // A value that is one address may have spaces and quotes in its password.
    let is_one_address = text.split_once("://").is_some_and(|(scheme, _)| {
        scheme
            .chars()
            .all(|single| single.is_ascii_alphanumeric() || "+.:-".contains(single))
    });
    let ends_word = |single: char| {
        single == '\n' || (!is_one_address && (single.is_whitespace() || single == '"'))
    };
    let mut found = Vec::new();
    let mut offset = 0;
    for word in text.split_inclusive(ends_word) {
        if word.contains('@') {
            for range in passwords_in_word(word) {
                if !variables::written_part(&word[range.clone()], "").is_empty() {
                    found.push(offset + range.start..offset + range.end);
                }
            }
        }
        offset += word.len();
    }
    found
}

fn passwords_in_word(word: &str) -> Vec<Range<usize>> {
    if !word.contains("://") {
        return Vec::from_iter(without_scheme(word));
    }
    let mut found = Vec::new();
    let mut start = 0;
    let mut before = "";
    for part in word.split("://") {
        if start > 0
            && let Some(range) = after_scheme(before, part)
        {
            found.push(start + range.start..start + range.end);
        }
        start += part.len() + "://".len();
        before = part;
    }
    found
}

/// People write `@`, `/` and `#` in a password without escaping them, so it runs to the last `@`.
fn after_scheme(scheme: &str, rest: &str) -> Option<Range<usize>> {
    let end = rest.rfind('@')?;
    let is_web = scheme.ends_with("http") || scheme.ends_with("https");
    let Some((user, password)) = rest[..end].split_once(':') else {
        // On the web, a user without a password is a token.
        return (is_web && !rest[..end].contains(['/', '?', ' '])).then_some(0..end);
    };
    let after_digits = password.trim_start_matches(|digit: char| digit.is_ascii_digit());
    // A path on the web may hold a `@`, as that of an npm package does.
    let is_port = is_web && after_digits.len() < password.len() && after_digits.starts_with('/');
    (!user.contains(['/', ' ']) && !is_port).then(|| end - password.len()..end)
}

fn without_scheme(word: &str) -> Option<Range<usize>> {
    let found = WITHOUT_SCHEME.captures(word)?;
    let password = found.get(2).or(found.get(3))?;
    let is_digest = word[password.end()..].starts_with("@sha256:");
    (!is_digest && !SCHEMES_WITHOUT_SLASHES.contains(&&found[1])).then(|| password.range())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_found_by_its_place() {
        let table: [(&str, &[&str]); 15] = [
            ("postgres://app:12/my \"pw@db/shop", &["12/my \"pw"]),
            ("app:/pw@tcp(db)/shop", &["/pw"]),
            ("app:pw@3db/shop", &["pw"]),
            ("postgres://app:a@b/c#d@localhost/shop", &["a@b/c#d"]),
            ("redis://:one@a,redis://:two@b", &["one", "two"]),
            ("Cannot reach \"amqp://u:pw@host\", ask a@b.c", &["pw"]),
            ("DB=app:p/w@tcp(localhost:3306)/shop", &["p/w"]),
            ("app:pw@10.0.0.1/shop", &["pw"]),
            ("https://token@example.com/a", &["token"]),
            ("postgres://app:${PASSWORD}@localhost", &[]),
            ("http://localhost:4873/@scope/name", &[]),
            ("ssh://git@example.com/a", &[]),
            ("npm:shop@latest", &[]),
            ("shop:1.2@sha256:ab", &[]),
            ("/usr/bin:/opt/node@beta/bin", &[]),
        ];
        for (text, expected) in table {
            let found = Vec::from_iter(passwords(text).into_iter().map(|range| &text[range]));
            assert_eq!(found, expected, "{text}");
        }
    }
}
