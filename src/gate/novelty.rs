//! Tells the lint findings that a change introduces from those that were there before.

use foldhash::HashMap;

use crate::base::json;
use crate::diff::{Category, Change};
use crate::lint::{Departed, Finding};

/// The old name of a renamed tool, and of each renamed field by its tool's old name.
struct Renames<'c> {
    tools: HashMap<&'c str, &'c str>,
    fields: HashMap<(&'c str, &'c str), &'c str>,
}

impl<'c> Renames<'c> {
    fn of(changes: &'c [Change]) -> Self {
        let mut renames = Self { tools: HashMap::default(), fields: HashMap::default() };
        for (change, new) in changes.iter().filter_map(|change| Some((change, change.detail.renamed_to.as_deref()?))) {
            match change.detail.field_names.last() {
                Some(old) => renames.fields.insert((&change.tool_name, new), old),
                None => renames.tools.insert(new, &change.tool_name),
            };
        }
        renames
    }
}

pub fn mark_new(findings: &mut [Finding], before: &[Finding], changes: &[Change]) {
    let renames = Renames::of(changes);
    // Positions in a list and definition names shift under a respelling, so they are no part of a finding's identity.
    let route = |finding: &Finding| {
        let segments: Vec<String> = json::segments(&finding.pointer).collect();
        let is_incidental = |at: usize| {
            segments[at].parse::<usize>().is_ok() || (at > 0 && ["$defs", "definitions"].contains(&&*segments[at - 1]))
        };
        let is_spelling = |at: usize| ["$defs", "definitions", "anyOf", "oneOf", "allOf"].contains(&&*segments[at]);
        (0..segments.len())
            .filter(|at| !is_incidental(*at) && !is_spelling(*at))
            .map(|at| segments[at].clone())
            .collect::<Vec<_>>()
    };
    let mut unmatched: HashMap<_, usize> = HashMap::default();
    for finding in before {
        *unmatched.entry((finding.rule, finding.level, finding.tool_name.clone(), route(finding))).or_default() += 1;
    }
    for finding in findings {
        let tool = renames.tools.get(&*finding.tool_name).copied().unwrap_or(&finding.tool_name);
        let old_name =
            |segment: &String| renames.fields.get(&(tool, segment)).map_or(segment.clone(), |old| old.to_string());
        let own = route(finding);
        let is_old = [own.iter().map(old_name).collect(), own].into_iter().any(|route| {
            let left = unmatched.get_mut(&(finding.rule, finding.level, tool.to_owned(), route));
            left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        });
        finding.is_new = Some(!is_old);
    }
}

pub fn departed(changes: &[Change]) -> Departed {
    let mut departed = Departed::default();
    for change in changes {
        let successor = change.detail.renamed_to.clone();
        match (change.category, change.detail.field_names.last(), &change.detail.target) {
            (Category::ToolRemoved | Category::ToolRenamed, ..) => {
                departed.tools.insert(change.tool_name.clone(), successor)
            }
            (Category::FieldRemoved | Category::FieldRenamed, Some(field), Some((tool, pointer)))
                if pointer.starts_with("/inputSchema") =>
            {
                departed.arguments.entry(tool.clone()).or_default().insert(field.clone(), successor)
            }
            _ => None,
        };
    }
    departed
}
