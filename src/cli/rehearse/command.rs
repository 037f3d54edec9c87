//! The flags of `rehearse`, and its report.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use clap::Args;

use super::sides::Sides;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::text::quoted;
use crate::cli::ending::Ending;
use crate::cli::flags::{EveryFormat, OutputFlags, seconds};
use crate::cli::targets::as_one;
use crate::gate::{self, ProbeReport, UnfinishedRun, Verdict};
use crate::io::gather::Repository;
use crate::io::git::History;
use crate::io::revision::Range;
use crate::io::settings::Overrides;
use crate::io::{console, files};
use crate::live::interrupts::Interrupts;
use crate::live::rehearsing::{self, Pace, Script};
use crate::model::config::Declaration;
use crate::model::glob::Glob;
use crate::probe;
use crate::rehearsal::{BaseState, Exclusion, Rehearsal};
use crate::render::{self, Contents, Format, Options};

const BUDGET: Duration = Duration::from_secs(5 * 60);

#[derive(Args)]
pub struct RehearseCommand {
    /// The commit to compare with; REF... means its merge base [default: the merge base on the default branch]
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// Take the installed package as the head, with fresh dependencies
    #[arg(long)]
    packed: bool,
    /// Call only these tools; repeatable [default: all]
    #[arg(long, value_name = "GLOB", value_parser = Glob::for_names)]
    tool: Vec<Glob>,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Also write the JSON report here, for `check --probe-report`
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputFlags<EveryFormat>,
}

impl RehearseCommand {
    pub fn run(&self) -> Result<Ending> {
        if let Some(path) = self.report.as_ref().filter(|path| path.is_file()) {
            // If this run is killed, the report of an earlier one must not stand for it.
            let unfinished = Error::Unavailable("the run did not finish.".into());
            files::write(path, &render::rehearsal::error_json(&unfinished)?)?;
        }
        let verdict = self.verdict();
        if let Some(path) = &self.report {
            let text = match &verdict {
                Ok(verdict) => {
                    render::render(&Contents::of(verdict), Format::Json, Options::default())?
                }
                Err(error) => render::rehearsal::error_json(error)?,
            };
            files::write(path, &text)?;
        }
        let verdict = verdict?;
        let is_finished = verdict.unfinished.is_empty();
        let ending = self.output.report(verdict, None)?;
        Ok(if is_finished {
            ending
        } else {
            Ending::NoVerdict
        })
    }

    fn verdict(&self) -> Result<Verdict> {
        let overrides = &Overrides {
            config: self.config.clone(),
            ..Overrides::default()
        };
        let working_folder = &files::current_folder()?;
        let history = &Rc::new(History::open(working_folder, None)?);
        let range = Range::local(history, self.base_ref.as_deref(), None)?;
        let mut inputs = Repository {
            history,
            working_folder,
            overrides,
        }
        .gather_step(&range)?;
        if inputs.config.servers.is_empty() {
            return Err(Error::Usage(
                "the configuration has no [[server]]. Run `mcp-evolution init` first.".into(),
            ));
        }
        let mut report = ProbeReport::default();
        let mut failures = Vec::new();
        let mut sides = Sides::new(history, &range, &inputs, self.config.as_deref())?;
        for entry in &inputs.config.servers {
            if let Err(error) = self.rehearse(entry, &mut sides, &mut report) {
                failures.push(error);
            }
            if Interrupts::came() {
                break;
            }
        }
        drop(sides);
        if let Some(error) = as_one(failures) {
            if report.rehearsals.is_empty() {
                return Err(error);
            }
            report.errors.push(UnfinishedRun {
                command: "rehearse",
                cause: error.to_string(),
            });
        }
        let has_tools = report
            .rehearsals
            .iter()
            .any(|server| server.tool_count() > 0 || server.exclusion.is_some());
        if let (Some(glob), false) = (self.tool.first(), has_tools) {
            return Err(Error::Usage(format!(
                "no tool matches {}.",
                quoted(glob.as_str())
            )));
        }
        inputs.probed = report;
        gate::rehearse(&inputs)
    }

    fn rehearse(
        &self,
        written: &Declaration,
        sides: &mut Sides<'_>,
        report: &mut ProbeReport,
    ) -> Result<()> {
        let cast = sides.cast(written)?;
        let mut summary = Rehearsal {
            snapshot: cast.snapshot.clone(),
            exclusion: cast.exclusion,
            ..Rehearsal::default()
        };
        if cast.exclusion.is_some() {
            if cast.at_base.is_some() {
                summary.base = BaseState::Compared;
            }
            report.rehearsals.push(summary);
            return Ok(());
        }
        let base = sides.base(&cast)?;
        let (head, _installation) = sides.head(&cast, self.packed)?;
        let pace = Pace {
            timeout: self.timeout,
            budget: BUDGET,
            progress: console::progress_bar("{spinner} {pos} calls {wide_msg}", 0),
        };
        let script = Script {
            more: &cast.at_head.rehearsal,
            probes: cast
                .servers
                .map(|server| server.map_or(&[][..], |server| &server.probes)),
            aliases: cast.servers.after.map_or(&[], |server| &server.aliases),
            skipped: rehearsing::globs(&cast.settings().skip)?,
            picked: &self.tool,
            pace: &pace,
        };
        let outcome = parallel::deep(|| rehearsing::rehearse(base, head, &script));
        pace.progress.finish_and_clear();
        match outcome?? {
            Ok(performance) => {
                if self.output.style().verbose {
                    let transcript = render::rehearsal::transcript(&performance.transcript);
                    match self.output.format() {
                        Format::Text => console::print(&(transcript + "\n"))?,
                        _ => transcript.lines().for_each(console::note),
                    }
                }
                summary = Rehearsal {
                    snapshot: summary.snapshot,
                    ..performance.summary
                };
            }
            Err(log) => {
                report
                    .findings
                    .push(probe::no_start_in_sandbox(&summary.snapshot, log));
                summary.exclusion = Some(Exclusion::NoStart);
            }
        }
        report.rehearsals.push(summary);
        Ok(())
    }
}
