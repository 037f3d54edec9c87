//! `check`.

use std::path::PathBuf;

use clap::Args;

use super::flags::{Comparison, EVERY_FORMAT, Ending, Output};
use crate::base::error::Result;
use crate::base::tokens;
use crate::gate;
use crate::io::settings::Overrides;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    comparison: Comparison,
    /// Files that may name tools, such as skills and allow-lists; repeatable [default: the usual agent files]
    #[arg(long, value_name = "GLOB")]
    references: Vec<String>,
    /// Fail unless the version in this file rose as far as the changes need
    #[arg(long, value_name = "FILE", help_heading = "Release")]
    version_file: Option<PathBuf>,
    /// The same with each [[server]]'s version-file
    #[arg(long, help_heading = "Release")]
    check_version: bool,
    /// The heading of --format changelog [default: [Unreleased]]
    #[arg(long, value_name = "TEXT", help_heading = "Release")]
    heading: Option<String>,
    #[command(flatten)]
    pub output: Output<EVERY_FORMAT>,
}

impl Check {
    pub fn run(&self) -> Result<Ending> {
        tokens::prepare();
        let (references, version_file, check_version) = (
            self.references.clone(),
            self.version_file.clone(),
            self.check_version,
        );
        let (inputs, _) = self.comparison.gather(|others| Overrides {
            references,
            version_file,
            check_version,
            ..others
        })?;
        // The process ends next, and freeing a large server takes a while.
        self.output.report(
            gate::check(&std::mem::ManuallyDrop::new(inputs))?,
            self.heading.as_deref(),
        )
    }
}
