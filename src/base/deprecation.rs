//! Reads a deprecation, with its successor and its sunset, from a keyword or from a notice in words.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use serde_json::Value;

use super::before_after::BeforeAfter;
use super::json;
use super::text::{clip, words};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Deprecation {
    pub successor: Option<String>,
    pub sunset: Sunset,
}

/// The day from which something may be removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Sunset {
    #[default]
    Unstated,
    On(Date),
    /// What stands there in place of a date.
    Unreadable(String),
}

const SUCCESSOR_KEYS: &[&str] = &[
    "replacement",
    "replacedby",
    "successor",
    "supersededby",
    "useinstead",
    "alternative",
];
const SUNSET_KEYS: &[&str] = &[
    "sunset",
    "sunsetdate",
    "sunsetat",
    "removeafter",
    "removaldate",
    "removeon",
];
const MESSAGE_KEYS: &[&str] = &[
    "deprecationmessage",
    "deprecationreason",
    "deprecatedmessage",
    "deprecatedreason",
];

const FIELDS: &[&str] = &["parameter", "argument", "field", "option"];
/// A date is a sunset only in a sentence with one of these.
const ENDINGS: &str = "deprecat remov sunset until after retir delet drop away shut discontinu stop end eol expir support \
    available 弃 移除 下线 删除 停";

/// The word as a label, or a sentence about the thing itself. "Lists deprecated packages" is neither.
const NOTICE: &str = concat!(
    r"(?i-u)(?:^|[.!?]\s|\n)[^a-z0-9]*(?:(?:note|warning|notice)[^a-z0-9]+)?",
    r"(?:deprecated(?:\s*$|\s*[:.,;!\])(*_\n\xE2-]|\s+(?:since|as of|on \d|in favou?r|in v?\d|use\b|and will|alias))",
    r"|this (?:[a-z]+ )?(?:is|has been|was) (?:now )?deprecated|(?u:已弃用|已废弃))",
    r"|\bthis (?:tool|prompt|resource|parameter|argument|field|option) (?:is|has been) (?:now )?deprecated",
    r"|^[^,:'`\x22]*[(\[]deprecated(?:[)\]]|[:,;]| since| use\b| -)|(?-i:\bDEPRECATED:)",
);
const SUCCESSOR: &str = concat!(
    r"(?i-u)\b(?:use|call|prefer|replaced (?:by|with)|superseded by|in favou?r of|(?:migrate|switch) to|alias (?:for|of))",
    r"\s+(?:the\s+)?(?:new\s+)?([`'\x22]?)([a-z][\w:/.-]*\w|[a-z])[`'\x22]?((?: tool| prompt| parameter| argument)? instead|\s*(?:[.,;)]|$))?",
);
const DATE: &str =
    r"(?i-u)(since|as of|deprecated on|deprecated|version|revision)?\s*\b(\d{4}-\d{1,2}-\d{1,2})";

impl Deprecation {
    /// Of a schema, or of anything else with a description.
    pub fn of(definition: &Value) -> Option<Self> {
        let own = definition.as_object()?;
        let meta = own.get("_meta").and_then(Value::as_object);
        let text = |key: &str| json::member(definition, key).and_then(Value::as_str);
        let texts = [
            text("description"),
            text("title"),
            definition["annotations"]["title"].as_str(),
        ];
        let notices = texts.map(|text| notice(text?, definition["name"].is_string()));
        let members = || own.iter().chain(meta.into_iter().flatten());
        let is_mark = |(key, value): &(&String, &Value)| {
            key.ends_with("deprecated")
                && key_name(key) == "deprecated"
                && !value.is_null()
                && **value != false
                && **value != ""
        };
        let mark = members().find(is_mark).map(|(_, value)| value);
        if mark.is_none() && notices.iter().all(Option::is_none) {
            return None;
        }

        let stated = |keys: &[&str]| {
            let mut all = members().chain(mark.and_then(Value::as_object).into_iter().flatten());
            all.find(|(key, value)| !value.is_null() && keys.contains(&&*key_name(key)))
                .map(|(_, value)| value)
        };
        let message = mark.and_then(|mark| mark.as_str().or(mark["message"].as_str()));
        let mut prose: Vec<&str> = notices
            .into_iter()
            .chain([message, stated(MESSAGE_KEYS).and_then(Value::as_str)])
            .flatten()
            .collect();
        // Beside the keyword, a description may be no more than "Use comment."
        let marked_text = texts[0].filter(|_| prose.is_empty() || notices[0].is_none());
        prose.extend(marked_text.filter(|text| {
            ["remov", "sunset"]
                .iter()
                .any(|it| text.to_lowercase().contains(it))
        }));
        Some(Self {
            successor: (stated(SUCCESSOR_KEYS)
                .and_then(Value::as_str)
                .map(|name| clip(name, 200).into()))
            .or_else(|| prose.iter().copied().chain(marked_text).find_map(successor)),
            sunset: stated(SUNSET_KEYS)
                .map(json::as_text)
                .or_else(|| prose.iter().copied().find_map(date))
                .map(|text| {
                    let day = text.split(['T', ' ']).next().unwrap_or_default();
                    day.parse()
                        .map_or_else(|_| Sunset::Unreadable(clip(&text, 60).into()), Sunset::On)
                })
                .unwrap_or_default(),
        })
    }

    /// Whether it came, went or has another sunset. A new successor is only a rewording.
    pub fn differs(sides: BeforeAfter<Option<&Self>>) -> bool {
        sides
            .map(|side| side.map(|deprecation| &deprecation.sunset))
            .differ()
    }

    pub fn date(&self) -> Option<Date> {
        match self.sunset {
            Sunset::On(date) => Some(date),
            Sunset::Unstated | Sunset::Unreadable(_) => None,
        }
    }
}

/// `x-sunset`, `com.example/sunsetDate` and `sunset_date` as `sunset` and `sunsetdate`.
fn key_name(key: &str) -> String {
    words(&clip(
        key.rsplit(['/', '.'])
            .next()
            .unwrap_or(key)
            .trim_start_matches("x-"),
        40,
    ))
    .concat()
}

/// The text from its notice on. In the text of an item, a notice about a field is not about the item.
fn notice(text: &str, is_item: bool) -> Option<&str> {
    static PATTERN: LazyLock<Option<regex::bytes::Regex>> =
        LazyLock::new(|| regex::bytes::Regex::new(NOTICE).ok());
    ["eprecated", "EPRECATED", "弃"]
        .iter()
        .find(|word| text.contains(**word))?;
    let is_about_field = |found: &regex::bytes::Match<'_>| {
        words(&String::from_utf8_lossy(found.as_bytes()))
            .windows(2)
            .any(|it| it[0] == "this" && FIELDS.contains(&&*it[1]))
    };
    let found = PATTERN
        .as_ref()?
        .find_iter(text.as_bytes())
        .find(|found| !is_item || !is_about_field(found))?;
    Some(&text[text.floor_char_boundary(found.start())..])
}

fn successor(text: &str) -> Option<String> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(SUCCESSOR).ok());
    PATTERN.as_ref()?.captures_iter(text).find_map(|found| {
        let name = &found[2];
        let is_name = !found[1].is_empty() || found.get(3).is_some() || words(name).len() > 1;
        (is_name && !["it", "this", "that"].contains(&name)).then(|| clip(name, 200).into())
    })
}

/// The first date that tells of an end, and not of when the deprecation began.
fn date(text: &str) -> Option<String> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(DATE).ok());
    let pattern = PATTERN.as_ref()?;
    let tells_end = |sentence: &&str| {
        let sentence = sentence.to_lowercase();
        ENDINGS.split(' ').any(|stem| sentence.contains(stem))
    };
    let mut dates = text
        .split(". ")
        .filter(tells_end)
        .flat_map(|sentence| pattern.captures_iter(sentence));
    dates
        .find(|found| found.get(1).is_none())
        .map(|found| found[2].to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_notice_is_told_from_a_use_of_the_word() {
        let table = [
            (
                "Reads a file. DEPRECATED: Use read_text_file instead.",
                Some((Some("read_text_file"), None)),
            ),
            (
                "[Deprecated] Will be removed on 2027-03-01; use `find`.",
                Some((Some("find"), Some("2027-03-01"))),
            ),
            (
                "⚠️ **Deprecated** since 2026-01-01, sunset 2027-01-31",
                Some((None, Some("2027-01-31"))),
            ),
            (
                "Finds pages. This tool is deprecated in favor of search.",
                Some((Some("search"), None)),
            ),
            ("Read File (Deprecated)", Some((None, None))),
            (
                "Deprecated — use search instead",
                Some((Some("search"), None)),
            ),
            (
                "Deprecated: use search. It reads the list of 2020-01-01.",
                Some((Some("search"), None)),
            ),
            ("Deprecated with API version 2020-01-01.", None),
            ("Finds pages by q. This parameter is deprecated.", None),
            ("Lists deprecated packages.", None),
            ("Deprecated packages are listed last.", None),
            ("Replaces the deprecated get_menu.", None),
            ("Checks whether a package is deprecated.", None),
            ("One of: open, closed (deprecated)", None),
            ("Status, such as active or deprecated.", None),
        ];
        for (text, expected) in table {
            let found = Deprecation::of(&json!({"name": "a", "description": text}));
            let found =
                found.map(|it| (it.successor.clone(), it.date().map(|date| date.to_string())));
            let expected =
                expected.map(|(name, date)| (name.map(str::to_owned), date.map(str::to_owned)));
            assert_eq!(found, expected, "{text}");
        }
    }
}
