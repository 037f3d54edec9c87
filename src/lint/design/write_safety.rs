use crate::base::sentence::{named, sentence};
use crate::base::text::clip;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, Subject};
use crate::lint::vocabulary::{Action, Text, is_in, is_verb, mentions, singular};
use crate::model::config::Level;
use crate::model::definition::Hint;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C9",
    name: "write-safety",
    group: Group::Design,
    level: Level::Error,
    explanation: Explanation {
        summary: "A write can be retried safely, and a high-risk one asks for confirmation.",
        detail: "Clients retry. A write needs an idempotency key or `idempotentHint: true`; an explicit `false` \
            makes this a warning, and so does `check` unless the configuration sets this rule's level. A write \
            that pays, orders, redeems or transfers, or is marked L3, also needs a confirmation argument.",
        bad: "create_order(items)",
        good: "create_order(items, idempotency_key, confirmed)",
    },
    check: Check::Tool(check),
};

const KEYS: &str = "requestid clientrequestid clienttoken operationid nonce";
const RISKY: &str = "pay redeem transfer purchase buy refund withdraw charge";
const CREATES: &str = "create place submit make send execute process confirm";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let is_high_risk = is_high_risk(subject);
    if subject.action != Some(Action::Write) && !(is_high_risk && subject.action.is_none()) {
        return Vec::new();
    }
    let mut problems = Vec::new();
    let is_key = |it: &Argument<'_>| {
        it.is_named("idempotency idempotent idempotence dedup dedupe deduplication")
            || is_in(KEYS, &it.words.concat())
            || it.description.says("idempoten*|幂等")
    };
    let hint = subject.tool.stated(Hint::Idempotent);
    if hint != Some(true) && !subject.arguments.iter().any(is_key) {
        let help = "Add an idempotency key, or set idempotentHint: true if repeating a call changes nothing";
        let problem = Problem::new(
            "/annotations/idempotentHint",
            "The tool writes, and nothing makes a retry safe",
            help,
        );
        let is_ordinary_in_check = !is_high_risk && subject.server.context.departed.is_some();
        problems.push(problem.warning_if(hint.is_some() || is_ordinary_in_check));
    }
    let confirms = |it: &Argument<'_>| {
        it.is_named("confirm confirmed confirmation approved approval consent")
            || it.description.says("用户已确认|用户确认|二次确认")
    };
    if is_high_risk && !subject.arguments.iter().any(confirms) {
        let help = sentence![
            "Add a required argument such as ",
            named("confirmed"),
            ", for the model to set once the user agrees"
        ];
        problems.push(Problem::new(
            "/inputSchema",
            "The tool is high-risk, and takes no confirmation",
            help,
        ));
    }
    problems
}

fn is_high_risk(subject: &Subject<'_>) -> bool {
    let name = subject.name();
    let has = |list: &str| name.iter().any(|word| is_in(list, word));
    let verb = name.iter().find(|word| is_verb(word));
    let moves_records = has("issue issues file files repo repository project page call");
    let by_verb = verb.is_some_and(|verb| {
        is_in(RISKY, verb)
            || (verb == "order" && name.len() <= 2 && !has("cancel update delete status"))
    }) && !moves_records;
    let object = name.iter().rfind(|word| !is_in(CREATES, word));
    let by_object = has(CREATES)
        && object.is_some_and(|it| {
            is_in(
                "order payment transfer refund purchase charge",
                &singular(it),
            )
        })
        && !has("sort");
    let opening = format!(
        "{} {}",
        subject.tool.name(),
        clip(subject.description.raw, 12)
    );
    let in_chinese = Text::new(&opening).says("支付|付款|下单|创建订单|提交订单|兑换|转账|退款")
        && subject.action == Some(Action::Write);
    let metadata = format!(
        "{} {}",
        subject.tool.0["annotations"], subject.tool.0["_meta"]
    );
    let is_marked = [subject.description.raw, &metadata]
        .iter()
        .any(|text| mentions(text).any(|it| it.name == "L3" && !it.after.starts_with(" cache")));
    by_verb || by_object || in_chinese || is_marked
}
