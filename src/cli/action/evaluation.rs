//! Runs the evaluation cases on the base and head tools of a change.

use std::num::NonZeroU8;
use std::rc::Rc;

use super::runner::{input, list, parsed};
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::eval::{Bench, Review, Settings, Suite, Toolbox};
use crate::gate::{Failure, Inputs, Verdict};
use crate::io::files;
use crate::io::git::{History, Sha};
use crate::io::llm::{Endpoints, Limits, Model, ModelClient};
use crate::io::tree::{self, Tree};
use crate::model::config;

/// `None` unless the inputs ask for it. A regression, or a run without a score, fails `verdict`.
pub fn run(
    inputs: &Inputs,
    verdict: &mut Verdict,
    head: Option<(Rc<History>, Sha)>,
) -> Option<Review> {
    // The rest of the report is worth posting even when this part cannot run.
    let review = review(inputs, verdict, head).unwrap_or_else(|error| {
        Some(Review {
            error: Some(error.to_string()),
            ..Review::default()
        })
    })?;
    verdict.fail(Failure::ModelRegression, review.regressions());
    verdict.fail(Failure::UnscoredEvaluation, review.error.iter().count());
    Some(review)
}

fn review(
    inputs: &Inputs,
    verdict: &Verdict,
    head: Option<(Rc<History>, Sha)>,
) -> Result<Option<Review>> {
    let names: Vec<String> = list("eval-models")
        .iter()
        .flat_map(|names| names.split_whitespace())
        .map(str::to_owned)
        .collect();
    let path = match (input("eval-cases"), names.is_empty()) {
        (None, true) => return Ok(None),
        (Some(path), false) => path,
        _ => {
            return Err(Error::Usage(
                "the inputs eval-cases and eval-models go together. Set both, or neither.".into(),
            ));
        }
    };
    let urls = list("eval-base-url");
    let endpoints = Endpoints {
        urls: &urls,
        openai_api: parsed("eval-openai-api", config::choice)?,
    };
    let named = |name: &String| Model::named(name, &endpoints);
    let (mut models, judge) = (
        names.iter().map(named).collect::<Result<Vec<_>>>()?,
        input("eval-judge").as_ref().map(named).transpose()?,
    );
    if verdict.entries.is_empty() {
        return Ok(Some(Review::skipped("Skipped: no tool changed.".into())));
    }
    let without_key = |model: &Model| {
        Some(format!(
            "Skipped {model}: {} is not set. A pull request from a fork gets no secrets.",
            model.missing_key()?
        ))
    };
    let mut notes: Vec<String> = models
        .iter()
        .chain(&judge)
        .filter_map(without_key)
        .collect();
    models.retain(|model| model.missing_key().is_none());
    if models.is_empty() {
        return Ok(Some(Review {
            notes,
            ..Review::default()
        }));
    }

    let limits = Limits {
        max_requests: parsed("eval-max-requests", str::parse)?
            .unwrap_or(Limits::DEFAULT.max_requests),
        max_tokens: parsed("eval-max-tokens", str::parse)?.unwrap_or(Limits::DEFAULT.max_tokens),
        ..Limits::DEFAULT
    };
    let count = |name| {
        parsed(name, str::parse::<NonZeroU8>).map(|count| count.map(|it| usize::from(it.get())))
    };
    let head = head
        .map(|(history, commit)| Tree::at(&history, Some(commit)))
        .transpose()?;
    let settings = Settings {
        judge: judge.filter(|judge| judge.missing_key().is_none()),
        repeats: count("eval-repeat")?.unwrap_or(1),
        max_replies: count("eval-max-replies")?,
        system_prompt: input("eval-system-prompt")
            .map(|path| system_prompt(&path, head.as_ref()))
            .transpose()?,
    };
    // No cache: the workspace is the pull request's, and could hold planted answers.
    let bench = Bench::new(ModelClient::new(limits, None)?, models, settings)?;
    let suite = cases(&path, head.as_ref())?;
    // A server without a readable base has nothing to be worse than.
    let base = Toolbox::of(
        inputs
            .pairs
            .iter()
            .map(|pair| &**pair.readable_base().unwrap_or(&pair.head)),
    );
    let head = Toolbox::of(inputs.pairs.iter().map(|pair| &*pair.head))?;
    let mut review = match base {
        Ok(base) => Review {
            notes: suite.warnings,
            ..bench.review(&base, &head, &suite.cases).0
        },
        Err(error) => Review::skipped(format!("Skipped: at the base, {error}")),
    };
    notes.append(&mut review.notes);
    Ok(Some(Review { notes, ..review }))
}

/// From the head commit, or else from the disk, as with the cases.
fn system_prompt(path: &str, head: Option<&Tree>) -> Result<String> {
    let committed = head
        .zip(tree::normalized("", path))
        .map(|(tree, path)| tree.read(&path))
        .transpose()?
        .flatten();
    Ok(encoding::decode(
        path,
        &committed.map_or_else(|| files::read_existing(path.as_ref()), Ok)?,
    )?
    .trim()
    .to_owned())
}

/// From the head commit, which need not be what is checked out. Cases that a step generated are on disk.
fn cases(path: &str, head: Option<&Tree>) -> Result<Suite> {
    let mut suite = Suite::default();
    if let Some((tree, root)) = head.zip(tree::normalized("", path)) {
        let is_case_file = |file: &&String| {
            **file == root || (file.starts_with(&format!("{root}/")) && Suite::is_case_file(file))
        };
        for file in tree.paths().iter().filter(is_case_file) {
            suite.add_file(file, tree.read(file)?.unwrap_or_default())?;
        }
    }
    if suite.cases.is_empty() {
        Suite::load(&[path.into()])
    } else {
        Ok(suite)
    }
}
