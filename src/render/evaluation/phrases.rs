//! Scores and trials in a few words.

use crate::base::text::{brief, clip, counted};
use crate::eval::{Score, Trial};
use crate::render::markdown::{code, prose};
use crate::render::style::{NAME_CHARS, safe};

const LISTED_CALLS: usize = 8;
const ARGUMENT_CHARS: usize = 200;

pub fn percent(rate: Option<f64>) -> String {
    rate.map_or("-".into(), |rate| format!("{:.0}%", rate * 100.0))
}

pub fn fraction(score: &Score) -> String {
    format!("{}/{}", score.passed, score.scored())
}

pub fn trial_as_markdown(trial: &Trial) -> String {
    let reason = prose(trial.reason.clone().capitalized());
    match calls(trial) {
        Some(calls) => format!("{reason}<br>{}", code(&calls)),
        None => reason,
    }
}

pub fn trial_as_text(trial: &Trial) -> String {
    let reason = safe(&trial.reason);
    match calls(trial) {
        Some(calls) => format!("{reason}\n      call: {}", safe(calls)),
        None => reason,
    }
}

/// The calls of the turn that decided the trial.
fn calls(trial: &Trial) -> Option<String> {
    let calls = &trial.calls[trial.earlier_calls..];
    if calls.is_empty() {
        return None;
    }
    let mut shown = Vec::new();
    for call in calls.iter().take(LISTED_CALLS) {
        shown.push(format!(
            "{}({})",
            clip(&call.name, NAME_CHARS),
            brief(&call.arguments, ARGUMENT_CHARS)
        ));
    }
    if calls.len() > LISTED_CALLS {
        shown.push("…".into());
    }
    let mut text = shown.join(" → ");
    if let Some(optimal) = trial.optimal_steps {
        text += &format!(
            " ({}, and {optimal} would do)",
            counted(trial.calls.len(), "call")
        );
    }
    Some(text)
}
