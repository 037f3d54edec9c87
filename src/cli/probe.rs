//! `probe`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use super::ending::Ending;
use super::flags::{OutputFlags, ServerFlags, WithSarif};
use super::targets::{Choice, Target};
use crate::base::error::{Error, Result};
use crate::eval::Suite;
use crate::gate::{self, ProbeReport, RecordedCalls, Verdict};
use crate::io::capture::capture;
use crate::io::capture_form::{self, Form};
use crate::io::console::{note, print};
use crate::io::files;
use crate::io::probing::{Prober, Settings};
use crate::io::recorded_calls::CallFiles;
use crate::io::session::Extent;
use crate::io::settings::Overrides;
use crate::model::config::Config;
use crate::model::server::Server;
use crate::model::shape::ResultShape;
use crate::probe::{self, Examination, KnownCalls, Probe, Staleness, Subject};
use crate::render::{self, Contents, Format, Options};
use crate::snapshot::{self, Surroundings};

#[derive(Args)]
pub struct ProbeCommand {
    /// The calls to send [default: the entry's probes, or mcp-probes.yaml beside the snapshot]
    #[arg(long, value_name = "FILE")]
    probes: Option<PathBuf>,
    /// The snapshot to compare with; it also picks a [[server]] [default: mcp-tools.json, or each entry's own]
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Write the shapes of the results into the snapshot
    #[arg(long)]
    record: bool,
    /// Also write the JSON report here, for `check --probe-report`
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    server: ServerFlags,
    /// Write a probes file for the read-only tools, and call nothing
    #[arg(long, conflicts_with_all = ["record", "report"], help_heading = "Drafting")]
    draft: bool,
    /// Take values from these evaluation cases, a file or a folder; repeatable
    #[arg(
        long,
        value_name = "PATH",
        requires = "draft",
        help_heading = "Drafting"
    )]
    cases: Vec<PathBuf>,
    /// Take values from these recorded calls; repeatable [default: the configuration's]
    #[arg(
        long,
        value_name = "GLOB",
        requires = "draft",
        help_heading = "Drafting"
    )]
    calls: Vec<String>,
    #[command(flatten)]
    pub output: OutputFlags<WithSarif>,
}

/// What is read of one server before any is started.
struct Plan<'t> {
    target: &'t Target,
    snapshot: String,
    saved: Option<Server>,
    probes_file: Option<String>,
    probes: Vec<Probe>,
}

impl ProbeCommand {
    pub fn run(&self) -> Result<Ending> {
        if self.draft {
            return self.write_drafts();
        }
        let verdict = self.verdict();
        if let Some(path) = &self.report {
            // Without a report, the gate could not say why there is none.
            let text = match &verdict {
                Ok(verdict) => {
                    render::render(&Contents::of(verdict), Format::Json, Options::default())?
                }
                Err(error) => render::error_json(error)?,
            };
            files::write(path, &text)?;
        }
        self.output.report(verdict?, None)
    }

    fn choice(&self) -> Choice<'_> {
        Choice {
            server: &self.server,
            config: self.config.as_deref(),
            snapshot: self.snapshot.as_deref(),
            is_whole: false,
        }
    }

    fn targets(&self) -> Result<Vec<Target>> {
        let targets = self.choice().targets()?;
        if targets.len() > 1 && self.probes.is_some() {
            return Err(Error::Usage(
                "--probes names one file, and there are several servers. Pick one with --snapshot, or set `probes` in each entry.".into(),
            ));
        }
        Ok(targets)
    }

    fn named_probes<'t>(&'t self, target: &'t Target) -> Option<&'t PathBuf> {
        self.probes.as_ref().or(target.probes.as_ref())
    }

    fn probes_path(&self, target: &Target) -> PathBuf {
        let beside_snapshot = || target.path.with_file_name(probe::DEFAULT_FILE);
        self.named_probes(target)
            .cloned()
            .unwrap_or_else(beside_snapshot)
    }

    fn verdict(&self) -> Result<Verdict> {
        let (config, _) = self.choice().overrides().load()?;
        let targets = self.targets()?;
        let mut plans = Vec::new();
        for target in &targets {
            plans.push(self.plan(target)?);
        }
        // The first server is asked for its own hints before any call. The others cannot be.
        for plan in plans.iter().skip(1) {
            if let Some(saved) = &plan.saved {
                probe::refuse_unasked_writes(&plan.probes, saved)?;
            }
        }
        let mut prober = Prober::new(Settings {
            timeout: self.server.timeout,
            shows_answers: self.output.style().verbose || std::io::stderr().is_terminal(),
        })?;
        let mut report = ProbeReport::default();
        for plan in &plans {
            self.examine(plan, &config, &mut prober, &mut report)
                .map_err(|error| plan.target.blamed(error, &targets))?;
        }
        Ok(report.into_verdict())
    }

    fn plan<'t>(&self, target: &'t Target) -> Result<Plan<'t>> {
        let mut plan = Plan {
            target,
            snapshot: files::name_of(&target.path),
            saved: None,
            probes_file: None,
            probes: Vec::new(),
        };
        if target.path.exists() {
            plan.saved = Some(files::load(&target.path)?);
        } else if target.is_declared || self.snapshot.is_some() || self.record {
            let cause = format!("no such file. Capture it first: {}", target.refresh);
            return Err(Error::io(&target.path, cause));
        }
        if self.record {
            // A file that could not take the shapes is refused before any call.
            text_with_shapes(&target.path, &[])?;
        }
        let path = self.probes_path(target);
        let other_spelling = path.with_extension("yml");
        if path.exists() || self.named_probes(target).is_some() {
            let name = files::name_of(&path);
            plan.probes = probe::parse(&name, files::read_existing_text(&path)?)?;
            plan.probes_file = Some(name);
        } else if other_spelling.exists() {
            let cause = format!(
                "would not be read. Rename it to {}, or name it with `probes`.",
                probe::DEFAULT_FILE
            );
            return Err(Error::io(other_spelling, cause));
        }
        Ok(plan)
    }

    fn examine(
        &self,
        plan: &Plan<'_>,
        config: &Config,
        prober: &mut Prober,
        report: &mut ProbeReport,
    ) -> Result<()> {
        let mut examination = Examination::new(Subject {
            snapshot: &plan.snapshot,
            saved: plan.saved.as_ref(),
            probes: &plan.probes,
            config,
        });
        let visit = prober.visit(&plan.target.connection, &mut examination)?;
        let mut staleness = None;
        if let (Some(saved), Some(lists)) = (&plan.saved, visit.lists) {
            staleness = Some(compare(saved, lists, plan.target, config)?);
        }
        let mut conclusion = examination.conclude(&visit.wire, staleness.as_ref(), self.record);
        if self.record {
            if !conclusion.shapes.is_empty() {
                files::write(
                    &plan.target.path,
                    &text_with_shapes(&plan.target.path, &conclusion.shapes)?,
                )?;
            }
            note(&render::probing::recorded(
                conclusion.sampled,
                &plan.snapshot,
            ));
        }
        conclusion
            .coverage
            .probes_file
            .clone_from(&plan.probes_file);
        report.findings.extend(conclusion.findings);
        report.servers.push(conclusion.coverage);
        Ok(())
    }

    fn write_drafts(&self) -> Result<Ending> {
        let targets = self.targets()?;
        let known = self.known_calls()?;
        let mut drafts = Vec::new();
        for target in &targets {
            let path = self.probes_path(target);
            if path.symlink_metadata().is_err()
                && drafts.iter().all(|(earlier, _)| *earlier != path)
            {
                drafts.push((path, probe::draft(&self.tools_to_draft(target)?, &known)));
            }
        }
        if drafts.is_empty() {
            let cause =
                "already exists, and a draft overwrites nothing. Name another file with --probes.";
            return Err(Error::io(self.probes_path(&targets[0]), cause));
        }
        let mut written = Vec::new();
        for (path, draft) in drafts {
            files::create(&path, &draft.text)?;
            written.push((files::name_of(&path), draft));
        }
        print(&render::probing::drafted(&written, self.output.format())?)?;
        Ok(Ending::Passed)
    }

    /// The server is started only if it has no snapshot.
    fn tools_to_draft(&self, target: &Target) -> Result<Server> {
        if target.path.exists() {
            return files::load(&target.path);
        }
        let captured = capture(&target.connection, Extent::Tools, self.server.timeout)?;
        capture_form::read(&Form::Array.shape(captured.lists, &[]))
    }

    fn known_calls(&self) -> Result<KnownCalls> {
        let mut known = KnownCalls::default();
        for case in Suite::load(&self.cases)?.cases {
            for expected in case.expectations() {
                if let ([tool], Some(arguments)) = (&expected.tools[..], &expected.params) {
                    known.add_from_case(tool, arguments);
                }
            }
        }
        let overrides = Overrides {
            calls: self.calls.clone(),
            ..self.choice().overrides()
        };
        let (config, config_folder) = overrides.load()?;
        let root = if self.calls.is_empty() {
            config_folder
        } else {
            PathBuf::new()
        };
        CallFiles::matching(&root, &config.calls)?
            .for_each(&mut |call| known.add_recorded(call.tool, call.arguments))?;
        Ok(known)
    }
}

/// Only what the snapshot's form records is compared, as with `snapshot --check`.
fn compare(saved: &Server, lists: Value, target: &Target, config: &Config) -> Result<Staleness> {
    let live = capture_form::read(&Form::of(saved).shape(lists, &target.skipped_resources))?;
    Ok(Staleness {
        changes: render::snapshot::differences(&gate::freshness(saved.clone(), live, config)?),
        refresh: target.refresh.clone(),
    })
}

fn text_with_shapes(path: &Path, shapes: &[(String, ResultShape)]) -> Result<String> {
    if path.is_dir() {
        return Err(Error::io(
            path,
            "is a folder, which has no place for the shapes of results. Use one file.",
        ));
    }
    let (name, text) = (files::name_of(path), files::read_existing_text(path)?);
    let header = Surroundings::of(&name, &text)?.header;
    Ok(header + &files::snapshot_text(path, &snapshot::with_shapes(&name, &text, shapes)?)?)
}
