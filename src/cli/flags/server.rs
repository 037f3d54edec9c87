//! How to reach a server.

use std::time::Duration;

use clap::Args;

use crate::base::error::{Error, Result};
use crate::io::variables;
use crate::model::config::Declaration;

/// About four months. A longer time would overflow some clocks.
const MAX_SECONDS: f64 = 1e7;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.trim_end_matches('s').parse() {
        Ok(seconds) if seconds > 0.0 && seconds < MAX_SECONDS => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected a number of seconds above zero"),
    }
}

#[derive(Args)]
pub struct ServerFlags {
    /// The endpoint of a Streamable HTTP server. With a command, that is started first
    #[arg(long)]
    url: Option<String>,
    /// A header for --url; repeatable
    #[arg(long, short = 'H', value_name = "NAME: VALUE", requires = "url")]
    header: Vec<String>,
    /// The environment variable that holds a bearer token for --url [default: MCP_TOKEN]
    #[arg(long, value_name = "NAME", requires = "url")]
    token_env: Option<String>,
    /// Leave out the resources whose URI matches, since they are data; repeatable
    #[arg(long, value_name = "GLOB")]
    pub skip_resources: Vec<String>,
    /// Leave out a default, an example or a description that varies, by its dotted path; repeatable
    #[arg(long, value_name = "PATH")]
    pub skip_values: Vec<String>,
    /// How long a server may take to start and list, and to answer each probe
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// The command that starts the server, after all flags and best after --
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
}

impl ServerFlags {
    pub fn with_omissions(&self, mut entry: Declaration) -> Declaration {
        entry.skip_resources.extend(self.skip_resources.clone());
        entry.skip_values.extend(self.skip_values.clone());
        entry
    }

    /// `None` if no server is named.
    pub fn declaration(&self) -> Result<Option<Declaration>> {
        if self.url.is_none() && self.command.is_empty() {
            return Ok(None);
        }
        let mut entry = Declaration {
            command: self.command.clone(),
            url: self.url.clone(),
            token_env: self
                .token_env
                .clone()
                .or_else(|| self.url.as_ref().and(variables::usual_token())),
            ..Declaration::default()
        };
        for header in &self.header {
            // The header may hold a secret, so the error does not repeat it.
            let Some((name, value)) = header.split_once(':') else {
                return Err(Error::Usage(
                    "a --header is not of the form \"Name: value\".".into(),
                ));
            };
            let values = entry.headers.entry(name.trim().to_owned()).or_default();
            if !values.is_empty() {
                values.push_str(", ");
            }
            values.push_str(value.trim());
        }
        Ok(Some(self.with_omissions(entry)))
    }
}
