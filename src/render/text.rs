//! Reports for a terminal or a log.

use super::diagnostics::diagnostics;
use super::evaluation::review_text;
use super::groups::{self, Group};
use super::style::{Style, Tone, safe, safe_list};
use super::{acknowledgment, summary, wording};
use crate::base::text::{brief, counted, listing};
use crate::base::tokens::TOKENIZER;
use crate::diff::ChangeType;
use crate::eval::Review;
use crate::gate::{Entry, Verdict};
use crate::model::config::Level;

/// Rows of a section that is not about breaks, unless all are asked for.
const ROWS: usize = 25;

fn entry(group: &Group<'_>, verdict: &Verdict, style: Style) -> String {
    let first = group.first();
    let is_notable = first.is_gated || first.change.is_caution();
    let subjects = style.paint(
        Tone::Strong,
        &safe_list(
            group.subjects(),
            style.limit(if is_notable { 12 } else { 4 }),
        ),
    );
    let snapshots = if verdict.snapshots.len() > 1 {
        format!(" in {}", safe_list(group.snapshots(), 9))
    } else {
        String::new()
    };
    let mut out = format!(
        "  {}{subjects}{snapshots}: {} [{}]\n",
        group.label(),
        safe(&group.description()),
        first.change.topic().name()
    );
    let mut detail = |label: &str, text: &str| out += &format!("      {label}: {}\n", safe(text));
    let transition = group
        .transition()
        .filter(|_| style.verbose || first.is_open());
    for (label, text) in ["before", "after"]
        .iter()
        .zip(transition.unwrap_or_default())
    {
        text.iter().for_each(|text| detail(label, text));
    }
    summary::hits(group, verdict)
        .iter()
        .for_each(|hits| detail("hits", hits));
    match group.excuse() {
        Some(reason) => detail("reason", &reason),
        None if is_notable => {
            if let Some(example) = group.example(style.limit(400).min(1 << 20)) {
                let failing = if group.first().change.is_caution() {
                    "validators reject"
                } else {
                    "now fails"
                };
                detail(
                    if example.is_result {
                        "may now return"
                    } else {
                        failing
                    },
                    &example.text,
                );
                let fault = example.fault.map(|it| {
                    format!(
                        "{} is {}",
                        it.field,
                        it.value.map_or("missing".into(), |it| brief(&it, 40))
                    )
                });
                fault.iter().for_each(|fault| detail("at fault", fault));
            }
            group
                .advice()
                .iter()
                .for_each(|advice| detail("advice", advice));
            first
                .change
                .location()
                .iter()
                .for_each(|it| detail("at", &format!("{}:{}", it.file(), it.line())));
        }
        None => {}
    }
    out
}

fn changes(verdict: &Verdict, style: Style) -> String {
    let section = |title: &str, tone: Tone, limit: usize, belongs: &dyn Fn(&Entry) -> bool| {
        let rows = groups::by_edit(verdict.each().filter(|it| belongs(it)));
        let shown: String = rows
            .iter()
            .take(limit)
            .map(|group| entry(group, verdict, style))
            .collect();
        let rest = rows
            .len()
            .checked_sub(limit)
            .filter(|it| *it > 0)
            .map(|it| format!("  and {it} more; --verbose shows them\n"));
        let heading = style.paint(tone, &format!("{title} ({})", rows.len()));
        if rows.is_empty() {
            String::new()
        } else {
            format!("{heading}\n{shown}{}\n", rest.unwrap_or_default())
        }
    };
    let is_plain = |it: &Entry, change_type| !it.is_gated && it.change.change_type() == change_type;
    [
        section("Breaking", Tone::Bad, usize::MAX, &|it| {
            it.is_open() && it.change.is_breaking()
        }),
        section(
            "Made an error by the configuration",
            Tone::Bad,
            usize::MAX,
            &|it| it.is_open() && !it.change.is_breaking(),
        ),
        section("Acknowledged", Tone::Caution, usize::MAX, &|it| {
            it.reason.is_some()
        }),
        section(
            "Breaking, allowed by the policy",
            Tone::Caution,
            usize::MAX,
            &|it| it.reason.is_none() && it.excuse.is_some(),
        ),
        section("Cautions", Tone::Caution, usize::MAX, &|it| {
            is_plain(it, None)
        }),
        section("Non-breaking", Tone::Good, style.limit(ROWS), &|it| {
            is_plain(it, Some(ChangeType::NonBreaking))
        }),
        section("Patch", Tone::Strong, style.limit(ROWS), &|it| {
            is_plain(it, Some(ChangeType::Patch))
        }),
    ]
    .concat()
}

fn warnings(verdict: &Verdict, style: Style) -> String {
    verdict
        .warnings
        .iter()
        .map(|warning| {
            format!(
                "{}: {}\n",
                style.paint(Tone::Caution, "warning"),
                safe(warning)
            )
        })
        .collect()
}

/// What is left out, and how many recorded calls are hit.
fn notes(verdict: &Verdict, style: Style) -> String {
    let omissions = summary::omissions(verdict)
        .into_iter()
        .filter(|_| !style.verbose)
        .map(|it| format!("Not shown: {it}.\n"));
    omissions
        .chain(
            verdict
                .calls
                .map(|it| format!("{} would be hit.\n", summary::calls(it))),
        )
        .collect()
}

pub fn diff(verdict: &Verdict, style: Style) -> String {
    let count = |change_type| {
        groups::by_edit(
            verdict
                .each()
                .filter(|it| it.change.change_type() == Some(change_type)),
        )
        .len()
    };
    let [breaking, compatible, patch] = [
        ChangeType::Breaking,
        ChangeType::NonBreaking,
        ChangeType::Patch,
    ]
    .map(count);
    let total = if verdict.entries.is_empty() {
        "No changes.".to_owned()
    } else {
        format!(
            "{breaking} breaking, {compatible} non-breaking, {patch} patch. Version bump: {}.",
            verdict.bump().name()
        )
    };
    format!(
        "{}{}{}{total}\n",
        changes(verdict, style),
        warnings(verdict, style),
        notes(verdict, style)
    )
}

pub fn lint(verdict: &Verdict, style: Style) -> String {
    let count = |level| {
        verdict
            .findings
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    };
    let mut costs: Vec<_> = verdict
        .snapshots
        .iter()
        .flat_map(|it| it.head.tools().zip(&it.cost.0))
        .collect();
    costs.sort_by_key(|(_, tokens)| std::cmp::Reverse(**tokens));
    let costliest = costs
        .iter()
        .take(style.limit(3))
        .map(|(tool, tokens)| format!("{} ({tokens})", safe_list([&tool.id.name], 1)));
    let costliest = if costs.is_empty() {
        String::new()
    } else {
        format!(" Costliest: {}.", listing(costliest, usize::MAX))
    };
    let narrowing = "To narrow this: --select spec,portability keeps what breaks a client, and --ignore RULE drops a rule. --verbose lists all.\n";
    format!(
        "{}{}, {} ({TOKENIZER}; an estimate for other models).{costliest}\n{}: {}, {}, {} info.\n{}",
        diagnostics(verdict.findings.iter().map(|it| &**it), style),
        counted(costs.len(), "tool"),
        counted(costs.iter().map(|(_, tokens)| **tokens).sum(), "token"),
        style.verdict(verdict.passed()),
        counted(count(Level::Error), "error"),
        counted(count(Level::Warning), "warning"),
        count(Level::Info),
        if verdict.findings.is_empty() {
            ""
        } else {
            narrowing
        },
    )
}

pub fn check(verdict: &Verdict, evaluation: Option<&Review>, style: Style) -> String {
    let circumstances = &verdict.circumstances;
    let (base, head) = (safe(&circumstances.base), safe(&circumstances.head));
    let mut out = if base.is_empty() {
        String::new()
    } else {
        format!("Comparing {base} with {head}.\n\n")
    };
    out += &changes(verdict, style);
    out += &diagnostics(
        verdict
            .findings
            .iter()
            .map(|it| &**it)
            .filter(|it| style.verbose || verdict.is_current(it)),
        style,
    );
    out.extend(evaluation.map(|review| review_text(review, style) + "\n"));
    let lines = acknowledgment::lines(verdict.each(), circumstances.scopes_lines, None);
    if !lines.is_empty() && !verdict.lets_breaks_pass {
        if verdict
            .each()
            .any(|it| it.is_open() && wording::is_unannounced(&it.change))
        {
            out += "To remove something gently, deprecate it first: `mcp-evolution explain deprecated`.\n";
        }
        let file = safe(&circumstances.acknowledgment_file);
        out += &format!(
            "If the change is intended, run `mcp-evolution ack --reason \"WHY\"`, or add to {file}:\n\n{}\n\n",
            lines.join("\n")
        );
    }
    for step in verdict.versions.iter().filter(|it| !it.ok) {
        out += &format!(
            "{}: {}:{}: {}.\n",
            style.paint(Tone::Bad, "error"),
            safe(&step.file),
            step.line,
            safe(&summary::version_fault(step))
        );
    }
    out += &warnings(verdict, style);
    out.extend(verdict.snapshots.iter().map(|it| {
        format!(
            "{}: {}.\n",
            safe(&it.head.name),
            safe(&summary::snapshot_note(it))
        )
    }));
    out += &notes(verdict, style);
    out + &format!(
        "{}: {}. Version bump: {}.\n",
        style.verdict(verdict.passed()),
        summary::reason(verdict),
        verdict.bump().name()
    )
}
