//! Words, excerpts, and untrusted text made safe to show.

use std::borrow::Cow;
use std::io;

use serde_json::Value;

/// How much of a name a sentence shows.
pub const MAX_NAME_CHARS: usize = 120;

/// At most `limit` characters, with an ellipsis where some were cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let end = match text.as_bytes().split_at_checked(limit) {
        None | Some((_, [])) => None,
        Some((start, _)) if start.is_ascii() => Some(limit),
        Some(_) => text.char_indices().nth(limit).map(|(end, _)| end),
    };
    end.map_or(text.into(), |end| [&text[..end], "…"].concat().into())
}

/// A name or phrase in double quotes.
pub fn quoted(text: &str) -> String {
    quoted_up_to(text, MAX_NAME_CHARS)
}

fn quoted_up_to(text: &str, limit: usize) -> String {
    serde_json::to_string(&clip(text, limit)).unwrap_or_default()
}

/// Compact JSON of about `limit` characters at most. It stops early, since the value may be huge.
pub fn brief(value: &Value, limit: usize) -> String {
    if let Value::String(text) = value {
        return quoted_up_to(text, limit);
    }
    let mut start = io::Cursor::new(vec![0; (limit + 2) * 4].into_boxed_slice());
    // The error says only that the buffer is full.
    _ = serde_json::to_writer(&mut start, value);
    clip(
        &String::from_utf8_lossy(&start.get_ref()[..start.position() as usize]),
        limit,
    )
    .into_owned()
}

/// `a`, `a and b`, `a, b and c`; past `limit` items, how many more there are.
pub fn listing(items: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(limit)
        .map(|item| item.as_ref().to_owned())
        .collect();
    let more = items.count();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// `1 tool`, `2 tools`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .collect()
}

pub fn is_han(single: char) -> bool {
    matches!(single, '\u{3400}'..='\u{9FFF}')
}

/// Lower-case words of a name or a text. `getHTTPUrl` and `get_http_url` give the same three.
/// Chinese has no spaces, so each of its characters is a word.
pub fn words(text: &str) -> Vec<String> {
    spaced_words(text)
        .split_ascii_whitespace()
        .map(str::to_owned)
        .collect()
}

/// The same words in one text, with a space before and after each.
pub fn spaced_words(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 16);
    let (mut previous, mut chars) = (' ', text.chars());
    while let Some(current) = chars.next() {
        if current.is_alphanumeric() {
            let starts_word = || {
                chars
                    .clone()
                    .take(2)
                    .filter(|next| next.is_lowercase())
                    .count()
                    == 2
            };
            let is_hump = current.is_uppercase() && (!previous.is_uppercase() || starts_word());
            if !previous.is_alphanumeric() || is_hump || is_han(current) || is_han(previous) {
                spaced.push(' ');
            }
            if current.is_ascii() {
                spaced.push(current.to_ascii_lowercase())
            } else {
                spaced.extend(current.to_lowercase())
            }
        }
        previous = current;
    }
    spaced + " "
}

/// The candidate that `word` is most likely a typo of.
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let word = clip(word, 100).to_lowercase();
    let scored = candidates
        .into_iter()
        .map(|it| (strsim::jaro_winkler(&word, &it.to_lowercase()), it));
    scored
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// A sentence that suggests the nearest candidate, or else names them all.
pub fn suggestion<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str> + Clone) -> String {
    match nearest(word, candidates.clone()) {
        Some(nearest) => format!("Did you mean {}?", quoted(nearest)),
        None => format!("The choices are {}.", listing(candidates, 40)),
    }
}

/// Characters that take no space or reorder the text around them.
pub fn is_invisible(single: char) -> bool {
    matches!(
        single,
        '\u{AD}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}'
            | '\u{E0000}'..='\u{E01EF}'
    )
}

/// One line in which nothing acts on a terminal or starts a `##[` runner command.
/// The escapes are JSON's, so a JSON value keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for single in text.chars() {
        match single {
            '[' if out.ends_with("##") => out.push_str("\\u005b"),
            ' '..='~' => out.push(single),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if acts_on_terminal(single) => {
                out.extend(
                    single
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .map(|unit| format!("\\u{unit:04x}")),
                );
            }
            _ => out.push(single),
        }
    }
    out
}

/// Whether [`printable`] would leave each line of `text` as it is. Much quicker than trying.
pub fn is_printable(text: &str) -> bool {
    const BLOCK: usize = 32;
    // Without an early exit, this tests a whole block at once.
    let is_plain = |block: &[u8]| {
        block
            .iter()
            .fold(true, |all, byte| all & matches!(byte, b'\n' | b' '..=b'~'))
    };
    let is_harmless = |start: usize| {
        let mut chars =
            text[text.floor_char_boundary(start)..text.ceil_char_boundary(start + BLOCK)].chars();
        chars.all(|single| single == '\n' || !acts_on_terminal(single))
    };
    !text.contains("##[")
        && text
            .as_bytes()
            .chunks(BLOCK)
            .zip((0..).step_by(BLOCK))
            .all(|(block, start)| is_plain(block) || is_harmless(start))
}

fn acts_on_terminal(single: char) -> bool {
    single.is_control() || is_invisible(single)
}

/// [`printable`] for a text of several lines, none of which may be read as a `::` runner command.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| match printable(line) {
        line if line.trim_start().starts_with("::") => line.replacen("::", "\\u003a:", 1),
        line => line,
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_split_every_naming_style() {
        assert_eq!(words("getHTTPUrl"), ["get", "http", "url"]);
        assert_eq!(words("API-post_page.v2"), ["api", "post", "page", "v2"]);
        assert_eq!(words("user IDs"), ["user", "ids"]);
        assert_eq!(words("查询id"), ["查", "询", "id"]);
    }

    #[test]
    fn the_quick_test_finds_a_character_wherever_it_stands() {
        for (part, expected) in [
            ("é…#[", true),
            ("##[", false),
            ("\t", false),
            ("\u{7F}", false),
            ("\u{202E}", false),
        ] {
            for before in 0..70 {
                let text = format!("\n{}{part}", "a".repeat(before));
                assert_eq!(
                    (is_printable(&text), printable_lines(&text) == text),
                    (expected, expected),
                    "{text:?}"
                );
            }
        }
    }

    #[test]
    fn a_clip_counts_characters() {
        assert_eq!(
            ["abc", "abcd", "abé", "éébc", "abcé"].map(|text| clip(text, 3)),
            ["abc", "abc…", "abé", "ééb…", "abc…"]
        );
    }

    #[test]
    fn printable_text_cannot_start_a_command() {
        assert_eq!(
            printable_lines("a\u{1b}[2J ##[error]\n  ::stop::"),
            "a\\u001b[2J ##\\u005berror]\n  \\u003a:stop::"
        );
    }
}
