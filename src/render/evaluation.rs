//! Reports of `eval`, and of the comparison with a baseline.

use askama::Template;
use serde_json::json;

use super::markdown::{code, prose, row};
use super::output::{self, Format, fill};
use super::style::{Style, Tone, safe};
use crate::base::error::Result;
use crate::base::ordered::grouped;
use crate::base::text::{brief, capitalized, clip, counted, listing, quoted};
use crate::base::yaml;
use crate::eval::{
    Case, Draft, Evaluation, Flip, Grade, ModelComparison, Review, Score, Toolbox, Trial,
};
use crate::io::llm::Model;

struct ReviewView {
    notes: Vec<String>,
    models: Vec<String>,
    flips: Vec<String>,
}

#[derive(Template)]
#[template(path = "evaluation.md", escape = "none")]
struct Page {
    heading: String,
    scores: Vec<String>,
    baseline: Option<ReviewView>,
    confusions: Vec<String>,
    failures: Vec<String>,
    steps: Vec<String>,
    usage: String,
}

pub fn percent(rate: Option<f64>) -> String {
    rate.map_or("-".into(), |rate| format!("{:.0}%", rate * 100.0))
}

pub fn fraction(score: &Score) -> String {
    format!("{}/{}", score.passed, score.scored())
}

fn calls(trial: &Trial) -> Option<String> {
    let calls = &trial.calls[trial.earlier_calls..];
    let each = calls
        .iter()
        .map(|call| format!("{}({})", clip(&call.name, 130), brief(&call.arguments, 200)));
    let optimal = trial.optimal_steps.map(|it| {
        format!(
            " ({}, and {it} would do)",
            counted(trial.calls.len(), "call")
        )
    });
    (!calls.is_empty()).then(|| {
        each.take(8).collect::<Vec<_>>().join(" → ")
            + if calls.len() > 8 { " → …" } else { "" }
            + &optimal.unwrap_or_default()
    })
}

fn happened_markdown(trial: &Trial) -> String {
    prose(&capitalized(&trial.reason))
        + &calls(trial)
            .map(|calls| format!("<br>{}", code(&calls)))
            .unwrap_or_default()
}

fn happened_text(trial: &Trial) -> String {
    safe(&trial.reason)
        + &calls(trial)
            .map(|calls| format!("\n      call: {}", safe(&calls)))
            .unwrap_or_default()
}

/// Model, layer and the five columns of a score.
fn score_rows(evaluation: &Evaluation) -> Vec<[String; 7]> {
    let mut rows = Vec::new();
    for model in &evaluation.models {
        for (layer, score) in model
            .layers
            .iter()
            .map(|(layer, score)| (layer.as_str(), score))
            .chain([("all", &model.total)])
        {
            let interval = score.confidence_interval.map_or("-".into(), |[low, high]| {
                format!("{} to {}", percent(Some(low)), percent(Some(high)))
            });
            let (not_judged, errors) = (score.not_judged.to_string(), score.errors.to_string());
            rows.push([
                model.model.clone(),
                layer.into(),
                fraction(score),
                percent(score.pass_rate),
                interval,
                not_judged,
                errors,
            ]);
        }
    }
    rows
}

/// The cases that say how many calls they need, beside how many were made.
fn steps(evaluation: &Evaluation) -> impl Iterator<Item = [String; 4]> {
    let trials = evaluation
        .results
        .iter()
        .filter(|it| it.repeat == 0 && it.outcome != Grade::Error);
    trials.filter_map(|it| {
        Some([
            it.case.clone(),
            it.model.clone(),
            it.calls.len().to_string(),
            it.optimal_steps?.to_string(),
        ])
    })
}

/// One trial for each way in which a case went wrong, with how often it did.
fn failures(evaluation: &Evaluation) -> impl Iterator<Item = (&Trial, usize)> {
    let wrong = evaluation
        .results
        .iter()
        .filter(|trial| matches!(trial.outcome, Grade::Failed | Grade::Error));
    grouped(wrong, |trial| (&trial.model, &trial.case, &trial.reason))
        .into_values()
        .map(|trials| (trials[0], trials.len()))
}

fn confusion_rows(evaluation: &Evaluation) -> impl Iterator<Item = [String; 4]> {
    evaluation.models.iter().flat_map(|model| {
        let called = |called: &Option<String>| called.clone().unwrap_or_else(|| "(no call)".into());
        model.confusions.iter().map(move |it| {
            [
                model.model.clone(),
                it.expected.clone(),
                called(&it.called),
                it.count.to_string(),
            ]
        })
    })
}

fn summary(evaluation: &Evaluation) -> String {
    let short = evaluation
        .models
        .iter()
        .filter(|model| model.total.pass_rate < evaluation.min_pass_rate)
        .count();
    let regressions = evaluation.baseline.as_ref().map_or(0, Review::regressions);
    let minimum = percent(evaluation.min_pass_rate);
    let reason = match evaluation.min_pass_rate {
        _ if evaluation.error.is_some() => "the run could not be scored".to_owned(),
        _ if regressions > 0 => format!(
            "{} worse than on the baseline",
            counted(regressions, "model")
        ),
        Some(_) if short > 0 => format!(
            "{} below the minimum pass rate of {minimum}",
            counted(short, "model")
        ),
        Some(_) => format!("the minimum pass rate of {minimum} is met"),
        None => "no regression against the baseline".to_owned(),
    };
    reason
        + if evaluation.mock {
            " (mock run, which says nothing about real models)"
        } else {
            ""
        }
}

fn usage(evaluation: &Evaluation) -> String {
    let (input, output) = evaluation
        .models
        .iter()
        .fold((0, 0), |(input, output), it| {
            (input + it.tokens.input, output + it.tokens.output)
        });
    let (sent, cached) = (
        counted(evaluation.requests, "request"),
        evaluation.cached_requests,
    );
    format!("Tokens: {input} in, {output} out. {sent} sent, {cached} answered from the cache.")
}

pub fn render(evaluation: &Evaluation, format: Format, style: Style) -> Result<String> {
    match format {
        Format::Json => output::json(evaluation),
        Format::GithubMarkdown => fill(&page(evaluation)),
        _ => Ok(text(evaluation, style)),
    }
}

fn page(evaluation: &Evaluation) -> Page {
    let named = |names: usize| {
        move |(column, cell): (usize, String)| if column < names { code(&cell) } else { cell }
    };
    Page {
        heading: format!(
            "{}: {}",
            if evaluation.ok {
                "✅ Evaluation passed"
            } else {
                "❌ Evaluation failed"
            },
            summary(evaluation)
        ),
        scores: score_rows(evaluation)
            .into_iter()
            .map(|cells| row(cells.into_iter().enumerate().map(named(2))))
            .collect(),
        baseline: evaluation.baseline.as_ref().map(review_view),
        confusions: confusion_rows(evaluation)
            .map(|cells| row(cells.into_iter().enumerate().map(named(3))))
            .collect(),
        failures: failures(evaluation)
            .map(|(it, times)| {
                row([
                    code(&it.case),
                    code(&it.model),
                    times.to_string(),
                    happened_markdown(it),
                ])
            })
            .collect(),
        steps: steps(evaluation)
            .map(|cells| row(cells.into_iter().enumerate().map(named(2))))
            .collect(),
        usage: usage(evaluation),
    }
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = [header.map(str::to_owned)]
        .into_iter()
        .chain(rows)
        .map(|row| row.map(|cell| safe(&clip(&cell, 160))))
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
            .trim_end()
            .to_owned()
            + "\n"
    };
    if rows.len() > 1 {
        rows.iter().map(line).collect::<String>() + "\n"
    } else {
        String::new()
    }
}

fn text(evaluation: &Evaluation, style: Style) -> String {
    let mut out = String::new();
    for (trial, times) in failures(evaluation) {
        let label = if trial.outcome == Grade::Error {
            style.paint(Tone::Caution, "error")
        } else {
            style.paint(Tone::Bad, "failed")
        };
        let times = if times > 1 {
            format!(", {times} times")
        } else {
            String::new()
        };
        let model = if evaluation.models.len() > 1 {
            format!(" on {}", safe(&trial.model))
        } else {
            String::new()
        };
        out += &format!(
            "{label} {} ({:?}{times}){model}: {}\n",
            safe(&trial.case),
            trial.criticality,
            happened_text(trial)
        );
    }
    for trial in evaluation
        .results
        .iter()
        .filter(|it| style.verbose && matches!(it.outcome, Grade::Passed | Grade::NotJudged))
    {
        let label = if trial.outcome == Grade::Passed {
            style.paint(Tone::Good, "passed")
        } else {
            "not judged".into()
        };
        out += &format!(
            "{label} {} on {}: {}\n",
            safe(&trial.case),
            safe(&trial.model),
            happened_text(trial)
        );
    }
    out.extend((!out.is_empty()).then_some("\n"));
    out += &table(
        ["Case", "Model", "Calls made", "Optimal"],
        steps(evaluation),
    );
    out += &table(
        ["Model", "Expected", "Called instead", "Times"],
        confusion_rows(evaluation),
    );
    out += &table(
        [
            "Model",
            "Layer",
            "Passed",
            "Rate",
            "95% interval",
            "Not judged",
            "Errors",
        ],
        score_rows(evaluation),
    );
    out.extend(
        evaluation
            .baseline
            .as_ref()
            .map(|review| review_text(review, style) + "\n"),
    );
    out + &format!(
        "{}\n{}: {}.\n",
        usage(evaluation),
        style.verdict(evaluation.ok),
        summary(evaluation)
    )
}

fn verdict(model: &ModelComparison) -> String {
    match model.lost_p0 {
        1.. => format!(
            "Regressed: {} lost on every repeat",
            counted(model.lost_p0, "P0 case")
        ),
        0 if model.regressed => format!("Regressed (sign test, p = {:.3})", model.p_value),
        0 if model.worse > model.better => {
            format!("Within noise (sign test, p = {:.3})", model.p_value)
        }
        0 => "No drop".to_owned(),
    }
}

fn movement(flip: &Flip) -> String {
    let side = |score: &Score| {
        if score.scored() == 0 {
            "not judged".to_owned()
        } else {
            fraction(score)
        }
    };
    format!("{} → {}", side(&flip.base), side(&flip.head))
}

#[derive(Template)]
#[template(path = "review.md", escape = "none")]
struct ReviewPage {
    review: ReviewView,
}

/// Line by line, so that a comment can cut it.
pub fn review_markdown(review: &Review) -> Result<Vec<String>> {
    Ok(fill(&ReviewPage {
        review: review_view(review),
    })?
    .lines()
    .map(str::to_owned)
    .collect())
}

fn review_view(review: &Review) -> ReviewView {
    let model = |it: &ModelComparison| {
        row([
            code(&it.model),
            fraction(&it.base),
            fraction(&it.head),
            it.worse.to_string(),
            it.better.to_string(),
            verdict(it),
        ])
    };
    let flip = |it: &Flip| {
        let happened = it
            .failure
            .as_ref()
            .filter(|_| it.is_worse())
            .map_or("Better".into(), happened_markdown);
        row([
            format!("{} {:?}", code(&it.id), it.criticality),
            code(&it.model),
            movement(it),
            happened,
        ])
    };
    ReviewView {
        notes: review
            .notes
            .iter()
            .chain(&review.error)
            .take(10)
            .map(|note| prose(&capitalized(note)))
            .collect(),
        models: review.models.iter().map(model).collect(),
        flips: review.flips.iter().map(flip).collect(),
    }
}

pub fn review_text(review: &Review, style: Style) -> String {
    let mut out = format!(
        "{}\n",
        style.paint(Tone::Strong, "Model evaluation against the base")
    );
    out.extend(
        review
            .notes
            .iter()
            .chain(&review.error)
            .map(|note| format!("  {}\n", safe(&capitalized(note)))),
    );
    for flip in &review.flips {
        let happened = flip
            .failure
            .as_ref()
            .filter(|_| flip.is_worse())
            .map_or("better".into(), happened_text);
        out += &format!(
            "  {} ({:?}) on {}, {}: {happened}\n",
            safe(&flip.id),
            flip.criticality,
            safe(&flip.model),
            movement(flip)
        );
    }
    out.extend(review.models.iter().map(|it| {
        format!(
            "  {}: {} → {}. {}.\n",
            safe(&it.model),
            fraction(&it.base),
            fraction(&it.head),
            verdict(it)
        )
    }));
    out
}

/// The cases that would run, and whether the tools still have all that they name.
pub fn dry_run(cases: &[Case], toolbox: &Toolbox, format: Format) -> Result<(String, bool)> {
    let missing = |case: &Case| {
        case.tools()
            .filter(|name| !toolbox.has(name))
            .map(str::to_owned)
            .collect::<indexmap::IndexSet<_>>()
    };
    let flagged = cases
        .iter()
        .filter(|case| !missing(case).is_empty())
        .count();
    let stale = cases
        .iter()
        .filter(|case| toolbox.stale_params(case).is_some())
        .count();
    let cells = |case: &Case| {
        let names = missing(case);
        let note = if names.is_empty() {
            toolbox
                .stale_params(case)
                .map(|fault| format!("stale expected_params: {fault}"))
                .unwrap_or_default()
        } else {
            format!(
                "missing tool: {}",
                listing(names.iter().map(|it| quoted(it)), 5)
            )
        };
        [
            case.id.clone(),
            case.layer.clone(),
            format!("{:?}", case.criticality),
            note,
        ]
    };
    let total = format!(
        "{}, {flagged} naming a missing tool, {stale} with stale expected_params. No model was asked.\n",
        counted(cases.len(), "case")
    );
    let text = match format {
        Format::Json => {
            let entry = |it: &Case| json!({"id": it.id, "layer": it.layer, "criticality": it.criticality, "tags": it.tags, "missingTools": missing(it), "staleParams": toolbox.stale_params(it)});
            output::json(
                &json!({"ok": flagged + stale == 0, "cases": cases.iter().map(entry).collect::<Vec<_>>()}),
            )?
        }
        Format::GithubMarkdown => {
            let line = |[id, layer, criticality, note]: [String; 4]| {
                format!(
                    "- {} ({}, {criticality}) {}\n",
                    code(&id),
                    code(&layer),
                    prose(&note)
                )
            };
            cases.iter().map(cells).map(line).collect::<String>() + "\n" + &total
        }
        _ => {
            table(
                ["Case", "Layer", "Criticality", ""],
                cases.iter().map(cells),
            ) + &total
        }
    };
    Ok((text, flagged + stale == 0))
}

/// The file of drafted cases.
pub fn drafted_file(draft: &Draft, model: &Model) -> Result<String> {
    let source = if model.is_mock() {
        "mock-written, from the descriptions".into()
    } else {
        format!("model-written, by {model}")
    };
    let cases = yaml::write(
        &json!({"layer": "tool_selection", "source": source, "tags": ["drafted"], "cases": draft.cases}),
    )?;
    Ok(format!(
        "# These cases are model-written ({}). Nobody has reviewed them: read them before you trust a score.\n{cases}",
        safe(&model.to_string())
    ))
}

pub fn drafted(draft: &Draft, file: &str, format: Format) -> Result<String> {
    let Draft {
        cases,
        quoting_the_name,
        failing_the_schema,
        unanswered,
    } = draft;
    if format == Format::Json {
        let dropped = json!({"quotingTheName": quoting_the_name, "failingTheSchema": failing_the_schema, "unanswered": unanswered});
        return output::json(
            &json!({"ok": !cases.is_empty(), "file": file, "cases": cases.len(), "dropped": dropped}),
        );
    }
    let dropped = format!(
        "Dropped: {quoting_the_name} that quote the tool's name, {failing_the_schema} whose arguments fail its schema, {unanswered} whose reply was stopped or held no request."
    );
    Ok(match cases.len() {
        0 => format!(
            "No case was usable, so nothing was written. Try a stronger model.\n{dropped}\n"
        ),
        count => format!(
            "Wrote {} to {file}. Read them, then run: mcp-evolution eval --cases {file}\n{dropped}\n",
            counted(count, "case"),
            file = safe(file)
        ),
    })
}
