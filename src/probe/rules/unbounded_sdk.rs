use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::call::literal;
use crate::base::sentence::{command, sentence};
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::package::{Dependency, Ecosystem};

pub static RULE: Rule = Rule::live(
    "unbounded-sdk",
    Level::Warning,
    Explanation {
        summary: "The package keeps the next major version of its MCP SDK out.",
        detail: "A lock file holds only for the checkout. Fresh installs take the newest version that fits, so a new major release breaks them while CI stays green.",
        bad: "mcp>=1.20",
        good: "mcp>=1.20,<2",
    },
);

/// One comparison, in the spelling of npm, of Python or of Poetry.
static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([<>=!~^]*) *v?([0-9]+)([0-9A-Za-z.*+-]*)").expect("the pattern is valid")
});

/// `in_use` is the version that the checkout has.
pub fn check(
    dependency: &Dependency,
    ecosystem: Ecosystem,
    in_use: Option<&str>,
) -> Option<Problem> {
    let Dependency { name, range, .. } = dependency;
    // An address, a folder or a catalog is no range.
    if !ecosystem.is_sdk(name) || range.contains([':', '/', '@']) {
        return None;
    }
    let alternatives: Vec<Bounds> = range.split("||").map(Bounds::of).collect();
    let lowest_versions = alternatives
        .iter()
        .filter_map(|bounds| bounds.lowest.as_deref());
    let newest = lowest_versions
        .chain(in_use)
        .min_by_key(|version| Reverse(major(version)));
    let next = newest.map(|version| major(version).saturating_add(1));
    if !alternatives.iter().any(|bounds| bounds.admits(next)) {
        return None;
    }
    let written = literal(if range.is_empty() {
        "any version"
    } else {
        range
    });
    let message = sentence![
        literal(name),
        " is required as ",
        written,
        ", which lets its next major version in"
    ];
    let lowest = newest.unwrap_or("1.0.0");
    let bounded = match ecosystem {
        Ecosystem::Npm => format!("^{lowest}"),
        Ecosystem::Python => format!("{name}>={lowest},<{}", major(lowest).saturating_add(1)),
    };
    let condition = newest
        .is_none()
        .then_some(", if 1 is the version that you test");
    let help = sentence![
        "That release will reach fresh installs while the lock file keeps CI green. Write ",
        command(bounded),
        condition
    ];
    Some(Problem::new("", message, help))
}

fn major(version: &str) -> u64 {
    let digits = version
        .split(|single: char| !single.is_ascii_digit())
        .next();
    digits
        .and_then(|digits| digits.parse().ok())
        .unwrap_or_default()
}

#[derive(Default)]
struct Bounds {
    lowest: Option<String>,
    highest_major: Option<u64>,
}

impl Bounds {
    fn of(range: &str) -> Self {
        let range = match range.split_once(" - ") {
            Some((from, to)) => format!(">={from} <={to}"),
            None => range.to_owned(),
        };
        let mut bounds = Self::default();
        for clause in CLAUSE.captures_iter(&range) {
            let version = format!("{}{}", &clause[2], &clause[3]);
            let own = major(&version);
            // `<2`, `<2.0.0` and `<2.0.0-0` all end before version 2.
            let starts_its_major = !clause[3]
                .split(char::is_alphabetic)
                .next()
                .is_some_and(|numbers| numbers.contains(|digit| matches!(digit, '1'..='9')));
            match &clause[1] {
                "!=" => {}
                ">" | ">=" => bounds.lowest = Some(version),
                "<" if starts_its_major => bounds.highest_major = Some(own.saturating_sub(1)),
                "<" | "<=" => bounds.highest_major = Some(own),
                _ => {
                    bounds = Self {
                        lowest: Some(version),
                        highest_major: Some(own),
                    }
                }
            }
        }
        bounds
    }

    /// Where no version is known, any upper bound will do.
    fn admits(&self, next: Option<u64>) -> bool {
        self.highest_major
            .is_none_or(|highest| next.is_some_and(|next| highest >= next))
    }
}
