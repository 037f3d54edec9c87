//! From trials to pass rates and a verdict.

use indexmap::IndexMap;
use serde::Serialize;

use super::providers::Usage;
use super::statistics::wilson_interval;
use super::trial::{Grade, Trial};
use crate::base::ordered::grouped;
use crate::base::text::counted;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub not_judged: usize,
    pub errors: usize,
    /// Of the trials that passed or failed.
    pub pass_rate: Option<f64>,
    pub confidence_interval: Option<[f64; 2]>,
}

impl Score {
    pub fn of<'t>(trials: impl IntoIterator<Item = &'t Trial>) -> Self {
        let mut score = Self::default();
        let mut cases = foldhash::HashSet::default();
        for trial in trials {
            match trial.outcome {
                Grade::Passed => score.passed += 1,
                Grade::Failed => score.failed += 1,
                Grade::NotJudged => score.not_judged += 1,
                Grade::Error => score.errors += 1,
            }
            if matches!(trial.outcome, Grade::Passed | Grade::Failed) {
                cases.insert(&trial.case);
            }
        }
        score.pass_rate = (!cases.is_empty()).then(|| score.passed as f64 / score.scored() as f64);
        // Repeats of a case are not independent, so they do not narrow the interval.
        score.confidence_interval = score
            .pass_rate
            .map(|rate| wilson_interval(rate, cases.len()));
        score
    }

    /// For comparing one case with itself: a trial that waits for a judge has met every other expectation.
    pub fn unfailed_rate(&self) -> Option<f64> {
        let answered = self.scored() + self.not_judged;
        (answered > 0).then(|| 1.0 - self.failed as f64 / answered as f64)
    }

    pub fn scored(&self) -> usize {
        self.passed + self.failed
    }
}

#[derive(Serialize)]
pub struct ModelScore {
    pub model: String,
    #[serde(flatten)]
    pub total: Score,
    pub layers: IndexMap<String, Score>,
    pub confusions: Vec<Confusion>,
    pub tokens: Usage,
}

#[derive(Serialize)]
pub struct Confusion {
    pub expected: String,
    /// `None` where the model called nothing.
    pub called: Option<String>,
    pub count: usize,
}

pub fn by_model(trials: &[Trial]) -> Vec<ModelScore> {
    let score = |(model, trials): (&String, Vec<&Trial>)| {
        let own = || trials.iter().copied();
        let confusions = grouped(own(), |trial| trial.confusion.clone()).into_iter();
        let mut confusions: Vec<_> = confusions
            .filter_map(|(pair, all)| {
                pair.map(|(expected, called)| Confusion {
                    expected,
                    called,
                    count: all.len(),
                })
            })
            .collect();
        confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.count));
        let mut tokens = Usage::default();
        for trial in own() {
            tokens.add(trial.usage);
        }
        let layers = grouped(own(), |trial| trial.layer.clone())
            .into_iter()
            .map(|(layer, all)| (layer, Score::of(all)))
            .collect();
        ModelScore {
            model: model.clone(),
            total: Score::of(own()),
            layers,
            confusions,
            tokens,
        }
    };
    grouped(trials, |trial| &trial.model)
        .into_iter()
        .map(score)
        .collect()
}

/// Why these trials allow no verdict, if they do not.
pub fn unscored<'t>(trials: impl IntoIterator<Item = &'t Trial> + Clone) -> Option<String> {
    let score = Score::of(trials.clone());
    match trials.into_iter().find(|trial| trial.outcome == Grade::Error) {
        Some(first) => Some(format!(
            "the run could not be scored: {}, the first from {} ({}).",
            counted(score.errors, "provider error"),
            first.model,
            first.reason
        )),
        None => (score.scored() == 0)
            .then(|| "the run could not be scored: no case was judged. Pass --judge, or add expected_tool.".into()),
    }
}
