//! `check`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;

use super::ending::Ending;
use super::flags::{ComparisonFlags, EveryFormat, OutputFlags};
use crate::base::error::Result;
use crate::base::tokens;
use crate::gate;
use crate::io::gather;
use crate::io::settings::Overrides;

#[derive(Args)]
pub struct CheckCommand {
    #[command(flatten)]
    comparison: ComparisonFlags,
    /// Files that may name tools, such as skills and allow-lists; repeatable [default: the usual agent files, READMEs and docs]
    #[arg(long, value_name = "GLOB")]
    references: Vec<String>,
    /// Add what `probe --report` or `rehearse --report` wrote to the report and the verdict; repeatable
    #[arg(long, value_name = "FILE")]
    probe_report: Vec<PathBuf>,
    /// Fail unless the version in this file rose as far as the changes need
    #[arg(long, value_name = "FILE", help_heading = "Release")]
    version_file: Option<PathBuf>,
    /// The same with each [[server]]'s version-file
    #[arg(long, help_heading = "Release")]
    check_version: bool,
    /// The heading of --format changelog [default: [Unreleased]]
    #[arg(long, value_name = "TEXT", help_heading = "Release")]
    heading: Option<String>,
    /// Leave out the lint findings that the base had too, unless they fail the check
    #[arg(long, help_heading = "Output")]
    new_only: bool,
    #[command(flatten)]
    pub output: OutputFlags<EveryFormat>,
}

impl CheckCommand {
    pub fn run(&self) -> Result<Ending> {
        tokens::prepare();
        let overrides = Overrides {
            references: self.references.clone(),
            version_file: self.version_file.clone(),
            check_version: self.check_version,
            ..self.comparison.overrides()
        };
        // The process ends next, and freeing a large server would take a while.
        let mut inputs = ManuallyDrop::new(self.comparison.gather(&overrides)?.inputs);
        inputs.probed = gather::probe_reports(&self.probe_report)?;
        let mut verdict = gate::check(&inputs)?;
        if self.new_only {
            verdict.omit_old_findings();
        }
        self.output.report(verdict, self.heading.as_deref())
    }
}
