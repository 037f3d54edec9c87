//! What to do about a break, and whom a caution hits.

use super::fields::LISTED_VALUES;
use super::phrases::{self, About};
use super::shape::requirement;
use super::{aliases, checks};
use crate::base::sentence::{Sentence, named, sentence};
use crate::diff::{Change, Edit};
use crate::gate::Entry;
use crate::model::definition::{Audience, Hint};
use crate::model::item::Kind;
use crate::model::topic::CautionKind;
use crate::schema::{Difference, Effect, Flow, Limit, Proof, SchemaEdit, Step, Written};

/// Whether the advice is for the reviewer, rather than for callers.
pub fn needs_review(change: &Change) -> bool {
    matches!(change.effect, Effect::Breaking(Proof::Unproven(_)))
        || change.short_notice.is_some()
        || change.is_unreadable_baseline()
}

/// Whether a deprecation could have prepared callers for it.
pub fn is_unannounced(entry: &Entry) -> bool {
    let change = &entry.change;
    change.is_departure() && change.deprecation.before.is_none() && !entry.is_vendors()
}

/// The advice, and for a removal also the gentler way. It stands alone in JSON and in alerts.
pub fn migration(entry: &Entry) -> Option<Sentence> {
    let mut advice = advice(entry, About::One)?;
    if let Some(offer) = aliases::offer(entry) {
        advice = sentence![offer, ". Otherwise, for callers: ", advice];
    }
    if is_unannounced(entry) && entry.change.renamed_to().is_none() {
        advice.push(". Maintainers can deprecate it first, and remove it in a later release");
    }
    Some(advice)
}

pub fn advice(entry: &Entry, about: About) -> Option<Sentence> {
    let change = &entry.change;
    if !change.is_breaking() && !change.is_caution() {
        return None;
    }
    if let Some(behaviour) = change.behaviour() {
        return Some(super::behaviour::advice(&behaviour.deviation).into());
    }
    if let Edit::CheckDropped(check) = &change.edit {
        return Some(checks::advice(check));
    }
    if entry.is_vendors()
        && let Some(advice) = for_consumer(change)
    {
        return Some(advice.into());
    }
    if change.short_notice.is_some() && matches!(change.edit, Edit::Aliased { .. }) {
        return Some("Give the row a later until".into());
    }
    if change.short_notice.is_some() {
        return Some("Announce a later sunset, as a date in the notice".into());
    }
    if change.is_unreadable_baseline() {
        return Some("Review the tools by hand".into());
    }
    if needs_review(change) {
        return Some("Review it by hand, then acknowledge it or simplify the definition".into());
    }
    let is_tool = change.item.kind == Kind::Tool;
    let verb = if is_tool { "Call " } else { "Ask for " };
    Some(match &change.edit {
        Edit::Schema(flow, difference) => for_field(change, *flow, difference, about),
        Edit::Removed {
            successor: Some(successor),
        } => sentence![verb, named(successor), " instead"],
        Edit::Removed { .. } if is_tool => {
            "Stop calling it, and drop it from allow-lists and prompts".into()
        }
        Edit::Removed { .. } => "Stop asking for it".into(),
        Edit::Start(_) if change.is_caution() => {
            "If the server needs this, every user's configuration breaks. Give it a default".into()
        }
        Edit::Start(_) => "Change how your client starts the server".into(),
        Edit::Renamed { to } => {
            sentence![verb, named(to), " instead of ", named(&change.item.name)]
        }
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
        Edit::TaskSupport(support) if support.after == "required" => "Call it as a task".into(),
        Edit::TaskSupport(_) => "Call it directly, not as a task".into(),
        Edit::Visibility {
            audience: Audience::Model,
            ..
        } => "Drop it from prompts and skills, since hosts hide it".into(),
        Edit::Visibility { .. } => "Stop calling it from the app, since hosts refuse that".into(),
        Edit::MimeType(types) => match &types.after {
            Some(now) => sentence!["Read its content as ", named(now)],
            None => "Check the type of each answer".into(),
        },
        Edit::Template { to } => sentence!["Build URIs from ", named(to)],
        Edit::Capability { .. } => "Stop relying on it".into(),
        Edit::UiAddress(_) => {
            "Open conversations still load the old address. Keep serving and listing it".into()
        }
        Edit::Wiped { .. } => {
            "Every model loses that guidance. Check that the schema library and the SDK still fit"
                .into()
        }
        Edit::RejectedCall(_) => "Check what that caller sends against the new schema".into(),
        Edit::ResultShape(_) => "Check the programs and prompts that read it".into(),
        Edit::Restored { .. } => {
            "Nothing in them was compared. Check them against the last release that had them".into()
        }
        Edit::AliasRemoved { alias, .. } => match &alias.to {
            Some(to) => sentence!["List the tools again, and call ", named(to)],
            None => "List the tools again, and send the arguments that they name".into(),
        },
        Edit::Added
        | Edit::Aliased { .. }
        | Edit::CheckDropped(_)
        | Edit::Rehearsed(_)
        | Edit::FirstSchema
        | Edit::Deprecation
        | Edit::Prose(_)
        | Edit::Opaque { .. }
        | Edit::BaselineUnreadable(_) => return None,
    })
}

/// In place of the advice that only a server's maintainers could follow.
fn for_consumer(change: &Change) -> Option<&'static str> {
    if change.short_notice.is_some() {
        return Some("Stop using it before the vendor removes it");
    }
    if needs_review(change) {
        return Some("Review it by hand, then acknowledge it or keep the old version");
    }
    match change.edit {
        Edit::UiAddress(_) => Some("Open conversations still load the old address. Start new ones"),
        Edit::Wiped { .. } => {
            Some("Every model loses that guidance. Keep the old version, and tell the vendor")
        }
        _ => None,
    }
}

fn for_field(change: &Change, flow: Flow, difference: &Difference, about: About) -> Sentence {
    let old = phrases::place(&difference.route, flow, about);
    // By the name that callers must use from now on.
    let subject = phrases::place(&difference.new_route, flow, about);
    let (verb, stop) = match flow {
        Flow::Input => ("Send ", "Stop sending "),
        Flow::Output => ("Read ", "Stop reading "),
    };
    match &difference.edit {
        SchemaEdit::FieldRenamed { to } => {
            let mut route = difference.new_route.clone();
            route.pop();
            route.push(Step::Property(to.clone()));
            sentence![
                verb,
                named(&Step::dotted(&route).unwrap_or_default()),
                " instead of ",
                old
            ]
        }
        SchemaEdit::FieldRemoved => {
            let notice = change.deprecation.before.as_ref();
            match notice.and_then(|notice| notice.successor.as_deref()) {
                Some(successor) => sentence![verb, named(successor), " instead of ", old],
                None => sentence![stop, subject],
            }
        }
        SchemaEdit::Caution(CautionKind::ClosedResult) => {
            "Clients that still hold the old tool list reject such results until they reconnect"
                .into()
        }
        SchemaEdit::Caution(CautionKind::RequiredDefault) => {
            "Clients that validate calls can no longer leave it out".into()
        }
        SchemaEdit::AddedAsRequired => "Clients that validate calls must send it".into(),
        SchemaEdit::Caution(_) => "Holders of ids without a valid version digit are refused".into(),
        SchemaEdit::Default => "Callers that leave it out now get the opposite".into(),
        _ if flow == Flow::Input => for_argument(difference, &subject).unwrap_or_else(|| {
            sentence![
                "Check what you send as ",
                subject,
                " against the new schema"
            ]
        }),
        edit => for_result_field(edit, &subject),
    }
}

fn for_argument(difference: &Difference, subject: &Sentence) -> Option<Sentence> {
    match &difference.edit {
        SchemaEdit::FieldAdded { required: true } | SchemaEdit::Required { .. } => {
            Some(sentence!["Always send ", subject])
        }
        SchemaEdit::Types(kinds) if kinds.after.is_empty() => {
            Some(sentence!["Stop sending ", subject])
        }
        SchemaEdit::Types(kinds) => {
            Some(sentence!["Send ", subject, format!(" as {}", kinds.after)])
        }
        SchemaEdit::VariantRemoved { .. } => {
            Some(sentence!["Send ", subject, " in a form that it still has"])
        }
        SchemaEdit::Overlap => Some(sentence![
            "Send a value of ",
            subject,
            " that fits exactly one branch"
        ]),
        SchemaEdit::Values { .. } => for_limit(Limit::Enum, difference.written.after.as_ref()?),
        SchemaEdit::Limit(limit) => for_limit(*limit, difference.written.after.as_ref()?),
        _ => None,
    }
}

fn for_result_field(edit: &SchemaEdit, subject: &Sentence) -> Sentence {
    match edit {
        SchemaEdit::Required { .. } => sentence!["Handle results without ", subject],
        SchemaEdit::Types(kinds) => sentence![format!("Expect {} in ", kinds.after), subject],
        SchemaEdit::Values { added, .. } => sentence![
            "Handle ",
            phrases::values(added, LISTED_VALUES),
            " in ",
            subject
        ],
        SchemaEdit::VariantAdded { .. } => sentence!["Handle the new form of ", subject],
        _ => sentence!["Accept the wider range of values in ", subject],
    }
}

fn for_limit(limit: Limit, written: &Written) -> Option<Sentence> {
    let now = phrases::written(written);
    Some(match (limit, written) {
        (
            Limit::Minimum,
            Written::Bound {
                value,
                exclusive: true,
            },
        ) => format!("Send more than {value}").into(),
        (
            Limit::Maximum,
            Written::Bound {
                value,
                exclusive: true,
            },
        ) => format!("Send less than {value}").into(),
        (Limit::Enum, Written::List(values)) if values.len() == 1 => sentence!["Send ", now],
        (Limit::Enum, Written::List(values)) if values.len() > 1 => sentence!["Send one of ", now],
        (Limit::Minimum, _) => sentence!["Send ", now, " or more"],
        (Limit::Maximum, _) => sentence!["Send ", now, " or less"],
        (Limit::MultipleOf, _) => sentence!["Send a multiple of ", now],
        (Limit::MinLength, _) => sentence!["Send text of length ", now, " or more"],
        (Limit::MaxLength, _) => sentence!["Send text of length ", now, " or less"],
        (Limit::Pattern, _) => "Send text that matches the new pattern".into(),
        (Limit::Format, _) => sentence!["Send a valid ", now],
        (Limit::MinItems, _) => sentence!["Send ", now, " or more items"],
        (Limit::MaxItems, _) => sentence!["Send ", now, " or fewer items"],
        (Limit::UniqueItems, _) => "Remove duplicates before sending".into(),
        (Limit::MinProperties, _) => sentence!["Send ", now, " or more keys"],
        (Limit::MaxProperties, _) => sentence!["Send ", now, " or fewer keys"],
        (Limit::AdditionalProperties, Written::Value(schema)) if *schema == false => {
            "Send only declared keys".into()
        }
        (Limit::AdditionalProperties, Written::Value(schema)) => {
            sentence!["Send each value as ", requirement(schema)?]
        }
        _ => return None,
    })
}
