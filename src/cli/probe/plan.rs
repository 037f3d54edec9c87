//! One server with its snapshot and its probes.

use std::path::Path;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::cli::targets::{Target, warn_of_concessions};
use crate::io::console::note;
use crate::io::files;
use crate::live::capture_form::{self, Form};
use crate::live::probing::Prober;
use crate::live::session::Connection;
use crate::model::alias::Alias;
use crate::model::config::Config;
use crate::model::probe::Probe;
use crate::model::results::Results;
use crate::model::server::Server;
use crate::probe::{Conclusion, Examination, Examinee, Recording, SkipCause, Staleness, Wire};
use crate::snapshot::{self, Surroundings};
use crate::{gate, render};

/// All of it is read before any server is started.
pub struct Plan<'t> {
    pub target: &'t Target,
    pub config: &'t Config,
    pub is_recording: bool,
    /// Whether `probes` are all that the server has.
    pub has_all_probes: bool,
    pub snapshot: String,
    pub saved: Option<Server>,
    pub probes_file: Option<String>,
    pub probes: Vec<Probe>,
    pub aliases: Vec<Alias>,
}

impl Plan<'_> {
    fn examination<'s>(&'s self, secrets: &'s [String]) -> Examination<'s> {
        Examination::new(Examinee {
            snapshot: &self.snapshot,
            saved: self.saved.as_ref(),
            probes: &self.probes,
            has_all_probes: self.has_all_probes,
            is_recording: self.is_recording,
            aliases: &self.aliases,
            config: self.config,
            secrets,
        })
    }

    /// For another start of the same server.
    pub fn without_writes(&self) -> Self {
        Self {
            probes: self
                .probes
                .iter()
                .filter(|probe| !probe.writes)
                .cloned()
                .collect(),
            aliases: self.aliases.clone(),
            ..self.without_calls(self.saved.clone())
        }
    }

    pub fn without_calls(&self, saved: Option<Server>) -> Self {
        Self {
            is_recording: false,
            has_all_probes: false,
            snapshot: self.snapshot.clone(),
            saved,
            probes_file: None,
            probes: Vec::new(),
            aliases: Vec::new(),
            ..*self
        }
    }

    pub fn examine(&self, connection: &Connection, prober: &mut Prober) -> Result<Conclusion> {
        let connection = connection.beside(self.saved.as_ref());
        let secrets = connection.secrets.keys();
        let mut examination = self.examination(&secrets);
        let visit = prober.visit(&connection, &mut examination)?;
        warn_of_concessions(&visit.wire);
        let staleness = match visit.lists {
            Some(lists) => self.staleness(lists)?,
            None => None,
        };
        let mut conclusion = examination.conclude(&visit.wire, staleness.as_ref());
        conclusion
            .coverage
            .probes_file
            .clone_from(&self.probes_file);
        conclusion.coverage.unset = connection.unset.iter().cloned().collect();
        Ok(conclusion)
    }

    pub fn record(&self, recording: &Recording) -> Result<()> {
        let path = &self.target.path;
        if recording.sampled > 0 {
            let _lock = files::lock(path)?;
            files::write(path, &text_with_shapes(path, &recording.results)?)?;
        }
        note(&render::probing::recorded(recording, &self.snapshot));
        Ok(())
    }

    /// For a server that there is no way to start.
    pub fn skip(&self) -> Conclusion {
        let mut examination = self.examination(&[]);
        for probe in &self.probes {
            examination.skip(probe, SkipCause::ServerDown);
        }
        let mut conclusion = examination.conclude(&Wire::default(), None);
        conclusion
            .coverage
            .probes_file
            .clone_from(&self.probes_file);
        conclusion
    }

    /// Only what the snapshot's form records is compared, as with `snapshot --check`. `None` without a snapshot.
    fn staleness(&self, lists: Value) -> Result<Option<Staleness>> {
        let Some(saved) = &self.saved else {
            return Ok(None);
        };
        let live = capture_form::read(&Form::of(saved).shape(lists, &self.target.omissions))?;
        let freshness = gate::freshness(saved.clone(), live.clone(), self.config)?;
        let mut if_own = Vec::new();
        if self.config.is_vendor(&saved.name) {
            let mut as_own = self.config.clone();
            as_own.roles.clear();
            if_own = render::snapshot::differences(&gate::freshness(saved.clone(), live, &as_own)?);
        }
        Ok(Some(Staleness {
            changes: render::snapshot::differences(&freshness),
            has_break: freshness.changes.breaking_count() > 0,
            if_own,
            if_used: freshness.unused_items,
            refresh: self.target.refresh.clone(),
        }))
    }
}

pub fn text_with_shapes(path: &Path, results: &Results) -> Result<String> {
    if path.is_dir() {
        return Err(Error::io(
            path,
            "is a folder, which has no place for the shapes of results. Use one file.",
        ));
    }
    let (name, text) = (files::name_of(path), files::read_existing_text(path)?);
    let header = Surroundings::of(&name, &text)?.header;
    Ok(header + &files::snapshot_text(path, &snapshot::with_results(&name, &text, results)?)?)
}
