//! The report of `optimize`.

use askama::Template;

use super::evaluation::{fraction, percent};
use super::markdown::{code, prose, row};
use super::output::{self, Format, WithOk, fill};
use super::style::safe;
use crate::base::error::Result;
use crate::base::sentence::{Sentence, named_list, sentence};
use crate::base::text::{counted, listing};
use crate::eval::Score;
use crate::eval::optimize::{DescriptionEdit, Gain, MIN_CASES_FOR_TEST, Optimization, Round};

const LISTED_TARGETS: usize = 5;

#[derive(Template)]
#[template(path = "optimization.md", escape = "none")]
struct OptimizationPage {
    summary: Vec<String>,
    rounds: Vec<String>,
    edits: Vec<String>,
}

pub fn render(optimization: &Optimization, format: Format) -> Result<String> {
    match format {
        Format::Json => output::json(&WithOk {
            ok: true,
            rest: optimization,
        }),
        Format::GithubMarkdown => fill(&page(optimization)),
        _ => Ok(text(optimization)),
    }
}

fn page(optimization: &Optimization) -> OptimizationPage {
    let edit_row =
        |edit: &DescriptionEdit| row([code(&target(edit)), code(&edit.before), code(&edit.after)]);
    OptimizationPage {
        summary: summary(optimization).into_iter().map(prose).collect(),
        rounds: optimization.rounds.iter().map(round).map(prose).collect(),
        edits: optimization.edits.iter().map(edit_row).collect(),
    }
}

fn text(optimization: &Optimization) -> String {
    let mut out = String::new();
    for each in &optimization.rounds {
        out += &(safe(round(each)) + "\n");
    }
    if !optimization.rounds.is_empty() {
        out += "\n";
    }
    for edit in &optimization.edits {
        out += &format!(
            "{}\n  before: {}\n  after:  {}\n",
            safe(target(edit)),
            safe(&edit.before),
            safe(&edit.after)
        );
    }
    if !optimization.edits.is_empty() {
        out += "\n";
    }
    for line in summary(optimization) {
        out += &(safe(line) + "\n");
    }
    out
}

fn target(edit: &DescriptionEdit) -> String {
    match &edit.argument {
        Some(argument) => format!("{}.{argument}", edit.tool),
        None => edit.tool.clone(),
    }
}

fn round(round: &Round) -> Sentence {
    let mut line = sentence!["Round ", round.round, ": "];
    if !round.edits.is_empty() {
        let fate = if round.kept { "kept " } else { "reverted " };
        line.push(sentence![
            fate,
            named_list(round.edits.iter().map(target), LISTED_TARGETS),
            ": "
        ]);
    }
    sentence![line, &round.reason, "."]
}

fn summary(optimization: &Optimization) -> Vec<String> {
    let mut lines = Vec::new();
    if optimization.mock {
        lines.push(
            "Mock run: a lexical chooser stood in for a model, so this says nothing about real ones.".to_owned(),
        );
    }
    let models = listing(&optimization.models, usize::MAX);
    lines.push(format!(
        "Measured on {models}, rewritten by {}.",
        optimization.optimizer_model
    ));
    lines.push(format!("Stopped because {}.", optimization.stopped_because));
    lines.push(format!(
        "Validation split, which chose the edits, {}",
        gain(&optimization.validation)
    ));
    lines.push(match &optimization.test {
        Some(test) => format!("Test split, which no decision used, {}", gain(test)),
        None => format!(
            "No test split: there are too few cases (it takes {MIN_CASES_FOR_TEST}). The validation \
             gain chose the edits, so it overstates them."
        ),
    });
    lines.push(format!(
        "Tokens: from {} to {}.",
        optimization.tokens_before, optimization.tokens_after
    ));
    lines
}

fn gain(gain: &Gain) -> String {
    let shown = |score: &Score| format!("{} ({})", percent(score.pass_rate), fraction(score));
    let mut line = format!(
        "{}: from {} to {}.",
        counted(gain.cases, "case"),
        shown(&gain.before),
        shown(&gain.after)
    );
    if gain.may_be_chance {
        line += &format!(
            " That may be chance: {} did better and {} worse (p = {:.2}).",
            counted(gain.better, "case"),
            gain.worse,
            gain.p_value
        );
    }
    line
}
