//! `diff`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;

use super::ending::Ending;
use super::flags::{DiffFlags, EveryFormat, OutputFlags};
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::gate;
use crate::io::gather;
use crate::io::settings::Overrides;

#[derive(Args)]
pub struct DiffCommand {
    /// The earlier snapshot: a file, a folder, or - for standard input
    old: PathBuf,
    /// The later snapshot
    new: PathBuf,
    #[command(flatten)]
    diff: DiffFlags,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The heading of --format changelog [default: [Unreleased]]
    #[arg(long, value_name = "TEXT", help_heading = "Output")]
    heading: Option<String>,
    #[command(flatten)]
    pub output: OutputFlags<EveryFormat>,
}

impl DiffCommand {
    pub fn run(&self) -> Result<Ending> {
        let mut overrides = Overrides {
            config: self.config.clone(),
            ..Overrides::default()
        };
        self.diff.add_to(&mut overrides);
        let inputs = gather::from_files(BeforeAfter::new(&self.old, &self.new), &overrides)?;
        // The process ends next, and freeing a large server would take a while.
        let inputs = ManuallyDrop::new(inputs);
        self.output
            .report(gate::diff(&inputs)?, self.heading.as_deref())
    }
}
