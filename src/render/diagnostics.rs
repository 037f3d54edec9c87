//! Lint findings as a compiler shows them: a rule at a time, with an excerpt of the source.

use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};

use super::groups::{self, Group};
use super::text::{Style, safe, tool_list};
use crate::base::text::inert;
use crate::lint::{Finding, Rule};
use crate::model::config::Level;
use crate::snapshot::Location;

/// How much of a long line is shown on each side. A minified snapshot is a single line.
const CONTEXT: usize = 70;
/// Further messages listed under a warning.
const ROWS: usize = 6;

pub fn diagnostics<'f>(findings: impl IntoIterator<Item = &'f Finding>, style: Style) -> String {
    let shown = findings.into_iter().filter(|finding| style.verbose || finding.level != Level::Info);
    groups::by(shown, |finding| (finding.level, finding.rule)).iter().map(|rule| block(rule, style)).collect()
}

fn block(rule: &Group<'_, Finding>, style: Style) -> String {
    let finding = rule.first();
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Info => annotate_snippets::Level::INFO,
    };
    let title =
        level.primary_title(safe(&finding.message)).id(Rule::named(finding.rule).map(Rule::title).unwrap_or_default());
    let mut report = match &finding.location {
        Some(location) => {
            let (line, span) = excerpt(location);
            let mark = AnnotationKind::Primary.span(span).label(format!("in {}", tool_list([&*finding.tool_name], 1)));
            title.element(Snippet::source(line).line_start(finding.line).path(safe(&finding.file)).annotation(mark))
        }
        None => title.element(Origin::path(safe(&finding.file))),
    };
    report = report.element(annotate_snippets::Level::HELP.message(safe(&finding.help)));

    let messages = groups::findings(rule.0[1..].iter().copied());
    let limit = if finding.level == Level::Error { usize::MAX } else { style.limit(ROWS) };
    let row = |group: &Group<'_, Finding>| {
        let (first, tools) = (group.first(), tool_list(group.tools(), style.limit(4)));
        let message =
            if first.message == finding.message { String::new() } else { format!(": {}", safe(&first.message)) };
        format!("{}:{} in {tools}{message}", safe(&first.file), first.line)
    };
    let mut rows: Vec<String> = messages.iter().take(limit).map(row).collect();
    let hidden: usize = messages.iter().skip(limit).map(|group| group.0.len()).sum();
    rows.extend((hidden > 0).then(|| format!("and {hidden} more; --verbose shows them")));
    if !rows.is_empty() {
        report = report.element(annotate_snippets::Level::NOTE.with_name("also").message(rows.join("\n")));
    }
    let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[report]) + "\n\n"
}

/// The line of a location, made inert, and the marked part within it.
fn excerpt(location: &Location) -> (String, std::ops::Range<usize>) {
    let (text, start) = (&location.document.text, location.span.start);
    let before =
        text[text.floor_char_boundary(start.saturating_sub(CONTEXT))..start].rsplit('\n').next().unwrap_or_default();
    let rest = text[start..text.ceil_char_boundary(start + CONTEXT)].lines().next().unwrap_or_default();
    let marked = rest.floor_char_boundary(location.span.len());
    let shown = |part: &str| inert(&part.replace('\t', "    "));
    let line = shown(&format!("{before}{rest}"));
    let span = [shown(before).len(), shown(&format!("{before}{}", &rest[..marked])).len()]
        .map(|at| line.floor_char_boundary(at));
    (line, span[0]..span[1])
}
