//! Runs the evaluation cases on the base and head tools of a change.

use super::runner::{input, list, parsed};
use crate::base::error::{Error, Result};
use crate::eval::{Bench, Review, Suite, Toolbox};
use crate::gate::{Inputs, Report};
use crate::io::git::{History, Sha};
use crate::io::llm::{Client, Endpoints, Limits, Model};
use crate::io::tree::{self, Tree};

/// `None` unless the inputs ask for it. A regression, or a run without a score, fails `report`.
pub fn run(inputs: &Inputs, report: &mut Report, head: Option<(&History, Sha)>) -> Result<Option<Review>> {
    let names: Vec<String> =
        list("eval-models").iter().flat_map(|names| names.split_whitespace()).map(str::to_owned).collect();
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
    let named = |name: &String| Model::named(name, &Endpoints(&urls));
    let (mut models, judge) =
        (names.iter().map(named).collect::<Result<Vec<_>>>()?, input("eval-judge").as_ref().map(named).transpose()?);
    if report.changes.is_empty() {
        return Ok(Some(Review::skipped("Skipped: no tool changed.".into())));
    }
    let without_key = |model: &Model| {
        Some(format!(
            "Skipped {model}: {} is not set. A pull request from a fork gets no secrets.",
            model.missing_key()?
        ))
    };
    let mut notes: Vec<String> = models.iter().chain(&judge).filter_map(without_key).collect();
    models.retain(|model| model.missing_key().is_none());
    if models.is_empty() {
        return Ok(Some(Review { notes, ..Review::default() }));
    }

    let limits = Limits {
        max_requests: parsed("eval-max-requests", str::parse)?.unwrap_or(Limits::DEFAULT.max_requests),
        ..Limits::DEFAULT
    };
    let repeats = parsed("eval-repeat", str::parse::<std::num::NonZeroU8>)?.map_or(1, |repeats| repeats.get().into());
    // No cache: the workspace is the pull request's, and could hold planted answers.
    let bench =
        Bench::new(Client::new(limits, None)?, models, judge.filter(|judge| judge.missing_key().is_none()), repeats)?;
    let compare = || {
        let suite = cases(&path, head)?;
        // A server without a readable base has nothing to be worse than.
        let base = Toolbox::of(
            inputs
                .pairs
                .iter()
                .map(|pair| pair.base.as_ref().and_then(|base| base.as_ref().ok()).unwrap_or(&pair.head)),
        );
        let head = Toolbox::of(inputs.pairs.iter().map(|pair| &pair.head))?;
        Ok(match base {
            Ok(base) => Review { notes: suite.warnings, ..bench.review(&base, &head, &suite.cases).0 },
            Err(error) => Review::skipped(format!("Skipped: at the base, {error}")),
        })
    };
    // The rest of the report is worth posting even when this part cannot run.
    let mut review =
        compare().unwrap_or_else(|error: Error| Review { error: Some(error.to_string()), ..Review::default() });
    notes.append(&mut review.notes);
    report.fail(review.regressions(), "model regression");
    report.fail(review.error.iter().count(), "unscored evaluation");
    Ok(Some(Review { notes, ..review }))
}

/// From the head commit, which need not be what is checked out. Cases that a step generated are on disk.
fn cases(path: &str, head: Option<(&History, Sha)>) -> Result<Suite> {
    let mut suite = Suite::default();
    if let Some(((history, commit), root)) = head.zip(tree::normalized("", path)) {
        let tree = Tree::at(history, Some(commit))?;
        let is_case_file =
            |file: &&String| **file == root || (file.starts_with(&format!("{root}/")) && Suite::is_case_file(file));
        for file in tree.paths(&[])?.iter().filter(is_case_file) {
            suite.add_file(file, tree.read(file)?.unwrap_or_default())?;
        }
    }
    if suite.cases.is_empty() { Suite::load(&[path.into()]) } else { Ok(suite) }
}
