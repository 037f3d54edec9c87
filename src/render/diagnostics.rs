//! Lint findings as a compiler shows them: a rule at a time, with an excerpt of the source.

use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};

use super::groups;
use super::style::{Style, safe, safe_list};
use crate::base::document::Location;
use crate::base::ordered::grouped;
use crate::base::text::{counted, printable};
use crate::lint::{Finding, Group};
use crate::model::config::Level;

/// How much of a long line is shown on each side. A minified snapshot is a single line.
const CONTEXT: usize = 70;
/// Further examples under the first finding of a rule.
const EXAMPLES: usize = 3;

/// What breaks a client comes first.
pub fn diagnostics<'f>(findings: impl IntoIterator<Item = &'f Finding>, style: Style) -> String {
    let shown = findings
        .into_iter()
        .filter(|finding| style.verbose || finding.level != Level::Info);
    let mut rules: Vec<_> = grouped(shown, |finding| (finding.level, finding.rule.id))
        .into_values()
        .collect();
    rules.sort_by_key(|all| {
        (
            !Group::of(all[0].rule).breaks_clients() || all[0].level == Level::Info,
            std::cmp::Reverse(all[0].level),
        )
    });
    rules
        .iter()
        .map(|findings| block(findings, style))
        .collect()
}

fn block(findings: &[&Finding], style: Style) -> String {
    let finding = findings[0];
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Info => annotate_snippets::Level::INFO,
    };
    let title = level
        .primary_title(safe(&finding.message))
        .id(finding.rule.title());
    let mut report = match finding.location() {
        Some(location) => {
            let (line, span) = excerpt(&location);
            let label = (!finding.is_in_other_file())
                .then(|| format!("in {}", safe_list([finding.item_name()], 1)));
            let mark = AnnotationKind::Primary.span(span).label(label);
            title.element(
                Snippet::source(line)
                    .line_start(location.line())
                    .path(safe(finding.file()))
                    .annotation(mark),
            )
        }
        None => title.element(Origin::path(safe(finding.file()))),
    };
    report = report.element(annotate_snippets::Level::HELP.message(safe(&finding.help)));

    // Each line of another file needs an edit of its own.
    let limit = if finding.is_in_other_file() {
        style.limit(30)
    } else {
        style.limit(EXAMPLES)
    };
    let row = |other: &&Finding| {
        let message = if other.message == finding.message {
            String::new()
        } else {
            format!(": {}", safe(&other.message))
        };
        let item = if other.is_in_other_file() || other.item.is_none() {
            String::new()
        } else {
            format!(" in {}", safe_list([other.item_name()], 1))
        };
        format!("{}:{}{item}{message}", safe(other.file()), other.line())
    };
    let mut rows: Vec<String> = findings[1..].iter().take(limit).map(row).collect();
    let hidden = findings.len() - 1 - rows.len();
    rows.extend((hidden > 0).then(|| format!("and {hidden} more")));
    if !rows.is_empty() {
        let total = format!(
            "{} in {}, also",
            counted(findings.len(), "finding"),
            counted(groups::item_names(findings).len().max(1), "item")
        );
        report = report.element(
            annotate_snippets::Level::NOTE.message(format!("{total}\n{}", rows.join("\n"))),
        );
    }
    let renderer = if style.color {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[report]) + "\n\n"
}

/// The line of a location, made printable, and the marked part within it.
fn excerpt(location: &Location) -> (String, std::ops::Range<usize>) {
    let (text, start) = (&location.document.text, location.span.start);
    let before = text[text.floor_char_boundary(start.saturating_sub(CONTEXT))..start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let rest = text[start..text.ceil_char_boundary(start + CONTEXT)]
        .lines()
        .next()
        .unwrap_or_default();
    let marked = rest.floor_char_boundary(location.span.len());
    let shown = |part: &str| printable(&part.replace('\t', "    "));
    let line = shown(&format!("{before}{rest}"));
    let span = [
        shown(before).len(),
        shown(&format!("{before}{}", &rest[..marked])).len(),
    ]
    .map(|at| line.floor_char_boundary(at));
    (line, span[0]..span[1])
}
