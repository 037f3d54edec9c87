//! `check` and `ack`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::analyze::Targets;
use super::{Ending, Output};
use crate::base::error::{Error, Result};
use crate::base::text::counted;
use crate::gate::ack;
use crate::gate::{self, Inputs};
use crate::io::console::{note, print};
use crate::io::files;
use crate::io::git::History;
use crate::io::inputs::{self, Policy, Range};
use crate::model::config::{self, Counted, LintMode};
use crate::render::{self, Format};

const ACK_HEADER: &str = "# Intended breaking changes, one a line: TOOL|CATEGORY|REASON\n# A line counts only for the change that adds it.\n";

#[derive(Args)]
struct Comparison {
    /// Snapshot files or folders in the repository; repeatable [default: **/mcp-tools.json]
    #[arg(long, value_name = "GLOB")]
    snapshot: Vec<String>,
    /// The commit to compare with; REF... means its merge base [default: the merge base on the default branch]
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// The commit to check [default: the working tree]
    #[arg(long, value_name = "REF")]
    head_ref: Option<String>,
    /// Compare two files instead of git refs: the earlier one
    #[arg(long, value_name = "FILE", requires = "head", conflicts_with_all = ["snapshot", "base_ref", "head_ref"])]
    base: Option<PathBuf>,
    /// The later file
    #[arg(long, value_name = "FILE", requires = "base")]
    head: Option<PathBuf>,
    /// The list of intended breaks [default: .schema-breaking-allowed]
    #[arg(long, value_name = "FILE")]
    acknowledgment_file: Option<PathBuf>,
    /// Which acknowledgments count between git refs [default: new]
    #[arg(long, value_enum, value_name = "WHICH")]
    acknowledgments: Option<Counted>,
    /// Whether an unacknowledged break fails [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    fail_on_breaking: Option<bool>,
    /// Which lint errors fail [default: new]
    #[arg(long, value_enum, value_name = "WHICH")]
    lint: Option<LintMode>,
    /// How alike a removed and an added name must be to count as a rename, from 0 to 1 [default: 0.8]
    #[arg(long, value_name = "SCORE", value_parser = config::threshold)]
    rename_threshold: Option<f64>,
    #[command(flatten)]
    targets: Targets,
}

impl Comparison {
    /// Also returns where the acknowledgment file is on disk.
    fn gather(&self) -> Result<(Inputs, PathBuf)> {
        let policy = Policy {
            snapshots: self.snapshot.clone(),
            acknowledgment_file: self.acknowledgment_file.clone(),
            acknowledgments: self.acknowledgments,
            fail_on_breaking: self.fail_on_breaking,
            lint: self.lint,
            rename_threshold: self.rename_threshold,
            ..self.targets.policy()
        };
        let (inputs, root) = if let Some((base, head)) = self.base.as_ref().zip(self.head.as_ref()) {
            (inputs::from_files(base, head, &policy)?, PathBuf::new())
        } else {
            let folder = std::env::current_dir().map_err(|error| Error::io(".", error))?;
            let history = History::open(&folder, None)?;
            let range = Range::local(&history, self.base_ref.as_deref(), self.head_ref.as_deref())?;
            (inputs::from_git(&history, &range, &folder, &policy)?, history.root)
        };
        let file = root.join(&inputs.circumstances.acknowledgment_file);
        Ok((inputs, file))
    }
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    comparison: Comparison,
    #[command(flatten)]
    pub output: Output,
}

impl Check {
    pub fn run(&self) -> Result<Ending> {
        let report = gate::run(&self.comparison.gather()?.0)?;
        if matches!(self.output.format(), Format::Sarif | Format::Changelog) {
            report.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
        }
        print(&report.styled(self.output.format(), self.output.style())?);
        Ok(report.ok.into())
    }
}

#[derive(Args)]
pub struct Ack {
    /// Why the breaks are intended; it appears in the comment and the release notes
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    comparison: Comparison,
    #[command(flatten)]
    pub output: Output,
}

impl Ack {
    pub fn run(&self) -> Result<Ending> {
        let format = self.output.format_among(&[Format::Text, Format::Json])?;
        if self.reason.trim().is_empty() {
            return Err(Error::Usage("--reason is empty. Say why the break is intended.".into()));
        }
        let (mut inputs, path) = self.comparison.gather()?;
        let name = inputs.circumstances.acknowledgment_file.clone();
        let mut text = files::read_text(&path)?.unwrap_or_else(|| ACK_HEADER.into());
        // With --head-ref, lines that are written but not yet committed must not be written again.
        let on_disk = ack::parse(&name, &text).into_iter().collect::<Result<Vec<_>>>()?;
        inputs.acknowledgments.extend(ack::added_since(on_disk, &inputs.spent).0);
        inputs.config.lint = Some(LintMode::Off);

        let lines = ack::lines_for(&gate::run(&inputs)?.changes, inputs.pairs.len() > 1, Some(&self.reason));
        if !lines.is_empty() {
            let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some(ending));
            files::write(&path, &(text + &lines.join(ending) + ending))?;
        }
        print(&match format {
            Format::Json => render::json(&json!({"ok": true, "file": name, "lines": lines}))?,
            _ if lines.is_empty() => "Nothing to acknowledge.\n".into(),
            _ => format!(
                "Added {} to {name}. Commit it with the change.\n\n{}\n",
                counted(lines.len(), "line"),
                lines.join("\n")
            ),
        });
        Ok(Ending::Passed)
    }
}
