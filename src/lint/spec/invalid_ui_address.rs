use crate::base::sentence::{sentence, shown};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Catalog;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::{Item, Kind};

pub static RULE: Rule = Rule {
    id: "invalid-ui-address",
    name: "invalid-ui-address",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "The address of a tool's interface is a well-formed `ui://` URI.",
        detail: "Hosts load `_meta.ui.resourceUri` only under that scheme. The resource need not be listed.",
        bad: r#""resourceUri": "ui:/seat map.html""#,
        good: r#""resourceUri": "ui://hall/seat-map.html""#,
    },
    check: Check::Items(check),
};

fn check<'s>(catalog: &Catalog<'s>) -> Vec<(&'s Item, Problem)> {
    let is_valid = |text: &str| {
        let is_allowed =
            |it: char| !it.is_whitespace() && !it.is_control() && !"<>\"{}\\".contains(it);
        text.strip_prefix("ui://")
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(is_allowed))
    };
    let problem = |item: &'s Item| {
        let (pointer, address) = match item.id.kind {
            Kind::Tool => item.definition.ui_address()?,
            Kind::Resource if item.id.name.starts_with("ui:") => {
                ("/uri", &item.definition.0["uri"])
            }
            _ => return None,
        };
        let message = sentence![shown(address, 120), " is not a ui:// address"];
        let help = "Write it as ui://NAME/PATH, without spaces";
        (!address.as_str().is_some_and(is_valid))
            .then(|| (item, Problem::new(pointer, message, help)))
    };
    catalog.server.listed().filter_map(problem).collect()
}
