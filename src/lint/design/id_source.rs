use crate::base::sentence::{named, sentence};
use crate::base::text::{nearest, words};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, Subject};
use crate::lint::vocabulary::{Mention, Text, is_in, is_verb, mentions, sentences};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "C4",
    name: "id-source",
    group: Group::Design,
    level: Level::Warning,
    explanation: Explanation {
        summary: "An id or code argument says which tool supplies it, and a tool that it names exists.",
        detail: "Otherwise a model makes the value up. Standard codes, and ids that may be given as a name or path \
            that users know, are left alone.",
        bad: r#""store_id": "The store""#,
        good: r#""store_id": "The store, from list_stores""#,
    },
    check: Check::Tool(check),
};

const IDS: &str = "id ids uuid guid code codes sku";
/// The caller makes these up, or everyone knows them.
const SELF_SUPPLIED: &str = "country currency language lang locale zip postal post status error exit color area region \
    source idempotency request correlation trace verification";
const SOURCE: &str = "returned by|returned from|obtained|comes from|provided by|given by|can be found|found in|found with|\
    response of|result of|results of|output of|from the|from a|from an|from previous|user provides|ask the user|\
    来自|获取|返回|取自|用户提供";
const KNOWN_FORM: &str = "or name|or path|or url|or key|or email|or username|or title|or slug|or complete url|name or|path or|key or|url or";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for argument in subject.arguments.iter().filter(|argument| is_id(argument)) {
        let text = &argument.description;
        let name = named(argument.name);
        if let Some(missing) = mentions(text.raw)
            .filter(Mention::is_compound)
            .find(|mention| is_missing_tool(subject, mention))
        {
            let similar = nearest(
                missing.name,
                subject
                    .server
                    .tools
                    .iter()
                    .take(300)
                    .map(|tool| tool.name()),
            );
            let help = similar.map_or("Name a tool of this server".into(), |it| {
                sentence!["Did you mean ", named(it), "?"]
            });
            problems.push(Problem::new(
                &argument.pointer,
                sentence![
                    &name,
                    " names the tool ",
                    named(missing.name),
                    ", which does not exist"
                ],
                help,
            ));
        } else if !subject.names_other_tool(text.raw)
            && !text.says(SOURCE)
            && !text.says(KNOWN_FORM)
            && !tool_explains(subject, argument)
        {
            let noun = argument.words.iter().rev().nth(1);
            let finder = noun
                .and_then(|noun| subject.server.finder_of(noun))
                .filter(|finder| *finder != subject.tool.name());
            let help = finder.map_or("Name the tool that returns it".into(), |it| {
                sentence!["Name the tool that returns it, perhaps ", named(it)]
            });
            problems.push(Problem::new(
                &argument.pointer,
                sentence![&name, " does not say where its value comes from"],
                help,
            ));
        }
    }
    problems
}

fn is_id(argument: &Argument<'_>) -> bool {
    let is_self_supplied = match &argument.words[..] {
        [only] => only == "code",
        [kind, _] => {
            is_in(SELF_SUPPLIED, kind)
                && !(is_in("source post", kind) && argument.is_named("id ids"))
        }
        longer => {
            longer
                .first()
                .is_some_and(|first| is_in("client idempotency", first))
                || argument.is_named("country currency language postal")
        }
    };
    argument.words.last().is_some_and(|last| is_in(IDS, last))
        && !is_self_supplied
        && !argument.has("enum")
        && !argument.declares(Kinds::BOOLEAN)
}

/// A docstring often describes arguments in the tool's own description.
fn tool_explains(subject: &Subject<'_>, argument: &Argument<'_>) -> bool {
    let phrase = argument.words.join(" ");
    let names_argument = |sentence: &str| Text::new(sentence).says(&phrase);
    subject.description.says(&phrase)
        && sentences(subject.description.raw)
            .any(|it| names_argument(it) && subject.names_other_tool(it))
}

fn is_missing_tool(subject: &Subject<'_>, mention: &Mention<'_>) -> bool {
    let parts = words(mention.name);
    let lead = mention
        .before
        .trim_end_matches([' ', '`', '"', '\''])
        .trim_end_matches(" the");
    let lead = lead[lead.ceil_char_boundary(lead.len().saturating_sub(12))..].to_lowercase();
    let is_introduced = [
        "from", "by", "use", "call", "via", "see", "using", "with", "of", "通过", "调用", "来自",
        "从", "由",
    ]
    .iter()
    .any(|it| lead.ends_with(it));
    let is_argument = subject
        .arguments
        .iter()
        .any(|argument| argument.name == mention.name);
    is_introduced
        && parts.iter().take(2).any(|word| is_verb(word))
        && !parts.last().is_some_and(|last| is_in(IDS, last))
        && !is_argument
        && subject.server.tool_called(mention.name).is_none()
}
