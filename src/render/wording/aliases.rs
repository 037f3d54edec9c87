//! The sentences about aliases, and about what is due for removal.

use crate::base::sentence::{Sentence, code, command, joined, named, sentence, shown};
use crate::base::text::{MAX_NAME_CHARS, counted};
use crate::diff::{BrokenAlias, Change, Edit};
use crate::gate::{Entry, Retirement, RetirementCause, Verdict};
use crate::model::alias::Alias;

const LISTED: usize = 5;

pub fn kept(alias: &Alias) -> Sentence {
    let mut effects = Vec::new();
    effects.extend(
        alias
            .to
            .as_ref()
            .map(|to| sentence!["sends its calls to ", named(to)]),
    );
    for each in &alias.arguments {
        effects.push(sentence![
            "passes ",
            named(&each.from.join(".")),
            " on as ",
            named(&each.to.join("."))
        ]);
    }
    for (key, value) in &alias.set {
        effects.push(sentence![
            "sets ",
            named(key),
            " to ",
            shown(value, MAX_NAME_CHARS)
        ]);
    }
    sentence![
        "an alias ",
        joined(effects, LISTED),
        alias.until.map(|day| format!(", until {day}"))
    ]
}

pub fn broken(alias: &Alias, how: BrokenAlias) -> Sentence {
    let old_arguments = alias
        .arguments
        .iter()
        .map(|each| named(&each.from.join(".")));
    let subject = match &alias.to {
        Some(to) => sentence!["its alias to ", named(to)],
        None if alias.arguments.is_empty() => "its alias".into(),
        None => sentence!["its alias for ", joined(old_arguments, LISTED)],
    };
    let promise = alias
        .until
        .map(|day| format!(". It was promised until {day}"));
    match how {
        BrokenAlias::Gone => sentence![subject, " was removed", promise],
        BrokenAlias::LeadsElsewhere => sentence![
            subject,
            " no longer leads old calls to the same place",
            promise
        ],
        BrokenAlias::EndsSooner(day) => {
            sentence![subject, " now ends on ", day.to_string(), promise]
        }
    }
}

/// For the maintainer, before any advice to callers.
pub fn offer(entry: &Entry) -> Option<Sentence> {
    entry.is_aliasable().then(|| {
        sentence![
            "To keep the old name working, run ",
            command("mcp-evolution alias")
        ]
    })
}

/// A row is a claim. `None` for any other change.
pub fn confirmation(change: &Change, verdict: &Verdict) -> Option<&'static str> {
    let Edit::Aliased { alias, .. } = &change.edit else {
        return None;
    };
    Some(if verdict.has_confirmed(alias) {
        "A call confirmed it"
    } else {
        "No call confirmed it"
    })
}

pub fn retirement(retirement: &Retirement) -> Sentence {
    let Retirement {
        item,
        arguments,
        cause,
        calls,
        files,
        ..
    } = retirement;
    let mut subject = named(&item.name);
    if !arguments.is_empty() {
        subject = sentence![
            joined(arguments.iter().map(|path| named(&path.join("."))), LISTED),
            " of ",
            subject
        ];
    }
    let mut text = match cause {
        RetirementCause::Deprecated => sentence![subject, " is now deprecated."],
        RetirementCause::SunsetDue(day) => sentence![
            "The sunset of ",
            subject,
            " is due since ",
            day.to_string(),
            "."
        ],
        RetirementCause::AliasDue(day) => sentence![
            "The alias for ",
            subject,
            " is due for removal since ",
            day.to_string(),
            "."
        ],
    };
    match calls.as_ref().map(|calls| (calls.count, &calls.first)) {
        Some((count, Some(first))) => text.push(sentence![
            " It is still used by ",
            counted(count, "recorded call"),
            ", the first at ",
            code(first.to_string()),
            "."
        ]),
        Some((_, None)) => text.push(" No recorded call uses it."),
        None => {}
    }
    if !files.is_empty() {
        text.push(sentence![
            " It is still named in ",
            joined(files.iter().map(|place| code(place.to_string())), LISTED),
            "."
        ]);
    }
    text
}
