use foldhash::HashSet;
use serde_json::Value;

use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Catalog, Departed, Subject, fate_and_help};
use crate::lint::vocabulary::{Mention, mentions};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::{Item, Kind};

pub static RULE: Rule = Rule {
    id: "stale-reference",
    name: "stale-reference",
    group: Group::Text,
    level: Level::Warning,
    explanation: Explanation {
        summary: "No description or instruction names a tool, prompt or argument that this change removed or renamed.",
        detail: "Models follow descriptions, and will call what is gone. It needs both sides, so only `check` \
            reports it. A name that is also a plain word counts only where it is quoted or called a tool or \
            argument.",
        bad: r#""Call get_menu first", after get_menu became list_drinks"#,
        good: r#""Call list_drinks first""#,
    },
    check: Check::Items(check),
};

fn check<'s>(catalog: &Catalog<'s>) -> Vec<(&'s Item, Problem)> {
    let Some(departed) = catalog.context.departed else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for item in catalog.server.listed_and_itself() {
        if !departed.items.is_empty() || departed.arguments.contains_key(&*item.id.name) {
            problems.extend(
                stale_names(item, catalog, departed)
                    .into_iter()
                    .map(|problem| (item, problem)),
            );
        }
    }
    problems
}

fn says_anywhere(value: &Value, is_wanted: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => mentions(text).any(|mention| is_wanted(mention.name)),
        Value::Array(items) => items.iter().any(|item| says_anywhere(item, is_wanted)),
        Value::Object(members) => members
            .values()
            .any(|member| says_anywhere(member, is_wanted)),
        _ => false,
    }
}

fn stale_names(item: &Item, catalog: &Catalog<'_>, departed: &Departed) -> Vec<Problem> {
    let arguments = departed
        .arguments
        .get(&*item.id.name)
        .filter(|_| item.id.kind == Kind::Tool);
    let is_departed = |name: &str| {
        departed.items.contains_key(name) || arguments.is_some_and(|it| it.contains_key(name))
    };
    if !says_anywhere(&item.definition.0, &is_departed) {
        return Vec::new();
    }
    let subject = Subject::new(item, catalog);
    let properties = subject
        .parts()
        .filter_map(|part| part.schema["properties"].as_object());
    let in_use: HashSet<&str> = properties
        .flat_map(|properties| properties.keys())
        .map(String::as_str)
        .collect();
    let instructions = item
        .definition
        .text("instructions")
        .map(|text| ("/instructions".to_owned(), text));
    let holder = if instructions.is_some() {
        "instructions name"
    } else {
        "description names"
    };
    let mut problems = Vec::new();
    for (pointer, text) in subject.descriptions().chain(instructions) {
        let mut seen = HashSet::default();
        let is_stale = |it: &Mention<'_>| {
            is_departed(it.name)
                && it.is_code()
                && !in_use.contains(it.name)
                && !catalog.has_tool(it.name)
                && !it.is_history()
        };
        for name in mentions(text)
            .filter(is_stale)
            .map(|mention| mention.name)
            .filter(|name| seen.insert(*name))
        {
            let whole = departed
                .items
                .get(name)
                .map(|gone| (gone.kind.noun(), &gone.successor));
            let Some((noun, successor)) =
                whole.or_else(|| Some(("argument", arguments?.get(name)?)))
            else {
                continue;
            };
            let (fate, help) = fate_and_help(successor.as_deref(), "text");
            problems.push(Problem::new(
                &pointer,
                sentence![
                    "The ",
                    holder,
                    " the ",
                    noun,
                    " ",
                    named(name),
                    ", which this change ",
                    fate
                ],
                help,
            ));
        }
    }
    problems
}
