//! Deprecate, then remove: what `deprecation-days` asks of a deprecation, and what it excuses.

use jiff::Span;
use jiff::civil::Date;

use crate::base::error::Error;
use crate::base::text::quoted;
use crate::diff::{Change, Edit, ShortNotice};
use crate::gate::facts::entry::Excuse;
use crate::model::deprecation::Deprecation;
use crate::model::deprecation::sunset::Sunset;
use crate::model::topic::{Category, Topic};
use crate::schema::{Effect, Proof};

/// The error for a new sunset that is not a date.
pub fn unreadable(change: &Change) -> Option<Error> {
    let Sunset::Unreadable(text) = &change.deprecation.after.as_ref()?.sunset else {
        return None;
    };
    let cause = format!(
        "has the sunset {}, which is not a date. Write it as YYYY-MM-DD.",
        quoted(text)
    );
    Some(change.location()?.error(cause))
}

/// Whether it announces a removal, or is one that was announced.
pub fn relies_on_notice(change: &Change) -> bool {
    if change.is_departure() {
        return change.deprecation.before.is_some();
    }
    change.topic() == Topic::Category(Category::Deprecated) && change.deprecation.after.is_some()
}

/// Makes a break of a deprecation that gives callers too little time.
pub fn require_notice(change: &mut Change, days: u16, today: Date) {
    if let Edit::Aliased {
        alias,
        was_dated: false,
    } = &change.edit
        && alias.until.is_some()
    {
        change.short_notice = short_notice(None, alias.until, days, today);
    } else if change.topic() == Topic::Category(Category::Deprecated)
        && let Some(deprecation) = &change.deprecation.after
    {
        let earlier = change.deprecation.before.as_ref();
        let announced = earlier.and_then(Deprecation::date);
        change.short_notice = short_notice(announced, deprecation.date(), days, today);
    }
    if change.short_notice.is_some() {
        change.effect = Effect::Breaking(Proof::Rule);
    }
}

/// `announced` is the sunset at the base.
pub fn short_notice(
    announced: Option<Date>,
    sunset: Option<Date>,
    days: u16,
    today: Date,
) -> Option<ShortNotice> {
    let earliest = today.saturating_add(Span::new().days(days));
    match (announced, sunset) {
        (Some(announced), Some(sunset)) if sunset < announced => Some(ShortNotice::BroughtForward),
        (Some(_), Some(_)) => None,
        // With no days of notice, a deprecation without a date may be removed at once.
        (Some(announced), None) if days == 0 && announced > today => {
            Some(ShortNotice::BroughtForward)
        }
        _ if days == 0 => None,
        (_, Some(sunset)) if sunset >= earliest => None,
        _ => Some(ShortNotice::TooSoon { earliest }),
    }
}

/// Why a removal may pass, if it was announced and its time has come.
pub fn excuse(change: &Change, days: u16, today: Date) -> Option<Excuse> {
    // A template that is rewritten gives up its old URIs, as one that is removed does.
    if !change.is_departure() && !matches!(change.edit, Edit::Template { .. }) {
        return None;
    }
    match change.deprecation.before.as_ref()?.sunset {
        Sunset::On(sunset) if sunset <= today => Some(Excuse::SunsetPassed(sunset)),
        Sunset::Unstated if days == 0 => Some(Excuse::Deprecated),
        // Any of its dates may have been meant as the sunset.
        Sunset::Unclear(latest) if days == 0 && latest <= today => Some(Excuse::Deprecated),
        Sunset::On(_) | Sunset::Unstated | Sunset::Unclear(_) | Sunset::Unreadable(_) => None,
    }
}

/// A row may go from the day of its `until`, whatever the configuration says of deprecations.
pub fn alias_excuse(change: &Change, today: Date) -> Option<Excuse> {
    match &change.edit {
        Edit::AliasRemoved { alias, .. } => alias
            .until
            .filter(|until| *until <= today)
            .map(Excuse::SunsetPassed),
        _ => None,
    }
}
