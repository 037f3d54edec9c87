//! The sentence that says what a change is.

use serde_json::Value;

use super::aliases;
use super::fields::FieldWording;
use super::phrases::{self, About, Number};
use crate::base::before_after::BeforeAfter;
use crate::base::sentence::{Sentence, joined, named, sentence, shown};
use crate::base::text::{MAX_NAME_CHARS, counted};
use crate::diff::{Change, Edit, EditedValue, Lost, ShortNotice, StartChange};
use crate::gate::Excuse;
use crate::model::definition::{Audience, Hint};
use crate::schema::{Effect, Proof};

/// These keys read as words, and need no quotes.
const PLAIN_KEYS: [&str; 5] = ["description", "title", "icons", "instructions", "name"];
const LISTED_KEYS: usize = 4;

/// The edit, and any doubt about it.
pub fn description(change: &Change, about: About) -> Sentence {
    let mut description = edit(change, about);
    if let Effect::Breaking(Proof::Unproven(doubt)) = &change.effect {
        description.push(format!(". Compatibility is unproven: {doubt}"));
    }
    description
}

/// The edit alone.
pub fn edit(change: &Change, about: About) -> Sentence {
    sentence![
        bare_edit(change, about).capitalized(),
        about_sdks(change),
        about_notice(change)
    ]
}

fn bare_edit(change: &Change, about: About) -> Sentence {
    let article = if about == About::EachItem {
        "each"
    } else {
        "the"
    };
    let item = &Sentence::from(format!("{article} {}", change.item.kind.noun()));
    match &change.edit {
        Edit::Schema(flow, difference) => {
            FieldWording::new(change, *flow, difference, about).sentence()
        }
        Edit::Added => sentence![item, " was added"],
        Edit::Removed { successor: None } => sentence![item, " was removed"],
        Edit::Removed {
            successor: Some(successor),
        } if change.is_breaking() => {
            sentence![
                item,
                " was removed, and ",
                named(successor),
                " takes over its job"
            ]
        }
        Edit::Removed {
            successor: Some(successor),
        } => {
            sentence![
                item,
                " is no longer listed, and ",
                named(successor),
                " still serves it"
            ]
        }
        Edit::Renamed { to } => sentence![item, " was renamed to ", named(to)],
        Edit::FirstSchema => sentence![
            item,
            "'s input schema is recorded for the first time, so it was not compared"
        ],
        Edit::Restored { count } => sentence![
            "the input schema of ",
            counted(*count, "tool"),
            " is back, where the base had nothing but ",
            named("$schema")
        ],
        Edit::Aliased { alias, .. } => aliases::kept(alias),
        Edit::AliasRemoved { alias, how } => aliases::broken(alias, *how),
        Edit::ResultShape(loss) => sentence!["the result ", loss.predicate()],
        Edit::Rehearsed(behaviour) => super::behaviour::deviation(&behaviour.deviation),
        Edit::Start(StartChange::NowRequired(label)) => {
            sentence!["its listing now requires ", named(label)]
        }
        Edit::Start(StartChange::WayLost(way)) => {
            sentence!["its listing no longer offers ", named(way)]
        }
        Edit::Start(StartChange::NewWords(words)) => {
            sentence!["its command now also has ", named(&words.join(" "))]
        }
        Edit::Start(StartChange::NewVariable(name)) => {
            sentence!["its entry now also sets ", named(name)]
        }
        Edit::CheckDropped(check) => super::checks::dropped(check),
        Edit::OutputSchema { now: true } => "an output schema was added".into(),
        Edit::OutputSchema { now: false } => "the output schema was removed".into(),
        Edit::Hint { hint, now } => sentence![
            item,
            " is ",
            now_or_no_longer(*now),
            " marked as ",
            quality(*hint)
        ],
        Edit::TaskSupport(support) => {
            sentence![
                "task support changed from ",
                named(&support.before),
                " to ",
                named(&support.after)
            ]
        }
        Edit::Visibility {
            audience: Audience::Model,
            now,
        } => {
            sentence![
                item,
                " is ",
                now_or_no_longer(*now),
                " visible to the model"
            ]
        }
        Edit::Visibility {
            audience: Audience::App,
            now,
        } => {
            sentence![
                item,
                " can ",
                now_or_no_longer(*now),
                " be called by its app"
            ]
        }
        Edit::Deprecation => phrases::deprecation(item, &change.deprecation),
        Edit::Prose(edited) => sentence![item, "'s ", prose(edited)],
        Edit::Opaque { key } => sentence![item, "'s ", named(key), " changed"],
        Edit::MimeType(types) => mime_type(item, types),
        Edit::Template { to } => sentence![
            "the template became ",
            named(to),
            effect_on_uris(&change.effect)
        ],
        Edit::Capability { keys, now } => {
            sentence![
                "the server ",
                now_or_no_longer(*now),
                " declares the capability ",
                named(&keys.join("."))
            ]
        }
        Edit::UiAddress(addresses) => ui_address(addresses),
        Edit::Wiped { what, count, of } => {
            let what = match what {
                Lost::Types => "types",
                Lost::Descriptions => "descriptions",
            };
            format!("{count} of {of} arguments lost their {what}").into()
        }
        Edit::RejectedCall(place) => {
            format!("the recorded call at {place} was accepted, and is now rejected").into()
        }
        Edit::BaselineUnreadable(error) => sentence![
            "the snapshot at the base cannot be read, so nothing was compared: ",
            error.to_string().trim_end_matches('.')
        ],
    }
}

fn now_or_no_longer(now: bool) -> &'static str {
    if now { "now" } else { "no longer" }
}

fn quality(hint: Hint) -> &'static str {
    match hint {
        Hint::ReadOnly => "read-only",
        Hint::Destructive => "destructive",
        Hint::Idempotent => "idempotent",
        Hint::OpenWorld => "open-world",
    }
}

fn prose(edited: &[EditedValue]) -> Sentence {
    let label = |each: &EditedValue| match each.keys.join(".") {
        plain if PLAIN_KEYS.contains(&plain.as_str()) => Sentence::from(plain),
        other => named(&other),
    };
    let verb = match edited {
        [only] if only.keys == ["icons"] || only.keys == ["instructions"] => {
            phrases::came_or_went(&only.value, Number::Plural)
        }
        [only] => phrases::came_or_went(&only.value, Number::Singular),
        _ => "changed",
    };
    sentence![joined(edited.iter().map(label), LISTED_KEYS), " ", verb]
}

fn mime_type(item: &Sentence, types: &BeforeAfter<Option<String>>) -> Sentence {
    let types = types.as_ref().map(|side| side.as_deref().map(named));
    match (types.before, types.after) {
        (Some(before), Some(after)) => {
            sentence!["the MIME type changed from ", before, " to ", after]
        }
        (None, after) => sentence![item, " now has the MIME type ", after],
        (before, None) => sentence![item, " no longer has the MIME type ", before],
    }
}

fn effect_on_uris(effect: &Effect) -> &'static str {
    match effect {
        Effect::Cosmetic => ", which matches the same URIs",
        Effect::Compatible => ", and all its URIs are still served",
        Effect::Breaking(Proof::Witness(_)) => ", which no longer matches all its URIs",
        Effect::Breaking(Proof::Rule) => ", in which variables changed places",
        Effect::Breaking(Proof::Unproven(_)) | Effect::Caution(_) => "",
    }
}

fn ui_address(addresses: &BeforeAfter<Option<Value>>) -> Sentence {
    let addresses = addresses
        .as_ref()
        .map(|side| side.as_ref().map(|address| shown(address, MAX_NAME_CHARS)));
    let fate = match addresses.after {
        Some(after) => sentence!["moved to ", after],
        None => "is gone".into(),
    };
    sentence![
        "the tool's interface ",
        fate,
        ", and ",
        addresses.before,
        " is not among the resources"
    ]
}

/// A second sentence, about the notice that callers got.
fn about_notice(change: &Change) -> Option<String> {
    match change.short_notice {
        Some(ShortNotice::TooSoon { earliest }) => Some(format!(
            ". The policy needs a sunset on {earliest} or later"
        )),
        Some(ShortNotice::BroughtForward) => {
            Some(". That gives callers less time than was announced".into())
        }
        None if change.is_departure() => match change.deprecation.before.as_ref()?.date() {
            Some(sunset) => Some(format!(". It was deprecated, with its sunset on {sunset}")),
            None => Some(". It was deprecated".into()),
        },
        None => None,
    }
}

pub fn excuse(excuse: Excuse) -> String {
    match excuse {
        Excuse::Unstable => "It is marked as unstable".to_owned(),
        Excuse::Tolerated => "The configuration lets this category pass".to_owned(),
        Excuse::SunsetPassed(date) => format!("Its sunset was on {date}"),
        Excuse::Deprecated => "It was deprecated first".to_owned(),
        Excuse::PassedEarlier => "It met the policy when it was merged".to_owned(),
        Excuse::Successor => "It succeeds an argument whose removal was announced".to_owned(),
        Excuse::LastItemGone => "It went with its last item, whose removal is allowed".to_owned(),
    }
}

fn about_sdks(change: &Change) -> Option<Sentence> {
    if change.lost_under.is_empty() {
        return None;
    }
    let sdks = joined(change.lost_under.iter().map(|sdk| sdk.name()), usize::MAX);
    Some(match change.edit {
        Edit::Template { .. } => sentence![" under ", sdks],
        _ => sentence![", and no template matches it under ", sdks],
    })
}
