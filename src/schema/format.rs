//! The values of `format` that restrict a string. Each is a pattern, so that it compares like one.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::pattern::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringFormat(usize);

struct FormatRules {
    name: &'static str,
    /// Joined and anchored, these make the pattern.
    grammar: &'static [&'static str],
    /// What callers commonly send. The first is the one that witnesses use.
    everyday: &'static [&'static str],
}

const DATE: &str = concat!(
    r"(?:\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|02-(?:0[1-9]|1\d|2[0-8]))",
    r"|(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)",
);
const TIME: &str =
    r"(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)";
const HOST: &str =
    r"[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?(?:\.[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?)*";
const WIDE_HOST: &str = r"[A-Za-z0-9\u{80}-\u{10FFFF}-]+(?:\.[A-Za-z0-9\u{80}-\u{10FFFF}-]+)*";
const MAILBOX: &str = r"[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*@";
const SCHEME: &str = r"[A-Za-z][A-Za-z0-9+.-]*:";
const URI_TEXT: &str = r"(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*";
const IRI_TEXT: &str = r"(?:[\w.~:/?#\[\]@!$&'()*+,;=\u{A0}-\u{10FFFF}-]|%[0-9A-Fa-f]{2})*";
const OCTET: &str = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
const POINTER: &str = r"(?:/(?:[^~/]|~[01])*)*";
const IPV6: &str = concat!(
    r"(?:[0-9A-Fa-f]{1,4}:){7}[0-9A-Fa-f]{1,4}|(?:[0-9A-Fa-f]{1,4}(?::[0-9A-Fa-f]{1,4}){0,6})?::",
    r"(?:(?:[0-9A-Fa-f]{1,4}:){0,6}(?:[0-9A-Fa-f]{1,4}|\d{1,3}(?:\.\d{1,3}){3}))?",
);
const DURATION: &str = concat!(
    r"P(?:\d+W|(?:\d+Y(?:\d+M)?(?:\d+D)?|\d+M(?:\d+D)?|\d+D)(?:T(?:\d+H(?:\d+M)?(?:\d+S)?|\d+M(?:\d+S)?|\d+S))?",
    r"|T(?:\d+H(?:\d+M)?(?:\d+S)?|\d+M(?:\d+S)?|\d+S))",
);

const ADDRESSES: &[&str] = &[
    "https://example.com",
    "http://example.com/a/b?page=2#top",
    "https://api.example.org:8443/v1/items",
    "http://localhost:3000",
    "file:///tmp/notes.txt",
];
const REFERENCES: &[&str] = &[
    "https://example.com",
    "http://example.com/a?b=1",
    "file:///tmp/notes.txt",
    "/docs/a",
    "../a.html",
    "#top",
];
const EMAILS: &[&str] = &[
    "user@example.com",
    "first.last+tag@mail.example.org",
    "Dev_01@example.co.uk",
    "a-b@my-host.example.io",
];
const HOSTS: &[&str] = &["example.com", "api.eu-1.example.org", "localhost"];

const FORMATS: &[FormatRules] = &[
    FormatRules {
        name: "date",
        grammar: &[DATE],
        everyday: &["2025-01-15", "1999-12-31", "2024-02-29"],
    },
    FormatRules {
        name: "time",
        grammar: &[TIME],
        everyday: &["09:30:00Z", "23:59:59.250Z", "14:00:00+02:00"],
    },
    FormatRules {
        name: "date-time",
        grammar: &[DATE, "[Tt]", TIME],
        everyday: &[
            "2025-01-15T09:30:00Z",
            "1999-12-31T23:59:59.250Z",
            "2024-02-29T14:00:00+02:00",
        ],
    },
    FormatRules {
        name: "duration",
        grammar: &[DURATION],
        everyday: &["PT30M", "P1D", "P1Y2M3DT4H5M6S", "P2W"],
    },
    FormatRules {
        name: "email",
        grammar: &[MAILBOX, HOST],
        everyday: EMAILS,
    },
    FormatRules {
        name: "idn-email",
        grammar: &[r"[^@\s]+@", WIDE_HOST],
        everyday: EMAILS,
    },
    FormatRules {
        name: "hostname",
        grammar: &[HOST],
        everyday: HOSTS,
    },
    FormatRules {
        name: "idn-hostname",
        grammar: &[WIDE_HOST],
        everyday: HOSTS,
    },
    FormatRules {
        name: "ipv4",
        grammar: &["(?:", OCTET, r"\.){3}", OCTET],
        everyday: &["192.0.2.1", "10.0.0.255", "127.0.0.1", "8.8.8.8"],
    },
    FormatRules {
        name: "ipv6",
        grammar: &[IPV6],
        everyday: &[
            "2001:db8::1",
            "::1",
            "2001:0db8:85a3:0000:0000:8a2e:0370:7334",
        ],
    },
    FormatRules {
        name: "uri",
        grammar: &[SCHEME, URI_TEXT],
        everyday: ADDRESSES,
    },
    FormatRules {
        name: "url",
        grammar: &[SCHEME, URI_TEXT],
        everyday: ADDRESSES,
    },
    FormatRules {
        name: "iri",
        grammar: &[SCHEME, IRI_TEXT],
        everyday: ADDRESSES,
    },
    FormatRules {
        name: "uri-reference",
        grammar: &[URI_TEXT],
        everyday: REFERENCES,
    },
    FormatRules {
        name: "iri-reference",
        grammar: &[IRI_TEXT],
        everyday: REFERENCES,
    },
    FormatRules {
        name: "uri-template",
        grammar: &[r"(?:[^\x00-\x20\x22<>\\^`{|}]|\{[^{}\s]+\})*"],
        everyday: &[
            "https://example.com/{id}",
            "file:///{path}",
            "/search{?q,page}",
        ],
    },
    FormatRules {
        name: "uuid",
        grammar: &["[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"],
        everyday: &[
            "3f2b8c1e-5d4a-4b6f-9c7e-1a2b3c4d5e6f",
            "c232ab00-9414-11ec-b3c8-9f6bdeced846",
            "017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
        ],
    },
    FormatRules {
        name: "json-pointer",
        grammar: &[POINTER],
        everyday: &["/name", "/items/0/id", "/a~1b"],
    },
    FormatRules {
        name: "relative-json-pointer",
        grammar: &[r"(?:0|[1-9]\d*)(?:#|", POINTER, ")"],
        everyday: &["0/name", "1", "2#"],
    },
    // No automaton knows every regular expression. A leading quantifier or `)` is enough to show a restriction.
    FormatRules {
        name: "regex",
        grammar: &[r"(?:[^*+?)][^]*)?"],
        everyday: &["^[a-z]+$", "a|b", r"\d{3}"],
    },
];

impl StringFormat {
    pub fn named(name: &str) -> Option<Self> {
        FORMATS
            .iter()
            .position(|format| format.name == name)
            .map(Self)
    }

    pub fn name(self) -> &'static str {
        FORMATS[self.0].name
    }

    pub fn everyday(self) -> &'static [&'static str] {
        FORMATS[self.0].everyday
    }

    pub fn pattern(self) -> Rc<Pattern> {
        thread_local!(static COMPILED: RefCell<HashMap<StringFormat, Rc<Pattern>>> = RefCell::default());
        let compile = || {
            Rc::new(Pattern::new(&format!(
                "^(?:{})$",
                FORMATS[self.0].grammar.concat()
            )))
        };
        COMPILED.with_borrow_mut(|compiled| compiled.entry(self).or_insert_with(compile).clone())
    }
}

/// Whether a pattern is, whole, one that zod 4 writes for a date-time. Those reject offsets or ask
/// for a precision, as zod 3 did without saying so.
pub fn is_sdk_pattern(pattern: &str) -> bool {
    const START: &str = concat!(
        r"^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|",
        r"\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))",
        "T(?:",
    );
    const ZONES: [&str; 6] = [
        "(?:Z)",
        "(?:Z|)",
        r"(?:Z|([+-]\d{2}:\d{2}))",
        r"(?:Z||([+-]\d{2}:\d{2}))",
        r"(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d))",
        r"(?:Z||([+-](?:[01]\d|2[0-3]):[0-5]\d))",
    ];
    let Some(after_time) = pattern.strip_prefix(START).and_then(strip_zod_time) else {
        return false;
    };
    let Some(end) = ZONES.iter().find_map(|zone| after_time.strip_prefix(zone)) else {
        return false;
    };
    // Later versions allow a local time as a branch of its own.
    end == ")$" || end.strip_prefix('|').and_then(strip_zod_time) == Some(")$")
}

/// What follows zod's pattern for a time of day, in any precision.
fn strip_zod_time(pattern: &str) -> Option<&str> {
    let after_minutes = pattern.strip_prefix(r"(?:[01]\d|2[0-3]):[0-5]\d")?;
    if let Some(precision) = after_minutes.strip_prefix(r":[0-5]\d\.\d{") {
        return precision
            .trim_start_matches(|digit: char| digit.is_ascii_digit())
            .strip_prefix('}');
    }
    let seconds = [
        r"(?::[0-5]\d(?:\.\d+)?)?",
        r":[0-5]\d(?:\.\d+)?",
        r":[0-5]\d",
        "",
    ];
    seconds
        .iter()
        .find_map(|form| after_minutes.strip_prefix(form))
}

/// Whether two patterns are what different versions of zod write for the same format.
/// Its `email` and `date-time` patterns need no entry: within their formats, all versions accept the same.
pub fn are_zod_equivalents(left: &str, right: &str) -> bool {
    const UUID: &str = concat!(
        "^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}",
        "|00000000-0000-0000-0000-000000000000",
    );
    const IPV6: [&str; 2] = [
        "^((H:){7}H|::|(H)?::(H:?){0,6})$",
        concat!(
            "^((H:){7}H|(H:){1,7}:|(H:){1,6}:H|(H:){1,5}(:H){1,2}|(H:){1,4}(:H){1,3}|(H:){1,3}(:H){1,4}",
            "|(H:){1,2}(:H){1,5}|H:((:H){1,6})|:((:H){1,7}|:))$",
        ),
    ];
    let is_uuid = |it: &str| {
        matches!(
            it.strip_prefix(UUID),
            Some(")$" | "|ffffffff-ffff-ffff-ffff-ffffffffffff)$")
        )
    };
    let is_ipv6 = |it: &str| {
        IPV6.iter()
            .any(|known| known.replace('H', "[0-9a-fA-F]{1,4}") == it)
    };
    (is_uuid(left) && is_uuid(right)) || (is_ipv6(left) && is_ipv6(right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_accepts_its_everyday_values_and_rejects_something() {
        for format in (0..FORMATS.len()).map(StringFormat) {
            for value in format.everyday() {
                assert_eq!(
                    format.pattern().matches(value),
                    Some(true),
                    "{} rejects {value}",
                    format.name()
                );
            }
            assert_eq!(
                format.pattern().matches("* *"),
                Some(false),
                "{}",
                format.name()
            );
        }
    }
}
