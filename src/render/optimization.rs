//! The report of `optimize`.

use askama::Template;

use super::evaluation::{fraction, percent};
use super::markdown::{code, prose, row};
use super::output::{self, Format, WithOk, fill};
use super::style::safe;
use crate::base::error::Result;
use crate::base::text::{counted, listing, quoted};
use crate::eval::optimize::{DescriptionEdit, Gain, MIN_CASES_FOR_TEST, Optimization, Round};

#[derive(Template)]
#[template(path = "optimization.md", escape = "none")]
struct Page {
    summary: Vec<String>,
    rounds: Vec<String>,
    edits: Vec<String>,
}

fn target(edit: &DescriptionEdit) -> String {
    edit.argument.as_ref().map_or_else(
        || edit.tool.clone(),
        |argument| format!("{}.{argument}", edit.tool),
    )
}

pub fn round(round: &Round) -> String {
    let targets = listing(round.edits.iter().map(|edit| quoted(&target(edit))), 5);
    let fate = if round.kept { "kept" } else { "reverted" };
    let action = if targets.is_empty() {
        String::new()
    } else {
        format!("{fate} {targets}: ")
    };
    format!("Round {}: {action}{}.", round.round, round.reason)
}

fn summary(optimization: &Optimization) -> Vec<String> {
    let gain = |it: &Gain| {
        let [before, after] = [&it.before, &it.after]
            .map(|score| format!("{} ({})", percent(score.pass_rate), fraction(score)));
        format!("{}: from {before} to {after}.", counted(it.cases, "case"))
    };
    let too_few = format!(
        "No test split: there are too few cases (it takes {MIN_CASES_FOR_TEST}). The validation gain chose the edits, so it overstates them."
    );
    let mock = optimization
        .mock
        .then(|| "Mock run: a lexical chooser stood in for a model, so this says nothing about real ones.".to_owned());
    let lines = [
        format!(
            "Measured on {}, rewritten by {}.",
            listing(&optimization.models, 9),
            optimization.optimizer_model
        ),
        format!("Stopped because {}.", optimization.stopped_because),
        format!(
            "Validation split, which chose the edits, {}",
            gain(&optimization.validation)
        ),
        optimization.test.as_ref().map_or(too_few, |test| {
            format!("Test split, which no decision used, {}", gain(test))
        }),
        format!(
            "Tokens: from {} to {}.",
            optimization.tokens_before, optimization.tokens_after
        ),
    ];
    mock.into_iter().chain(lines).collect()
}

pub fn render(optimization: &Optimization, format: Format) -> Result<String> {
    let (rounds, summary) = (optimization.rounds.iter().map(round), summary(optimization));
    match format {
        Format::Json => output::json(&WithOk {
            ok: true,
            rest: optimization,
        }),
        Format::GithubMarkdown => fill(&Page {
            summary: summary.iter().map(|line| prose(line)).collect(),
            rounds: rounds.map(|line| prose(&line)).collect(),
            edits: optimization
                .edits
                .iter()
                .map(|it| row([code(&target(it)), code(&it.before), code(&it.after)]))
                .collect(),
        }),
        _ => {
            let lines = |lines: Vec<String>| {
                lines
                    .iter()
                    .map(|line| safe(line) + "\n")
                    .collect::<String>()
            };
            let edit = |it: &DescriptionEdit| {
                format!(
                    "{}\n  before: {}\n  after:  {}\n",
                    safe(&target(it)),
                    safe(&it.before),
                    safe(&it.after)
                )
            };
            let parts = [
                lines(rounds.collect()),
                optimization.edits.iter().map(edit).collect(),
                lines(summary),
            ];
            Ok(parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("\n"))
        }
    }
}
