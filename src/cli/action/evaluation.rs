//! Runs the evaluation cases on the base and head tools of a change.

use std::num::NonZeroU8;
use std::path::Path;

use super::inputs::{self, input, parsed};
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::{encoding, paths};
use crate::eval::providers::{Endpoints, Limits, Model, ModelClient};
use crate::eval::{Bench, Review, Settings, Suite, Toolbox, namesakes};
use crate::gate::{Inputs, Verdict};
use crate::io::files;
use crate::io::tree::Tree;
use crate::model::config;
use crate::model::server::Server;

/// `None` unless the inputs ask for it. `head` holds the files of the head commit, if there is one.
pub fn run(inputs: &Inputs, verdict: &Verdict, head: Option<&Tree>) -> Option<Review> {
    let models = inputs::names("eval-models");
    let review = match input("eval-cases") {
        None if models.is_empty() => return None,
        Some(cases) if !models.is_empty() => review(&cases, &models, inputs, verdict, head),
        _ => Err(Error::Usage(
            "the inputs eval-cases and eval-models go together. Set both, or neither.".into(),
        )),
    };
    // The rest of the report is worth posting even when this part cannot run.
    Some(review.unwrap_or_else(|error| Review {
        error: Some(error.to_string()),
        ..Review::default()
    }))
}

fn review(
    cases_path: &str,
    model_names: &[String],
    inputs: &Inputs,
    verdict: &Verdict,
    head: Option<&Tree>,
) -> Result<Review> {
    let endpoints = Endpoints {
        urls: &inputs::list("eval-base-url"),
        openai_api: parsed("eval-openai-api", config::choice)?,
    };
    let named = |name: &String| Model::named(name, &endpoints);
    let mut models = model_names.iter().map(named).collect::<Result<Vec<_>>>()?;
    let mut judge = input("eval-judge").as_ref().map(named).transpose()?;
    if verdict.entries.is_empty() {
        return Ok(Review::skipped("Skipped: no tool changed.".into()));
    }

    let mut notes = Vec::new();
    for model in models.iter().chain(&judge) {
        if let Some(key) = model.missing_key() {
            notes.push(format!(
                "Skipped {model}: {key} is not set. A pull request from a fork gets no secrets."
            ));
        }
    }
    models.retain(|model| model.missing_key().is_none());
    judge.take_if(|judge| judge.missing_key().is_some());
    if models.is_empty() {
        return Ok(Review {
            notes,
            ..Review::default()
        });
    }

    let bench = bench(models, judge, head)?;
    let suite = cases(cases_path, head)?;
    // A server without a readable base has nothing to be worse than.
    let servers: Vec<BeforeAfter<&Server>> = inputs
        .pairs
        .iter()
        .map(|pair| BeforeAfter::new(pair.base_server().unwrap_or(&pair.head), &*pair.head))
        .collect();
    let mut whole = Review::default();
    for (turn, order) in namesakes::orders(&servers).iter().enumerate() {
        let head_tools = Toolbox::of(order.iter().map(|server| server.after))?;
        let base_tools = match Toolbox::of(order.iter().map(|server| server.before)) {
            Ok(tools) => tools,
            Err(error) => {
                notes.push(format!("Skipped: at the base, {error}"));
                break;
            }
        };
        let (review, _) = bench.review(&base_tools, &head_tools, &suite.cases);
        if turn == 0 {
            whole = review;
        } else {
            whole.add_run_for(&order[0].after.name, review);
        }
    }
    whole.notes.extend(notes.into_iter().chain(suite.warnings));
    Ok(whole)
}

fn bench(models: Vec<Model>, judge: Option<Model>, head: Option<&Tree>) -> Result<Bench> {
    let limits = Limits {
        max_requests: parsed("eval-max-requests", str::parse)?
            .unwrap_or(Limits::DEFAULT.max_requests),
        max_tokens: parsed("eval-max-tokens", str::parse)?.unwrap_or(Limits::DEFAULT.max_tokens),
        ..Limits::DEFAULT
    };
    let settings = Settings {
        judge,
        repeats: count("eval-repeat")?.unwrap_or(1),
        max_replies: count("eval-max-replies")?,
        system_prompt: input("eval-system-prompt")
            .map(|path| system_prompt(&path, head))
            .transpose()?,
    };
    // There is no cache, since the workspace is the pull request's and could hold planted answers.
    Bench::new(ModelClient::new(limits, None)?, models, settings)
}

fn count(input: &str) -> Result<Option<usize>> {
    let count = parsed(input, str::parse::<NonZeroU8>)?;
    Ok(count.map(|count| count.get().into()))
}

/// From the head commit, or else from the disk, as with the cases.
fn system_prompt(path: &str, head: Option<&Tree>) -> Result<String> {
    let text = if let (Some(tree), Some(from_root)) = (head, paths::normalized("", path))
        && let Some(bytes) = tree.read(&from_root)?
    {
        encoding::decode(path, &bytes)?
    } else {
        files::read_existing_text(Path::new(path))?
    };
    Ok(text.trim().to_owned())
}

/// From the head commit, which need not be what is checked out. Cases that an earlier step
/// generated are on disk.
fn cases(path: &str, head: Option<&Tree>) -> Result<Suite> {
    let mut suite = Suite::default();
    if let (Some(tree), Some(from_root)) = (head, paths::normalized("", path)) {
        for file in tree.paths() {
            if file == from_root
                || (paths::is_below(&file, &from_root) && Suite::is_case_file(&file))
            {
                suite.add_file(&file, tree.read(&file)?.unwrap_or_default())?;
            }
        }
    }
    if suite.cases.is_empty() {
        return Suite::load(&[path.into()]);
    }
    Ok(suite)
}
