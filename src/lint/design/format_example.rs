use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, Subject};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "C6",
    name: "format-example",
    group: Group::Design,
    level: Level::Info,
    explanation: Explanation {
        summary: "An argument whose format is not obvious has an example.",
        detail: "Dates, query languages and patterns can be written in many ways, and a model picks one. An enum, a \
            `format`, a default or an example in the description settles it.",
        bad: r#""pickup_time": "When to pick up""#,
        good: r#""pickup_time": "When to pick up, such as 14:30""#,
    },
    check: Check::Tool(check),
};

const UNCLEAR: &str = "date time datetime timestamp since until deadline phone cron jql cql regex glob color locale timezone duration selector";
const SHOWN: &str = "e g|eg|example*|such as|like|iso|rfc|yyyy|hh|unix|epoch|例如|比如|示例|如";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let is_unclear = |it: &Argument<'_>| {
        it.declares(Kinds::STRING)
            && (it.is_named(UNCLEAR) || it.has("pattern") || it.description.says("日期|时间"))
    };
    let is_shown = |it: &Argument<'_>| {
        ["enum", "const", "format", "default", "examples", "example"]
            .iter()
            .any(|keyword| it.has(keyword))
            || it.description.says(SHOWN)
            || it
                .description
                .raw
                .contains(|single: char| single.is_ascii_digit())
    };
    let mut problems = Vec::new();
    for argument in &subject.arguments {
        if is_unclear(argument) && !is_shown(argument) {
            let message = sentence![named(argument.name), " has no example of its format"];
            let help = sentence!["Add ", named("examples"), ", or one in the description"];
            problems.push(Problem::new(&argument.pointer, message, help));
        }
    }
    problems
}
