//! Plays one case against one model, as an agent would run it. No real tool is called: results are canned.

use foldhash::HashMap;
use serde_json::json;

use super::case::{Case, Expected, Turn};
use super::judge;
use super::providers::{
    CONTEXT, Message, Model, ModelClient, ModelRequest, ToolCall, ToolResult, Usage,
};
use super::toolbox::{Miss, Toolbox};
use super::trial::{Grade, Trial};
use crate::base::json;
use crate::base::sentence::{Sentence, named, sentence};

const CASE_REPLIES: usize = 5;
const TURN_REPLIES: usize = 3;
const SYSTEM: &str =
    "You are an assistant with tools. Use them when they help with what the user asks.";

pub struct Rules<'r> {
    pub client: &'r ModelClient,
    pub judge: Option<&'r Model>,
    /// The tools that these are compared with, if any.
    pub other_version: Option<&'r Toolbox>,
    pub max_replies: Option<usize>,
    pub system_prompt: Option<&'r str>,
}

enum Interruption {
    Miss(Miss),
    Error(String),
}

struct Conversation<'c> {
    rules: &'c Rules<'c>,
    model: &'c Model,
    toolbox: &'c Toolbox,
    case: &'c Case,
    system: String,
    messages: Vec<Message>,
    calls_to: HashMap<String, usize>,
    trial: Trial,
}

pub async fn play(
    rules: &Rules<'_>,
    model: &Model,
    toolbox: &Toolbox,
    case: &Case,
    repeat: usize,
) -> Trial {
    let context = json::as_text(&case.context);
    let context = (!["null", "{}", ""].contains(&&*context)).then(|| format!("{CONTEXT}{context}"));
    let prompt = case
        .system_prompt
        .as_deref()
        .or(rules.system_prompt)
        .unwrap_or(SYSTEM);
    let parts = [prompt]
        .into_iter()
        .chain(toolbox.instructions.iter().map(String::as_str))
        .chain(context.as_deref());
    let system = parts.collect::<Vec<_>>().join("\n\n");
    let trial = Trial {
        case: case.id.clone(),
        layer: case.layer.clone(),
        criticality: case.criticality,
        model: model.to_string(),
        repeat,
        outcome: Grade::Passed,
        reason: Sentence::default(),
        calls: Vec::new(),
        replies: 0,
        optimal_steps: case.optimal_steps,
        earlier_calls: 0,
        usage: Usage::default(),
        confusion: None,
    };
    let mut conversation = Conversation {
        rules,
        model,
        toolbox,
        case,
        system,
        messages: Vec::new(),
        calls_to: HashMap::default(),
        trial,
    };
    let stop = conversation.run().await.err();
    let trial = conversation.trial;
    match stop {
        None => trial,
        Some(Interruption::Miss(Miss { reason, confusion })) => Trial {
            outcome: Grade::Failed,
            reason,
            confusion,
            ..trial
        },
        Some(Interruption::Error(reason)) => Trial {
            outcome: Grade::Error,
            reason: reason.into(),
            ..trial
        },
    }
}

fn failure(reason: Sentence) -> Interruption {
    Interruption::Miss(Miss::new(reason))
}

impl Conversation<'_> {
    async fn run(&mut self) -> Result<(), Interruption> {
        let case = self.case;
        if case.is_empty() {
            self.not_judged("it asks or expects nothing");
            return Ok(());
        }
        if let Some(tool) = self.toolbox.lacks(case) {
            return Err(failure(sentence![
                "it expects ",
                named(tool),
                ", which is not among the tools"
            ]));
        }
        if let Some(tool) = self
            .toolbox
            .unknown_forbidden(case, self.rules.other_version)
        {
            return Err(failure(sentence![
                "it forbids ",
                named(tool),
                ", which is not among the tools"
            ]));
        }
        for (index, turn) in case.turns.iter().enumerate() {
            self.turn(turn).await.map_err(|stop| match stop {
                Interruption::Miss(miss) if case.turns.len() > 1 => Interruption::Miss(Miss {
                    reason: sentence!["turn ", index + 1, ": ", miss.reason],
                    ..miss
                }),
                other => other,
            })?;
        }
        self.trial.earlier_calls = 0;
        if let Some(miss) = self.toolbox.miss(&case.overall, &self.trial.calls) {
            return Err(Interruption::Miss(miss));
        }
        self.judge(&case.overall).await
    }

    async fn turn(&mut self, turn: &Turn) -> Result<(), Interruption> {
        let nothing = Expected::default();
        let expected = if turn.decides {
            &turn.expected
        } else {
            &nothing
        };
        let usual = if self.case.turns.len() > 1 {
            TURN_REPLIES
        } else {
            CASE_REPLIES
        };
        let max_replies = self.rules.max_replies.unwrap_or(usual);
        self.messages.push(Message::User(turn.user.clone()));
        let start = self.trial.calls.len();
        self.trial.earlier_calls = start;
        for step in 1..=max_replies {
            let request = ModelRequest {
                system: &self.system,
                messages: &self.messages,
                tools: &self.toolbox.tools,
                repeat: self.trial.repeat,
            };
            let reply = self
                .rules
                .client
                .ask(self.model, &request)
                .await
                .map_err(|no_reply| Interruption::Error(no_reply.to_string()))?;
            self.trial.usage.add(reply.usage);
            self.trial.replies += 1;
            self.trial.calls.extend(reply.calls.iter().cloned());
            let results: Vec<ToolResult> =
                reply.calls.iter().map(|call| self.result(call)).collect();
            let is_done = results.is_empty() || step == max_replies;
            // No later reply can undo a forbidden call.
            let is_lost = reply.calls.iter().any(|call| expected.forbids(&call.name));
            self.messages.push(Message::Assistant(reply));
            if !results.is_empty() {
                self.messages.push(Message::Results(results));
            }
            if is_done || is_lost {
                match self.toolbox.miss(expected, &self.trial.calls[start..]) {
                    Some(miss) => return Err(Interruption::Miss(miss)),
                    None => break,
                }
            }
        }
        self.judge(expected).await
    }

    fn result(&mut self, call: &ToolCall) -> ToolResult {
        let earlier = *self
            .calls_to
            .entry(call.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(0);
        let sequence = self
            .case
            .injections
            .iter()
            .find(|(tool, _)| *tool == call.name)
            .map(|(_, sequence)| sequence);
        let success = || {
            self.case
                .tool_results
                .get(&call.name)
                .cloned()
                .or_else(|| self.toolbox.plausible_result(&call.name))
        };
        let (is_error, content) = match (
            sequence.and_then(|it| it.get(earlier).or(it.last())),
            self.toolbox.fault(call),
        ) {
            (Some(injected), _) => {
                let written = json!({"status_code": injected.status, "message": injected.message});
                let is_plain_success = injected.status == 200 && injected.message.is_empty();
                (
                    injected.status >= 400,
                    is_plain_success.then(success).flatten().unwrap_or(written),
                )
            }
            (None, Some(fault)) => (true, json!({"status_code": 400, "message": fault})),
            (None, None) => (false, success().unwrap_or_else(|| json!({"status": "ok"}))),
        };
        ToolResult {
            call_id: call.id.clone(),
            content: json::as_text(&content),
            is_error,
        }
    }

    async fn judge(&mut self, expected: &Expected) -> Result<(), Interruption> {
        for expectation in &expected.prose {
            let Some(model) = self.rules.judge else {
                self.not_judged("an expectation in prose needs --judge");
                break;
            };
            let verdict = judge::ask(
                self.rules.client,
                model,
                &self.messages,
                expectation,
                self.trial.repeat,
            )
            .await;
            let (objection, usage) =
                verdict.map_err(|cause| Interruption::Error(format!("the judge: {cause}")))?;
            self.trial.usage.add(usage);
            if let Some(objection) = objection {
                return Err(failure(sentence!["the judge says: ", objection]));
            }
        }
        Ok(())
    }

    fn not_judged(&mut self, reason: &str) {
        (self.trial.outcome, self.trial.reason) = (Grade::NotJudged, reason.into());
    }
}
