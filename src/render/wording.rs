//! Puts a change into words: a sentence, advice for callers, and the value that shows it.

use serde_json::Value;

use super::field_wording::{Subject, Words, came_or_went, deprecation};
use crate::base::json::child_pointer;
use crate::base::text::{brief, capitalized, clip, listing, quoted};
use crate::diff::{Change, Edit, Lost, Notice};
use crate::model::definition::{Audience, Hint};
use crate::model::item::Kind;
use crate::schema::{Effect, Flow, Proof, Step};

/// For the maintainer, beside the advice for callers.
pub const DEPRECATE_FIRST: &str =
    "Maintainers can deprecate it first, and remove it in a later release";

/// The edit, without any doubt about it.
pub fn sentence(change: &Change, about: Subject) -> String {
    let noun = change.item.kind.noun();
    let either = |now: &bool| if *now { "now" } else { "no longer" };
    let the = if about == Subject::EachItem {
        "each"
    } else {
        "the"
    };
    let sentence = match &change.edit {
        Edit::Schema(flow, difference) => Words::new(change, *flow, difference, about).sentence(),
        Edit::Added => format!("{the} {noun} was added"),
        Edit::Removed { heir: None } => format!("{the} {noun} was removed"),
        Edit::Removed { heir: Some(heir) } if change.is_breaking() => {
            format!(
                "{the} {noun} was removed, and {} takes over its job",
                quoted(heir)
            )
        }
        Edit::Removed { heir: Some(heir) } => {
            format!(
                "{the} {noun} is no longer listed, and {} still serves it",
                quoted(heir)
            )
        }
        Edit::Renamed { to } => format!("{the} {noun} was renamed to {}", quoted(to)),
        Edit::OutputSchema { now: true } => "an output schema was added".into(),
        Edit::OutputSchema { now: false } => "the output schema was removed".into(),
        Edit::Hint { hint, now } => {
            format!(
                "{the} tool is {} marked as {}",
                either(now),
                ["read-only", "destructive", "idempotent", "open-world"][*hint as usize]
            )
        }
        Edit::TaskSupport([before, after]) => {
            format!(
                "task support changed from {} to {}",
                quoted(before),
                quoted(after)
            )
        }
        Edit::Visibility {
            audience: Audience::Model,
            now,
        } => {
            format!("{the} tool is {} visible to the model", either(now))
        }
        Edit::Visibility {
            audience: Audience::App,
            now,
        } => {
            format!("{the} tool can {} be called by its app", either(now))
        }
        Edit::Deprecation => deprecation(&format!("{the} {noun}"), &change.deprecations),
        Edit::Prose { keys, values } => {
            let name = |keys: &Vec<String>| match keys.join(".") {
                plain
                    if ["description", "title", "icons", "instructions", "name"]
                        .contains(&&*plain) =>
                {
                    plain
                }
                other => quoted(&other),
            };
            let verb = if keys.len() == 1 {
                came_or_went(values.each_ref().map(Option::is_some))
            } else {
                "changed"
            };
            let is_plural = keys
                .iter()
                .any(|keys| keys == &["icons"] || keys == &["instructions"]);
            format!(
                "{the} {noun}'s {} {}",
                listing(keys.iter().map(name), 4),
                if is_plural {
                    verb.replace("was", "were")
                } else {
                    verb.into()
                }
            )
        }
        Edit::Opaque { key } => format!("{the} {noun}'s {} changed", quoted(key)),
        Edit::MimeType([Some(before), Some(after)]) => {
            format!(
                "the MIME type changed from {} to {}",
                quoted(before),
                quoted(after)
            )
        }
        Edit::MimeType([before, after]) => {
            format!(
                "{the} {noun} {} has the MIME type {}",
                either(&after.is_some()),
                quoted(after.as_ref().or(before.as_ref()).map_or("", |it| it))
            )
        }
        Edit::Template { to } => {
            let outcome = match change.effect {
                Effect::Cosmetic => ", which matches the same URIs",
                Effect::Compatible => ", and all its URIs are still served",
                Effect::Breaking(Proof::Witness(_)) => ", which no longer matches all its URIs",
                _ => "",
            };
            format!("the template became {}{outcome}", quoted(to))
        }
        Edit::Capability { keys, now } => {
            format!(
                "the server {} declares the capability {}",
                either(now),
                quoted(&keys.join("."))
            )
        }
        Edit::UiAddress([before, after]) => {
            let [before, after] = [before, after].map(|it| it.as_ref().map(|it| brief(it, 120)));
            let fate = after.map_or("is gone".into(), |after| format!("moved to {after}"));
            format!(
                "the tool's interface {fate}, and {} is not among the resources",
                before.unwrap_or_default()
            )
        }
        Edit::Wiped { what, count, of } => {
            format!(
                "{count} of {of} arguments lost their {}",
                if *what == Lost::Types {
                    "types"
                } else {
                    "descriptions"
                }
            )
        }
        Edit::RejectedCall { file, line } => {
            format!("the recorded call at {file}:{line} was accepted, and is now rejected")
        }
        Edit::BaselineUnreadable(error) => {
            format!(
                "the snapshot at the base cannot be read, so nothing was compared: {}",
                error.to_string().trim_end_matches('.')
            )
        }
    };
    let aside = match (
        change.notice,
        change.deprecations[0]
            .as_ref()
            .filter(|_| change.is_departure()),
    ) {
        (Some(Notice::TooShort { earliest }), _) => {
            format!(". The policy needs a sunset on {earliest} or later")
        }
        (Some(Notice::BroughtForward), _) => {
            ". That gives callers less time than was announced".to_owned()
        }
        (None, Some(old)) => format!(
            ". It was deprecated{}",
            old.date()
                .map(|it| format!(", with its sunset on {it}"))
                .unwrap_or_default()
        ),
        (None, None) => String::new(),
    };
    capitalized(&sentence) + &aside
}

pub fn description(change: &Change, about: Subject) -> String {
    match &change.effect {
        Effect::Breaking(Proof::Unproven(doubt)) => {
            format!(
                "{}. Compatibility is unproven: {doubt}",
                sentence(change, about)
            )
        }
        _ => sentence(change, about),
    }
}

pub fn describe(change: &Change) -> String {
    description(change, Subject::One)
}

/// Whether the advice is for the reviewer, rather than for callers.
pub fn needs_review(change: &Change) -> bool {
    matches!(change.effect, Effect::Breaking(Proof::Unproven(_)))
        || change.notice.is_some()
        || matches!(change.edit, Edit::BaselineUnreadable(_))
}

/// What to do about a break, or whom a caution hits.
pub fn advice(change: &Change, about: Subject) -> Option<String> {
    let verb = if change.item.kind == Kind::Tool {
        "Call"
    } else {
        "Ask for"
    };
    Some(match &change.edit {
        _ if !change.is_breaking() && !change.is_caution() => return None,
        _ if change.notice.is_some() => "Announce a later sunset, as a date in the notice".into(),
        Edit::BaselineUnreadable(_) => "Review the tools by hand".into(),
        _ if needs_review(change) => {
            "Review it by hand, then acknowledge it or simplify the definition".into()
        }
        Edit::Schema(flow, difference) => Words::new(change, *flow, difference, about).advice(),
        Edit::Removed { heir: Some(heir) } => format!("{verb} {} instead", quoted(heir)),
        Edit::Removed { .. } if change.item.kind == Kind::Tool => {
            "Stop calling it, and drop it from allow-lists and prompts".into()
        }
        Edit::Removed { .. } => "Stop asking for it".into(),
        Edit::Renamed { to } => format!(
            "{verb} {} instead of {}",
            quoted(to),
            quoted(&change.item.name)
        ),
        Edit::OutputSchema { .. } => "Stop relying on structured results from this tool".into(),
        Edit::Hint {
            hint: Hint::ReadOnly,
            ..
        } => "Review clients that call it without asking the user".into(),
        Edit::Hint {
            hint: Hint::Destructive,
            ..
        } => "Ask the user before calling it".into(),
        Edit::Hint { .. } => "Stop retrying its calls automatically".into(),
        Edit::TaskSupport([_, after]) => if after == "required" {
            "Call it as a task"
        } else {
            "Call it directly, not as a task"
        }
        .into(),
        Edit::Visibility {
            audience: Audience::Model,
            ..
        } => "Drop it from prompts and skills, since hosts hide it".into(),
        Edit::Visibility { .. } => "Stop calling it from the app, since hosts refuse that".into(),
        Edit::MimeType([_, Some(after)]) => format!("Read its content as {}", quoted(after)),
        Edit::MimeType(_) => "Check the type of each answer".into(),
        Edit::Template { to } => format!("Build URIs from {}", quoted(to)),
        Edit::Capability { .. } => "Stop relying on it".into(),
        Edit::UiAddress(_) => {
            "Open conversations still load the old address. Keep serving and listing it".into()
        }
        Edit::Wiped { .. } => {
            "Every model loses that guidance. Check that the schema library and the SDK still fit"
                .into()
        }
        Edit::RejectedCall { .. } => "Check what that caller sends against the new schema".into(),
        Edit::Added | Edit::Deprecation | Edit::Prose { .. } | Edit::Opaque { .. } => return None,
    })
}

/// Whether a deprecation could have prepared callers for it.
pub fn is_unannounced(change: &Change) -> bool {
    change.is_departure() && change.deprecations[0].is_none()
}

/// The advice for callers, and the gentler way for a removal.
pub fn suggestion(change: &Change) -> Option<String> {
    let is_removal = is_unannounced(change) && change.renamed_to().is_none();
    advice(change, Subject::One).map(|advice| {
        if is_removal {
            format!("{advice}. {DEPRECATE_FIRST}")
        } else {
            advice
        }
    })
}

/// What was written before and after, and whether that says more than the sentence does.
pub fn transition(change: &Change) -> ([Option<String>; 2], bool) {
    match &change.edit {
        Edit::Schema(flow, difference) => {
            Words::new(change, *flow, difference, Subject::One).transition()
        }
        Edit::Renamed { to } | Edit::Template { to } => (
            [Some(change.item.name.to_string()), Some(to.clone())],
            false,
        ),
        Edit::Hint { hint, now } => (
            [!now, *now].map(|value| Some(format!("{}: {value}", hint.key()))),
            false,
        ),
        Edit::TaskSupport(support) => (support.each_ref().map(|it| Some(quoted(it))), false),
        Edit::MimeType(types) => (types.clone(), false),
        Edit::Prose { values, .. } => (
            values
                .each_ref()
                .map(|it| it.as_ref().map(|it| brief(it, 160))),
            true,
        ),
        _ => ([None, None], false),
    }
}

/// A witness, as it is shown.
pub struct Example {
    pub is_result: bool,
    pub text: String,
    pub fault: Option<Fault>,
}

/// The part of a witness that fails.
pub struct Fault {
    pub pointer: String,
    pub field: String,
    /// `None` where it is missing.
    pub value: Option<Value>,
}

pub fn example(change: &Change, limit: usize) -> Option<Example> {
    let (value, name) = (
        brief(change.witness()?, limit),
        clip(&change.item.name, 130),
    );
    let is_result = change
        .difference()
        .is_some_and(|(flow, _)| flow == Flow::Output);
    let text = match change.item.kind {
        Kind::Tool if is_result => value,
        Kind::Tool => format!("{name}({value})"),
        Kind::Prompt => format!("prompts/get {name}({value})"),
        _ => format!("resources/read {value}"),
    };
    Some(Example {
        is_result,
        text,
        fault: fault(change),
    })
}

/// A witness holds no more than it must, so the last item or key is the one that the route means.
pub fn fault(change: &Change) -> Option<Fault> {
    let (mut pointer, mut value) = (String::new(), Some(change.witness()?));
    for step in change.route() {
        let key = match step {
            Step::Property(name) => name.clone(),
            Step::Index(index) => index.to_string(),
            Step::Items => value?.as_array()?.len().checked_sub(1)?.to_string(),
            Step::Extras | Step::Matching(_) => value?.as_object()?.keys().next_back()?.clone(),
        };
        value = value?.pointer(&child_pointer("", &key));
        pointer = child_pointer(&pointer, &key);
    }
    Some(Fault {
        pointer,
        field: Step::dotted(change.route())?,
        value: value.cloned(),
    })
}
