//! Reports for a terminal or a log.

use std::io::IsTerminal;

use super::groups::{self, Group};
use super::{Gate, diagnostics};
use crate::base::text::{clip, counted, inert, inert_lines, listing};
use crate::base::tokens::TOKENIZER;
use crate::diff::{Change, ChangeType, Diff, Side};
use crate::lint::Lint;
use crate::model::config::Level;

/// Rows of a section that is not about breaks, unless all are asked for.
const ROWS: usize = 25;

#[derive(Clone, Copy)]
pub struct Style {
    pub color: bool,
    pub verbose: bool,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Bad = 31,
    Good = 32,
    Caution = 33,
    Strong = 39,
}

impl Style {
    pub const PLAIN: Self = Self { color: false, verbose: false };

    pub fn for_stdout(verbose: bool) -> Self {
        let is_set = |name, to: fn(&str) -> bool| std::env::var(name).is_ok_and(|value| to(&value));
        let is_declined = is_set("NO_COLOR", |value| !value.is_empty()) || is_set("TERM", |value| value == "dumb");
        Self { color: std::io::stdout().is_terminal() && !is_declined, verbose }
    }

    pub(super) fn paint(self, tone: Tone, text: &str) -> String {
        if self.color { format!("\x1b[1;{}m{text}\x1b[0m", tone as u8) } else { text.to_owned() }
    }

    pub(super) fn verdict(self, passed: bool) -> String {
        if passed { self.paint(Tone::Good, "Passed") } else { self.paint(Tone::Bad, "Failed") }
    }

    pub(super) fn limit(self, usual: usize) -> usize {
        if self.verbose { usize::MAX } else { usual }
    }
}

/// Untrusted text as part of one line, wherever in the line it stands.
pub fn safe(text: &str) -> String {
    inert_lines(&inert(text))
}

pub fn tool_list(tools: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> String {
    listing(tools.into_iter().map(|name| safe(&clip(name.as_ref(), 130))), limit)
}

fn entry(group: &Group<'_, Change>, with_snapshot: bool, style: Style) -> String {
    let change = group.first();
    let tools =
        style.paint(Tone::Strong, &tool_list(group.subjects(), style.limit(if change.is_breaking() { 12 } else { 4 })));
    let snapshot =
        change.snapshot.as_deref().filter(|_| with_snapshot).map(|it| format!(" in {}", safe(it))).unwrap_or_default();
    let mut lines = vec![format!("  {tools}{snapshot}: {} [{}]", safe(&group.description()), change.category.name())];
    let mut detail = |label: &str, text: &str| lines.push(format!("      {label}: {}", safe(text)));
    match &change.detail.acknowledgment_reason {
        Some(reason) => detail("reason", reason),
        None if change.is_breaking() => {
            if let Some((side, example)) = group.example(style.limit(400).min(1 << 20)) {
                detail(if side == Side::Input { "now fails" } else { "may now return" }, &example);
            }
            group.advice().iter().for_each(|advice| detail("advice", advice));
            if let Some(location) = &change.detail.location {
                detail("at", &format!("{}:{}", location.document.name, location.line));
            }
        }
        None => {
            for (label, text) in
                ["before", "after"].iter().zip(group.before_and_after().filter(|_| style.verbose).unwrap_or_default())
            {
                text.iter().for_each(|text| detail(label, text));
            }
        }
    }
    lines.join("\n") + "\n"
}

fn changes(changes: &[Change], with_snapshot: bool, style: Style) -> String {
    let section = |title: &str, tone: Tone, limit: usize, belongs: &dyn Fn(&Change) -> bool| {
        let count = changes.iter().filter(|change| belongs(change)).count();
        let rows = groups::condensed(changes.iter().filter(|change| belongs(change)));
        let shown: String = rows.iter().take(limit).map(|group| entry(group, with_snapshot, style)).collect();
        let hidden: usize = rows.iter().skip(limit).map(|group| group.0.len()).sum();
        let rest = if hidden > 0 { format!("  and {hidden} more; --verbose shows them\n") } else { String::new() };
        if count == 0 {
            String::new()
        } else {
            format!("{}\n{shown}{rest}\n", style.paint(tone, &format!("{title} ({count})")))
        }
    };
    let is_acknowledged = |change: &Change| change.acknowledged == Some(true);
    [
        section("Breaking", Tone::Bad, usize::MAX, &Change::is_open),
        section("Breaking, acknowledged", Tone::Caution, usize::MAX, &is_acknowledged),
        section("Breaking, in unstable tools", Tone::Caution, usize::MAX, &|it| {
            it.detail.unstable && !is_acknowledged(it)
        }),
        section("Non-breaking", Tone::Good, style.limit(ROWS), &|it| it.change_type == ChangeType::NonBreaking),
        section("Patch", Tone::Strong, style.limit(ROWS), &|it| it.change_type == ChangeType::Patch),
    ]
    .concat()
}

pub fn diff(diff: &Diff, style: Style) -> String {
    if diff.changes.is_empty() {
        return "No changes.\n".to_owned();
    }
    let count = |change_type| diff.changes.iter().filter(|change| change.change_type == change_type).count();
    let [breaking, compatible, patch] = [ChangeType::Breaking, ChangeType::NonBreaking, ChangeType::Patch].map(count);
    let sections = changes(&diff.changes, false, style);
    format!(
        "{sections}{breaking} breaking, {compatible} non-breaking, {patch} patch. Version bump: {}.\n",
        diff.bump.name()
    )
}

pub fn lint(lint: &Lint, style: Style) -> String {
    let count = |level| lint.findings.iter().filter(|finding| finding.level == level).count();
    let folded = if count(Level::Info) > 0 && !style.verbose { " (--verbose shows them)" } else { "" };
    let mut costliest: Vec<_> = lint.cost.tools.iter().collect();
    costliest.sort_by_key(|tool| std::cmp::Reverse(tool.tokens));
    let costliest = costliest
        .iter()
        .take(style.limit(3))
        .map(|tool| format!("{} ({})", tool_list([&*tool.tool_name], 1), tool.tokens));
    let costliest = if lint.cost.tools.is_empty() {
        String::new()
    } else {
        format!(" Costliest: {}.", listing(costliest, usize::MAX))
    };
    format!(
        "{}{}, {} ({TOKENIZER}; an estimate for other models).{costliest}\n{}: {}, {}, {} info{folded}.\n",
        diagnostics::diagnostics(&lint.findings, style),
        counted(lint.cost.tools.len(), "tool"),
        counted(lint.cost.total, "token"),
        style.verdict(lint.passed()),
        counted(count(Level::Error), "error"),
        counted(count(Level::Warning), "warning"),
        count(Level::Info),
    )
}

impl Gate<'_> {
    pub fn text(&self, style: Style) -> String {
        let report = self.report;
        let (base, head) = (&report.circumstances.base, &report.circumstances.head);
        let mut out =
            if base.is_empty() { String::new() } else { format!("Comparing {} with {}.\n\n", safe(base), safe(head)) };
        out += &changes(&report.changes, report.snapshots.len() > 1, style);
        let is_shown = |finding: &&_| style.verbose || report.is_current(finding);
        out += &diagnostics::diagnostics(report.findings.iter().filter(is_shown), style);
        out.extend(self.evaluation.map(|review| super::evaluation::review_text(review, style) + "\n"));
        if !report.acknowledgment_lines.is_empty() && report.fails_on_breaking {
            let file = safe(&report.circumstances.acknowledgment_file);
            out += &format!("If that is intended, add to {file} (`mcp-evolution ack --reason TEXT` does it):\n\n");
            out.extend(report.acknowledgment_lines.iter().map(|line| format!("{line}\n")).chain(["\n".into()]));
        }
        out.extend(
            report
                .warnings
                .iter()
                .map(|warning| format!("{}: {}\n", style.paint(Tone::Caution, "warning"), safe(warning))),
        );
        out.extend(groups::snapshot_notes(report).map(|(name, note)| format!("{}: {}.\n", safe(name), safe(&note))));
        let folded = report
            .findings
            .iter()
            .filter(|finding| !style.verbose && (!is_shown(finding) || finding.level == Level::Info))
            .count();
        if folded > 0 {
            out += &format!("Older or info-level lint findings: {folded}; --verbose shows them.\n");
        }
        out + &format!("{}: {}. Version bump: {}.\n", style.verdict(report.ok), report.summary(), report.bump.name())
    }
}
