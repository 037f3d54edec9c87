//! `diff`, `lint` and `explain`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::flags::{Differing, EVERY_FORMAT, Ending, Linting, Output, UP_TO_MARKDOWN, UP_TO_SARIF};
use crate::base::error::Result;
use crate::base::tokens;
use crate::io::console::print;
use crate::io::discovery::{self, Wanted};
use crate::io::settings::Overrides;
use crate::io::tree::Tree;
use crate::io::{files, gather};
use crate::model::config::DEFAULT_SNAPSHOT;
use crate::{gate, render, snapshot};

#[derive(Args)]
pub struct Diff {
    /// The earlier snapshot: a file, a folder, or - for standard input
    old: PathBuf,
    /// The later snapshot
    new: PathBuf,
    #[command(flatten)]
    differing: Differing,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The heading of --format changelog [default: [Unreleased]]
    #[arg(long, value_name = "TEXT", help_heading = "Output")]
    heading: Option<String>,
    #[command(flatten)]
    pub output: Output<EVERY_FORMAT>,
}

impl Diff {
    pub fn run(&self) -> Result<Ending> {
        let overrides = self.differing.over(Overrides {
            config: self.config.clone(),
            ..Overrides::default()
        });
        // The process ends next, and freeing a large server takes a while.
        let inputs =
            std::mem::ManuallyDrop::new(gather::from_files(&self.old, &self.new, &overrides)?);
        self.output
            .report(gate::diff(&inputs)?, self.heading.as_deref())
    }
}

#[derive(Args)]
pub struct Lint {
    /// Snapshots (files, folders, or - for standard input) and .py files; each is one server [default: the configured snapshots]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    linting: Linting,
    #[command(flatten)]
    pub output: Output<UP_TO_SARIF>,
}

impl Lint {
    pub fn run(&self) -> Result<Ending> {
        tokens::prepare();
        let (config, folder) = self.linting.overrides().load()?;
        let load = |path: &Path| match path.extension() {
            Some(extension) if extension == "py" => {
                snapshot::from_python(&files::name_of(path), &files::read_existing(path)?)
            }
            _ => files::load(path),
        };
        let wanted = Wanted::of(&config, "");
        let servers = match &self.paths[..] {
            [] if wanted.named.is_empty() && Path::new(DEFAULT_SNAPSHOT).exists() => {
                vec![load(DEFAULT_SNAPSHOT.as_ref())?.into()]
            }
            [] => discovery::snapshots(&mut Tree::Working(folder), &wanted)?,
            paths => paths
                .iter()
                .map(|path| load(path).map(Arc::new))
                .collect::<Result<_>>()?,
        };
        self.output.report(gate::lint(servers, &config)?, None)
    }
}

#[derive(Args)]
pub struct Explain {
    /// A rule such as C9 or root-combinator, or a category such as field_removed [default: list them all]
    rule: Option<String>,
    #[command(flatten)]
    pub output: Output<UP_TO_MARKDOWN>,
}

impl Explain {
    pub fn run(&self) -> Result<Ending> {
        let format = self.output.format();
        print(&self.rule.as_ref().map_or_else(
            || render::explain::all(format),
            |rule| render::explain::one(rule, format),
        )?)?;
        Ok(Ending::Passed)
    }
}
