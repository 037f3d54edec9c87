use foldhash::HashSet;

use crate::base::text::quoted;
use crate::lint::Occasion;
use crate::lint::rule::{Check, Problem, Rule};
use crate::lint::subject::Subject;
use crate::lint::vocabulary::{Mention, Text, mentions};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "stale-reference",
    name: "stale-reference",
    level: Level::Warning,
    explanation: Explanation {
        summary: "No description names a tool or argument that this change removed or renamed.",
        detail: "Models follow descriptions, and will call what is gone. It needs both sides, so only `check` \
            reports it. A name that is also a plain word counts only where it is quoted or called a tool or \
            argument.",
        bad: r#""Call get_menu first", after get_menu became list_drinks"#,
        good: r#""Call list_drinks first""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Occasion::Check { departed } = subject.server.occasion else { return Vec::new() };
    let arguments = departed.arguments.get(subject.tool.name());
    let properties = subject.parts().filter_map(|part| part.schema["properties"].as_object());
    let in_use: HashSet<&str> = properties.flat_map(|properties| properties.keys()).map(String::as_str).collect();
    let mut problems = Vec::new();
    for (pointer, text) in subject.descriptions() {
        let mut seen = HashSet::default();
        let is_stale = |it: &Mention<'_>| {
            it.is_code() && !in_use.contains(it.name) && !subject.server.has_tool(it.name) && !is_history(it)
        };
        for name in mentions(text).filter(is_stale).map(|mention| mention.name).filter(|name| seen.insert(*name)) {
            let tool = departed.tools.get(name).map(|successor| ("tool", successor));
            let Some((noun, successor)) = tool.or_else(|| Some(("argument", arguments?.get(name)?))) else { continue };
            let (fate, help) = match successor {
                Some(successor) => ("renamed", format!("Write {} instead", quoted(successor))),
                None => ("removed", "Take it out of the description".to_owned()),
            };
            problems.push(Problem::new(
                &pointer,
                format!("The description names the {noun} {}, which this change {fate}", quoted(name)),
                help,
            ));
        }
    }
    problems
}

/// "Replaces get_menu" is true of a tool that is gone.
fn is_history(mention: &Mention<'_>) -> bool {
    let lead = &mention.before[mention.before.ceil_char_boundary(mention.before.len().saturating_sub(24))..];
    Text::new(lead).says("replaces|formerly|previously|renamed from|supersedes|取代|原名")
}
