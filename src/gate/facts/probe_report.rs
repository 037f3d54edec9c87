//! What `probe` found, and how its JSON is read back. The change under check wrote that file, so
//! all its text is untrusted.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Deserialize;

use super::verdict::{Command, UnfinishedRun, Verdict};
use crate::base::document::Place;
use crate::base::error::{Error, Result};
use crate::base::sentence::Sentence;
use crate::base::text::quoted;
use crate::base::{json, json_text};
use crate::lint::{Age, Finding, Site};
use crate::model::config::Level;
use crate::model::item::{ItemId, Kind};
use crate::probe::{self, Coverage};
use crate::rehearsal::Rehearsal;

#[derive(Clone, Default)]
pub struct ProbeReport {
    pub findings: Vec<Finding>,
    pub servers: Vec<Coverage>,
    pub rehearsals: Vec<Rehearsal>,
    pub errors: Vec<UnfinishedRun>,
}

#[derive(Deserialize)]
struct WrittenReport {
    ok: bool,
    error: Option<String>,
    #[serde(default)]
    findings: Vec<WrittenFinding>,
    reached: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    servers: Vec<Coverage>,
    /// Only `rehearse` writes this key.
    rehearsals: Option<Vec<Rehearsal>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenFinding {
    rule: String,
    level: String,
    message: String,
    #[serde(default)]
    help: String,
    #[serde(default)]
    details: Vec<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    path: String,
    file: Option<String>,
    line: Option<usize>,
}

impl ProbeReport {
    /// Adds the report in a file.
    pub fn read(&mut self, file: &str, text: &str) -> Result<()> {
        let refusal = |cause: &str| {
            let way_out = "Write it with `mcp-evolution probe --report`, of this version.";
            Error::malformed(
                file,
                None,
                format!("is no report of probe: {cause}. {way_out}"),
            )
        };
        let written: WrittenReport =
            serde_json::from_str(text).map_err(|error| refusal(&json_text::cause(&error)))?;
        if written.error.is_none() && written.reached.is_none() {
            return Err(refusal("it does not say how many tools were reached"));
        }
        let mut has_error = written.error.is_some();
        let command = if written.rehearsals.is_some() {
            "rehearse"
        } else {
            "probe"
        };
        self.errors
            .extend(written.error.map(|cause| UnfinishedRun { command, cause }));
        for rehearsal in written.rehearsals.into_iter().flatten() {
            has_error |= !rehearsal.differences.is_empty() || rehearsal.is_given_up();
            self.rehearsals.push(rehearsal);
        }
        for finding in written.findings {
            let finding = finding.read(file).map_err(|cause| refusal(&cause))?;
            has_error |= finding.level == Level::Error;
            self.findings.push(finding);
        }
        if !written.ok && !has_error {
            return Err(refusal("it failed, and names no error"));
        }
        self.servers.extend(written.servers);
        Ok(())
    }

    pub fn has_error(&self) -> bool {
        let mut levels = self.findings.iter().map(|finding| finding.level);
        !self.errors.is_empty() || levels.any(|level| level == Level::Error)
    }

    pub fn into_verdict(self) -> Verdict {
        let mut verdict = Verdict {
            command: Command::Probe,
            ..Verdict::default()
        };
        self.add_to(&mut verdict);
        verdict
    }

    /// Its findings come first, errors before warnings and otherwise in the order of the run.
    pub fn add_to(mut self, verdict: &mut Verdict) {
        self.findings.sort_by_key(|finding| Reverse(finding.level));
        verdict
            .findings
            .splice(0..0, self.findings.into_iter().map(Arc::new));
        verdict.probed = self.servers;
        verdict.rehearsed = self.rehearsals;
        verdict.unfinished = self.errors;
    }
}

impl WrittenFinding {
    fn read(self, report_file: &str) -> Result<Finding, String> {
        let Some(rule) = probe::RULES.iter().find(|rule| rule.id == self.rule) else {
            return Err(format!("{} is no rule of it", quoted(&self.rule)));
        };
        let mut levels = [Level::Info, Level::Warning, Level::Error].into_iter();
        let Some(level) = levels.find(|level| level.name() == self.level) else {
            return Err(format!("{} is no level", quoted(&self.level)));
        };
        let keys = self
            .path
            .strip_prefix(&self.tool_name)
            .unwrap_or_default()
            .split('.')
            .skip(1);
        let file = self.file.as_deref().unwrap_or(report_file);
        Ok(Finding {
            rule: **rule,
            level,
            item: (!self.tool_name.is_empty()).then(|| ItemId::new(Kind::Tool, &self.tool_name)),
            pointer: json::pointer(keys),
            message: Sentence::with_backticks(&self.message),
            help: Sentence::with_backticks(&self.help),
            details: self.details,
            site: Site::Line(Place::new(file, self.line.unwrap_or(1).max(1))),
            // A server that runs has no base to be excused by.
            age: Age::New,
        })
    }
}
