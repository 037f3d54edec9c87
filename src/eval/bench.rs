//! Plays cases against models, several at a time.

use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};

use super::case::Case;
use super::play::{self, Rules};
use super::providers::{Model, ModelClient};
use super::toolbox::Toolbox;
use super::trial::Trial;
use crate::base::error::{Error, Result};
use crate::io::net;

#[derive(Default)]
pub struct Settings {
    pub judge: Option<Model>,
    pub repeats: usize,
    /// In a turn. `None` means the usual number for the kind of case.
    pub max_replies: Option<usize>,
    /// For the cases that have none of their own.
    pub system_prompt: Option<String>,
}

/// The models, and the means to ask them.
pub struct Bench {
    pub client: ModelClient,
    pub runtime: tokio::runtime::Runtime,
    pub models: Vec<Model>,
    pub(super) settings: Settings,
}

#[derive(Clone, Copy)]
pub struct PlannedTrial<'p> {
    pub model: &'p Model,
    pub case: &'p Case,
    pub repeat: usize,
}

impl Bench {
    pub fn new(client: ModelClient, mut models: Vec<Model>, settings: Settings) -> Result<Self> {
        if settings.judge.as_ref().is_some_and(Model::is_mock) {
            return Err(Error::Usage(
                "the mock cannot judge prose. Name a model as the judge, or none.".into(),
            ));
        }
        let mut names = foldhash::HashSet::default();
        models.retain(|model| names.insert(model.to_string()));
        Ok(Self {
            client,
            runtime: net::runtime()?,
            models,
            settings,
        })
    }

    /// Whether a case can pass or fail with the judge at hand.
    pub fn can_score(&self, case: &Case) -> bool {
        let is_decidable = case
            .expectations()
            .all(|expected| expected.prose.is_empty() || self.settings.judge.is_some());
        is_decidable && !case.is_empty()
    }

    pub fn run(&self, toolbox: &Toolbox, cases: &[Case]) -> Vec<Trial> {
        self.play(toolbox, None, &self.plans(cases))
    }

    pub(super) fn plans<'p>(&'p self, cases: &'p [Case]) -> Vec<PlannedTrial<'p>> {
        let mut plans = Vec::new();
        for model in &self.models {
            for case in cases {
                for repeat in 0..self.settings.repeats {
                    plans.push(PlannedTrial {
                        model,
                        case,
                        repeat,
                    });
                }
            }
        }
        plans
    }

    /// The trials, in the order of the plans.
    pub(super) fn play(
        &self,
        toolbox: &Toolbox,
        other_version: Option<&Toolbox>,
        plans: &[PlannedTrial<'_>],
    ) -> Vec<Trial> {
        // It draws only when standard error is a terminal.
        let progress = ProgressBar::new(plans.len() as u64);
        progress.set_style(
            ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {eta} left")
                .unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let rules = &Rules {
            client: &self.client,
            judge: self.settings.judge.as_ref(),
            other_version,
            max_replies: self.settings.max_replies,
            system_prompt: self.settings.system_prompt.as_deref(),
        };
        let playing = futures::stream::iter(plans.iter().enumerate())
            .map(|(index, plan)| async move {
                (
                    index,
                    play::play(rules, plan.model, toolbox, plan.case, plan.repeat).await,
                )
            })
            .buffer_unordered(self.client.limits.concurrency)
            .inspect(|_| progress.inc(1));
        let mut trials: Vec<(usize, Trial)> = self.runtime.block_on(playing.collect());
        progress.finish_and_clear();
        trials.sort_by_key(|(index, _)| *index);
        trials.into_iter().map(|(_, trial)| trial).collect()
    }
}
