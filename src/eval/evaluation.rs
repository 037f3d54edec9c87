//! A whole run, and its verdict.

use serde::Serialize;

use super::bench::Bench;
use super::case::Case;
use super::providers::Model;
use super::review::Review;
use super::score::{self, ModelScore, unscored};
use super::toolbox::Toolbox;
use super::trial::Trial;
use crate::base::ordered::grouped;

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
    /// Every model must reach `min_pass_rate`, and none may be worse than on the baseline.
    pub fn evaluate(
        &self,
        tools: &Toolbox,
        baseline: Option<&Toolbox>,
        cases: &[Case],
        min_pass_rate: Option<f64>,
    ) -> Evaluation {
        let (baseline, results) = match baseline.map(|baseline| self.review(baseline, tools, cases))
        {
            Some((review, results)) => (Some(review), results),
            None => (None, self.run(tools, cases)),
        };
        let models = score::by_model(&results);
        let unscored_model = || {
            grouped(&results, |trial| &trial.model)
                .into_values()
                .find_map(unscored)
        };
        let error = baseline
            .as_ref()
            .and_then(|review| review.error.clone())
            .or_else(|| unscored(&results))
            .or_else(unscored_model);
        let holds = models
            .iter()
            .all(|model| model.total.pass_rate >= min_pass_rate)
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
}
