use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::lint::vocabulary::Action;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C7",
    name: "failure-modes",
    group: Group::Design,
    level: Level::Info,
    explanation: Explanation {
        summary: "A write says how it can fail.",
        detail: "A model that knows the failures can recover, or tell the user why.",
        bad: r#""Cancels an order.""#,
        good: r#""Cancels an order. Fails once the drink is being made.""#,
    },
    check: Check::Tool(check),
};

const FAILURE: &str = "fail*|error*|reject*|refus*|raises|throws|cannot|denied|not found|invalid|conflict*|失败|错误|异常|拒绝|无法|不能|报错";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    if subject.action != Some(Action::Write) || subject.description.says(FAILURE) {
        return Vec::new();
    }
    vec![Problem::new(
        "/description",
        "The tool writes, and does not say how it can fail",
        "Name the likely failures and what to do about each",
    )]
}
