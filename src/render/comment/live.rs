//! The sections of the comment about the running server.

use super::layout::{Layout, Section};
use crate::base::sentence::Sentence;
use crate::base::text::{clip, counted, printable};
use crate::gate::Verdict;
use crate::lint::Finding;
use crate::model::config::Level;
use crate::render::markdown::{block, code, prose};
use crate::render::{probing, rehearsal};

const MAX_DETAILS: usize = 21;
const DETAIL_CHARS: usize = 160;
const LISTED_TOOLS: usize = 5;
const LISTED_SERVERS: usize = 10;

pub fn errors(verdict: &Verdict) -> Section {
    let mut rows = Vec::new();
    for run in &verdict.unfinished {
        rows.push(format!(
            "`{}` could not run: {}",
            run.command,
            prose(Sentence::with_backticks(&run.cause))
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
    let mut rows: Vec<String> = findings(verdict)
        .filter(|finding| finding.level != Level::Error)
        .map(row)
        .collect();
    for server in verdict.rehearsed.iter().take(LISTED_SERVERS) {
        if let Some(missing) = rehearsal::missing_base(server) {
            rows.push(format!("{}.{}", prose(missing), log(server.base.log())));
        }
    }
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
    for server in verdict.rehearsed.iter().take(LISTED_SERVERS) {
        lines.push(
            Vec::from_iter(
                rehearsal::reach(server, LISTED_TOOLS)
                    .into_iter()
                    .map(prose),
            )
            .join(". ")
                + ".",
        );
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
    format!(
        "**{}** in {}: {}.<br>{}.{}",
        finding.rule.id,
        code(&finding.place().to_string()),
        prose(&finding.message),
        prose(&finding.help),
        log(&finding.details)
    )
}

/// With the empty line before it.
fn log(details: &[String]) -> String {
    let mut lines = Vec::new();
    for line in details.iter().take(MAX_DETAILS) {
        // Some tools look for comments in the raw text, code or not.
        lines.push(printable(&clip(line, DETAIL_CHARS)).replace("<!--", "<\\u0021--"));
    }
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n\n{}", block(&lines))
    }
}
