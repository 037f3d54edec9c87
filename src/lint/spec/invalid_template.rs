use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Catalog;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::{Item, Kind};
use crate::model::uri_template::UriTemplate;

pub static RULE: Rule = Rule {
    id: "invalid-template",
    name: "invalid-template",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "A resource template is a valid RFC 6570 template.",
        detail: "Clients cannot expand it otherwise.",
        bad: r#""garden://beds/{bed""#,
        good: r#""garden://beds/{bed}""#,
    },
    check: Check::Items(check),
};

fn check<'s>(catalog: &Catalog<'s>) -> Vec<(&'s Item, Problem)> {
    let mut problems = Vec::new();
    for item in catalog.server.items(Kind::ResourceTemplate) {
        if let Err(cause) = UriTemplate::parse(&item.id.name) {
            let message = format!("The template does not parse: {cause}");
            let help = "Put each variable's name in one pair of braces";
            problems.push((item, Problem::new("/uriTemplate", message, help)));
        }
    }
    problems
}
