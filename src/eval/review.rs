//! Runs the same cases on two versions of the tools, and decides whether the second is worse.

use serde::Serialize;

use super::bench::{Bench, PlannedTrial};
use super::case::{Case, Criticality};
use super::score::{Score, unscored};
use super::statistics::{SIGNIFICANCE, sign_test};
use super::toolbox::Toolbox;
use super::trial::{Grade, Trial};
use crate::base::ordered::grouped;
use crate::base::text::quoted;

/// A P0 case that flips is played at least this often, since one flip may be noise.
const P0_REPEATS: usize = 3;

#[derive(Default, Serialize)]
pub struct Review {
    /// What was skipped, and why.
    pub notes: Vec<String>,
    pub models: Vec<ModelComparison>,
    pub flips: Vec<Flip>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelComparison {
    pub model: String,
    pub base: Score,
    pub head: Score,
    pub worse: usize,
    pub better: usize,
    pub p_value: f64,
    pub lost_p0: usize,
    pub regressed: bool,
}

#[derive(Serialize)]
pub struct Flip {
    pub id: String,
    pub model: String,
    pub criticality: Criticality,
    pub base: Score,
    pub head: Score,
    /// A trial that failed at the head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Trial>,
}

impl Flip {
    pub fn is_worse(&self) -> bool {
        self.head.unfailed_rate() < self.base.unfailed_rate()
    }

    fn is_lost_p0(&self) -> bool {
        self.criticality == Criticality::P0
            && self.base.failed == 0
            && self.head.unfailed_rate() == Some(0.0)
    }
}

impl Review {
    pub fn skipped(note: String) -> Self {
        Self {
            notes: vec![note],
            ..Self::default()
        }
    }

    /// Adds a run in which `snapshot` supplied the tools whose names several servers share.
    pub fn add_run_for(&mut self, snapshot: &str, mut run: Self) {
        let models = run
            .models
            .iter_mut()
            .map(|comparison| &mut comparison.model);
        for model in models.chain(run.flips.iter_mut().map(|flip| &mut flip.model)) {
            *model += &format!(" on {snapshot}");
        }
        self.models.extend(run.models);
        self.flips.extend(run.flips);
        self.error = self.error.take().or(run.error);
    }

    pub fn regressions(&self) -> usize {
        self.models.iter().filter(|model| model.regressed).count()
    }
}

impl Bench {
    /// Also returns the trials at the head, without those that only confirm a flip.
    pub fn review(&self, base: &Toolbox, head: &Toolbox, cases: &[Case]) -> (Review, Vec<Trial>) {
        let plans = self.plans(cases);
        let mut before = self.play(base, Some(head), &plans);
        let mut after = self.play(head, Some(base), &plans);
        let regular = plans.len();
        let suspects = flips(&before, &after);
        let is_suspect = |plan: &&PlannedTrial<'_>| {
            suspects.iter().any(|it| {
                it.is_lost_p0() && it.id == plan.case.id && it.model == plan.model.to_string()
            })
        };
        let mut again = Vec::new();
        for plan in plans.iter().filter(|it| it.repeat == 0 && is_suspect(it)) {
            for repeat in self.settings.repeats..P0_REPEATS {
                again.push(PlannedTrial { repeat, ..*plan });
            }
        }
        before.extend(self.play(base, Some(head), &again));
        after.extend(self.play(head, Some(base), &again));

        let mut flips = flips(&before, &after);
        flips.sort_by_key(|flip| (!flip.is_worse(), flip.criticality as u8));
        let compare = |model: String| {
            let own = || flips.iter().filter(|flip| flip.model == model);
            let score = |trials: &[Trial]| {
                Score::of(
                    trials[..regular]
                        .iter()
                        .filter(|trial| trial.model == model),
                )
            };
            let worse = own().filter(|it| it.is_worse()).count();
            let lost_p0 = own().filter(|it| it.is_lost_p0()).count();
            let better = own().count() - worse;
            let p_value = sign_test(worse, better);
            ModelComparison {
                base: score(&before),
                head: score(&after),
                worse,
                better,
                p_value,
                lost_p0,
                regressed: p_value < SIGNIFICANCE || lost_p0 > 0,
                model,
            }
        };
        let models = self
            .models
            .iter()
            .map(ToString::to_string)
            .map(compare)
            .collect();
        let error = unscored(before.iter().chain(&after));
        after.truncate(regular);
        // Such a case fails on both sides, so no flip would show it.
        let mut notes = Vec::new();
        for case in cases {
            if let Some(tool) = head.unknown_forbidden(case, Some(base)) {
                notes.push(format!(
                    "The case {} forbids {}, which is not among the tools.",
                    quoted(&case.id),
                    quoted(tool)
                ));
            }
        }
        (
            Review {
                notes,
                models,
                flips,
                error,
            },
            after,
        )
    }
}

/// The cases whose pass rate differs, among those that were scored on both sides.
fn flips(before: &[Trial], after: &[Trial]) -> Vec<Flip> {
    let [before, after] =
        [before, after].map(|trials| grouped(trials, |trial| (&trial.model, &trial.case)));
    let score = |trials: &[&Trial]| Score::of(trials.iter().copied());
    let flip = |(key, trials): (&(&String, &String), &Vec<&Trial>)| {
        let (base, head) = (score(before.get(key)?), score(trials));
        let failure = trials
            .iter()
            .find(|trial| trial.outcome == Grade::Failed)
            .map(|trial| (*trial).clone());
        let criticality = trials.first()?.criticality;
        (base.unfailed_rate()? != head.unfailed_rate()?).then(|| Flip {
            id: key.1.clone(),
            model: key.0.clone(),
            criticality,
            base,
            head,
            failure,
        })
    };
    after.iter().filter_map(flip).collect()
}
