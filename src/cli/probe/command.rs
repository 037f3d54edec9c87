//! The flags of `probe`, and the files that they name.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use indexmap::IndexMap;

use super::plan::{Plan, text_with_shapes};
use super::shipping::{Edition, Shipping};
use super::{image, release};
use crate::base::error::{Error, Result};
use crate::cli::ending::Ending;
use crate::cli::flags::{OutputFlags, ServerFlags, WithSarif};
use crate::cli::targets::{Choice, Target, Targets, as_one};
use crate::diff::alias_rows::RowChecker;
use crate::eval::Suite;
use crate::gate::{self, ProbeReport, RecordedCalls, UnfinishedRun, Verdict};
use crate::io::console::{note, print};
use crate::io::recorded_calls::CallFiles;
use crate::io::settings::Overrides;
use crate::io::{aliases, files};
use crate::live::capture::capture;
use crate::live::capture_form::{self, Form};
use crate::live::interrupts::Interrupts;
use crate::live::probing::{CallSettings, Prober};
use crate::live::session::Extent;
use crate::model::config::Config;
use crate::model::probe::{DEFAULT_FILE, Probe};
use crate::model::results::Results;
use crate::model::server::Server;
use crate::probe::{self, KnownCalls};
use crate::render::{self, Contents, Format, Options};

#[derive(Args)]
pub struct ProbeCommand {
    /// The calls to send [default: the entry's probes, or mcp-probes.yaml beside the snapshot]
    #[arg(long, value_name = "FILE")]
    probes: Option<PathBuf>,
    /// The snapshot to compare with; it also picks a [[server]] [default: mcp-tools.json, or each entry's own]
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Probe what users would get: the installed package or else fresh dependencies, the listing and the image
    #[arg(long)]
    packed: bool,
    /// Probe the newest release from its registry, and call nothing
    #[arg(long, conflicts_with_all = ["packed", "record", "draft"])]
    published: bool,
    /// Write the shapes of the results into the snapshot
    #[arg(long)]
    record: bool,
    /// Also write the JSON report here, for `check --probe-report`
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Only the [[server]] with this name or snapshot; repeatable [default: all]
    #[arg(long = "server", value_name = "NAME", conflicts_with_all = ["url", "command"])]
    names: Vec<String>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    server: ServerFlags,
    /// Write a probes file for the read-only tools, and call nothing
    #[arg(long, conflicts_with_all = ["record", "report", "packed"], help_heading = "Drafting")]
    draft: bool,
    /// Take values from these evaluation cases, a file or a folder; repeatable
    #[arg(
        long,
        value_name = "PATH",
        requires = "draft",
        help_heading = "Drafting"
    )]
    cases: Vec<PathBuf>,
    /// Take values from these recorded calls, which may be private; repeatable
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

impl ProbeCommand {
    pub fn run(&self) -> Result<Ending> {
        if self.draft {
            return self.write_drafts();
        }
        if let Some(path) = self.report.as_ref().filter(|path| path.is_file()) {
            // If this run is killed, the report of an earlier one must not stand for it.
            let unfinished = Error::Unavailable("the run did not finish.".into());
            files::write(path, &render::error_json(&unfinished)?)?;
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
        let verdict = verdict?;
        let is_unfinished = !verdict.unfinished.is_empty();
        let ending = self.output.report(verdict, None)?;
        Ok(if is_unfinished {
            Ending::NoVerdict
        } else {
            ending
        })
    }

    fn choice(&self) -> Choice<'_> {
        Choice {
            server: &self.server,
            config: self.config.as_deref(),
            snapshot: self.snapshot.as_deref(),
            names: &self.names,
            form_flag: None,
            implies_only_entry: true,
        }
    }

    fn targets(&self) -> Result<Targets> {
        let targets = self.choice().targets()?;
        if targets.usable.len() > 1 && self.probes.is_some() {
            return Err(Error::Usage(
                "--probes names one file, and there are several servers. Pick one with --server or --snapshot, or set `probes` in each entry.".into(),
            ));
        }
        Ok(targets)
    }

    fn named_probes<'t>(&'t self, target: &'t Target) -> Option<&'t PathBuf> {
        self.probes.as_ref().or(target.probes.as_ref())
    }

    fn probes_path(&self, target: &Target) -> PathBuf {
        let beside_snapshot = || target.path.with_file_name(DEFAULT_FILE);
        self.named_probes(target)
            .cloned()
            .unwrap_or_else(beside_snapshot)
    }

    fn verdict(&self) -> Result<Verdict> {
        let targets = self.targets()?;
        let config = self.choice().config_for(&targets.usable)?;
        let mut failures = targets.failures.clone();
        // Where some entries name a package, the others have none.
        let guesses_package = targets.usable.iter().all(|target| target.package.is_none());
        let edition = match (self.packed, self.published) {
            (true, _) => Edition::Packed,
            (_, true) => Edition::Published,
            _ => Edition::Checkout,
        };
        let mut plans = Vec::new();
        for target in &targets.usable {
            let planned = self
                .plan(target, &config)
                .and_then(|plan| Ok((plan, Shipping::of(target, edition, guesses_package)?)));
            match planned {
                Ok(planned) => plans.push(planned),
                Err(error) => failures.push(targets.blamed(error, &target.path)),
            }
        }
        gate::reject_rows_that_lead_nowhere(
            plans.iter().filter_map(|(plan, _)| plan.saved.as_ref()),
        )?;
        let mut prober = Prober::new(CallSettings {
            timeout: self.server.timeout,
            shows_answers: self.output.style().verbose || std::io::stderr().is_terminal(),
        })?;
        let mut report = ProbeReport::default();
        let mut recordings = Vec::new();
        for (plan, shipping) in &plans {
            let concluded = match shipping {
                Some(shipping) => shipping.examine(plan, &mut prober),
                None if self.published => Ok(release::none(plan)),
                None => plan.examine(&plan.target.connection, &mut prober),
            };
            match concluded {
                Ok(mut conclusion) => {
                    if let Some(file) = plan.target.image.as_ref().filter(|_| self.packed)
                        && let Err(error) =
                            image::add_image(&mut conclusion, plan, file, &mut prober)
                        && !Interrupts::came()
                    {
                        failures.push(error);
                    }
                    report.findings.extend(conclusion.findings);
                    report.servers.push(conclusion.coverage);
                    recordings.push((plan, conclusion.recording));
                }
                Err(_) if Interrupts::came() => {}
                Err(error) => failures.push(targets.blamed(error, &plan.target.path)),
            }
            if let Err(interruption) = Interrupts::check() {
                failures.push(interruption);
                break;
            }
        }
        if let Some(error) = as_one(failures) {
            if report.servers.is_empty() {
                return Err(error);
            }
            report.errors.push(UnfinishedRun {
                command: "probe",
                cause: error.to_string(),
            });
        }
        if self.record && report.has_error() {
            note(render::probing::NOTHING_RECORDED);
        } else if self.record {
            for (plan, recording) in &recordings {
                plan.record(recording)?;
            }
        }
        Ok(report.into_verdict())
    }

    fn plan<'t>(&self, target: &'t Target, config: &'t Config) -> Result<Plan<'t>> {
        let mut plan = Plan {
            target,
            snapshot: files::name_of(&target.path),
            config,
            is_recording: self.record,
            has_all_probes: self.probes.is_none(),
            saved: None,
            probes_file: None,
            probes: Vec::new(),
            aliases: Vec::new(),
        };
        plan.aliases = aliases::read(&target.aliases)?;
        if target.path.exists() {
            let mut saved = files::load(&target.path)?;
            saved.aliases = plan.aliases;
            plan.aliases = RowChecker::new(&saved).sound_rows();
            plan.saved = Some(saved);
        } else if target.is_declared || self.snapshot.is_some() || self.record {
            let cause = format!("no such file. Capture it first: {}", target.refresh);
            return Err(Error::io(&target.path, cause));
        }
        if self.record {
            // A file that could not take the shapes is refused before any call.
            text_with_shapes(&target.path, &Results::default())?;
        }
        let path = self.probes_path(target);
        let other_spelling = path.with_extension("yml");
        if path.exists() || self.named_probes(target).is_some() {
            let name = files::name_of(&path);
            plan.probes = probe::parse(&name, files::read_existing_text(&path)?)?;
            for each in &mut plan.probes {
                each.respell(&plan.aliases);
            }
            if let Some(saved) = &plan.saved {
                leave_out_other_modes(&mut plan.probes, saved, &target.sharing_probes);
            }
            plan.probes_file = Some(name);
        } else if other_spelling.exists() {
            let cause = format!(
                "would not be read. Rename it to {}, or name it with `probes`.",
                DEFAULT_FILE
            );
            return Err(Error::io(other_spelling, cause));
        }
        Ok(plan)
    }

    fn write_drafts(&self) -> Result<Ending> {
        let targets = self.targets()?;
        if let Some(error) = as_one(targets.failures) {
            return Err(error);
        }
        let targets = targets.usable;
        let known = self.known_calls()?;
        // Modes of a server may share a file, which then has the tools of all.
        let mut by_file = IndexMap::<PathBuf, Vec<Server>>::new();
        for target in &targets {
            let path = self.probes_path(target);
            if path.symlink_metadata().is_err() {
                by_file
                    .entry(path)
                    .or_default()
                    .push(self.tools_to_draft(target)?);
            }
        }
        let mut drafts = Vec::new();
        for (path, servers) in by_file {
            drafts.push((path, probe::draft(&servers, &known)));
        }
        if drafts.is_empty()
            && let Some(first) = targets.first()
        {
            let cause =
                "already exists, and a draft overwrites nothing. Name another file with --probes.";
            return Err(Error::io(self.probes_path(first), cause));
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
        capture_form::read(&Form::Array.shape(captured.lists, &target.omissions))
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
        if self.calls.is_empty() {
            return Ok(known);
        }
        let overrides = Overrides {
            calls: self.calls.clone(),
            ..self.choice().overrides()
        };
        let (config, _) = overrides.load()?;
        CallFiles::matching(Path::new(""), &config.calls)?
            .for_each(&mut |call| known.add_recorded(call.tool, call.arguments))?;
        Ok(known)
    }
}

/// Modes of a server may share a probes file. A probe that only another mode can answer is that one's.
fn leave_out_other_modes(probes: &mut Vec<Probe>, saved: &Server, other_snapshots: &[PathBuf]) {
    let own: foldhash::HashSet<_> = saved.listed().map(|item| &item.id).collect();
    // A snapshot that cannot be read is reported for its own entry.
    for other in other_snapshots
        .iter()
        .filter_map(|path| files::load(path).ok())
    {
        let theirs: foldhash::HashSet<_> = other.listed().map(|item| &item.id).collect();
        probes.retain(|probe| own.contains(&probe.call.item) || !theirs.contains(&probe.call.item));
    }
}
