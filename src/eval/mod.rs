//! Measures how well models use a set of tools.

mod case;
mod judge;
pub mod optimize;
mod review;
mod score;
mod statistics;
mod toolbox;
mod trial;

use std::path::PathBuf;

use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

pub use self::case::{Case, Criticality, Suite};
pub use self::review::{Comparison, Flip, Review};
pub use self::score::{ModelScore, Score, grouped, unscored};
pub use self::toolbox::Toolbox;
pub use self::trial::{Outcome, Trial};
use crate::base::error::{Error, Result};
use crate::io::files;
use crate::io::llm::{Client, Model};
use crate::io::net;

impl Suite {
    /// Reads files, and the YAML files anywhere below folders.
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut suite = Self::default();
        for path in paths {
            let below =
                ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build();
            for entry in below {
                let entry = entry.map_err(|_| Error::io(path, "cannot be read. Check the path."))?;
                let name = entry.path().display().to_string();
                if !entry.path().is_dir() && (entry.depth() == 0 || Self::is_case_file(&name)) {
                    suite.add_file(&name, files::read_existing(entry.path())?)?;
                }
            }
        }
        match paths.first().filter(|_| suite.cases.is_empty()) {
            Some(path) => Err(Error::io(path, "holds no cases. Name a YAML file with `cases`, or a folder of them.")),
            None => Ok(suite),
        }
    }
}

/// The models, and the means to ask them.
pub struct Bench {
    pub client: Client,
    pub runtime: tokio::runtime::Runtime,
    pub models: Vec<Model>,
    judge: Option<Model>,
    repeats: usize,
}

#[derive(Clone, Copy)]
struct Plan<'p> {
    model: &'p Model,
    case: &'p Case,
    repeat: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    pub ok: bool,
    /// Why there is no verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub mock: bool,
    pub min_pass_rate: Option<f64>,
    pub models: Vec<ModelScore>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Review>,
    pub requests: usize,
    pub cached_requests: usize,
    pub results: Vec<Trial>,
}

impl Bench {
    pub fn new(client: Client, mut models: Vec<Model>, judge: Option<Model>, repeats: usize) -> Result<Self> {
        if judge.as_ref().is_some_and(Model::is_mock) {
            return Err(Error::Usage("the mock cannot judge prose. Name a model as the judge, or none.".into()));
        }
        let mut names = foldhash::HashSet::default();
        models.retain(|model| names.insert(model.to_string()));
        Ok(Self { client, runtime: net::runtime()?, models, judge, repeats })
    }

    /// Whether a case can pass or fail with the judge at hand.
    pub fn can_score(&self, case: &Case) -> bool {
        let is_decidable = case.expectations().all(|expected| expected.prose.is_empty() || self.judge.is_some());
        is_decidable && !case.turns.is_empty() && case.expectations().any(|expected| !expected.is_empty())
    }

    pub fn run(&self, toolbox: &Toolbox, cases: &[Case]) -> Vec<Trial> {
        self.play(toolbox, &self.plans(cases))
    }

    /// Every model must reach `min_pass_rate`, and none may be worse than on the baseline.
    pub fn evaluate(
        &self,
        tools: &Toolbox,
        baseline: Option<&Toolbox>,
        cases: &[Case],
        min_pass_rate: Option<f64>,
    ) -> Evaluation {
        let (baseline, results) = match baseline.map(|baseline| self.review(baseline, tools, cases)) {
            Some((review, results)) => (Some(review), results),
            None => (None, self.run(tools, cases)),
        };
        let models = score::by_model(&results);
        let unscored_model = || grouped(&results, |trial| &trial.model).into_values().find_map(unscored);
        let error = baseline
            .as_ref()
            .and_then(|review| review.error.clone())
            .or_else(|| unscored(&results))
            .or_else(unscored_model);
        let holds = models.iter().all(|model| model.total.pass_rate >= min_pass_rate)
            && baseline.iter().all(|it| it.regressions() == 0);
        Evaluation {
            ok: holds && error.is_none(),
            error,
            mock: self.models.iter().any(Model::is_mock),
            min_pass_rate,
            models,
            baseline,
            requests: self.client.sent.get(),
            cached_requests: self.client.cached.get(),
            results,
        }
    }

    fn plans<'p>(&'p self, cases: &'p [Case]) -> Vec<Plan<'p>> {
        let pairs = self.models.iter().flat_map(|model| cases.iter().map(move |case| (model, case)));
        pairs.flat_map(|(model, case)| (0..self.repeats).map(move |repeat| Plan { model, case, repeat })).collect()
    }

    /// The trials, in the order of the plans.
    fn play(&self, toolbox: &Toolbox, plans: &[Plan<'_>]) -> Vec<Trial> {
        // It draws only when standard error is a terminal.
        let progress = ProgressBar::new(plans.len() as u64);
        progress.set_style(
            ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {eta} left")
                .unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let playing = futures::stream::iter(plans.iter().enumerate())
            .map(|(index, plan)| async move {
                (index, trial::play(self, plan.model, toolbox, plan.case, plan.repeat).await)
            })
            .buffer_unordered(self.client.limits.concurrency)
            .inspect(|_| progress.inc(1));
        let mut trials: Vec<(usize, Trial)> = self.runtime.block_on(playing.collect());
        progress.finish_and_clear();
        trials.sort_by_key(|(index, _)| *index);
        trials.into_iter().map(|(_, trial)| trial).collect()
    }
}
