//! Reports for a terminal or a log.

use std::cmp::Reverse;

use super::contents::Contents;
use super::diagnostics::diagnostics;
use super::evaluation::review_text;
use super::groups::EntryGroup;
use super::style::{Style, Tone, safe, safe_list};
use super::{probing, rehearsal, summary, upgrade, wording};
use crate::base::text::{counted, listing};
use crate::base::tokens::TOKENIZER;
use crate::diff::ChangeType;
use crate::gate::{Standing, Verdict};
use crate::model::config::Level;
use crate::schema::Flow;

// How much is shown without --verbose.
const PLAIN_GROUPS: usize = 25;
const NAMES_IN_PLAIN_GROUP: usize = 4;
const NAMES_IN_OTHER_GROUP: usize = 12;
const COSTLIEST_TOOLS: usize = 3;
const WITNESS_CHARS: usize = 400;

const MAX_WITNESS_CHARS: usize = 1 << 20;
const FAILING_VALUE_CHARS: usize = 40;
const LISTED_SNAPSHOTS: usize = 9;

pub fn diff(contents: &Contents<'_>, style: Style) -> String {
    let mut out = changes(contents, style)
        + &news(contents.verdict)
        + &warnings(contents.verdict, style)
        + &notes(contents.verdict, style);
    if contents.verdict.entries.is_empty() {
        return out + "No changes.\n";
    }
    let count = |change_type| contents.sections().count(Some(change_type));
    out += &format!(
        "{} breaking, {} non-breaking, {} patch.{}\n",
        count(ChangeType::Breaking),
        count(ChangeType::NonBreaking),
        count(ChangeType::Patch),
        bump_note(contents)
    );
    out
}

pub fn lint(contents: &Contents<'_>, style: Style) -> String {
    let verdict = contents.verdict;
    let mut out = diagnostics(verdict.findings(), style) + &token_costs(verdict, style);

    out += &format!(
        "{}: {}, {}, {} info.\n",
        style.verdict(contents.passed),
        counted(verdict.count_findings(Level::Error), "error"),
        counted(verdict.count_findings(Level::Warning), "warning"),
        verdict.count_findings(Level::Info),
    );
    if !verdict.findings.is_empty() {
        out += "To narrow this: --select spec,portability keeps what breaks a client, and \
            --ignore RULE drops a rule. --verbose lists all.\n";
    }
    out
}

pub fn check(contents: &Contents<'_>, style: Style) -> String {
    let verdict = contents.verdict;
    let comparison = &verdict.comparison;
    let mut out = String::new();
    if !comparison.base.is_empty() {
        out += &format!(
            "Comparing {} with {}.\n\n",
            safe(&comparison.base),
            safe(&comparison.head)
        );
    }
    out += &changes(contents, style);
    out += &news(verdict);
    let findings = verdict
        .findings()
        .filter(|finding| style.verbose || verdict.is_current(finding));
    out += &diagnostics(findings, style);
    if let Some(review) = contents.evaluation {
        out += &(review_text(review, style) + "\n");
    }
    out += &how_to_pass(contents);
    for step in verdict.failed_versions() {
        let label = style.paint(Tone::Bad, "error");
        out += &format!(
            "{label}: {}:{}: {}.\n",
            safe(&step.file),
            step.line,
            safe(summary::version_fault(step))
        );
    }
    out += &warnings(contents.verdict, style);
    for snapshot in &verdict.snapshots {
        out += &format!(
            "{}: {}.\n",
            safe(&snapshot.head.name),
            safe(summary::snapshot_note(snapshot))
        );
    }
    out += &probing::coverage_lines(verdict, style);
    out += &rehearsal::lines(verdict, style);
    out += &notes(verdict, style);
    out + &format!(
        "{}: {}.{}\n",
        style.verdict(contents.passed),
        summary::reason(contents),
        bump_note(contents)
    )
}

/// With the space before it.
fn bump_note(contents: &Contents<'_>) -> String {
    if contents.verdict.has_only_vendors {
        return String::new();
    }
    format!(" Version bump: {}.", contents.bump.name())
}

fn news(verdict: &Verdict) -> String {
    let lines = upgrade::news(verdict).into_iter();
    lines
        .map(|sentence| format!("{}\n", safe(sentence)))
        .collect()
}

fn how_to_pass(contents: &Contents<'_>) -> String {
    let lines = contents.acknowledgment_lines();
    let mut out = String::new();
    if lines.is_empty() || contents.verdict.lets_breaks_pass {
        return out;
    }
    let mut open = contents.sections().open.entries();
    if open.any(wording::is_unannounced) {
        out +=
            "To remove something gently, deprecate it first: `mcp-evolution explain deprecated`.\n";
    }
    let file = safe(&contents.verdict.comparison.acknowledgment_file);
    out += &format!(
        "If the change is intended, run `{}`, or add to {file}:\n\n",
        summary::ack_command(contents)
    );
    out + &lines.join("\n") + "\n\n"
}

fn changes(contents: &Contents<'_>, style: Style) -> String {
    let sections = contents.sections();
    let all = usize::MAX;
    let some = style.limit(PLAIN_GROUPS);
    let table: [(&str, Tone, usize, Vec<&EntryGroup<'_>>); 9] = [
        (
            "Breaking",
            Tone::Bad,
            all,
            sections.open.breaks.iter().collect(),
        ),
        (
            "Made an error by the configuration",
            Tone::Bad,
            all,
            sections.open.others.iter().collect(),
        ),
        (
            "Acknowledged",
            Tone::Caution,
            all,
            sections.acknowledged.all().collect(),
        ),
        (
            "Breaking, allowed by the policy",
            Tone::Caution,
            all,
            sections.allowed.breaks.iter().collect(),
        ),
        (
            "Allowed by the policy",
            Tone::Caution,
            all,
            sections.allowed.others.iter().collect(),
        ),
        (
            "Cautions",
            Tone::Caution,
            all,
            sections.cautions.iter().collect(),
        ),
        (
            "Kept by an alias",
            Tone::Good,
            all,
            sections.aliased.iter().collect(),
        ),
        (
            "Non-breaking",
            Tone::Good,
            some,
            sections.compatible.iter().collect(),
        ),
        (
            "Patch",
            Tone::Strong,
            some,
            sections.patches.iter().collect(),
        ),
    ];
    let mut out = String::new();
    for (title, tone, limit, groups) in table {
        if groups.is_empty() {
            continue;
        }
        out += &(style.paint(tone, &format!("{title} ({})", groups.len())) + "\n");
        for group in groups.iter().take(limit) {
            out += &headline(group, contents.verdict, style);
            let confirmation = wording::alias_confirmation(group.change(), contents.verdict);
            let live = confirmation.map(|text| ("live", text.to_owned()));
            for (label, text) in details(group, style).into_iter().chain(live) {
                out += &format!("      {label}: {}\n", safe(text));
            }
        }
        if groups.len() > limit {
            out += &format!(
                "  and {} more; --verbose shows them\n",
                groups.len() - limit
            );
        }
        out += "\n";
    }
    out
}

fn headline(group: &EntryGroup<'_>, verdict: &Verdict, style: Style) -> String {
    let is_plain = group.first().standing == Standing::Plain;
    let limit = style.limit(if is_plain {
        NAMES_IN_PLAIN_GROUP
    } else {
        NAMES_IN_OTHER_GROUP
    });
    let mut subjects = style.paint(Tone::Strong, &safe_list(group.subjects(), limit));
    if verdict.snapshots.len() > 1 {
        subjects += &format!(" in {}", safe_list(group.snapshots(), LISTED_SNAPSHOTS));
    }
    format!(
        "  {}{subjects}: {} [{}]\n",
        group.label(),
        safe(group.description()),
        group.topic().name()
    )
}

/// The labelled lines under a group's headline.
fn details(group: &EntryGroup<'_>, style: Style) -> Vec<(&'static str, String)> {
    let standing = &group.first().standing;
    let mut details = Vec::new();
    if style.verbose || *standing == Standing::Open {
        if let Some(texts) = group.transition() {
            details.extend(texts.before.map(|text| ("before", text)));
            details.extend(texts.after.map(|text| ("after", text)));
        }
        for (subject, texts) in group.rewordings().take(style.limit(NAMES_IN_OTHER_GROUP)) {
            details.push(("in", subject));
            details.extend(texts.before.map(|text| ("  before", text)));
            details.extend(texts.after.map(|text| ("  after", text)));
        }
    }
    if let Some(affected) = group.affected() {
        details.push(("hits", summary::hits(&affected)));
    }
    if let Some(reason) = group.why_it_passes() {
        details.push(("reason", reason.to_string()));
    }
    if matches!(standing, Standing::Open | Standing::Caution) {
        details.extend(group.rehearsed_lines());
        details.extend(evidence(group, style));
        details.extend(
            wording::alias_offer(group.first()).map(|offer| ("alias", format!("{offer}."))),
        );
        details.extend(group.advice().map(|advice| ("advice", advice.to_string())));
        details.extend(
            group
                .change()
                .location()
                .map(|location| ("at", location.place().to_string())),
        );
    }
    details
}

fn evidence(group: &EntryGroup<'_>, style: Style) -> Vec<(&'static str, String)> {
    let Some(example) = group.example(style.limit(WITNESS_CHARS).min(MAX_WITNESS_CHARS)) else {
        return Vec::new();
    };
    let label = match example.flow {
        Flow::Output => "may now return",
        Flow::Input if group.change().is_caution() => "validators reject",
        Flow::Input => "now fails",
    };
    let mut lines = vec![(label, example.text)];
    if let Some(failing) = example.failing {
        let value = failing.value.map_or("missing".into(), |value| {
            wording::abridged(value, FAILING_VALUE_CHARS)
        });
        lines.push(("at fault", format!("{} is {value}", failing.field)));
    }
    lines
}

fn warnings(verdict: &Verdict, style: Style) -> String {
    let label = style.paint(Tone::Caution, "warning");
    verdict
        .warnings
        .iter()
        .map(|warning| format!("{label}: {}\n", safe(wording::warning(warning))))
        .collect()
}

/// What is left out, and how many recorded calls are hit.
fn notes(verdict: &Verdict, style: Style) -> String {
    let mut out = String::new();
    if !style.verbose {
        for omission in summary::omissions(verdict) {
            out += &format!("Not shown: {omission}.\n");
        }
    }
    if let Some(calls) = &verdict.calls {
        out += &format!("{} would be hit.\n", summary::calls(calls));
    }
    out
}

fn token_costs(verdict: &Verdict, style: Style) -> String {
    let mut costs: Vec<_> = verdict
        .snapshots
        .iter()
        .flat_map(|snapshot| snapshot.tool_costs())
        .collect();
    costs.sort_by_key(|(_, tokens)| Reverse(*tokens));
    let total = counted(costs.iter().map(|(_, tokens)| tokens).sum(), "token");
    let mut out = format!(
        "{}, {total} ({TOKENIZER}; an estimate for other models).",
        counted(costs.len(), "tool")
    );
    if !costs.is_empty() {
        let costliest = costs.iter().take(style.limit(COSTLIEST_TOOLS));
        let each = costliest.map(|(tool, tokens)| format!("{} ({tokens})", safe_list([tool], 1)));
        out += &format!(" Costliest: {}.", listing(each, usize::MAX));
    }
    out + "\n"
}
