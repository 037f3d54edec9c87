//! Follows one server through its probes: what to send next, and what each answer means. A result
//! is judged when it comes, so that none has to be kept.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde_json::Value;

use super::conclusion::Conclusion;
use super::confirmations::Confirmations;
use super::coverage::{Coverage, ProbePlace, SkipCause, Skipped, SnapshotState, Tolerance};
use super::findings::{Breach, Findings};
use super::old_spelling::{OldCall, OldSpellings};
use super::placeholders::{self, SavedValues};
use super::request::Request;
use super::revision::Revision;
use super::rules::alias_broken::{self, Symptom};
use super::rules::result_mismatch::OutputSchema;
use super::rules::{
    AnsweredCall, Staleness, invalid_message, large_result, no_answer, no_start, result_changed,
    result_mismatch, stale_snapshot, undeclared_argument, unexpected_outcome,
};
use super::shapes::{Recording, Shapes};
use super::transcript::{Answer, Exchange, Opening, Wire};
use super::{admission, arguments, data, samples};
use crate::base::document::Place;
use crate::base::error::{Error, Result};
use crate::base::text::clip;
use crate::model::alias::Alias;
use crate::model::config::Config;
use crate::model::item::{Item, ItemId, Kind};
use crate::model::probe::Probe;
use crate::model::results::ResultShape;
use crate::model::server::Server;

const MAX_COMPLAINTS: usize = 10;
const MAX_COMPLAINT_CHARS: usize = 2_000;

/// What is known of a server before it starts.
#[derive(Clone, Copy)]
pub struct Examinee<'s> {
    pub snapshot: &'s str,
    /// `None` if there is no such file.
    pub saved: Option<&'s Server>,
    pub probes: &'s [Probe],
    /// Whether these are all of its probes, so that a record without one is spare.
    pub has_all_probes: bool,
    /// While shapes are being recorded, the old ones bind nothing.
    pub is_recording: bool,
    /// The rows that lead somewhere on this server.
    pub aliases: &'s [Alias],
    pub config: &'s Config,
    /// A result may have one of these as a key.
    pub secrets: &'s [String],
}

pub struct Examination<'s> {
    subject: Examinee<'s>,
    findings: Findings<'s>,
    coverage: Coverage,
    /// What the server lists, once it has.
    listed: IndexMap<ItemId, Item>,
    has_listed: bool,
    in_snapshot: HashSet<&'s ItemId>,
    output_schemas: HashMap<&'s ItemId, Option<OutputSchema>>,
    values: SavedValues,
    complaints: Vec<String>,
    reached: HashSet<&'s ItemId>,
    shapes: Shapes<'s>,
    old_spellings: OldSpellings<'s>,
    pub confirmations: Confirmations,
}

/// A probe with its placeholders filled in.
pub struct ReadyCall<'s> {
    pub probe: &'s Probe,
    pub request: Request,
    expected: Option<Value>,
}

/// What an answer came to.
#[derive(Default)]
struct Judgment {
    breaches: Vec<Breach>,
    /// Whether it went as its probe says, with no error.
    is_as_written: bool,
    has_succeeded: bool,
    data: Value,
    /// What a call that failed said or logged.
    complaint: String,
}

impl<'s> Examination<'s> {
    pub fn new(subject: Examinee<'s>) -> Self {
        let saved_items = subject.saved.into_iter().flat_map(Server::listed);
        let recorded = subject
            .saved
            .map(|saved| saved.results.through(subject.aliases));
        Self {
            subject,
            findings: Findings::new(subject.snapshot, subject.config),
            coverage: Coverage {
                snapshot: subject.snapshot.to_owned(),
                ..Coverage::default()
            },
            listed: IndexMap::new(),
            has_listed: false,
            in_snapshot: saved_items.map(|item| &item.id).collect(),
            output_schemas: HashMap::default(),
            values: SavedValues::default(),
            complaints: Vec::new(),
            reached: HashSet::default(),
            shapes: Shapes::new(recorded.unwrap_or_default()),
            old_spellings: OldSpellings::new(subject.aliases),
            confirmations: Confirmations::default(),
        }
    }

    pub fn probes(&self) -> &'s [Probe] {
        self.subject.probes
    }

    pub fn hear_opening(&mut self, opening: &Opening) {
        for breach in Breach::of_violations(&opening.violations, None) {
            self.findings.add(breach);
        }
        let date = opening.revision.date().to_owned();
        let is_new_era = !self.coverage.revisions.contains(&date);
        match &opening.failure {
            Some((breakdown, aftermath)) => {
                let attempt = match self.coverage.revisions.len() {
                    0 => no_start::Attempt::First,
                    _ if is_new_era => no_start::Attempt::OtherEra(opening.revision),
                    _ => no_start::Attempt::Restart,
                };
                let problem = no_start::problem(attempt, breakdown, aftermath);
                self.findings
                    .add(Breach::new(&no_start::RULE, problem, None));
            }
            None if is_new_era => self.coverage.revisions.push(date),
            None => {}
        }
    }

    /// The server's lists are no snapshot, as with two tools of one name.
    pub fn hear_unreadable_lists(&mut self, error: &Error) {
        // A violation that was already heard is the cause.
        if !self.findings.has_error_of(&invalid_message::RULE) {
            let problem = no_start::unreadable_lists(error);
            self.findings
                .add(Breach::new(&no_start::RULE, problem, None));
        }
    }

    /// Fails if a probe must not be sent to this server.
    pub fn admit(&mut self, live: &Server) -> Result<()> {
        admission::refuse_unknown_names(self.subject.probes, live, self.subject.saved)?;
        admission::refuse_unasked_writes(self.subject.probes, live)?;
        for undeclared in arguments::check(self.subject.probes, live, self.subject.saved)? {
            let problem = undeclared_argument::problem(&undeclared);
            self.findings.add(Breach::new(
                &undeclared_argument::RULE,
                problem,
                Some(undeclared.probe),
            ));
        }
        self.has_listed = true;
        self.listed = live
            .listed()
            .map(|item| (item.id.clone(), item.clone()))
            .collect();
        Ok(())
    }

    /// `lists` are what the server offers in its other era.
    pub fn hear_other_lists(&mut self, revision: Revision, lists: &Value) {
        if let Some(problem) =
            stale_snapshot::check_other_era(revision, self.listed.values(), lists)
        {
            self.findings
                .add(Breach::new(&stale_snapshot::RULE, problem, None));
        }
    }

    /// `None` if the probe has to be skipped.
    pub fn ready(&mut self, probe: &'s Probe) -> Option<ReadyCall<'s>> {
        let item = &probe.call.item;
        let listed = self.listed.get(item);
        if listed.is_none() && self.in_snapshot.contains(item) && item.kind != Kind::Resource {
            self.skip(probe, SkipCause::NotListed);
            return None;
        }
        if probe
            .needs
            .iter()
            .any(|name| !self.values.contains_key(name))
        {
            self.skip(probe, SkipCause::MissingValue);
            return None;
        }
        let mut request = Request::of(&probe.call, listed, &self.values);
        if let Some(written) = probe.only_old_spelling() {
            request.params = Request::of(written, None, &self.values).params;
        }
        let expected = probe.expect.as_ref();
        Some(ReadyCall {
            probe,
            request,
            expected: expected.map(|written| placeholders::filled(written, &self.values)),
        })
    }

    pub fn skip(&mut self, probe: &Probe, cause: SkipCause) {
        self.forget_values_of(probe);
        let Place { file, line } = probe.place.clone();
        self.coverage.skipped.push(Skipped { file, line, cause });
    }

    pub fn count_call(&mut self) {
        self.coverage.calls += 1;
    }

    /// Returns whether the call went as its probe says.
    pub fn hear_exchange(&mut self, call: &ReadyCall<'s>, exchange: &Exchange) -> bool {
        let probe = call.probe;
        let judgment = self.judge(call, exchange);
        for breach in judgment.breaches {
            self.findings.add(breach);
        }
        if !judgment.has_succeeded && !probe.fails && self.complaints.len() < MAX_COMPLAINTS {
            self.complaints.push(judgment.complaint);
        }
        if judgment.has_succeeded && probe.call.item.kind == Kind::Tool {
            self.reached.insert(&probe.call.item);
        }
        self.forget_values_of(probe);
        if !judgment.is_as_written {
            return false;
        }
        for (name, pointer) in &probe.save {
            if let Some(value) = judgment.data.pointer(pointer) {
                self.values.insert(name.clone(), value.clone());
            }
        }
        if let Some(result) = exchange.success() {
            self.hear_success(call, result);
        }
        true
    }

    fn hear_success(&mut self, call: &ReadyCall<'s>, result: &Value) {
        let probe = call.probe;
        let shape = self.shape_of(result);
        if probe.call.item.kind == Kind::Prompt {
            return;
        }
        if shape.is_prose() && probe.expect.is_none() {
            let Place { file, line } = probe.place.clone();
            self.coverage.not_checked.push(ProbePlace { file, line });
        }
        // A server without the hook may say "Unknown tool" as a success.
        let is_checked = probe.expect.is_some() || self.shapes.has_json_on_record(&probe.call);
        if let Some(written) = probe.only_old_spelling()
            && is_checked
            && (shape.has_json()
                || !data::texts(result).any(|text| text.contains(&*written.item.name)))
            && self.shapes.losses_of(probe, &shape).is_empty()
        {
            self.confirmations.add_single_call(
                written,
                probe.expect.as_ref(),
                self.subject.aliases,
            );
        }
        self.shapes.add(probe, shape);
    }

    fn shape_of(&self, result: &Value) -> ResultShape {
        let mut shape = samples::shape_of(result);
        for part in shape.parts() {
            part.mask_keys(self.subject.secrets);
        }
        shape
    }

    fn judge(&mut self, call: &ReadyCall<'s>, exchange: &Exchange) -> Judgment {
        let probe = call.probe;
        let mut judgment = Judgment {
            breaches: Breach::of_violations(&exchange.violations, Some(probe)),
            ..Judgment::default()
        };
        let answer = match &exchange.outcome {
            Ok(answer) => answer,
            Err((breakdown, aftermath)) => {
                let problem = no_answer::problem(probe, breakdown, aftermath);
                judgment
                    .breaches
                    .push(Breach::new(&no_answer::RULE, problem, Some(probe)));
                judgment.complaint = aftermath.private_stderr.join("\n");
                return judgment;
            }
        };
        let result = match answer {
            Answer::Result(result) => result,
            Answer::Error(_) => &Value::Null,
        };
        let item = &probe.call.item;
        let tool = self
            .listed
            .get(item)
            .filter(|item| item.id.kind == Kind::Tool);
        let output_schema = self.output_schemas.entry(item);
        let output_schema =
            output_schema.or_insert_with(|| Some(OutputSchema::new(tool?.definition.output()?)));
        let answered = AnsweredCall {
            probe,
            tool,
            arguments: call.request.arguments(),
            expected: call.expected.as_ref(),
            answer,
            result,
            data: data::data(result),
        };

        // One cause gives one finding, so the first error ends the checks.
        let is_own_error =
            |breach: &Breach| breach.item.is_some() && self.findings.is_error(breach);
        let mut is_faulty = judgment.breaches.iter().any(is_own_error);
        let surprise = unexpected_outcome::check(&answered);
        judgment.has_succeeded = answered.has_succeeded();
        judgment.is_as_written = surprise.is_none() && judgment.has_succeeded != probe.fails;
        let checks = [
            (
                &result_mismatch::RULE,
                result_mismatch::check(&answered, output_schema.as_ref()),
            ),
            (&unexpected_outcome::RULE, surprise),
        ];
        for (rule, problem) in checks {
            if let Some(problem) = problem
                && !is_faulty
            {
                let breach = Breach::new(rule, problem, Some(probe));
                is_faulty = self.findings.is_error(&breach);
                judgment.breaches.push(breach);
            }
        }
        if let Some(problem) = large_result::check(&answered) {
            judgment
                .breaches
                .push(Breach::new(&large_result::RULE, problem, Some(probe)));
        }
        judgment.is_as_written &= !is_faulty;
        judgment.complaint = clip(answered.complaint(), MAX_COMPLAINT_CHARS).into_owned();
        judgment.data = answered.data;
        judgment
    }

    /// For a call that went as written, and was sent again. What is wrong with that answer, if it is
    /// an error. Nothing is reported yet.
    pub fn faults_of_repeat(&mut self, call: &ReadyCall<'s>, exchange: &Exchange) -> Vec<Breach> {
        let probe = call.probe;
        let mut breaches = self.judge(call, exchange).breaches;
        breaches.retain(|breach| breach.rule.id != large_result::RULE.id);
        if let Some(result) = exchange.success()
            && breaches.is_empty()
            && !self.subject.is_recording
        {
            let losses = self.shapes.losses_of(probe, &self.shape_of(result));
            let problem = result_changed::check(probe, &losses);
            breaches.extend(
                problem.map(|problem| Breach::new(&result_changed::RULE, problem, Some(probe))),
            );
        }
        breaches
    }

    pub fn add_faults_under(&mut self, revision: Revision, breaches: Vec<Breach>) {
        let lead = format!("Under revision {} only: ", revision.date());
        for breach in breaches {
            self.findings.add(breach.led_by(&lead));
        }
    }

    /// The further calls for a probe that has just gone as written. One that may write is not repeated.
    pub fn old_calls(&self, call: &ReadyCall<'_>) -> Vec<OldCall<'s>> {
        let probe = call.probe;
        let Some(tool) = self.listed.get(&probe.call.item) else {
            return Vec::new();
        };
        if probe.writes || probe.fails || tool.id.kind != Kind::Tool {
            return Vec::new();
        }
        let written = probe.old_spelling.as_ref();
        let written = written.map(|written| Request::of(written, None, &self.values));
        self.old_spellings
            .calls(tool, call.request.arguments(), written.as_ref())
    }

    pub fn hear_broken_alias(&mut self, probe: &Probe, call: &OldCall<'_>, symptom: Symptom) {
        self.confirmations.mark_as_broken(call.position);
        let problem = alias_broken::problem(call.row, probe, symptom);
        self.findings
            .add(Breach::new(&alias_broken::RULE, problem, Some(probe)));
    }

    /// An earlier value of the same name must not stand in for one that this probe did not give.
    fn forget_values_of(&mut self, probe: &Probe) {
        for (name, _) in &probe.save {
            self.values.remove(name);
        }
    }

    /// `staleness` is `None` if the snapshot was not compared.
    pub fn conclude(mut self, wire: &Wire, staleness: Option<&Staleness>) -> Conclusion {
        self.findings.add_wire(wire);
        if let Some(staleness) = staleness {
            self.hear_staleness(staleness);
        }
        let mut recording = Recording::default();
        if self.subject.is_recording {
            let all_probes = Some(self.subject.probes).filter(|_| self.subject.has_all_probes);
            let output_schema_of = |tool: &ItemId| self.listed.get(tool)?.definition.output();
            recording = self.shapes.recording(all_probes, output_schema_of);
        } else {
            self.compare_shapes();
        }
        self.count_reached_tools();
        self.coverage.aliases = self.confirmations.checks(self.subject.aliases);
        self.coverage.tolerated = self.findings.tolerated;
        Conclusion {
            recording,
            has_break: staleness.is_some_and(|staleness| staleness.has_break),
            findings: self.findings.all,
            coverage: self.coverage,
            complaints: self.complaints,
        }
    }

    fn hear_staleness(&mut self, staleness: &Staleness) {
        self.coverage.snapshot_state = SnapshotState::Fresh;
        if let Some(problem) = stale_snapshot::check(&staleness.changes, &staleness.refresh) {
            self.coverage.snapshot_state = SnapshotState::Stale;
            self.findings
                .add(Breach::new(&stale_snapshot::RULE, problem, None));
            return;
        }
        if let Some(problem) = stale_snapshot::check(&staleness.if_own, &staleness.refresh) {
            self.findings.tolerate(
                &Breach::new(&stale_snapshot::RULE, problem, None),
                Tolerance::OfVendors,
            );
        }
        for item in &staleness.if_used {
            let breach = Breach {
                item: Some(item.clone()),
                ..Breach::new(&stale_snapshot::RULE, stale_snapshot::of_item(item), None)
            };
            self.findings.tolerate(&breach, Tolerance::WhileUnused);
        }
    }

    fn compare_shapes(&mut self) {
        for comparison in self.shapes.comparisons() {
            self.coverage.shapes_compared += usize::from(comparison.is_telling);
            if let Some(problem) = result_changed::check(comparison.probe, &comparison.losses) {
                self.findings.add(Breach::new(
                    &result_changed::RULE,
                    problem,
                    Some(comparison.probe),
                ));
            }
        }
        if self.subject.has_all_probes {
            let spare = self.shapes.without_probe(self.subject.probes);
            if let Some(problem) = result_changed::spare_records(&spare) {
                self.findings
                    .add(Breach::new(&result_changed::RULE, problem, None));
            }
        }
    }

    fn count_reached_tools(&mut self) {
        let mut tools = Vec::from_iter(self.listed.keys().filter(|item| item.kind == Kind::Tool));
        if !self.has_listed {
            let saved = self.subject.saved.into_iter().flat_map(Server::tools);
            tools.extend(saved.map(|tool| &tool.id));
        }
        for tool in tools {
            if self.reached.contains(tool) {
                self.coverage.reached.push(tool.name.to_string());
            } else {
                self.coverage.not_reached.push(tool.name.to_string());
            }
        }
    }
}
