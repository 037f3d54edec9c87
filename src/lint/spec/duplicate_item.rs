use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Catalog;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::{Item, Kind};

pub static RULE: Rule = Rule {
    id: "duplicate-item",
    name: "duplicate-item",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "No two prompts, resources, templates or arguments of a prompt have the same name or address.",
        detail: "A client can reach only one of them.",
        bad: r#"two prompts named "plan_bed""#,
        good: r#""plan_bed" and "plan_border""#,
    },
    check: Check::Items(check),
};

fn check<'s>(catalog: &Catalog<'s>) -> Vec<(&'s Item, Problem)> {
    let help = "Rename or remove one";
    let mut seen = foldhash::HashSet::default();
    let mut problems = Vec::new();
    for item in catalog.server.listed() {
        let kind = item.id.kind;
        if kind == Kind::Tool {
            continue;
        }
        if !seen.insert(&item.id) {
            let pointer = format!("/{}", kind.identity());
            let message = format!("The {} is listed twice", kind.noun());
            problems.push((item, Problem::new(pointer, message, help)));
        }
        let mut names = foldhash::HashSet::default();
        let arguments = item.definition.arguments().iter();
        for (index, name) in arguments.filter_map(|it| it["name"].as_str()).enumerate() {
            if !names.insert(name) {
                let pointer = format!("/arguments/{index}");
                let message = sentence!["The argument ", named(name), " is listed twice"];
                problems.push((item, Problem::new(pointer, message, help)));
            }
        }
    }
    problems
}
