//! Rewrites an ECMA-262 pattern in the syntax of Rust's regex crates, keeping its meaning.

use std::iter::Peekable;
use std::str::Chars;

const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str =
    r"\t-\r\x20\xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const DOT: &str = r"[^\n\r\x{2028}\x{2029}]";

/// The two engines spell an ASCII word boundary differently.
#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Automaton,
    Backtracker,
}

/// `None` for a pattern that is cut short or has an escape without a known meaning.
pub fn translate(pattern: &str, engine: Engine) -> Option<String> {
    let mut chars = pattern.chars().peekable();
    let mut out = String::new();
    while let Some(next) = chars.next() {
        match next {
            // Inline flags come from Python and Rust servers, and mean there what they mean here.
            '.' if pattern.starts_with("(?s") => out.push('.'),
            '.' => out.push_str(DOT),
            '[' => out.push_str(&class(&mut chars)?),
            '{' if is_quantifier(chars.clone()) => {
                out.push('{');
                out.extend(chars.by_ref().take_while(|next| *next != '}'));
                out.push('}');
            }
            '{' | '}' | ']' => out.push_str(&literal(next)),
            '\\' => match chars.next()? {
                'b' if engine == Engine::Automaton => out.push_str(r"(?-u:\b)"),
                'B' if engine == Engine::Automaton => out.push_str(r"(?-u:\B)"),
                'b' => out.push_str(&format!(
                    "(?:(?<=[{WORD}])(?![{WORD}])|(?<![{WORD}])(?=[{WORD}]))"
                )),
                'B' => out.push_str(&format!(
                    "(?:(?<=[{WORD}])(?=[{WORD}])|(?<![{WORD}])(?![{WORD}]))"
                )),
                'A' => out.push_str(r"\A"),
                'Z' | 'z' => out.push_str(r"\z"),
                back_reference @ ('1'..='9' | 'k') => out.extend(['\\', back_reference]),
                escaped => out.push_str(&escape(escaped, &mut chars)?.text()),
            },
            other => out.push(other),
        }
    }
    Some(out)
}

enum ClassMember {
    Char(char),
    Set(String),
}

impl ClassMember {
    fn text(self) -> String {
        match self {
            Self::Char(single) => literal(single),
            Self::Set(set) => set,
        }
    }
}

fn literal(single: char) -> String {
    format!(r"\x{{{:X}}}", u32::from(single))
}

fn is_quantifier(rest: Peekable<Chars<'_>>) -> bool {
    let body: String = rest.take(24).collect();
    body.split_once('}').is_some_and(|(body, _)| {
        let (min, max) = body.split_once(',').unwrap_or((body, ""));
        !min.is_empty()
            && min
                .chars()
                .chain(max.chars())
                .all(|digit| digit.is_ascii_digit())
    })
}

fn class(chars: &mut Peekable<Chars<'_>>) -> Option<String> {
    let negated = chars.next_if_eq(&'^').is_some();
    let item = |chars: &mut Peekable<Chars<'_>>| match chars.next()? {
        '\\' => escape(chars.next()?, chars),
        single => Some(ClassMember::Char(single)),
    };
    let mut body = String::new();
    while chars.next_if_eq(&']').is_none() {
        let first = item(chars)?;
        let is_range = chars.peek() == Some(&'-') && chars.clone().nth(1) != Some(']');
        if is_range && matches!(first, ClassMember::Char(_)) {
            chars.next();
            let last = item(chars)?;
            let dash = if matches!(last, ClassMember::Char(_)) {
                "-"
            } else {
                r"\-"
            };
            body.push_str(&format!("{}{dash}{}", first.text(), last.text()));
        } else {
            body.push_str(&first.text());
        }
    }
    let (negated, body) = if body.is_empty() {
        (!negated, r"\x00-\x{10FFFF}")
    } else {
        (negated, body.as_str())
    };
    Some(format!("[{}{body}]", if negated { "^" } else { "" }))
}

fn escape(escaped: char, chars: &mut Peekable<Chars<'_>>) -> Option<ClassMember> {
    let set = |members| {
        Some(ClassMember::Set(format!(
            "[{}{members}]",
            if escaped.is_uppercase() { "^" } else { "" }
        )))
    };
    let code = match escaped {
        'd' | 'D' => return set(DIGIT),
        'w' | 'W' => return set(WORD),
        's' | 'S' => return set(SPACE),
        'p' | 'P' => {
            return Some(ClassMember::Set(format!(
                r"\{escaped}{{{}}}",
                braced(chars)?
            )));
        }
        '0' => 0,
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        'c' => u32::from(chars.next_if(char::is_ascii_alphabetic)?) % 32,
        'u' | 'x' if chars.peek() == Some(&'{') => u32::from_str_radix(&braced(chars)?, 16).ok()?,
        'x' => hex(chars, 2)?,
        'u' => match hex(chars, 4)? {
            high @ 0xD800..0xDC00 => {
                chars
                    .next_if_eq(&'\\')
                    .and_then(|_| chars.next_if_eq(&'u'))?;
                0x10000 + ((high - 0xD800) << 10) + hex(chars, 4)?.checked_sub(0xDC00)?
            }
            code => code,
        },
        unknown if unknown.is_ascii_alphanumeric() => return None,
        punctuation => punctuation.into(),
    };
    char::from_u32(code).map(ClassMember::Char)
}

fn braced(chars: &mut Peekable<Chars<'_>>) -> Option<String> {
    chars.next_if_eq(&'{')?;
    Some(chars.take_while(|next| *next != '}').collect())
}

fn hex(chars: &mut Peekable<Chars<'_>>, digits: usize) -> Option<u32> {
    (0..digits).try_fold(0, |code, _| Some(code * 16 + chars.next()?.to_digit(16)?))
}

/// Splits a translated `^(?=A)(?!B)C` into `^A`, not `^B` and `^C`, which automata can express.
pub fn split_lookaheads(translated: &str) -> Vec<(String, bool)> {
    let whole = || vec![(translated.to_owned(), true)];
    let mut bare = translated;
    while bare.starts_with("(?:")
        && outside_groups(bare)
            .next()
            .is_some_and(|(end, _)| end + 1 == bare.len())
    {
        bare = &bare[3..bare.len() - 1];
    }
    let Some(mut rest) = bare.strip_prefix('^') else {
        return whole();
    };
    let mut parts = Vec::new();
    while rest.starts_with("(?=") || rest.starts_with("(?!") {
        let Some((end, _)) = outside_groups(rest).next() else {
            return whole();
        };
        parts.push((format!("^(?:{})", &rest[3..end]), rest.starts_with("(?=")));
        rest = &rest[end + 1..];
    }
    if rest.starts_with(['*', '+', '?', '{']) || outside_groups(rest).any(|(_, next)| next == '|') {
        return whole();
    }
    parts.push((format!("^{rest}"), true));
    parts
}

/// After translation, every parenthesis and bar is syntax: literal ones are written as code points.
fn outside_groups(translated: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    translated.char_indices().filter(move |(_, next)| {
        depth += i32::from(*next == '(') - i32::from(*next == ')');
        depth == 0
    })
}
