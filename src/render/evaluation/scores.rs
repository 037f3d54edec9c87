//! The report of a run of the cases.

use askama::Template;

use super::phrases::{fraction, percent, trial_as_markdown, trial_as_text};
use super::review::{ReviewRows, review_rows, review_text};
use super::table;
use crate::base::error::Result;
use crate::base::ordered::grouped;
use crate::base::text::counted;
use crate::eval::providers::Usage;
use crate::eval::{Evaluation, Grade, Review, Score, Trial};
use crate::render::markdown::{code, row};
use crate::render::output::{self, Format, fill};
use crate::render::style::{Style, Tone, safe};

#[derive(Template)]
#[template(path = "evaluation.md", escape = "none")]
struct EvaluationPage {
    heading: String,
    scores: Vec<String>,
    baseline: Option<ReviewRows>,
    confusions: Vec<String>,
    failures: Vec<String>,
    steps: Vec<String>,
    usage: String,
}

pub fn render(evaluation: &Evaluation, format: Format, style: Style) -> Result<String> {
    match format {
        Format::Json => output::json(evaluation),
        Format::GithubMarkdown => fill(&page(evaluation)),
        _ => Ok(text(evaluation, style)),
    }
}

fn page(evaluation: &Evaluation) -> EvaluationPage {
    let outcome = if evaluation.ok {
        "✅ Evaluation passed"
    } else {
        "❌ Evaluation failed"
    };
    let mut failure_rows = Vec::new();
    for (trial, times) in failures(evaluation) {
        failure_rows.push(row([
            code(&trial.case),
            code(&trial.model),
            times.to_string(),
            trial_as_markdown(trial),
        ]));
    }
    EvaluationPage {
        heading: format!("{outcome}: {}", reason(evaluation)),
        scores: table::markdown(score_rows(evaluation), 2),
        baseline: evaluation.baseline.as_ref().map(review_rows),
        confusions: table::markdown(confusion_rows(evaluation), 3),
        failures: failure_rows,
        steps: table::markdown(step_rows(evaluation), 2),
        usage: usage(evaluation),
    }
}

fn text(evaluation: &Evaluation, style: Style) -> String {
    let mut out = failed_trials(evaluation, style);
    if style.verbose {
        out += &other_trials(evaluation, style);
    }
    if !out.is_empty() {
        out += "\n";
    }
    out += &table::text(
        ["Case", "Model", "Calls made", "Optimal"],
        step_rows(evaluation),
    );
    out += &table::text(
        ["Model", "Expected", "Called instead", "Times"],
        confusion_rows(evaluation),
    );
    let header = [
        "Model",
        "Layer",
        "Passed",
        "Rate",
        "95% interval",
        "Not judged",
        "Errors",
    ];
    out += &table::text(header, score_rows(evaluation));
    if let Some(review) = &evaluation.baseline {
        out += &(review_text(review, style) + "\n");
    }
    out + &format!(
        "{}\n{}: {}.\n",
        usage(evaluation),
        style.verdict(evaluation.ok),
        reason(evaluation)
    )
}

fn failed_trials(evaluation: &Evaluation, style: Style) -> String {
    let mut out = String::new();
    for (trial, times) in failures(evaluation) {
        out += &match trial.outcome {
            Grade::Error => style.paint(Tone::Caution, "error"),
            _ => style.paint(Tone::Bad, "failed"),
        };
        out += &format!(" {} ({:?}", safe(&trial.case), trial.criticality);
        if times > 1 {
            out += &format!(", {times} times");
        }
        out += ")";
        if evaluation.models.len() > 1 {
            out += &format!(" on {}", safe(&trial.model));
        }
        out += &format!(": {}\n", trial_as_text(trial));
    }
    out
}

fn other_trials(evaluation: &Evaluation, style: Style) -> String {
    let mut out = String::new();
    for trial in &evaluation.results {
        let label = match trial.outcome {
            Grade::Passed => style.paint(Tone::Good, "passed"),
            Grade::NotJudged => "not judged".into(),
            Grade::Failed | Grade::Error => continue,
        };
        out += &format!(
            "{label} {} on {}: {}\n",
            safe(&trial.case),
            safe(&trial.model),
            trial_as_text(trial)
        );
    }
    out
}

/// One trial for each way in which a case went wrong, with how often it did.
fn failures(evaluation: &Evaluation) -> impl Iterator<Item = (&Trial, usize)> {
    let wrong = evaluation
        .results
        .iter()
        .filter(|trial| matches!(trial.outcome, Grade::Failed | Grade::Error));
    let alike = grouped(wrong, |trial| (&trial.model, &trial.case, &trial.reason));
    alike.into_values().map(|trials| (trials[0], trials.len()))
}

fn score_rows(evaluation: &Evaluation) -> Vec<[String; 7]> {
    let mut rows = Vec::new();
    for model in &evaluation.models {
        for (layer, score) in &model.layers {
            rows.push(score_row(&model.model, layer, score));
        }
        rows.push(score_row(&model.model, "all", &model.total));
    }
    rows
}

fn score_row(model: &str, layer: &str, score: &Score) -> [String; 7] {
    let interval = match score.confidence_interval {
        Some([low, high]) => format!("{} to {}", percent(Some(low)), percent(Some(high))),
        None => "-".into(),
    };
    [
        model.into(),
        layer.into(),
        fraction(score),
        percent(score.pass_rate),
        interval,
        score.not_judged.to_string(),
        score.errors.to_string(),
    ]
}

/// The cases that say how many calls they need, beside how many were made.
fn step_rows(evaluation: &Evaluation) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for trial in &evaluation.results {
        if let Some(optimal) = trial.optimal_steps
            && trial.repeat == 0
            && trial.outcome != Grade::Error
        {
            rows.push([
                trial.case.clone(),
                trial.model.clone(),
                trial.calls.len().to_string(),
                optimal.to_string(),
            ]);
        }
    }
    rows
}

fn confusion_rows(evaluation: &Evaluation) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for model in &evaluation.models {
        for confusion in &model.confusions {
            let called = confusion.called.clone().unwrap_or("(no call)".into());
            rows.push([
                model.model.clone(),
                confusion.expected.clone(),
                called,
                confusion.count.to_string(),
            ]);
        }
    }
    rows
}

fn reason(evaluation: &Evaluation) -> String {
    let minimum = evaluation.min_pass_rate;
    let below_minimum = evaluation
        .models
        .iter()
        .filter(|model| model.total.pass_rate < minimum)
        .count();
    let regressions = evaluation.baseline.as_ref().map_or(0, Review::regressions);
    let mut reason = if evaluation.error.is_some() {
        "the run could not be scored".to_owned()
    } else if regressions > 0 {
        format!(
            "{} worse than on the baseline",
            counted(regressions, "model")
        )
    } else if below_minimum > 0 {
        format!(
            "{} below the minimum pass rate of {}",
            counted(below_minimum, "model"),
            percent(minimum)
        )
    } else if minimum.is_some() {
        format!("the minimum pass rate of {} is met", percent(minimum))
    } else {
        "no regression against the baseline".to_owned()
    };
    if evaluation.mock {
        reason += " (mock run, which says nothing about real models)";
    }
    reason
}

fn usage(evaluation: &Evaluation) -> String {
    let mut tokens = Usage::default();
    for model in &evaluation.models {
        tokens.add(model.tokens);
    }
    format!(
        "Tokens: {} in, {} out. {} sent, {} answered from the cache.",
        tokens.input,
        tokens.output,
        counted(evaluation.requests, "request"),
        evaluation.cached_requests
    )
}
