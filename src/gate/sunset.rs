//! Deprecate, then remove: what `deprecation-days` asks of a deprecation, and what it excuses.

use jiff::Span;
use jiff::civil::Date;

use crate::base::error::Result;
use crate::base::text::quoted;
use crate::diff::{Change, Notice};
use crate::model::topic::{Category, Topic};
use crate::schema::{Effect, Proof};

/// What is wrong with a new sunset that is not a date.
pub fn unreadable(change: &Change) -> Result<()> {
    let Some(Err(text)) = change.deprecations[1]
        .as_ref()
        .and_then(|it| it.sunset.as_ref())
    else {
        return Ok(());
    };
    let cause = format!(
        "has the sunset {}, which is not a date. Write it as YYYY-MM-DD.",
        quoted(text)
    );
    change
        .location()
        .map_or(Ok(()), |place| Err(place.error(cause)))
}

/// Makes a break of a deprecation that gives callers too little time.
pub fn hold_to_notice(change: &mut Change, days: u16, today: Date) {
    let (Topic::Category(Category::Deprecated), [old, Some(new)]) =
        (change.topic(), &change.deprecations)
    else {
        return;
    };
    let earliest = today.saturating_add(Span::new().days(days));
    change.notice = match (old.as_ref().and_then(|it| it.date()), new.date()) {
        (Some(before), Some(now)) => (now < before).then_some(Notice::BroughtForward),
        // With no days of notice, a deprecation without a date may be removed at once.
        (Some(before), None) if days == 0 => (before > today).then_some(Notice::BroughtForward),
        (_, now) => (days > 0 && now.is_none_or(|now| now < earliest))
            .then_some(Notice::TooShort { earliest }),
    };
    if change.notice.is_some() {
        change.effect = Effect::Breaking(Proof::Rule);
    }
}

/// The sunset that lets a removal pass, if one does. The inner `None` is a deprecation that needed no date.
pub fn passed(change: &Change, days: u16, today: Date) -> Option<Option<Date>> {
    match &change.deprecations[0]
        .as_ref()
        .filter(|_| change.is_departure())?
        .sunset
    {
        Some(Ok(sunset)) => (*sunset <= today).then_some(Some(*sunset)),
        Some(Err(_)) => None,
        None => (days == 0).then_some(None),
    }
}
