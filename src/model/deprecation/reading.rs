//! Reads a deprecation, with its successor and its sunset, from a keyword or from a notice in words.

use jiff::civil::Date;
use serde_json::Value;

use super::notice::{self, Described};
use super::own_text;
use super::sunset::Sunset;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::text::{clip, words};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Deprecation {
    pub successor: Option<String>,
    pub sunset: Sunset,
}

const MAX_KEY_CHARS: usize = 40;
const MAX_SUCCESSOR_CHARS: usize = 200;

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

impl Deprecation {
    /// Of a schema, or of anything else with a description.
    pub fn of(definition: &Value) -> Option<Self> {
        let is_item = ["name", "uri", "uriTemplate"]
            .iter()
            .any(|key| json::member(definition, key).is_some_and(Value::is_string));
        let described = if is_item {
            Described::Item
        } else {
            Described::Field
        };
        let text = |key: &str| json::member(definition, key).and_then(Value::as_str);
        let description = text("description");
        let titles = [text("title"), definition["annotations"]["title"].as_str()];
        let in_description = description.and_then(|text| notice::notice(text, described));
        let mut prose = Vec::from_iter(in_description.clone());
        prose.extend(
            titles
                .into_iter()
                .filter_map(|text| notice::notice(text?, described)),
        );
        let keywords = Keywords::of(definition);
        if keywords.mark.is_none() && prose.is_empty() {
            return None;
        }

        prose.extend(keywords.message().map(str::to_owned));
        // Beside a keyword or a marked title, a description may be no more than "Use comment."
        if in_description.is_none() {
            prose.extend(description.map(own_text::of));
        }
        let successor = match keywords.value(SUCCESSOR_KEYS).and_then(Value::as_str) {
            Some(name) => Some(clip(name, MAX_SUCCESSOR_CHARS).into()),
            None => prose.iter().find_map(|text| notice::successor(text)),
        };
        let sunset = match keywords.value(SUNSET_KEYS) {
            Some(value) => Sunset::stated(&json::as_text(value)),
            None => Sunset::in_notice(&prose.join("\n\n"), described),
        };
        Some(Self { successor, sunset })
    }

    /// Whether a key may be a part of a deprecation.
    pub fn reads(key: &str) -> bool {
        let name = key_name(key);
        name == "deprecated"
            || [SUCCESSOR_KEYS, SUNSET_KEYS, MESSAGE_KEYS]
                .iter()
                .any(|keys| keys.contains(&&*name))
    }

    /// Whether it came, went or has another sunset. A new successor is only a rewording.
    pub fn differs(sides: BeforeAfter<Option<&Self>>) -> bool {
        sides
            .map(|side| side.map(|own| own.sunset.is_stated().then_some(&own.sunset)))
            .differ()
    }

    pub fn date(&self) -> Option<Date> {
        match self.sunset {
            Sunset::On(date) => Some(date),
            Sunset::Unstated | Sunset::Unclear(_) | Sunset::Unreadable(_) => None,
        }
    }
}

/// The keys of a definition, of its `_meta`, and of a `deprecated` that is an object.
struct Keywords<'d> {
    definition: &'d Value,
    /// The value of `deprecated`, unless it says no.
    mark: Option<&'d Value>,
}

impl<'d> Keywords<'d> {
    fn of(definition: &'d Value) -> Self {
        let mut keywords = Self {
            definition,
            mark: None,
        };
        let is_mark = |(key, value): &(&String, &Value)| {
            let says_no = value.is_null() || **value == false || **value == "";
            key.ends_with("deprecated") && key_name(key) == "deprecated" && !says_no
        };
        keywords.mark = keywords.members().find(is_mark).map(|(_, value)| value);
        keywords
    }

    fn members(&self) -> impl Iterator<Item = (&'d String, &'d Value)> + use<'d> {
        let holders = [
            Some(self.definition),
            json::member(self.definition, "_meta"),
            self.mark,
        ];
        holders.into_iter().flatten().flat_map(json::members)
    }

    fn value(&self, names: &[&str]) -> Option<&'d Value> {
        self.members()
            .find(|(key, value)| !value.is_null() && names.contains(&&*key_name(key)))
            .map(|(_, value)| value)
    }

    fn message(&self) -> impl Iterator<Item = &'d str> {
        let in_mark = self
            .mark
            .and_then(|mark| mark.as_str().or(mark["message"].as_str()));
        in_mark
            .into_iter()
            .chain(self.value(MESSAGE_KEYS).and_then(Value::as_str))
    }
}

/// `x-sunset`, `com.example/sunsetDate` and `sunset_date` as `sunset` and `sunsetdate`.
fn key_name(key: &str) -> String {
    let unqualified = key.rsplit(['/', '.']).next().unwrap_or(key);
    words(&clip(unqualified.trim_start_matches("x-"), MAX_KEY_CHARS)).concat()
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

    fn of_tool(text: &str) -> Option<Deprecation> {
        Deprecation::of(&json!({"name": "a", "description": text}))
    }

    #[test]
    fn a_date_is_the_sunset_only_where_it_is_tied_to_the_removal() {
        let tied = [
            "Deprecated in v2.1 (2026-12-01). Will be removed on 2027-06-01.",
            "Deprecated (2026-12-01), removal planned for 2027-06-01",
            "Deprecated since 2026-12-01 and will be removed in v3.0 (2027-06-01).",
            "Deprecated. Removed after 2027-06-01.",
            "Deprecated: use find, which came on 2026-01-01. Available until 2027-06-01.",
            "Deprecated. On 2027-06-01, this tool will stop working.",
            "Deprecated. It will be\n    removed on 2027-06-01.",
            "Deprecated: use find with the query argument. Sunset: 2027-06-01",
            "Deprecated.\nSunset date: 2027-06-01T00:00:00Z",
            "已弃用，将于 2027-06-01 下线。",
        ];
        for text in tied {
            assert_eq!(
                of_tool(text).unwrap().date(),
                "2027-06-01".parse().ok(),
                "{text}"
            );
        }
        let untied = [
            "Deprecated in v2.1 (2026-12-01).",
            "Deprecated: 2026-12-01",
            "Deprecated on 2026-12-01, it will be removed soon.",
            "Deprecated. It will be removed a year after 2026-12-01.",
            "Deprecated. Lists items removed after 2020-01-01, and data until 2021-01-01.",
            "Deprecated. Was to be removed on 2027-01-01, now put off to 2027-06-01.",
            "Deprecated. The old argument will be removed on 2027-01-01.",
            "Deprecated. It will be removed on 1 March 2027.",
        ];
        for text in untied {
            assert!(
                matches!(of_tool(text).unwrap().sunset, Sunset::Unclear(_)),
                "{text}"
            );
        }
    }

    #[test]
    fn a_notice_about_an_argument_or_a_value_is_not_the_tools() {
        let others = [
            "Finds.\n\nArgs:\n    old: The earlier name. Deprecated, use q.",
            "Finds.\n\nArgs:\n    q: What.\n\n    old:\n        DEPRECATED: use q.",
            "Finds. Args: old: The earlier name. Deprecated, use q.",
            "Finds.\n\nParameters\n----------\nold : str\n\nDeprecated, use q.",
            "Finds.\n\n:param old: Its name. Deprecated, use q.",
            "Finds.\n\n## old\nDeprecated: use q.",
            "Finds.\nold (str): Its name. Deprecated: use q.",
            "Lists by state:\n- active: in use\n- deprecated: no longer trained",
            "Lists by state:\nActive: in use\nDeprecated: no longer trained",
            "Finds.\n| old | Deprecated. |",
            "Finds. Deprecated: the `old` argument, use q.",
            "Finds by slug (deprecated) or by id.",
            "Has a fast mode. This mode is deprecated.",
        ];
        for text in others {
            assert_eq!(of_tool(text), None, "{text:?}");
        }
        let own = [
            "Finds.\n\nArgs:\n    q: What.\n\nDeprecated: use find.",
            "Finds.\n\n    Args:\n        q: What.\n    Deprecated:\n        Use find.",
            "Finds.\n\n.. deprecated:: 2.0\n   Use find.",
            "Finds.\nReturns: a list\nDEPRECATED: use find.",
            "Finds.\n\n## Notes\n- This tool is deprecated, use find.",
            "Reads (deprecated, use find).",
        ];
        for text in own {
            assert_eq!(
                of_tool(text).and_then(|found| found.successor).as_deref(),
                Some("find"),
                "{text:?}"
            );
        }
    }
}
