//! `ack`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::flags::{Comparison, Ending, Output, UP_TO_JSON};
use crate::base::error::{Error, Result};
use crate::base::text::{counted, words};
use crate::gate::{self, ack};
use crate::io::console::print;
use crate::io::files;
use crate::io::gather::Acknowledgments;
use crate::io::settings::Overrides;
use crate::io::tree::Tree;
use crate::model::config::LintMode;
use crate::render::{self, Format, acknowledgment};

const HEADER: &str = "# Intended breaking changes, one a line: TOOL|CATEGORY|REASON\n# A line counts only for the change that adds it.\n";

#[derive(Args)]
pub struct Ack {
    /// Why the breaks are intended; it appears in the comment and the release notes
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    comparison: Comparison,
    #[command(flatten)]
    pub output: Output<UP_TO_JSON>,
}

impl Ack {
    pub fn run(&self) -> Result<Ending> {
        if self.reason.trim().is_empty() {
            return Err(Error::Usage(
                "--reason is empty. Say why the break is intended.".into(),
            ));
        }
        let (mut inputs, root) = self.comparison.gather(|others| Overrides {
            lint: Some(LintMode::Off),
            ..others
        })?;
        let mut name = inputs.circumstances.acknowledgment_file.clone();
        let _lock = files::lock(&root.join(&name))?;
        // Another `ack` may have written since, and with --head-ref, lines may not be committed yet.
        let on_disk = Acknowledgments::read(&Tree::Working(root.clone()), &name)?
            .lines()
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        inputs
            .acknowledgments
            .extend(ack::added_since(on_disk, &inputs.spent).0);

        let verdict = gate::check(&inputs)?;
        let lines = acknowledgment::lines(
            verdict.each(),
            inputs.circumstances.scopes_lines,
            Some(&self.reason),
        );
        if let Some(first) = verdict.each().find(|entry| entry.is_open()) {
            let folder = ack::folder_of(&name);
            if root.join(&folder).is_dir() {
                // Named by its content and its base, so that two pull requests never write the same file.
                let digest = format!(
                    "{:x}",
                    Sha256::digest(format!(
                        "{}\n{}",
                        inputs.circumstances.base,
                        lines.join("\n")
                    ))
                );
                let label: String = words(&first.change.item.name)
                    .join("-")
                    .chars()
                    .filter(char::is_ascii)
                    .take(40)
                    .collect();
                name = format!(
                    "{folder}/{}{}.txt",
                    if label.is_empty() { label } else { label + "-" },
                    &digest[..8]
                );
            }
            append(root.join(&name), &lines)?;
        }
        print(&match self.output.format() {
            Format::Json => render::json(&json!({"ok": true, "file": name, "lines": lines}))?,
            _ if lines.is_empty() => "Nothing to acknowledge.\n".into(),
            _ => format!(
                "Added {} to {name}. Commit it with the change.\n\n{}\n",
                counted(lines.len(), "line"),
                lines.join("\n")
            ),
        })?;
        Ok(Ending::Passed)
    }
}

fn append(path: PathBuf, lines: &[String]) -> Result<()> {
    let mut text = files::read_text(&path)?.unwrap_or_else(|| HEADER.into());
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    text.extend((!text.is_empty() && !text.ends_with('\n')).then_some(ending));
    files::write(&path, &(text + &lines.join(ending) + ending))
}
