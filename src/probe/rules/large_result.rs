use super::call::{AnsweredCall, name_of};
use crate::base::sentence::sentence;
use crate::base::tokens;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::probe::data;

pub static RULE: Rule = Rule::live(
    "large-result",
    Level::Warning,
    Explanation {
        summary: "A result has at most 10,000 tokens.",
        detail: "Codex cuts the middle out of a larger one, and Claude Code warns. Past 25,000 tokens, Claude Code saves it to a file. Images and audio are not counted.",
        bad: r#"return every row"#,
        good: r#"return 50 rows and a cursor"#,
    },
);

const MAX_TOKENS: usize = 10_000;
/// This much text is past the limit whatever it says, so counting more would only take time.
const MAX_COUNTED_BYTES: usize = 2 << 20;

pub fn check(call: &AnsweredCall<'_>) -> Option<Problem> {
    // A client gives the model one of the two.
    let text: String = data::texts(call.result).collect();
    let structured = call
        .result
        .get("structuredContent")
        .map(ToString::to_string);
    if !is_large(&text) && !structured.is_some_and(|text| is_large(&text)) {
        return None;
    }
    let message = sentence![
        "The result of ",
        name_of(call.probe),
        " has more than 10,000 tokens"
    ];
    let help = "Codex cuts the middle out, and Claude Code warns. Return a page of it, or only the fields that are needed";
    Some(Problem::new("", message, help))
}

/// A token has at least one byte, so a short text needs no vocabulary.
fn is_large(text: &str) -> bool {
    text.len() > MAX_COUNTED_BYTES || (text.len() > MAX_TOKENS && tokens::count(text) > MAX_TOKENS)
}
