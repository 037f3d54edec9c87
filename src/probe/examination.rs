//! Follows one server through its probes: what to send next, and what each answer means. A result
//! is judged when it comes, so that none has to be kept.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde_json::Value;

use super::coverage::{AliasCheck, Coverage, SkipCause, Skipped, SnapshotState};
use super::file::Probe;
use super::old_spelling::{self, OldCall};
use super::placeholders::{self, SavedValues};
use super::protocol::Violation;
use super::request::Request;
use super::revision::Revision;
use super::rules::alias_broken::{self, Symptom};
use super::rules::result_mismatch::OutputSchema;
use super::rules::{
    self, Call, Staleness, invalid_message, large_result, no_answer, no_start, result_changed,
    result_mismatch, stale_snapshot, stray_output, unexpected_outcome,
};
use super::samples::Samples;
use super::transcript::{Answer, Exchange, Opening, Wire};
use super::{admission, data};
use crate::base::before_after::BeforeAfter;
use crate::base::document::Place;
use crate::base::error::{Error, Result};
use crate::base::sentence::Sentence;
use crate::base::text::clip;
use crate::diff::{self, Loss};
use crate::lint::{Culprit, Finding, Problem, Rule, Site};
use crate::model::alias::Alias;
use crate::model::config::{Config, Level};
use crate::model::item::{Item, ItemId, Kind};
use crate::model::server::Server;
use crate::model::shape::ResultShape;

const MAX_COMPLAINTS: usize = 10;
const MAX_COMPLAINT_CHARS: usize = 2_000;

/// What is known of a server before it starts.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub snapshot: &'s str,
    /// `None` if there is no such file.
    pub saved: Option<&'s Server>,
    pub probes: &'s [Probe],
    /// The rows that lead somewhere on this server.
    pub aliases: &'s [Alias],
    pub config: &'s Config,
}

pub struct Examination<'s> {
    subject: Subject<'s>,
    findings: Findings<'s>,
    coverage: Coverage,
    /// What the server lists, once it has.
    listed: IndexMap<ItemId, Item>,
    has_listed: bool,
    in_snapshot: HashMap<&'s ItemId, &'s Item>,
    output_schemas: HashMap<&'s ItemId, Option<OutputSchema>>,
    values: SavedValues,
    complaints: Vec<String>,
    /// For each row that a call confirmed, the positions of the arguments that were tried.
    confirmed: HashMap<usize, HashSet<usize>>,
    broken_rows: HashSet<usize>,
    reached: HashSet<&'s ItemId>,
    /// For each tool, with its first probe that gave one.
    samples: IndexMap<&'s ItemId, (&'s Probe, Samples)>,
}

pub struct Conclusion {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    pub recording: Recording,
    /// What the first calls that failed unexpectedly said or logged. These may be values of results.
    pub complaints: Vec<String>,
}

/// What `--record` writes.
#[derive(Default)]
pub struct Recording {
    /// The new shapes, and the old ones of the tools that gave no sample.
    pub shapes: Vec<(String, ResultShape)>,
    /// How many tools gave one.
    pub sampled: usize,
    /// What the snapshot has recorded and these shapes lack, by tool.
    pub dropped: Vec<(String, Loss)>,
}

/// What `probe` would find on the way to a server's lists.
pub fn wire_findings(wire: &Wire, snapshot: &str, config: &Config) -> Vec<Finding> {
    let mut findings = Findings::new(snapshot, config);
    findings.add_wire(wire);
    findings.all
}

impl<'s> Examination<'s> {
    pub fn new(subject: Subject<'s>) -> Self {
        let saved_items = subject.saved.into_iter().flat_map(Server::listed);
        Self {
            subject,
            findings: Findings::new(subject.snapshot, subject.config),
            coverage: Coverage {
                snapshot: subject.snapshot.to_owned(),
                ..Coverage::default()
            },
            listed: IndexMap::new(),
            has_listed: false,
            in_snapshot: saved_items.map(|item| (&item.id, item)).collect(),
            output_schemas: HashMap::default(),
            values: SavedValues::default(),
            complaints: Vec::new(),
            confirmed: HashMap::default(),
            broken_rows: HashSet::default(),
            reached: HashSet::default(),
            samples: IndexMap::new(),
        }
    }

    pub fn probes(&self) -> &'s [Probe] {
        self.subject.probes
    }

    pub fn hear_opening(&mut self, opening: &Opening) {
        self.findings.add_violations(&opening.violations, None);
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
                self.findings.add(&no_start::RULE, problem, None);
            }
            None if is_new_era => self.coverage.revisions.push(date),
            None => {}
        }
    }

    /// The server's lists are no snapshot, as with two tools of one name.
    pub fn hear_unreadable_lists(&mut self, error: &Error) {
        // A violation that was already heard is the cause.
        if !self.findings.has_error_of(&invalid_message::RULE) {
            self.findings
                .add(&no_start::RULE, no_start::unreadable_lists(error), None);
        }
    }

    /// Fails if a probe must not be sent to this server.
    pub fn admit(&mut self, live: &Server) -> Result<()> {
        admission::refuse_unknown_names(self.subject.probes, live, self.subject.saved)?;
        admission::refuse_unasked_writes(self.subject.probes, live)?;
        self.has_listed = true;
        self.listed = live
            .listed()
            .map(|item| (item.id.clone(), item.clone()))
            .collect();
        Ok(())
    }

    /// `lists` are what the server offers in an era other than that of the calls.
    pub fn hear_other_lists(&mut self, revision: Revision, lists: &Value) {
        if let Some(problem) =
            stale_snapshot::check_other_era(revision, self.listed.values(), lists)
        {
            self.findings.add(&stale_snapshot::RULE, problem, None);
        }
    }

    /// `None` if the probe has to be skipped.
    pub fn request_for(&mut self, probe: &Probe) -> Option<Request> {
        let listed = self.listed.get(&probe.item);
        let is_gone = listed.is_none() && self.in_snapshot.contains_key(&probe.item);
        let cause = if is_gone && probe.item.kind != Kind::Resource {
            SkipCause::NotListed
        } else if probe
            .needs
            .iter()
            .any(|name| !self.values.contains_key(name))
        {
            SkipCause::MissingValue
        } else {
            return Some(Request::of(probe, listed, &self.values));
        };
        self.skip(probe, cause);
        None
    }

    pub fn skip(&mut self, probe: &Probe, cause: SkipCause) {
        self.forget_values_of(probe);
        let Place { file, line } = probe.place.clone();
        self.coverage.skipped.push(Skipped { file, line, cause });
    }

    /// Returns whether the call went as its probe says.
    pub fn hear_exchange(
        &mut self,
        probe: &'s Probe,
        request: &Request,
        exchange: &Exchange,
    ) -> bool {
        self.coverage.calls += 1;
        let is_malformed = self
            .findings
            .add_violations(&exchange.violations, Some(probe));
        match &exchange.outcome {
            Ok(answer) => self.hear_answer(probe, request, answer, is_malformed),
            Err((breakdown, aftermath)) => {
                let problem = no_answer::problem(probe, breakdown, aftermath);
                if self.complaints.len() < MAX_COMPLAINTS {
                    self.complaints.push(aftermath.private_stderr.join("\n"));
                }
                self.findings.add(&no_answer::RULE, problem, Some(probe));
                self.forget_values_of(probe);
                false
            }
        }
    }

    fn hear_answer(
        &mut self,
        probe: &'s Probe,
        request: &Request,
        answer: &Answer,
        is_malformed: bool,
    ) -> bool {
        let result = match answer {
            Answer::Result(result) => result,
            Answer::Error(_) => &Value::Null,
        };
        let tool = self
            .listed
            .get(&probe.item)
            .filter(|item| item.id.kind == Kind::Tool);
        let output_schema = self
            .output_schemas
            .entry(&probe.item)
            .or_insert_with(|| Some(OutputSchema::new(tool?.definition.output()?)));
        let call = Call {
            probe,
            tool,
            arguments: &request.params["arguments"],
            expected: probe
                .expect
                .as_ref()
                .map(|written| placeholders::filled(written, &self.values)),
            answer,
            result,
            data: data::data(result),
        };

        // One cause gives one finding, so the first error ends the checks.
        let mut is_faulty = is_malformed;
        if !is_faulty && let Some(problem) = result_mismatch::check(&call, output_schema.as_ref()) {
            is_faulty = self
                .findings
                .add(&result_mismatch::RULE, problem, Some(probe));
        }
        let surprise = unexpected_outcome::check(&call);
        let is_as_written = surprise.is_none() && call.has_succeeded() != probe.fails;
        if !is_faulty && let Some(problem) = surprise {
            is_faulty = self
                .findings
                .add(&unexpected_outcome::RULE, problem, Some(probe));
        }
        if let Some(problem) = large_result::check(&call) {
            self.findings.add(&large_result::RULE, problem, Some(probe));
        }

        if !call.has_succeeded() && !probe.fails && self.complaints.len() < MAX_COMPLAINTS {
            self.complaints
                .push(clip(call.complaint(), MAX_COMPLAINT_CHARS).into_owned());
        }
        if call.has_succeeded() && tool.is_some() {
            self.reached.insert(&probe.item);
            if !is_faulty && !probe.fails {
                let (_, samples) = self
                    .samples
                    .entry(&probe.item)
                    .or_insert((probe, Samples::default()));
                samples.add(call.arguments, result, &call.data);
            }
        }
        for (name, pointer) in &probe.save {
            match call
                .data
                .pointer(pointer)
                .filter(|_| is_as_written && !is_faulty)
            {
                Some(value) => self.values.insert(name.clone(), value.clone()),
                None => self.values.remove(name),
            };
        }
        is_as_written && !is_faulty
    }

    /// The further calls for a probe that has just gone as written. One that may write is not repeated.
    pub fn old_calls(&self, probe: &Probe, request: &Request) -> Vec<OldCall<'s>> {
        if probe.writes || probe.fails || probe.item.kind != Kind::Tool {
            return Vec::new();
        }
        let mut calls = old_spelling::old_calls(
            &probe.item.name,
            &request.params["arguments"],
            self.subject.aliases,
        );
        for call in &mut calls {
            call.request.mirrored.clone_from(&request.mirrored);
        }
        calls
    }

    /// `control` is the first call sent once more. It is needed only if the old spelling gave other data,
    /// and shows whether that data changes by itself.
    pub fn hear_old_call(
        &mut self,
        probe: &Probe,
        call: &OldCall<'_>,
        first: &Exchange,
        old: &Exchange,
        control: Option<&Exchange>,
    ) {
        self.coverage.calls += 1 + usize::from(control.is_some());
        let symptom = if old.data().is_none() {
            Symptom::Fails
        } else if old.has_same_data_as(first) {
            self.confirmed
                .entry(call.position)
                .or_default()
                .extend(call.tried_arguments());
            return;
        } else if control.is_some_and(|control| control.has_same_data_as(first)) {
            Symptom::OtherData
        } else {
            return;
        };
        self.broken_rows.insert(call.position);
        self.findings.add(
            &alias_broken::RULE,
            alias_broken::problem(call.row, probe, symptom),
            Some(probe),
        );
    }

    /// An earlier value of the same name must not stand in for one that this probe did not give.
    fn forget_values_of(&mut self, probe: &Probe) {
        for (name, _) in &probe.save {
            self.values.remove(name);
        }
    }

    /// `staleness` is `None` if the snapshot was not compared. While shapes are being recorded, the
    /// old ones bind nothing.
    pub fn conclude(
        mut self,
        wire: &Wire,
        staleness: Option<&Staleness>,
        is_recording: bool,
    ) -> Conclusion {
        self.findings.add_wire(wire);
        if let Some(staleness) = staleness {
            self.coverage.snapshot_state = SnapshotState::Fresh;
            if let Some(problem) = stale_snapshot::check(staleness) {
                self.coverage.snapshot_state = SnapshotState::Stale;
                self.findings.add(&stale_snapshot::RULE, problem, None);
            }
        }
        if !is_recording {
            self.compare_shapes();
        }
        for (position, row) in self.subject.aliases.iter().enumerate() {
            let is_tried = self
                .confirmed
                .get(&position)
                .is_some_and(|tried| tried.len() == row.arguments.len());
            let is_confirmed = is_tried && !self.broken_rows.contains(&position);
            self.coverage.aliases.push(AliasCheck {
                tool: row.tool.clone(),
                line: row.place.line,
                is_confirmed,
            });
        }
        let mut tools: Vec<&Item> = self
            .listed
            .values()
            .filter(|item| item.id.kind == Kind::Tool)
            .collect();
        if !self.has_listed {
            tools.extend(self.subject.saved.into_iter().flat_map(Server::tools));
        }
        for tool in tools {
            let name = tool.id.name.to_string();
            if self.reached.contains(&tool.id) {
                self.coverage.reached.push(name);
            } else {
                self.coverage.not_reached.push(name);
            }
        }
        Conclusion {
            recording: self.recording(),
            findings: self.findings.all,
            coverage: self.coverage,
            complaints: self.complaints,
        }
    }

    fn recording(&self) -> Recording {
        let mut recording = Recording {
            sampled: self.samples.len(),
            ..Recording::default()
        };
        for (tool, (_, samples)) in &self.samples {
            let earlier = self.recorded_shape(tool);
            let shape = samples.to_record(earlier);
            if let Some(earlier) = earlier {
                for loss in diff::losses(BeforeAfter::new(earlier, &shape)) {
                    recording.dropped.push((tool.name.to_string(), loss));
                }
            }
            recording.shapes.push((tool.name.to_string(), shape));
        }
        let Some(saved) = self.subject.saved else {
            return recording;
        };
        for tool in saved.tools() {
            if let Some(shape) = tool.result.as_deref()
                && !self.samples.contains_key(&tool.id)
            {
                recording
                    .shapes
                    .push((tool.id.name.to_string(), shape.clone()));
            }
        }
        for name in saved.unlisted_results.keys() {
            if !saved.has_handed_shape_over(name) {
                recording.dropped.push((name.clone(), Loss::Record));
            }
        }
        recording
    }

    fn recorded_shape(&self, tool: &ItemId) -> Option<&'s ResultShape> {
        self.in_snapshot.get(tool)?.result.as_deref()
    }

    fn compare_shapes(&mut self) {
        for (tool, (probe, samples)) in &self.samples {
            let Some(recorded) = self.recorded_shape(tool) else {
                continue;
            };
            self.coverage.shapes_compared += 1;
            if let Some(problem) =
                result_changed::check(probe, BeforeAfter::new(recorded, &samples.seen()))
            {
                self.findings
                    .add(&result_changed::RULE, problem, Some(probe));
            }
        }
    }
}

/// Applies the configuration, and reports each cause once.
struct Findings<'s> {
    snapshot: &'s str,
    config: Config,
    reported: HashSet<(Sentence, Option<Place>)>,
    all: Vec<Finding>,
}

impl<'s> Findings<'s> {
    fn new(snapshot: &'s str, config: &Config) -> Self {
        let config = rules::config_for_probing(config);
        Self {
            snapshot,
            config,
            reported: HashSet::default(),
            all: Vec::new(),
        }
    }

    fn has_error_of(&self, rule: &Rule) -> bool {
        self.all
            .iter()
            .any(|finding| finding.rule.id == rule.id && finding.level == Level::Error)
    }

    /// Returns whether it is an error.
    fn add(&mut self, rule: &'static Rule, problem: Problem, probe: Option<&Probe>) -> bool {
        let place = probe.map(|probe| probe.place.clone());
        self.add_at(rule, problem, probe.map(|probe| &probe.item), place)
    }

    fn add_at(
        &mut self,
        rule: &'static Rule,
        problem: Problem,
        item: Option<&ItemId>,
        place: Option<Place>,
    ) -> bool {
        // What a probe expects is its own affair. Any other fault is the server's, however often it shows.
        let own_place = place
            .clone()
            .filter(|_| rule.id == unexpected_outcome::RULE.id);
        let is_new = self.reported.insert((problem.message.clone(), own_place));
        let site = Site::Line(place.unwrap_or_else(|| Place::new(self.snapshot, 1)));
        let culprit = Culprit {
            snapshot: self.snapshot,
            item,
            site,
        };
        let problem = if self.config.is_vendor(self.snapshot) {
            for_consumer(rule, problem)
        } else {
            problem
        };
        let Some(finding) = Finding::admit(rule, problem, culprit, &self.config) else {
            return false;
        };
        let is_error = finding.level == Level::Error;
        if is_new {
            self.all.push(finding);
        }
        is_error
    }

    /// Returns whether the answer itself is at fault.
    fn add_violations(&mut self, violations: &[Violation], probe: Option<&Probe>) -> bool {
        let mut is_malformed = false;
        for cause in invalid_message::causes(violations) {
            let culprit = probe.filter(|_| invalid_message::is_about_call(cause[0]));
            let problem = invalid_message::problem(&cause, culprit);
            let is_error = self.add(&invalid_message::RULE, problem, culprit);
            is_malformed |= is_error && culprit.is_some();
        }
        is_malformed
    }

    fn add_wire(&mut self, wire: &Wire) {
        self.add_violations(&wire.violations, None);
        if let Some(stray) = &wire.stray {
            self.add_at(
                &stray_output::RULE,
                stray_output::problem(stray),
                None,
                stray.after.clone(),
            );
        }
    }
}

/// A consumer cannot mend a vendor's manners on the wire, and its client may well bear with them.
fn for_consumer(rule: &Rule, problem: Problem) -> Problem {
    if ![stray_output::RULE.id, invalid_message::RULE.id].contains(&rule.id) {
        return problem;
    }
    Problem {
        help:
            "Strict clients fail on this. If yours does, keep the old version, and tell the vendor"
                .into(),
        ..problem.at_level(Level::Warning)
    }
}
