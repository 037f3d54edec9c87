use super::reaction::rejected_by;
use crate::base::sentence::sentence;
use foldhash::HashMap;
use serde_json::Value;

use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;
use crate::schema::subschemas::children;

pub static RULE: Rule = Rule {
    id: "recursive-ref",
    name: "recursive-ref",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "No definition in the input schema refers to itself.",
        detail: "Gemini rejects the request, whether the way back is direct or leads through other definitions.",
        bad: r##""Section": {"properties": {"parts": {"items": {"$ref": "#/$defs/Section"}}}}"##,
        good: "a flat list of sections, each with the id of its parent",
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Gemini]) else {
        return Vec::new();
    };
    let input = &subject.input;
    // Depth first. A schema maps to whether it is still open, and a reference to an open one closes a cycle.
    let mut is_open: HashMap<*const Value, bool> = HashMap::default();
    let (mut stack, mut closing) = (vec![(input.root, false)], foldhash::HashSet::default());
    while let Some((schema, is_done)) = stack.pop() {
        if is_done || is_open.contains_key(&std::ptr::from_ref(schema)) {
            is_open.entry(schema).and_modify(|open| *open &= !is_done);
            continue;
        }
        is_open.insert(schema, true);
        let target = schema["$ref"]
            .as_str()
            .and_then(|reference| input.resolver.resolve(schema, reference).ok());
        if target.is_some_and(|target| is_open.get(&std::ptr::from_ref(target)) == Some(&true)) {
            closing.insert(std::ptr::from_ref(schema));
        }
        stack.push((schema, true));
        stack.extend(
            children(schema)
                .into_iter()
                .map(|child| child.schema)
                .chain(target)
                .map(|next| (next, false)),
        );
    }
    let mut problems = Vec::new();
    for part in &input.parts {
        if closing.contains(&std::ptr::from_ref(part.schema)) {
            let message = sentence!["In ", &part.label, ", a definition refers to itself"];
            let help = "Write out a fixed number of levels, or take a flat list";
            problems.push(clients.problem(part.at("$ref"), message, help));
        }
    }
    problems
}
