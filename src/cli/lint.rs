//! `lint`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::ending::Ending;
use super::flags::{LintFlags, OutputFlags, WithSarif};
use crate::base::error::Result;
use crate::base::tokens;
use crate::gate::{self, Wanted};
use crate::io::callers::ReferenceFiles;
use crate::io::tree::Tree;
use crate::io::{discovery, files, settings};
use crate::model::config::DEFAULT_SNAPSHOT;
use crate::model::server::Server;
use crate::snapshot;

#[derive(Args)]
pub struct LintCommand {
    /// Snapshots (files, folders, or - for standard input) and .py files; each is one server [default: the configured snapshots]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    lint_flags: LintFlags,
    #[command(flatten)]
    pub output: OutputFlags<WithSarif>,
}

impl LintCommand {
    pub fn run(&self) -> Result<Ending> {
        tokens::prepare();
        let (mut config, folder) = self.lint_flags.overrides().load()?;
        let wanted = Wanted::of(&config, "");
        for path in &self.paths {
            settings::assign_role(&mut config, &folder, path);
        }
        let servers = if !self.paths.is_empty() {
            self.paths
                .iter()
                .map(|path| load(path))
                .collect::<Result<_>>()?
        } else if wanted.named.is_empty() && Path::new(DEFAULT_SNAPSHOT).exists() {
            vec![load(Path::new(DEFAULT_SNAPSHOT))?]
        } else {
            discovery::snapshots(&Tree::Working(folder.clone()), &wanted)?
        };
        let references = ReferenceFiles::new(Tree::Working(folder), config.references.clone());
        self.output
            .report(gate::lint(servers, Some(&references), &config)?, None)
    }
}

fn load(path: &Path) -> Result<Arc<Server>> {
    let server = if path.extension().is_some_and(|extension| extension == "py") {
        snapshot::from_python(&files::name_of(path), &files::read_existing(path)?)?
    } else {
        files::load(path)?
    };
    Ok(Arc::new(server))
}
