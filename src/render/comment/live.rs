//! The sections of the comment about the running server.

use super::layout::{Layout, Section};
use crate::base::sentence::Sentence;
use crate::base::text::{clip, counted, printable};
use crate::gate::Verdict;
use crate::lint::Finding;
use crate::model::config::Level;
use crate::render::markdown::{block, code, prose};
use crate::render::probing;

const MAX_DETAILS: usize = 21;
const DETAIL_CHARS: usize = 160;
const LISTED_TOOLS: usize = 5;
const LISTED_SERVERS: usize = 10;

pub fn errors(verdict: &Verdict) -> Section {
    let mut rows = Vec::new();
    for error in &verdict.probe_errors {
        rows.push(format!(
            "`probe` could not run: {}",
            prose(Sentence::with_backticks(error))
        ));
    }
    rows.extend(
        findings(verdict)
            .filter(|finding| finding.level == Level::Error)
            .map(row),
    );
    Section::unfolded("The running server", Layout::Paragraphs, rows)
}

pub fn warnings(verdict: &Verdict) -> Section {
    let rows: Vec<String> = findings(verdict)
        .filter(|finding| finding.level != Level::Error)
        .map(row)
        .collect();
    Section::folded(
        counted(rows.len(), "warning") + " about the running server",
        Layout::Paragraphs,
        rows,
    )
}

/// For the footer.
pub fn coverage(verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    for server in verdict.probed.iter().take(LISTED_SERVERS) {
        let sentences = probing::coverage(server, LISTED_TOOLS)
            .into_iter()
            .map(prose);
        lines.push(Vec::from_iter(sentences).join(". ") + ".");
    }
    if verdict.probed.len() > LISTED_SERVERS {
        lines.push(format!(
            "Not shown: {}.",
            counted(verdict.probed.len() - LISTED_SERVERS, "more probed server")
        ));
    }
    lines
}

fn findings(verdict: &Verdict) -> impl Iterator<Item = &Finding> {
    verdict.findings().filter(|finding| finding.is_live())
}

fn row(finding: &Finding) -> String {
    let mut row = format!(
        "**{}** in {}: {}.<br>{}.",
        finding.rule.id,
        code(&finding.place().to_string()),
        prose(&finding.message),
        prose(&finding.help)
    );
    let mut lines = Vec::new();
    for line in finding.details.iter().take(MAX_DETAILS) {
        // Some tools look for comments in the raw text, code or not.
        lines.push(printable(&clip(line, DETAIL_CHARS)).replace("<!--", "<\\u0021--"));
    }
    if !lines.is_empty() {
        row += &format!("\n\n{}", block(&lines));
    }
    row
}
