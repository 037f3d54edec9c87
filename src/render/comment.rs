//! The pull-request comment. When it is too long, the least important rows go first.

use askama::Template;

use super::evaluation::{ReviewView, review_view};
use super::groups::{self, Group};
use super::markdown::{self, code, names, prose, row};
use super::{Gate, fill};
use crate::base::error::{Error, Result};
use crate::base::text::counted;
use crate::base::tokens::TOKENIZER;
use crate::diff::{Category, Change, ChangeType, Evidence, Side};
use crate::lint::Finding;
use crate::model::config::Level;

/// GitHub's limit is 65,536 characters. Counting bytes is safe under any reading of it, and the marker needs room.
pub const MAX_COMMENT_BYTES: usize = 65_000;
/// Rows that are kept of each thing that fails the gate, before any of them gets more.
const FIRST_ROWS: usize = 20;
/// Findings older than the change are listed up to this many rows, room or not.
const OLD_ROWS: usize = 15;

#[derive(Template, Clone)]
#[template(path = "comment.md", escape = "none")]
struct Comment {
    passed: bool,
    summary: String,
    breaks: Vec<Break>,
    acknowledgment_file: String,
    lines: Vec<String>,
    errors: Vec<String>,
    evaluation: Option<ReviewView>,
    warnings: Vec<String>,
    folds: Vec<Fold>,
    omitted: usize,
    footer: Vec<String>,
}

#[derive(Clone)]
struct Break {
    heading: String,
    details: Vec<String>,
}

#[derive(Clone)]
struct Fold {
    title: String,
    columns: &'static [&'static str],
    rows: Vec<String>,
}

impl Comment {
    fn lines_block(&self) -> String {
        markdown::block(&self.lines)
    }

    /// The comment with at most `allowance` rows.
    fn cut_to(mut self, mut allowance: usize) -> Self {
        let mut grant = |wanted: usize| {
            let granted = wanted.min(allowance);
            allowance -= granted;
            granted
        };
        let flips = self.evaluation.as_ref().map_or(0, |view| view.flips.len());
        let wanted = [self.breaks.len(), self.lines.len(), self.errors.len(), flips, self.warnings.len()];
        let mut kept = [0; 5];
        for _ in 0..FIRST_ROWS {
            (0..5).for_each(|part| kept[part] += grant(usize::from(kept[part] < wanted[part])));
        }
        // The lines are short, and without all of them the pull request cannot pass.
        [1, 0, 2, 3, 4].into_iter().for_each(|part| kept[part] += grant(wanted[part] - kept[part]));
        self.omitted = wanted.iter().sum::<usize>() - kept.iter().sum::<usize>();
        self.breaks.truncate(kept[0]);
        self.lines.truncate(kept[1]);
        self.errors.truncate(kept[2]);
        self.evaluation.iter_mut().for_each(|view| view.flips.truncate(kept[3]));
        self.warnings.truncate(kept[4]);
        for fold in &mut self.folds {
            let kept = grant(fold.rows.len());
            self.omitted += fold.rows.len() - kept;
            fold.rows.truncate(kept);
        }
        self
    }
}

impl Gate<'_> {
    pub fn markdown(&self, max_bytes: usize) -> Result<String> {
        let comment = self.comment();
        let whole = fill(&comment)?;
        if whole.len() <= max_bytes {
            return Ok(whole);
        }
        // No row is shorter than ten bytes.
        let (mut fits, mut too_many) = (0, max_bytes / 10);
        while too_many - fits > 1 {
            let middle = fits.midpoint(too_many);
            *if fill(&comment.clone().cut_to(middle))?.len() <= max_bytes { &mut fits } else { &mut too_many } = middle;
        }
        fill(&comment.cut_to(fits))
    }

    fn comment(&self) -> Comment {
        let report = self.report;
        let several = report.snapshots.len() > 1;
        let changes = |noun: &str, suffix: &str, columns, belongs: &dyn Fn(&Change) -> bool| {
            let own = || report.changes.iter().filter(|change| belongs(change));
            let rows = groups::condensed(own()).iter().map(|group| change_row(group, several)).collect();
            (own().count() > 0).then(|| Fold { title: counted(own().count(), noun) + suffix, columns, rows })
        };
        let findings = |noun: &str, limit: usize, belongs: &dyn Fn(&Finding) -> bool| {
            let own = || report.findings.iter().filter(|finding| belongs(finding));
            let groups = groups::findings(own());
            let title =
                counted(own().count(), noun) + if groups.len() > limit { ", the most serious listed" } else { "" };
            (!groups.is_empty()).then(|| Fold {
                title,
                columns: &["Rule", "Tool", "Finding"],
                rows: groups.iter().take(limit).map(finding_row).collect(),
            })
        };
        let is_error = |finding: &Finding| finding.level == Level::Error && report.is_current(finding);
        let (with_reason, plain): (&[&str], &[&str]) = (&["Tool", "Change", "Reason"], &["Tool", "Change"]);
        let folds = [
            changes("acknowledged breaking change", "", with_reason, &|it| it.acknowledged == Some(true)),
            changes("breaking change", " in unstable tools", plain, &|it| {
                it.detail.unstable && it.acknowledged != Some(true)
            }),
            changes("non-breaking change", "", plain, &|it| it.change_type == ChangeType::NonBreaking),
            findings(if report.is_lint_only { "lint suggestion" } else { "new lint suggestion" }, usize::MAX, &|it| {
                report.is_current(it) && !is_error(it)
            }),
            changes("patch change", "", plain, &|it| it.change_type == ChangeType::Patch),
            findings("older lint finding", OLD_ROWS, &|it| !report.is_current(it)),
        ];
        Comment {
            passed: report.ok,
            summary: report.summary(),
            breaks: groups::condensed(report.changes.iter().filter(|it| it.is_open()))
                .iter()
                .map(|it| break_entry(it, several))
                .collect(),
            acknowledgment_file: code(&report.circumstances.acknowledgment_file),
            lines: if report.fails_on_breaking { report.acknowledgment_lines.clone() } else { Vec::new() },
            errors: groups::findings(report.findings.iter().filter(|it| is_error(it)))
                .iter()
                .map(finding_row)
                .collect(),
            evaluation: self.evaluation.map(review_view),
            warnings: report.warnings.iter().map(|warning| prose(warning)).collect(),
            folds: folds.into_iter().flatten().collect(),
            omitted: 0,
            footer: self.footer(),
        }
    }

    fn footer(&self) -> Vec<String> {
        let report = self.report;
        let (base, head) = (&report.circumstances.base, &report.circumstances.head);
        let compared = if base.is_empty() { String::new() } else { format!(" · {} → {}", code(base), code(head)) };
        let mut lines = Vec::from_iter(
            (!report.is_lint_only).then(|| format!("Version bump: **{}**{compared}", report.bump.name())),
        );
        let mut notes: Vec<_> = groups::snapshot_notes(report).zip(&report.snapshots).collect();
        notes.sort_by_key(|(_, snapshot)| snapshot.tokens.base == Some(snapshot.tokens.head));
        lines.extend(notes.iter().take(10).map(|((name, note), _)| format!("{}: {}", code(name), prose(note))));
        lines.extend(
            (!notes.is_empty())
                .then(|| format!("Tokens are counted with `{TOKENIZER}`, an estimate for other models.")),
        );
        lines
    }
}

fn tools(group: &Group<'_, Change>, with_snapshot: bool, limit: usize) -> String {
    let change = group.first();
    let snapshot = change.snapshot.as_deref().map(code);
    match snapshot {
        Some(snapshot) if change.category == Category::BaselineUnreadable => snapshot,
        Some(snapshot) if with_snapshot => format!("{} in {snapshot}", names(group.subjects(), limit)),
        _ => names(group.subjects(), limit),
    }
}

fn break_entry(group: &Group<'_, Change>, with_snapshot: bool) -> Break {
    let change = group.first();
    let side = |text: Option<&str>| text.map_or("none".into(), code);
    let transition =
        group.before_and_after().map(|[before, after]| format!("Before: {} → After: {}", side(before), side(after)));
    let example = group.example(500).map(|(side, example)| {
        format!(
            "{} {}",
            if side == Side::Input { "This call now fails:" } else { "Old consumers reject this result:" },
            code(&example)
        )
    });
    let label = if change.evidence == Some(Evidence::Unproven) { "Next step" } else { "Callers" };
    let advice = group.advice().map(|advice| format!("{label}: {}", prose(&advice)));
    Break {
        heading: format!("**{}**: {}", tools(group, with_snapshot, 25), prose(&group.description())),
        details: [transition, example, advice].into_iter().flatten().collect(),
    }
}

fn change_row(group: &Group<'_, Change>, with_snapshot: bool) -> String {
    let change = group.first();
    let mut text = prose(&group.description());
    if let Some([Some(before), Some(after)]) =
        group.before_and_after().filter(|_| change.category == Category::DescriptionChanged)
    {
        text += &format!("<br>Before: {}<br>After: {}", code(before), code(after));
    }
    row([tools(group, with_snapshot, 8), text]
        .into_iter()
        .chain(change.detail.acknowledgment_reason.as_deref().map(prose)))
}

fn finding_row(group: &Group<'_, Finding>) -> String {
    let finding = group.first();
    let tools = if finding.tool_name.is_empty() { code(&finding.file) } else { names(group.tools(), 8) };
    row([
        format!("`{}` {}", finding.rule, finding.level.name()),
        tools,
        format!("{}.<br>{}", prose(&finding.message), prose(&finding.help)),
    ])
}

/// What stands in for the report when there is none.
pub fn failure(error: &Error) -> String {
    format!("### ⚠️ MCP tools: the check could not run\n\nCause: {}\n", prose(&error.to_string()))
}
