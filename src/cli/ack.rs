//! `ack`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use sha2::{Digest, Sha256};

use super::ending::Ending;
use super::flags::{ComparisonFlags, Gathered, OutputFlags, TextOrJson};
use crate::base::error::{Error, Result};
use crate::base::text::words;
use crate::gate::{self, Entry, ack};
use crate::io::console::print;
use crate::io::tree::Tree;
use crate::io::{files, gather};
use crate::render::acknowledgment;

/// The parts of the name of a file in the acknowledgment folder.
const MAX_LABEL_CHARS: usize = 40;
const DIGEST_DIGITS: usize = 8;

#[derive(Args)]
pub struct AckCommand {
    /// Why the breaks are intended; it appears in the comment and the release notes
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Also acknowledge the breaks that only this report of `probe` or `rehearse` shows; repeatable
    #[arg(long, value_name = "FILE")]
    probe_report: Vec<PathBuf>,
    #[command(flatten)]
    comparison: ComparisonFlags,
    #[command(flatten)]
    pub output: OutputFlags<TextOrJson>,
}

impl AckCommand {
    pub fn run(&self) -> Result<Ending> {
        if self.reason.trim().is_empty() {
            return Err(Error::Usage(
                "--reason is empty. Say why the break is intended.".into(),
            ));
        }
        let Gathered { mut inputs, root } = self.comparison.gather(&self.comparison.overrides())?;
        inputs.probed = gather::probe_reports(&self.probe_report)?;
        let mut file = inputs.comparison.acknowledgment_file.clone();
        let _lock = files::lock(&root.join(&file))?;
        // Another `ack` may have written since, and with --head-ref, lines may be uncommitted.
        let on_disk = gather::acknowledgments(&Tree::Working(root.clone()), &file)?;
        inputs
            .acknowledgments
            .extend(ack::by_age(on_disk.lines()?, &inputs.spent).added);

        let open = gate::open_entries(&inputs)?;
        let lines = acknowledgment::lines(
            open.iter().map(Arc::as_ref),
            &inputs.comparison,
            Some(&self.reason),
        );
        if let Some(first) = open.first() {
            if on_disk.has_folder {
                file = format!(
                    "{}/{}",
                    ack::folder_of(&file),
                    new_file_name(first, &inputs.comparison.base, &lines)
                );
            }
            append(&root.join(&file), &lines)?;
        }
        print(&acknowledgment::report(
            &file,
            &lines,
            self.output.format(),
        )?)?;
        Ok(Ending::Passed)
    }
}

/// It depends on the lines and on the base, so that two pull requests never write the same file.
fn new_file_name(first: &Entry, base: &str, lines: &[String]) -> String {
    let digest = format!(
        "{:x}",
        Sha256::digest(format!("{base}\n{}", lines.join("\n")))
    );
    let item = words(&first.change.item.name).join("-");
    let mut label: String = item
        .chars()
        .filter(char::is_ascii)
        .take(MAX_LABEL_CHARS)
        .collect();
    if !label.is_empty() {
        label.push('-');
    }
    format!("{label}{}.txt", &digest[..DIGEST_DIGITS])
}

fn append(path: &Path, lines: &[String]) -> Result<()> {
    let mut text = files::read_text(path)?.unwrap_or(acknowledgment::HEADER.into());
    let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !text.is_empty() && !text.ends_with('\n') {
        text += line_ending;
    }
    for line in lines {
        text += line;
        text += line_ending;
    }
    files::write(path, &text)
}
