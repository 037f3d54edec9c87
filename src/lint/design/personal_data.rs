use serde_json::Value;

use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Subject, declares};
use crate::lint::vocabulary::{Action, Text, is_in, sentences};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "C10",
    name: "personal-data",
    group: Group::Design,
    level: Level::Warning,
    explanation: Explanation {
        summary: "A tool that returns personal data says how it is masked.",
        detail: "Whatever a tool returns reaches the model's provider and the chat history.",
        bad: r#""Returns the member's phone number.""#,
        good: r#""Returns the member's phone number, masked to the last four digits.""#,
    },
    check: Check::Tool(check),
};

const PERSONAL: &str = "phone|phones|mobile number*|email address*|emails|email|home address*|delivery address*|shipping address*|\
    billing address*|date of birth|birthday|birthdate|ssn|social security|passport|card number*|id card|national id|\
    手机号|电话号码|身份证|收货地址|配送地址|家庭住址|邮箱|银行卡|生日";
const MASKED: &str = "mask*|redact*|anonymi*|obfuscat*|hashed|hidden|truncated|last four|last 4|脱敏|掩码|打码|隐藏|匿名";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let is_text = |schema: &Value| !declares(schema, Kinds::BOOLEAN | Kinds::NUMBER);
    let fields = subject
        .output
        .iter()
        .flat_map(|schema| &schema.parts)
        .filter(|part| part.keyword == "properties" && is_text(part.schema));
    let in_result = fields
        .filter_map(|part| Text::new(&part.label.to_string()).find(PERSONAL))
        .next();
    let mut descriptions = subject.descriptions();
    if let Some(kind) = in_result.or_else(|| in_description(subject))
        && !descriptions.any(|(_, text)| Text::new(text).says(MASKED))
    {
        let kind = kind.trim_end_matches('*');
        let message =
            format!("The tool returns personal data ({kind}), and does not say how it is masked");
        let help = "Mask it, and say how in the description";
        return vec![Problem::new("/description", message, help)];
    }
    Vec::new()
}

/// What a description says after "by" or under "Args:" is what the tool takes, not what it returns.
fn in_description(subject: &Subject<'_>) -> Option<&'static str> {
    subject.description.find(PERSONAL)?;
    let summary = subject.description.raw.split("Args:").next()?;
    let about_result = sentences(summary)
        .filter(|it| subject.action != Some(Action::Write) || Text::new(it).says("return*|返回"));
    let mut results = about_result
        .filter_map(|it| it.split(" by ").next())
        .filter(|it| !Text::new(it).says("you have|given|provide|根据|通过"));
    let is_taken = |kind: &&str| {
        subject
            .arguments
            .iter()
            .any(|argument| Text::new(argument.name).says(kind))
    };
    let is_topic = |kind: &&str| {
        kind.starts_with("email") && subject.name().iter().any(|word| is_in("send draft", word))
    };
    results.find_map(|sentence| {
        Text::new(sentence)
            .find(PERSONAL)
            .filter(|kind| !is_taken(kind) && !is_topic(kind))
    })
}
