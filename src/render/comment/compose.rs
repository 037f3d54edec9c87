//! Puts the parts of the comment in order, and shares the room above the first fold among them.

use super::changes::ChangeWriter;
use super::layout::{CommentLayout, Layout, Section};
use super::lead::lead;
use super::{findings, live};
use crate::base::error::{Error, Result};
use crate::base::sentence::{Sentence, sentence};
use crate::base::tokens::TOKENIZER;
use crate::gate::Command;
use crate::render::contents::Contents;
use crate::render::evaluation::review_markdown;
use crate::render::markdown::{code, code_list, prose};
use crate::render::{summary, upgrade, wording};

/// GitHub's limit is 65,536 characters. Counting bytes is safe under any reading of that, and the
/// hidden marker needs room too.
pub const MAX_COMMENT_BYTES: usize = 65_000;
/// For the heading, the lead and the unfolded sections together.
const UNFOLDED_BYTES: usize = 3_800;
/// The least that the other unfolded sections get, however many breaks there are.
const MIN_ASIDE_BYTES: usize = 900;
const LISTED_SNAPSHOTS: usize = 10;

/// An unfolded section besides the breaks, and what one of its rows is called.
type SideSection = (Section, &'static str);

/// What stands in for the report when there is none.
pub fn failure(error: &Error) -> String {
    format!(
        "### ⚠️ MCP tools: the check could not run\n\nCause: {}\n",
        prose(Sentence::with_backticks(&error.to_string()))
    )
}

pub fn comment(contents: &Contents<'_>, max_bytes: usize) -> Result<String> {
    let changes = ChangeWriter::new(contents);
    let reason = summary::reason(contents);
    let lead = lead(contents);
    let lead_bytes: usize = lead
        .iter()
        .map(|paragraph| paragraph.len() + "\n\n".len())
        .sum();
    let room = UNFOLDED_BYTES.saturating_sub(reason.len() + lead_bytes);

    let mut asides = [
        (live::errors(contents.verdict), "live error"),
        (findings::errors(contents.verdict), "lint error"),
        (changes.aliased(contents.verdict), "alias row"),
        (changes.cautions(), "caution"),
        (findings::stale_callers(contents.verdict), "file reference"),
        (news(contents), "new or reworded group"),
        (warnings(contents), "warning"),
    ];
    let room_for_asides = room
        .saturating_sub(changes.least_bytes_for_open())
        .max(MIN_ASIDE_BYTES);
    let overflow = fit(&mut asides, room_for_asides);
    let aside_bytes: usize = asides.iter().map(|(section, _)| section.bytes()).sum();
    let open = changes.open(room.saturating_sub(aside_bytes));

    let mut sections = vec![open.list];
    sections.extend(asides.map(|(section, _)| section));
    if let Some(review) = contents.evaluation {
        sections.push(Section::unfolded(
            "",
            Layout::Lines,
            review_markdown(review)?,
        ));
    }
    sections.extend([open.overflow, open.details]);
    sections.extend(acknowledgment_lines(contents));
    sections.extend(overflow);
    sections.extend(changes.passing());
    sections.push(live::warnings(contents.verdict));
    sections.push(findings::suggestions(contents.verdict));
    sections.push(changes.patches());
    sections.retain(|section| !section.rows.is_empty());

    let comment = CommentLayout {
        passed: contents.passed,
        reason,
        lead,
        sections,
        footer: footer(contents),
        omitted: 0,
    };
    comment.fitted(max_bytes)
}

/// Fits the asides into `room` bytes, and returns a fold for what each could not keep.
fn fit(asides: &mut [SideSection], mut room: usize) -> Vec<Section> {
    let mut folds = Vec::new();
    for position in 0..asides.len() {
        // Each later aside has a claim to a third of the room, so that no long one crowds it out.
        let later = asides[position + 1..].iter();
        let reserved: usize = later
            .map(|(section, _)| section.bytes().min(room / 3))
            .sum();
        let (section, noun) = &mut asides[position];
        folds.push(section.fold_overflow(room.saturating_sub(reserved), noun));
        room = room.saturating_sub(section.bytes());
    }
    folds
}

fn news(contents: &Contents<'_>) -> Section {
    let mut rows = Vec::new();
    for sentence in upgrade::news(contents.verdict) {
        rows.push(format!("- {}", prose(sentence)));
    }
    rows.extend(findings::hidden_instructions(contents.verdict));
    Section::unfolded("What the model now reads", Layout::Lines, rows)
}

fn warnings(contents: &Contents<'_>) -> Section {
    let mut rows = Vec::new();
    for step in contents.verdict.failed_versions() {
        let text = sentence![
            &step.file,
            ":",
            step.line,
            ": ",
            summary::version_fault(step),
            "."
        ];
        rows.push(format!("> ❌ {}", prose(text)));
    }
    if !contents.verdict.maybe_stale.is_empty() {
        rows.push(format!(
            "> ℹ️ This run has no report of `probe` on {}, so it cannot tell whether that is fresh. A change that never reached a snapshot is not seen here.",
            code_list(&contents.verdict.maybe_stale, LISTED_SNAPSHOTS)
        ));
    }
    for warning in &contents.verdict.warnings {
        rows.push(format!("> ⚠️ {}", prose(wording::warning(warning))));
    }
    Section::unfolded("", Layout::Paragraphs, rows)
}

fn acknowledgment_lines(contents: &Contents<'_>) -> Option<Section> {
    if !contents.verdict.command.is_gate() || contents.verdict.lets_breaks_pass {
        return None;
    }
    let title = "The lines to acknowledge by hand, with your own reason if you like";
    Some(Section::folded(
        title.into(),
        Layout::Code,
        contents.acknowledgment_lines().to_vec(),
    ))
}

fn footer(contents: &Contents<'_>) -> Vec<String> {
    let verdict = contents.verdict;
    let mut lines = Vec::new();
    if matches!(verdict.command, Command::Check | Command::Diff) {
        let mut parts = Vec::new();
        if !verdict.has_only_vendors {
            parts.push(format!("Version bump: **{}**", contents.bump.name()));
        }
        if !verdict.comparison.base.is_empty() {
            parts.push(format!(
                "{} → {}",
                code(&verdict.comparison.base),
                code(&verdict.comparison.head)
            ));
        }
        if !parts.is_empty() {
            lines.push(parts.join(" · "));
        }
    }
    // Those whose cost changed come first.
    let mut snapshots: Vec<_> = verdict.snapshots.iter().collect();
    snapshots.sort_by_key(|snapshot| snapshot.base_tokens == Some(snapshot.cost.total()));
    for snapshot in snapshots.iter().take(LISTED_SNAPSHOTS) {
        lines.push(format!(
            "{}: {}",
            code(&snapshot.head.name),
            prose(summary::snapshot_note(snapshot))
        ));
    }
    lines.extend(live::coverage(verdict));
    for omission in summary::omissions(verdict) {
        lines.push(format!("Not shown: {omission}."));
    }
    if !snapshots.is_empty() {
        lines.push(format!(
            "Tokens are counted with `{TOKENIZER}`, an estimate for other models."
        ));
    }
    lines
}
