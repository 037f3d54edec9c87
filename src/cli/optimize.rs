//! `optimize`.

use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use super::ending::Ending;
use super::flags::ModelFlags;
use crate::base::error::Result;
use crate::eval::optimize::Optimizer;
use crate::io::console::{note, print};
use crate::io::files;
use crate::io::settings::Overrides;
use crate::render;

#[derive(Args)]
pub struct OptimizeCommand {
    /// The model that rewrites descriptions [default: the first --model]
    #[arg(long, value_name = "PROVIDER:NAME")]
    optimizer_model: Option<String>,
    /// The most rounds of rewriting
    #[arg(long, value_name = "N", default_value = "5")]
    rounds: usize,
    /// How much the tools' token count may grow, as a share of the original
    #[arg(long, value_name = "SHARE", default_value = "0.5")]
    max_token_growth: f64,
    /// Where the best tools so far are written after every round; YAML if it ends in .yaml or .yml
    #[arg(
        long,
        short,
        value_name = "FILE",
        default_value = "mcp-tools.optimized.json"
    )]
    output: PathBuf,
    #[command(flatten)]
    pub models: ModelFlags,
}

impl OptimizeCommand {
    pub fn run(&self) -> Result<Ending> {
        let original = files::load(&self.models.tools)?;
        let cases = self.models.cases()?;
        let bench = self.models.bench()?;
        let rewriter = self
            .optimizer_model
            .as_ref()
            .map(|name| self.models.model_named(name))
            .transpose()?;
        let (config, _) = Overrides::default().load()?;
        let optimizer = Optimizer {
            bench: &bench,
            rewriter: rewriter.as_ref().unwrap_or(&bench.models[0]),
            config: &config,
            rounds: self.rounds,
            max_token_growth: self.max_token_growth,
        };
        let optimization = optimizer.run(&original, cases, |best_tools, finished| {
            match finished {
                Some(round) => note(&format!("Finished round {}.", round.round)),
                None => note("Measured the baseline."),
            }
            let snapshot: Value = best_tools.iter().map(|tool| tool.0.clone()).collect();
            files::write(
                &self.output,
                &files::snapshot_text(&self.output, &snapshot)?,
            )
        })?;
        print(&render::optimization::render(
            &optimization,
            self.models.report.format(),
        )?)?;
        note(&format!(
            "Wrote {}. Copy the descriptions that you agree with into the server.",
            self.output.display()
        ));
        Ok(Ending::Passed)
    }
}
