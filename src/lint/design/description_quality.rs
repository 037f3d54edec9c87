use crate::base::text::spaced_words;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C1",
    name: "description-quality",
    group: Group::Design,
    level: Level::Warning,
    explanation: Explanation {
        summary: "The description says what the tool does, when to use it, and what a user would say.",
        detail: "A model has nothing else to choose by. When only the user's words are missing, the finding is \
            information.",
        bad: r#""Search.""#,
        good: r#""Finds drinks by name. Use when the user wants to browse, such as 'what lattes do you have?'""#,
    },
    check: Check::Tool(check),
};

const WHEN: &str = "use this|use it|use when|use for|use to|use if|use only|use after|use before|use instead|used when|used for|\
    used to|useful|call this|call it|call when|call after|call before|call first|call only|when the user|when a user|when users|\
    when you|when to use|whenever|if the user|if you|only when|only if|ideal for|best for|perfect for|great for|good for|\
    essential for|helpful for|prefer*|instead|better than|should be used|must call|use case*|\
    用于|适用|使用场景|当用户|时使用|时调用|用户想|用户需要|用户要|如果用户|之前调用|之后调用|何时";
const USER: &str = "user says|user asks|users say|users ask|user might say|user may say|user would say|the user writes|\
    trigger phrase*|example request*|example prompt*|用户说|用户问|用户可能会说|用户询问|触发词";
const FOR_INSTANCE: &str = "such as|for example|e g|like|example*|例如|比如|如";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let text = &subject.description;
    let restates_name = || spaced_words(text.raw) == spaced_words(subject.tool.name());
    let says_what = text.word_count() >= 2 && !restates_name();
    let has_quotation = text.raw.contains(['"', '“', '「', '‘']) || text.raw.contains(" '");
    let quotes_user = text.says(USER);
    let says_user = quotes_user || (has_quotation && text.says(FOR_INSTANCE));
    let says_when = quotes_user || text.says(WHEN);
    let help = "Add a sentence such as: Use when the user wants to ..., for example \"...\"";
    let problem = |message: &str| Problem::new("/description", message, help);
    vec![match (says_what, says_when, says_user) {
        _ if text.raw.trim().is_empty() => problem("The tool has no description"),
        (false, ..) => problem("The description says no more than the name"),
        (_, false, _) => problem("The description does not say when to use the tool"),
        (_, _, false) => {
            problem("The description has no example of what a user would say").at_level(Level::Info)
        }
        _ => return Vec::new(),
    }]
}
