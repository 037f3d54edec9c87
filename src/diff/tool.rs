//! The changes between two versions of one tool.

use serde_json::Value;

use super::ChangeType::{Breaking, NonBreaking, Patch};
use super::{Category, Change, wording};
use crate::base::json;
use crate::base::similarity::Renaming;
use crate::base::text::{brief, listing, quoted};
use crate::schema::{self, Flow};
use crate::snapshot::{Definition, Hint};

/// Keys with a meaning of their own. All others only describe.
const CONTRACT: [&str; 4] = ["name", "inputSchema", "outputSchema", "deprecated"];

pub fn compare(old: &Definition, new: &Definition, renaming: &Renaming) -> Vec<Change> {
    let name = old.name();
    let mut changes = Vec::new();
    if name != new.name() {
        let description = format!("The tool was renamed to {}", quoted(new.name()));
        let mut change = Change::new(Breaking, Category::ToolRenamed, name, &[], description)
            .advising(format!("Call {} instead of {}", quoted(new.name()), quoted(name)))
            .showing([name, new.name()].map(|name| Some(name.to_owned())));
        change.detail.renamed_to = Some(new.name().to_owned());
        changes.push(change);
    }
    let schemas = [(Flow::Input, Some(old.input()), Some(new.input())), (Flow::Output, old.output(), new.output())];
    for (flow, old, new) in schemas {
        let whole = |change_type, text: &str| {
            Change::new(change_type, Category::OutputSchemaChanged, name, &["outputSchema"], text.into())
        };
        match (old, new) {
            (Some(old), Some(new)) if old != new => {
                let differences = schema::compare(old, new, flow, renaming);
                changes.extend(differences.into_iter().map(|difference| wording::change(name, flow, difference)));
            }
            (Some(_), None) => changes.push(
                whole(Breaking, "The output schema was removed")
                    .advising("Stop relying on structured results from this tool"),
            ),
            (None, Some(_)) => changes.push(whole(NonBreaking, "An output schema was added")),
            _ => {}
        }
    }
    changes.extend(hints(old, new));
    changes.extend(task_support(old, new));
    let deprecated = [old, new].map(|tool| tool.0["deprecated"] == true);
    if deprecated[0] != deprecated[1] {
        let text = format!("The tool is {} deprecated", if deprecated[1] { "now" } else { "no longer" });
        changes.push(Change::new(NonBreaking, Category::Deprecated, name, &["deprecated"], text));
    }
    changes.extend(prose(old, new));
    for (successor, _) in changes.iter_mut().filter_map(|change| change.detail.target.as_mut()) {
        new.name().clone_into(successor);
    }
    changes
}

fn hints(old: &Definition, new: &Definition) -> Vec<Change> {
    let [was_read_only, is_read_only] = [old, new].map(|tool| tool.hint(Hint::ReadOnly));
    // A read-only tool's other hints mean nothing, and losing that is one change, not three.
    let applies = |hint: &Hint| !(was_read_only || is_read_only) || matches!(hint, Hint::ReadOnly | Hint::OpenWorld);
    let changed = Hint::ALL.into_iter().filter(applies).filter(|hint| old.hint(*hint) != new.hint(*hint));
    let change = |hint: Hint| {
        let now = new.hint(hint);
        let (quality, advice) = match hint {
            Hint::ReadOnly => ("read-only", (!now).then_some("Review clients that call it without asking the user")),
            Hint::Destructive => ("destructive", now.then_some("Ask the user before calling it")),
            Hint::Idempotent => ("idempotent", (!now).then_some("Stop retrying its calls automatically")),
            Hint::OpenWorld => ("open-world", None),
        };
        let text = format!("The tool is {} marked as {quality}", if now { "now" } else { "no longer" });
        let change_type = if advice.is_some() { Breaking } else { NonBreaking };
        Change::new(change_type, Category::AnnotationChanged, old.name(), &["annotations", hint.key()], text)
            .advising(advice.unwrap_or_default())
            .showing([!now, now].map(|value| Some(format!("{}: {value}", hint.key()))))
    };
    changed.map(change).collect()
}

fn task_support(old: &Definition, new: &Definition) -> Option<Change> {
    let [before, after] = [old, new].map(|tool| tool.0["execution"]["taskSupport"].as_str().unwrap_or("forbidden"));
    let change_type = if after == "optional" { NonBreaking } else { Breaking };
    let text = format!("Task support changed from {} to {}", quoted(before), quoted(after));
    (before != after).then(|| {
        Change::new(change_type, Category::AnnotationChanged, old.name(), &["execution", "taskSupport"], text)
            .advising(if after == "required" { "Call it as a task" } else { "Call it directly, not as a task" })
            .showing([before, after].map(|value| Some(quoted(value))))
    })
}

/// The description is a change of its own. Titles, icons and metadata share one.
fn prose(old: &Definition, new: &Definition) -> Vec<Change> {
    let sides = [old, new].map(descriptive_values);
    let value = |side: usize, keys: &[&str]| sides[side].iter().find(|(own, _)| own == keys).map(|(_, value)| *value);
    let mut edited: Vec<&[&str]> = sides.iter().flatten().map(|(keys, _)| keys.as_slice()).collect();
    edited.retain(|keys| !json::equal_or_absent(value(0, keys), value(1, keys)));
    edited.sort_unstable();
    edited.dedup();
    let (description, others): (Vec<_>, Vec<_>) = edited.into_iter().partition(|keys| *keys == ["description"]);
    let change = |group: Vec<&[&str]>| {
        let values = [0, 1].map(|side| value(side, group.first()?));
        let name = |keys: &&[&str]| match keys {
            [plain @ ("description" | "title" | "icons")] => plain.to_string(),
            keys => quoted(&keys.join(".")),
        };
        let verb = if group.len() == 1 { wording::came_or_went(values.map(|it| it.is_some())) } else { "changed" };
        let text = format!("The tool's {} {verb}", listing(group.iter().map(name), 4));
        let change = Change::new(Patch, Category::DescriptionChanged, old.name(), group.first()?, text);
        Some(change.showing(values.map(|value| value.map(|value| brief(value, 160)))))
    };
    [description, others].into_iter().filter_map(change).collect()
}

fn descriptive_values(tool: &Definition) -> Vec<(Vec<&str>, &Value)> {
    let mut values = Vec::new();
    for (key, value) in tool.0.as_object().into_iter().flatten().filter(|(key, _)| !CONTRACT.contains(&key.as_str())) {
        match (key.as_str(), value) {
            ("annotations" | "execution", Value::Object(members)) => {
                let is_hint = |key: &str| key == "taskSupport" || Hint::ALL.iter().any(|hint| hint.key() == key);
                let others = members.iter().filter(|(member, _)| !is_hint(member));
                values.extend(others.map(|(member, value)| (vec![key.as_str(), member], value)));
            }
            // OpenAI's flat form marks a tool with this.
            ("type", _) if value == "function" => {}
            _ => values.push((vec![key.as_str()], value)),
        }
    }
    let is_empty = |value: &Value| {
        value == "" || value.as_object().is_some_and(|it| it.is_empty()) || value.as_array().is_some_and(Vec::is_empty)
    };
    values.retain(|(_, value)| !is_empty(value));
    values
}
