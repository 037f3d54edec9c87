//! The files that `init` writes, and its report.

use askama::Template;

use super::output::{Format, fill};
use crate::base::error::{Error, Result};
use crate::base::text::{listing, printable_lines};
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
        "# `mcp-evolution snapshot` captures each server again. Only that, `probe` and `init` start one.\n\n{entries}"
    ))
}

/// What `init` did.
pub struct SetupReport {
    /// Each file's path, and what it is for.
    pub files: Vec<(String, String)>,
    /// A workflow that was there already.
    pub kept_workflow: Option<String>,
    /// The environment variables that the entries read.
    pub variables: Vec<String>,
    /// The variables and headers whose values were written down.
    pub kept: Vec<String>,
    pub is_in_repository: bool,
}

pub fn report(setup: &SetupReport, format: Format) -> Result<String> {
    let paths: Vec<&str> = setup.files.iter().map(|(path, _)| path.as_str()).collect();
    if format == Format::Json {
        return super::output::json(
            &serde_json::json!({"ok": true, "files": paths, "variables": setup.variables, "kept": setup.kept}),
        );
    }
    let mut out = String::new();
    for (path, purpose) in &setup.files {
        out += &format!("Wrote {path}: {purpose}.\n");
    }
    if let Some(workflow) = &setup.kept_workflow {
        out += &format!("Left {workflow} as it is.\n");
    }
    if !setup.variables.is_empty() {
        let variables = listing(&setup.variables, usize::MAX);
        out += &format!("Set {variables} in your shell, and in the repository's secrets.\n");
    }
    let mut kept = vec!["the plain words of the command or address".to_owned()];
    if !setup.kept.is_empty() {
        kept.push(format!(
            "the values of {}",
            listing(&setup.kept, usize::MAX)
        ));
    }
    out += &format!(
        "Kept as written: {}. Read them before you commit, since a secret can look like any word.\n",
        kept.join(", and ")
    );
    if !setup.is_in_repository {
        out += "This folder is not a git repository yet. Run `git init` first.\n";
    }
    out += "\nAfter you change the server, run `mcp-evolution snapshot`, then `mcp-evolution check`,\n\
        with npx or uvx in front if it is not installed. Now commit these files:\n\n";
    out += &format!(
        "    git add {}\n",
        shlex::try_join(paths).unwrap_or_default()
    );
    out += "    git commit -m \"Gate changes to the MCP server\"\n";
    Ok(printable_lines(&out))
}
