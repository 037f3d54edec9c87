//! The files that `init` writes.

use askama::Template;

use super::output::fill;
use crate::base::error::{Error, Result};
use crate::model::config::Declaration;
use crate::model::toolchain::Toolchain;

/// What the workflow needs to build and start the server.
#[derive(Template)]
#[template(path = "workflow.yml", escape = "none")]
pub struct Workflow {
    pub toolchain: Toolchain,
    /// The project's folder, from the repository's root. Empty for the root itself.
    pub folder: String,
    /// The command that builds the server, if it needs one.
    pub build: Option<String>,
    /// The environment variables that the server's entry reads.
    pub secrets: Vec<String>,
}

impl Workflow {
    pub fn text(&self) -> Result<String> {
        fill(self)
    }

    /// As a YAML string.
    fn path(&self, file: &str) -> String {
        let path = [self.folder.as_str(), file]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("/");
        serde_json::Value::from(path).to_string()
    }

    fn runner(&self) -> &'static str {
        match self.toolchain {
            Toolchain::Npm | Toolchain::Pnpm | Toolchain::Yarn => "npx --yes mcp-evolution@1",
            Toolchain::Uv => "uvx --from 'mcp-evolution>=1.1,<2' mcp-evolution",
            Toolchain::Pip => "pipx run --spec 'mcp-evolution>=1.1,<2' mcp-evolution",
            Toolchain::Go | Toolchain::Rust | Toolchain::Unknown => "mcp-evolution",
        }
    }
}

pub fn configuration(servers: &[Declaration]) -> Result<String> {
    #[derive(serde::Serialize)]
    struct File<'f> {
        server: &'f [Declaration],
    }
    let entries = toml::to_string(&File { server: servers })
        .map_err(|error| Error::Usage(format!("cannot write TOML: {error}")))?;
    Ok(format!(
        "# `mcp-evolution snapshot` captures each server again. Only that command and `init` start one.\n\n{entries}"
    ))
}
