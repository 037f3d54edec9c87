//! Findings as a compiler shows them: a rule at a time, with an excerpt of the source.

use std::cmp::Reverse;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};
use indexmap::IndexSet;

use super::style::{Style, safe, safe_list};
use crate::base::document::Location;
use crate::base::ordered::grouped;
use crate::base::text::{counted, printable};
use crate::lint::Finding;
use crate::model::config::Level;

/// How much of a long line is shown on each side. A minified snapshot is a single line.
const CONTEXT_BYTES: usize = 70;
/// Further examples under the first finding of a rule.
const EXAMPLES: usize = 3;
/// Each line of a caller or of a probe needs an edit of its own, so more of those are shown.
const CALLER_LINES: usize = 30;

/// What breaks a client comes first.
pub fn diagnostics<'f>(findings: impl Iterator<Item = &'f Finding>, style: Style) -> String {
    let shown = findings.filter(|finding| style.verbose || finding.level != Level::Info);
    let mut blocks: Vec<Vec<&Finding>> = grouped(shown, block_key).into_values().collect();
    blocks.sort_by_key(|findings| {
        let first = findings[0];
        let breaks_clients = first.rule.group.breaks_clients() && first.level != Level::Info;
        Reverse((breaks_clients, first.level))
    });
    blocks
        .iter()
        .map(|findings| block(findings, style))
        .collect()
}

/// Findings about a running server share a block only if its advice and its details fit them all.
fn block_key<'f>(finding: &&'f Finding) -> impl Eq + std::hash::Hash + use<'f> {
    let own_words = finding
        .is_live()
        .then_some((&finding.help, &finding.details));
    (finding.level, finding.rule.id, own_words)
}

pub fn item_names<'f>(findings: &[&'f Finding]) -> IndexSet<&'f str> {
    findings
        .iter()
        .map(|finding| finding.item_name())
        .filter(|name| !name.is_empty())
        .collect()
}

/// `findings` are of one rule, and there is at least one.
fn block(findings: &[&Finding], style: Style) -> String {
    let first = findings[0];
    let level = match first.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Info => annotate_snippets::Level::INFO,
    };
    let title = level
        .primary_title(safe(&first.message))
        .id(first.rule.title());
    let path = safe(first.file());
    let mut report = match first.location() {
        // A client's file may hold a secret beside the name, so its line is not shown.
        Some(location) if first.is_in_caller() => {
            title.element(Origin::path(path).line(location.line()))
        }
        Some(location) => {
            let (line, marked) = excerpt(&location);
            let mark = AnnotationKind::Primary.span(marked).label(in_item(first));
            title.element(
                Snippet::source(line)
                    .line_start(location.line())
                    .path(path)
                    .annotation(mark),
            )
        }
        None if first.item.is_some() || first.place().line > 1 => {
            title.element(Origin::path(path).line(first.place().line))
        }
        None => title.element(Origin::path(path)),
    };
    if !first.details.is_empty() {
        let lines: Vec<String> = first.details.iter().map(safe).collect();
        report = report.element(annotate_snippets::Level::NOTE.message(lines.join("\n")));
    }
    report = report.element(annotate_snippets::Level::HELP.message(safe(&first.help)));
    if findings.len() > 1 {
        report = report
            .element(annotate_snippets::Level::NOTE.message(further_findings(findings, style)));
    }
    let renderer = if style.color {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[report]) + "\n\n"
}

fn in_item(finding: &Finding) -> Option<String> {
    if finding.is_in_caller() || finding.item.is_none() {
        return None;
    }
    Some(format!("in {}", safe_list([finding.item_name()], 1)))
}

fn further_findings(findings: &[&Finding], style: Style) -> String {
    let first = findings[0];
    let limit = style.limit(if first.is_in_caller() || first.is_live() {
        CALLER_LINES
    } else {
        EXAMPLES
    });
    let items = counted(item_names(findings).len().max(1), "item");
    let mut note = format!("{} in {items}, also", counted(findings.len(), "finding"));
    let others = &findings[1..];
    for other in others.iter().take(limit) {
        note += &format!("\n{}", safe(other.place()));
        if let Some(item) = in_item(other) {
            note += &format!(" {item}");
        }
        if other.message != first.message {
            note += &format!(": {}", safe(&other.message));
        }
    }
    if others.len() > limit {
        note += &format!("\nand {} more", others.len() - limit);
    }
    note
}

/// The line of a location, made printable, and the marked part within it.
fn excerpt(location: &Location) -> (String, Range<usize>) {
    let text = &location.document.text;
    let start = location.span.start;
    let window = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))
        ..text.ceil_char_boundary(start + CONTEXT_BYTES);
    let before = text[window.start..start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let rest = text[start..window.end].lines().next().unwrap_or_default();
    let marked = &rest[..rest.floor_char_boundary(location.span.len())];

    // Escapes make text longer, so each offset is measured on what is shown.
    let shown = |parts: &[&str]| printable(&parts.concat().replace('\t', "    "));
    let line = shown(&[before, rest]);
    let mark_start = line.floor_char_boundary(shown(&[before]).len());
    let mark_end = line.floor_char_boundary(shown(&[before, marked]).len());
    (line, mark_start..mark_end)
}
