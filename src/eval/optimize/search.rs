//! The rounds of rewriting, and what decides each.

use serde::Serialize;

use super::edit::{DescriptionEdit, Guard};
use super::rewrite::{self, FailedCase, RejectedEdit};
use super::split::{self, Split};
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::ordered::grouped;
use crate::base::sentence::Sentence;
use crate::eval::providers::Model;
use crate::eval::statistics::{SIGNIFICANCE, sign_test};
use crate::eval::{Bench, Case, Criticality, Grade, Score, Toolbox, Trial, unscored};
use crate::lint::Cost;
use crate::model::config::Config;
use crate::model::definition::Definition;
use crate::model::item::Kind;
use crate::model::server::Server;

const GOOD_ENOUGH: f64 = 0.98;
const PATIENCE: usize = 3;

pub struct Optimizer<'s> {
    pub bench: &'s Bench,
    pub rewriter: &'s Model,
    pub config: &'s Config,
    pub rounds: usize,
    pub max_token_growth: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Optimization {
    pub mock: bool,
    pub models: Vec<String>,
    pub optimizer_model: String,
    pub training_cases: usize,
    pub validation: Gain,
    /// `None` with too few cases.
    pub test: Option<Gain>,
    pub rounds: Vec<Round>,
    pub stopped_because: &'static str,
    pub tokens_before: usize,
    pub tokens_after: usize,
    pub edits: Vec<DescriptionEdit>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gain {
    pub cases: usize,
    pub before: Score,
    pub after: Score,
    /// How many cases did better, and how many worse.
    pub better: usize,
    pub worse: usize,
    pub p_value: f64,
    pub may_be_chance: bool,
}

impl Gain {
    /// Repeats and models are not independent, so the sign test counts each case once.
    fn of(trials: BeforeAfter<&[Trial]>) -> Self {
        let by_case = trials.map(|side| grouped(side, |trial| &trial.case));
        let mut better = 0;
        let mut worse = 0;
        for (case, after) in &by_case.after {
            let before = by_case.before.get(case).into_iter().flatten();
            let rates =
                BeforeAfter::new(Score::of(before.copied()), Score::of(after.iter().copied()))
                    .map(|score| score.pass_rate);
            better += usize::from(rates.after > rates.before);
            worse += usize::from(rates.after < rates.before);
        }
        let p_value = sign_test(better, worse);
        Self {
            cases: by_case.after.len(),
            before: Score::of(trials.before),
            after: Score::of(trials.after),
            better,
            worse,
            p_value,
            may_be_chance: better > worse && p_value >= SIGNIFICANCE,
        }
    }
}

#[derive(Serialize)]
pub struct Round {
    pub round: usize,
    pub kept: bool,
    pub reason: Sentence,
    pub edits: Vec<DescriptionEdit>,
}

/// A version of the tools, measured.
#[derive(Clone)]
struct Candidate {
    tools: Vec<Definition>,
    snapshot: Server,
    training: Vec<Trial>,
    validation: Vec<Trial>,
}

impl Candidate {
    fn score(&self) -> Score {
        Score::of(&self.validation)
    }

    fn rate(&self) -> f64 {
        self.score().pass_rate.unwrap_or(0.0)
    }

    /// Whether a P0 case does worse here than in `earlier`, on any model.
    fn loses_p0(&self, earlier: &Self) -> bool {
        let [now, before] = [self, earlier].map(|candidate| {
            let critical = candidate
                .training
                .iter()
                .chain(&candidate.validation)
                .filter(|it| it.criticality == Criticality::P0);
            grouped(critical, |trial| (&trial.model, &trial.case))
                .into_values()
                .map(|trials| Score::of(trials).failed)
        });
        now.zip(before).any(|(now, before)| now > before)
    }
}

impl Optimizer<'_> {
    /// `save` gets the best tools so far: once before the first round, and after each with that round.
    pub fn run(
        &self,
        original: &Server,
        cases: Vec<Case>,
        mut save: impl FnMut(&[Definition], Option<&Round>) -> Result<()>,
    ) -> Result<Optimization> {
        let split = split::split(
            cases
                .into_iter()
                .filter(|case| self.bench.can_score(case))
                .collect(),
        )?;
        let tokens_before = Cost::of(original)?.total();
        let deciding: Vec<&Case> = split.training.iter().chain(&split.validation).collect();
        let guard = Guard {
            config: self.config,
            cases: &deciding,
            max_tokens: (tokens_before as f64 * (1.0 + self.max_token_growth)) as usize,
        };
        let baseline = self.measure(original.clone(), &split)?;
        let mut best = baseline.clone();
        save(&best.tools, None)?;

        let mut rounds: Vec<Round> = Vec::new();
        let stopped_because = loop {
            let failures = failures(&best.training, &split.training);
            match rounds.iter().rev().take_while(|round| !round.kept).count() {
                _ if best.rate() >= GOOD_ENOUGH => break "the validation pass rate is at least 98%",
                _ if rounds.len() >= self.rounds => break "the last round was reached",
                PATIENCE.. => break "three rounds in a row brought no gain",
                _ if failures.is_empty() => {
                    break "no training case fails, so there is nothing to learn from";
                }
                _ => {}
            }
            let mut rejected = Vec::new();
            for round in rounds.iter().filter(|round| !round.kept) {
                rejected.extend(round.edits.iter().map(|edit| RejectedEdit {
                    edit,
                    reason: &round.reason,
                }));
            }
            let edits = rewrite::propose(
                self.bench,
                self.rewriter,
                &best.tools,
                &failures,
                &rejected,
                rounds.len(),
            );
            let edits = edits.map_err(|cause| {
                Error::Unavailable(format!("{} could not rewrite: {cause}.", self.rewriter))
            })?;
            let (kept, reason) = match self.attempt(&best, &edits, &guard, &split)? {
                Ok(better) => (true, movement(&std::mem::replace(&mut best, better), &best)),
                Err(reason) => (false, reason),
            };
            rounds.push(Round {
                round: rounds.len() + 1,
                kept,
                reason,
                edits,
            });
            save(&best.tools, rounds.last())?;
        };

        let edits = DescriptionEdit::between(&baseline.tools, &best.tools);
        Ok(Optimization {
            mock: self.rewriter.is_mock() || self.bench.models.iter().any(Model::is_mock),
            models: self.bench.models.iter().map(ToString::to_string).collect(),
            optimizer_model: self.rewriter.to_string(),
            training_cases: split.training.len(),
            validation: Gain::of(BeforeAfter::new(&baseline.validation, &best.validation)),
            test: self.final_gain(&baseline, (!edits.is_empty()).then_some(&best), &split.test)?,
            rounds,
            stopped_because,
            tokens_before,
            tokens_after: Cost::of(&best.snapshot)?.total(),
            edits,
        })
    }

    /// The better candidate, or why these edits do not make one.
    fn attempt(
        &self,
        best: &Candidate,
        edits: &[DescriptionEdit],
        guard: &Guard<'_>,
        split: &Split,
    ) -> Result<Result<Candidate, Sentence>> {
        if edits.is_empty() {
            return Ok(Err("no usable edit was proposed".into()));
        }
        let mut tools = best.tools.clone();
        for edit in edits {
            edit.apply(&mut tools);
        }
        let mut snapshot = best.snapshot.clone();
        let items = snapshot
            .list_mut(Kind::Tool)
            .iter_mut()
            .filter(|tool| tool.variant.is_none());
        for (item, definition) in items.zip(tools) {
            *item.definition_mut() = definition;
        }
        if let Some(objection) = guard.objection(&best.snapshot, &snapshot, edits)? {
            return Ok(Err(objection));
        }
        let candidate = self.measure(snapshot, split)?;
        Ok(match candidate.rate() > best.rate() {
            true if candidate.loses_p0(best) => Err("it loses a P0 case".into()),
            true => Ok(candidate),
            false => Err(movement(best, &candidate)),
        })
    }

    fn trials(&self, snapshot: &Server, cases: &[Case]) -> Result<Vec<Trial>> {
        let trials = self.bench.run(&Toolbox::of([snapshot])?, cases);
        unscored(&trials).map_or(Ok(trials), |cause| Err(Error::Unavailable(cause)))
    }

    fn measure(&self, snapshot: Server, split: &Split) -> Result<Candidate> {
        let training = self.trials(&snapshot, &split.training)?;
        let validation = self.trials(&snapshot, &split.validation)?;
        Ok(Candidate {
            tools: snapshot
                .tools()
                .map(|tool| Definition::clone(&tool.definition))
                .collect(),
            snapshot,
            training,
            validation,
        })
    }

    /// Without a winner there is no gain, and running the same tools twice would only report noise as one.
    fn final_gain(
        &self,
        baseline: &Candidate,
        winner: Option<&Candidate>,
        cases: &[Case],
    ) -> Result<Option<Gain>> {
        if cases.is_empty() {
            return Ok(None);
        }
        let before = self.trials(&baseline.snapshot, cases)?;
        let after = match winner {
            Some(winner) => self.trials(&winner.snapshot, cases)?,
            None => before.clone(),
        };
        Ok(Some(Gain::of(BeforeAfter::new(&before, &after))))
    }
}

/// One for each case that failed.
fn failures<'f>(trials: &'f [Trial], cases: &'f [Case]) -> Vec<FailedCase<'f>> {
    let failure = |case: &'f Case| {
        Some(FailedCase {
            case,
            trial: trials
                .iter()
                .find(|it| it.case == case.id && it.outcome == Grade::Failed)?,
        })
    };
    cases.iter().filter_map(failure).collect()
}

fn movement(from: &Candidate, to: &Candidate) -> Sentence {
    format!(
        "validation went from {:.0}% to {:.0}%",
        from.rate() * 100.0,
        to.rate() * 100.0
    )
    .into()
}
