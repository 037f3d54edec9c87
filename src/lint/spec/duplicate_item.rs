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
    let (mut seen, mut problems) = (foldhash::HashSet::default(), Vec::new());
    for item in catalog
        .server
        .listed()
        .filter(|item| item.id.kind != Kind::Tool)
    {
        let help = "Rename or remove one";
        if !seen.insert(&item.id) {
            let message = format!("The {} is listed twice", item.id.kind.noun());
            problems.push((
                item,
                Problem::new(format!("/{}", item.id.kind.identity()), message, help),
            ));
        }
        let mut names = foldhash::HashSet::default();
        for (index, name) in item
            .definition
            .arguments()
            .iter()
            .filter_map(|it| it["name"].as_str())
            .enumerate()
        {
            let problem = || {
                Problem::new(
                    format!("/arguments/{index}"),
                    sentence!["The argument ", named(name), " is listed twice"],
                    help,
                )
            };
            problems.extend((!names.insert(name)).then(|| (item, problem())));
        }
    }
    problems
}
