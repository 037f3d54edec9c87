//! `diff`, `lint` and `explain`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Ending, Output, PLAIN_FORMATS};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::diff::{self, Bump};
use crate::io::console::print;
use crate::io::files;
use crate::io::inputs::Policy;
use crate::lint;
use crate::model::config::{self, Client};
use crate::render::{self, Format};
use crate::snapshot::Snapshot;

#[derive(Args)]
pub struct Diff {
    /// The earlier snapshot: a file, a folder, or - for standard input
    old: PathBuf,
    /// The later snapshot
    new: PathBuf,
    /// How alike a removed and an added name must be to count as a rename, from 0 to 1 [default: 0.8]
    #[arg(long, value_name = "SCORE", value_parser = config::threshold)]
    rename_threshold: Option<f64>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

impl Diff {
    pub fn run(&self) -> Result<Ending> {
        let config =
            Policy { config: self.config.clone(), rename_threshold: self.rename_threshold, ..Policy::default() }
                .config()?;
        if self.old == self.new && self.old == Path::new("-") {
            return Err(Error::Usage("standard input can be only one of the two snapshots.".into()));
        }
        let paths = [&self.old, &self.new];
        let is_large = self.old.metadata().is_ok_and(|file| file.len() >= parallel::WORTH_A_THREAD as u64);
        let loaded =
            if is_large { parallel::map(&paths, |path| files::load(path))? } else { paths.map(files::load).into() };
        let loaded = loaded.into_iter().collect::<Result<Vec<_>>>()?;
        let (old, new) = (&loaded[0], &loaded[1]);
        let mut diff = diff::diff(old, new, &config)?;
        if self.output.format() == Format::Sarif {
            diff::locate(&mut diff.changes, new);
        }
        print(&diff.styled(self.output.format(), self.output.style())?);
        Ok((diff.bump != Bump::Major).into())
    }
}

#[derive(Args)]
pub struct Targets {
    /// The clients that tools must work with; repeat it, or separate with commas [default: anthropic,openai]
    #[arg(long, value_enum, value_delimiter = ',')]
    client: Vec<Client>,
    /// The server's name in clients, whose prefix counts toward the length of tool names
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// Fail when a server's tools take more tokens than this
    #[arg(long, value_name = "TOKENS")]
    token_budget: Option<usize>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Targets {
    pub fn policy(&self) -> Policy {
        Policy {
            clients: self.client.clone(),
            server_name: self.server_name.clone(),
            token_budget: self.token_budget,
            config: self.config.clone(),
            ..Policy::default()
        }
    }
}

#[derive(Args)]
pub struct Lint {
    /// Snapshots (files, folders, or - for standard input) and .py files; each is one server
    #[arg(value_name = "PATH", default_value = "mcp-tools.json")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    pub output: Output,
}

impl Lint {
    pub fn run(&self) -> Result<Ending> {
        let config = self.targets.policy().config()?;
        let mut all = lint::Lint::default();
        for path in &self.paths {
            let snapshot = match path.extension() {
                Some(extension) if extension == "py" => {
                    Snapshot::from_python(&files::name_of(path), files::read_existing(path)?)?
                }
                _ => files::load(path)?,
            };
            all.merge(lint::lint(&snapshot, &config)?);
        }
        print(&all.styled(self.output.format(), self.output.style())?);
        Ok(all.passed().into())
    }
}

#[derive(Args)]
pub struct Explain {
    /// A rule such as C9 or root-combinator, or a category such as field_removed [default: list them all]
    rule: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

impl Explain {
    pub fn run(&self) -> Result<Ending> {
        let format = self.output.format_among(&PLAIN_FORMATS)?;
        print(
            &self
                .rule
                .as_ref()
                .map_or_else(|| render::explain::all(format), |rule| render::explain::one(rule, format))?,
        );
        Ok(Ending::Passed)
    }
}
