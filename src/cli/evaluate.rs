//! `eval`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::flags::ModelFlags;
use crate::base::error::{Error, Result};
use crate::eval::{self, DryRun, Toolbox};
use crate::io::console::{note, print};
use crate::io::files;
use crate::render;

const DEFAULT_MIN_PASS_RATE: f64 = 0.9;

fn share(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("expected a number from 0 to 1"),
    }
}

#[derive(Args)]
pub struct EvalCommand {
    /// Run the cases on this snapshot too, and fail on a regression
    #[arg(long, value_name = "SNAPSHOT")]
    baseline: Option<PathBuf>,
    /// Fail when a model passes a smaller share of the cases [default: 0.9, or none with --baseline]
    #[arg(long, value_name = "RATE", value_parser = share)]
    min_pass_rate: Option<f64>,
    /// Have the first model write cases to this new file, instead of running any
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "baseline", "dry_run"])]
    draft: Option<PathBuf>,
    /// List the cases, and flag those whose tools or arguments are gone, without asking a model
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub models: ModelFlags,
}

impl EvalCommand {
    pub fn run(&self) -> Result<Ending> {
        let report = &self.models.report;
        let tools = toolbox(&self.models.tools)?;
        if let Some(path) = &self.draft {
            return self.write_draft(path, &tools);
        }
        let cases = self.models.cases()?;
        if self.dry_run {
            let run = DryRun::of(&cases, &tools);
            print(&render::evaluation::dry_run(&run, report.format())?)?;
            return Ok(Ending::of(run.is_sound()));
        }
        let baseline = self.baseline.as_deref().map(toolbox).transpose()?;
        let minimum = match baseline {
            Some(_) => self.min_pass_rate,
            None => self.min_pass_rate.or(Some(DEFAULT_MIN_PASS_RATE)),
        };
        let evaluation = self
            .models
            .bench()?
            .evaluate(&tools, baseline.as_ref(), &cases, minimum);
        print(&render::evaluation::render(
            &evaluation,
            report.format(),
            report.style(),
        )?)?;
        if let Some(error) = &evaluation.error {
            note(&format!("error: {error}"));
            return Ok(Ending::NoVerdict);
        }
        Ok(Ending::of(evaluation.ok))
    }

    fn write_draft(&self, path: &Path, tools: &Toolbox) -> Result<Ending> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::io(
                path,
                "already exists, and a draft never overwrites. Name a new file.",
            ));
        }
        let bench = self.models.bench()?;
        let author = &bench.models[0];
        let draft = eval::draft(&bench, author, tools)?;
        let mut ending = Ending::NoVerdict;
        if !draft.cases.is_empty() {
            files::create(path, &render::evaluation::drafted_file(&draft, author)?)?;
            ending = Ending::Passed;
        }
        print(&render::evaluation::drafted(
            &draft,
            &files::name_of(path),
            self.models.report.format(),
        )?)?;
        Ok(ending)
    }
}

fn toolbox(snapshot: &Path) -> Result<Toolbox> {
    Toolbox::of([&files::load(snapshot)?])
}
