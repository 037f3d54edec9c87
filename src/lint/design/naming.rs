use crate::base::sentence::{named, sentence};
use crate::base::text::{capitalized, clip, words};
use crate::lint::rule::{Check, Group, Problem, Rule, ServerProblem};
use crate::lint::subject::Catalog;
use crate::lint::vocabulary::{is_in, is_verb, singular};
use crate::model::config::Level;
use crate::model::definition::Definition;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C5",
    name: "naming",
    group: Group::Design,
    level: Level::Error,
    explanation: Explanation {
        summary: "Names share one style, and start with a verb.",
        detail: "Models guess names by analogy. A name in another style than the server's others is an error. One \
            that does not start with a verb, after any prefix that the tools share, is a warning.",
        bad: "list_orders, getOrder, order_cancel",
        good: "list_orders, get_order, cancel_order",
    },
    check: Check::Server(check),
};

/// In the order in which a tie is decided.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NamingStyle {
    Snake,
    Kebab,
    Camel,
    Pascal,
}

impl NamingStyle {
    const ALL: [Self; 4] = [Self::Snake, Self::Kebab, Self::Camel, Self::Pascal];

    /// `None` for a name of one word, which fits any style. The last separator decides, since a prefix may have its own.
    fn of(name: &str) -> Option<Self> {
        let name = name.rsplit(['.', '/']).next()?;
        match name.chars().rfind(|single| "_-".contains(*single)) {
            Some('_') => Some(Self::Snake),
            Some(_) => Some(Self::Kebab),
            None if !name.is_ascii() || words(name).len() < 2 => None,
            None if name.starts_with(char::is_uppercase) => Some(Self::Pascal),
            None => Some(Self::Camel),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Snake => "snake_case",
            Self::Kebab => "kebab-case",
            Self::Camel => "camelCase",
            Self::Pascal => "PascalCase",
        }
    }

    fn spell(self, name: &str) -> String {
        let parts = words(name);
        let humped = |from: usize| {
            parts
                .iter()
                .enumerate()
                .map(|(at, it)| {
                    if at < from {
                        it.clone()
                    } else {
                        capitalized(it)
                    }
                })
                .collect()
        };
        match self {
            Self::Snake => parts.join("_"),
            Self::Kebab => parts.join("-"),
            Self::Camel => humped(1),
            Self::Pascal => humped(0),
        }
    }
}

fn check(server: &Catalog<'_>) -> Vec<ServerProblem> {
    let styles: Vec<Option<NamingStyle>> = server
        .tools
        .iter()
        .map(|tool| NamingStyle::of(tool.name()))
        .collect();
    let uses = |style: &NamingStyle| styles.iter().filter(|own| **own == Some(*style)).count();
    let usual = NamingStyle::ALL
        .into_iter()
        .rev()
        .max_by_key(uses)
        .unwrap_or(NamingStyle::Snake);
    let mut problems = Vec::new();
    for (index, tool) in server.tools.iter().enumerate() {
        if let Some(own) = styles[index].filter(|own| *own != usual) {
            let message = format!(
                "The name is in {}, and the server's others are in {}",
                own.name(),
                usual.name()
            );
            problems.push((
                Some(index),
                Problem::new(
                    "/name",
                    message,
                    sentence!["Call it ", named(&usual.spell(tool.name()))],
                ),
            ));
        }
        if !starts_with_verb(server.short_name(tool), tool) {
            let problem = Problem::new(
                "/name",
                "The name does not start with a verb",
                "Lead with the action, as in get_, list_ or create_",
            );
            problems.push((Some(index), problem.at_level(Level::Warning)));
        }
    }
    problems
}

fn starts_with_verb(name: &[String], tool: &Definition) -> bool {
    let Some(first) = name.first().filter(|first| first.is_ascii()) else {
        return true;
    };
    // A verb that is a noun too does not count before a plain one: `order_create`.
    let ends_in_action = name.len() == 2
        && name
            .last()
            .is_some_and(|last| is_in("create get delete update remove cancel add", last));
    let is_plain_action = is_in(
        "create get delete update remove cancel add list search batch bulk confirm undo",
        first,
    );
    // No list has every verb, but a description usually opens with the tool's own.
    let opens_description = || {
        words(&clip(tool.description(), 40))
            .first()
            .is_some_and(|opening| singular(opening) == *first)
    };
    is_plain_action || (!ends_in_action && (is_verb(first) || opens_description()))
}
