//! Plays one case against one model. No real tool is called: results are canned.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::json;

use super::case::{Case, Criticality, Expected, Turn};
use super::toolbox::{Miss, Toolbox};
use super::{Bench, judge};
use crate::base::text::quoted;
use crate::io::llm::{Call, Message, Model, Request, ToolResult, Usage};

/// Requests in one turn, for a model that keeps calling tools.
const MAX_STEPS: usize = 4;
const SYSTEM: &str = "You are an assistant with tools. Use them when they help with what the user asks.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    /// Nothing failed, and an expectation in prose had no judge.
    NotJudged,
    /// The provider gave no answer. That is neither a pass nor a wrong answer.
    Error,
}

#[derive(Clone, Serialize)]
pub struct Trial {
    #[serde(rename = "id")]
    pub case: String,
    pub layer: String,
    pub criticality: Criticality,
    pub model: String,
    pub repeat: usize,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    pub calls: Vec<Call>,
    /// How many of them were made in turns that had already passed.
    #[serde(skip)]
    pub earlier_calls: usize,
    #[serde(rename = "tokens")]
    pub usage: Usage,
    #[serde(skip)]
    pub confusion: Option<(String, Option<String>)>,
}

enum Stop {
    Miss(Miss),
    Error(String),
}

struct Conversation<'c> {
    bench: &'c Bench,
    model: &'c Model,
    toolbox: &'c Toolbox,
    case: &'c Case,
    system: String,
    messages: Vec<Message>,
    calls_to: HashMap<String, usize>,
    trial: Trial,
}

pub async fn play(bench: &Bench, model: &Model, toolbox: &Toolbox, case: &Case, repeat: usize) -> Trial {
    let context = case.context.as_str().map_or_else(|| case.context.to_string(), str::to_owned);
    let system = if ["null", "{}", ""].contains(&&*context) {
        SYSTEM.into()
    } else {
        format!("{SYSTEM}\n\nWhat is known so far: {context}")
    };
    let trial = Trial {
        case: case.id.clone(),
        layer: case.layer.clone(),
        criticality: case.criticality,
        model: model.to_string(),
        repeat,
        outcome: Outcome::Passed,
        reason: String::new(),
        calls: Vec::new(),
        earlier_calls: 0,
        usage: Usage::default(),
        confusion: None,
    };
    let mut conversation =
        Conversation { bench, model, toolbox, case, system, messages: Vec::new(), calls_to: HashMap::default(), trial };
    let stop = conversation.run().await.err();
    let trial = conversation.trial;
    match stop {
        None => trial,
        Some(Stop::Miss(Miss { reason, confusion })) => Trial { outcome: Outcome::Failed, reason, confusion, ..trial },
        Some(Stop::Error(reason)) => Trial { outcome: Outcome::Error, reason, ..trial },
    }
}

fn failure(reason: String) -> Stop {
    Stop::Miss(Miss { reason, confusion: None })
}

impl Conversation<'_> {
    async fn run(&mut self) -> Result<(), Stop> {
        let case = self.case;
        if case.turns.is_empty() || case.expectations().all(Expected::is_empty) {
            self.not_judged("it asks or expects nothing");
            return Ok(());
        }
        if let Some(tool) = self.toolbox.lacks(case) {
            return Err(failure(format!("it expects {}, which is not among the tools", quoted(tool))));
        }
        for (index, turn) in case.turns.iter().enumerate() {
            self.turn(turn, index + 1 == case.turns.len()).await.map_err(|stop| match stop {
                Stop::Miss(miss) if case.turns.len() > 1 => {
                    Stop::Miss(Miss { reason: format!("turn {}: {}", index + 1, miss.reason), ..miss })
                }
                other => other,
            })?;
        }
        self.trial.earlier_calls = 0;
        self.toolbox
            .miss(&case.overall, &self.trial.calls, &self.trial.calls)
            .map_or(Ok(()), |miss| Err(Stop::Miss(miss)))?;
        self.judge(&case.overall).await
    }

    async fn turn(&mut self, turn: &Turn, is_last: bool) -> Result<(), Stop> {
        // After an injected error, the call that matters may be any step of the recovery.
        let recovers = !self.case.injections.is_empty();
        let is_judged = self.bench.judge.is_some() && !turn.expected.prose.is_empty();
        let plays_on = !is_last || recovers || is_judged || !self.case.overall.is_empty();
        self.messages.push(Message::User(turn.user.clone()));
        let start = self.trial.calls.len();
        self.trial.earlier_calls = start;
        let mut first_end = start;
        for step in 0..MAX_STEPS {
            let request = Request {
                system: &self.system,
                messages: &self.messages,
                tools: &self.toolbox.tools,
                repeat: self.trial.repeat,
            };
            let reply = self.bench.client.ask(self.model, &request).await.map_err(Stop::Error)?;
            self.trial.usage.add(reply.usage);
            self.trial.calls.extend(reply.calls.iter().cloned());
            let results: Vec<ToolResult> = reply.calls.iter().map(|call| self.result(call)).collect();
            let is_done = results.is_empty() || !plays_on;
            self.messages.push(Message::Assistant(reply));
            self.messages.extend((!results.is_empty()).then_some(Message::Results(results)));
            if step == 0 || recovers {
                first_end = self.trial.calls.len();
            }
            let miss =
                self.toolbox.miss(&turn.expected, &self.trial.calls[start..first_end], &self.trial.calls[start..]);
            match miss {
                Some(miss) if !recovers || is_done || step + 1 == MAX_STEPS => return Err(Stop::Miss(miss)),
                _ if is_done => break,
                _ => {}
            }
        }
        self.judge(&turn.expected).await
    }

    fn result(&mut self, call: &Call) -> ToolResult {
        let earlier = *self.calls_to.entry(call.name.clone()).and_modify(|count| *count += 1).or_insert(0);
        let sequence = self.case.injections.iter().find(|(tool, _)| *tool == call.name).map(|(_, sequence)| sequence);
        let (is_error, content) =
            match (sequence.and_then(|it| it.get(earlier).or(it.last())), self.toolbox.fault(call)) {
                (Some(injected), _) => {
                    (injected.status >= 400, json!({"status_code": injected.status, "message": injected.message}))
                }
                (None, Some(fault)) => (true, json!({"status_code": 400, "message": fault})),
                (None, None) => (false, json!({"status": "ok"})),
            };
        ToolResult { call_id: call.id.clone(), content: content.to_string(), is_error }
    }

    async fn judge(&mut self, expected: &Expected) -> Result<(), Stop> {
        for expectation in &expected.prose {
            let Some(model) = &self.bench.judge else {
                self.not_judged("an expectation in prose needs --judge");
                break;
            };
            let verdict = judge::ask(&self.bench.client, model, &self.messages, expectation, self.trial.repeat).await;
            let (objection, usage) = verdict.map_err(|cause| Stop::Error(format!("the judge: {cause}")))?;
            self.trial.usage.add(usage);
            objection.map_or(Ok(()), |objection| Err(failure(format!("the judge says: {objection}"))))?;
        }
        Ok(())
    }

    fn not_judged(&mut self, reason: &str) {
        (self.trial.outcome, self.trial.reason) = (Outcome::NotJudged, reason.to_owned());
    }
}
