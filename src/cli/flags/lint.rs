//! Which lint rules run, and for which clients.

use std::path::PathBuf;

use clap::Args;

use crate::io::settings::Overrides;
use crate::model::config::Client;

#[derive(Args)]
pub struct LintFlags {
    /// The clients that tools must work with; repeat it, or separate with commas [default: anthropic,openai]
    #[arg(long, value_enum, value_delimiter = ',', help_heading = "Lint")]
    client: Vec<Client>,
    /// Run only these rules or groups: spec, portability, text, design
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        help_heading = "Lint"
    )]
    select: Vec<String>,
    /// Skip these rules or groups
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        help_heading = "Lint"
    )]
    ignore: Vec<String>,
    /// The server's name in clients, whose prefix counts toward the length of tool names
    #[arg(long, value_name = "NAME", help_heading = "Lint")]
    server_name: Option<String>,
    /// Fail when a server's tools take more tokens than this
    #[arg(long, value_name = "TOKENS", help_heading = "Lint")]
    token_budget: Option<usize>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl LintFlags {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            clients: self.client.clone(),
            select: self.select.clone(),
            ignore: self.ignore.clone(),
            server_name: self.server_name.clone(),
            token_budget: self.token_budget,
            config: self.config.clone(),
            ..Overrides::default()
        }
    }
}
