//! The pull-request comment. What a reviewer must see stands before the first fold, and stays short.

use askama::Template;
use indexmap::IndexSet;

use super::evaluation::review_markdown;
use super::groups::{self, Group};
use super::markdown::{self, code, names, prose, row};
use super::output::fill;
use super::{acknowledgment, summary, wording};
use crate::base::error::{Error, Result};
use crate::base::text::{brief, counted, listing};
use crate::base::tokens::TOKENIZER;
use crate::diff::{ChangeType, Edit};
use crate::eval::Review;
use crate::gate::{Entry, Failure, Scope, Verdict};
use crate::lint::Finding;
use crate::model::config::Level;
use crate::model::item::Kind;
use crate::model::topic::{Category, Topic};
use crate::schema::Flow;

/// GitHub's limit is 65,536 characters. Counting bytes is safe under any reading of it, and the marker needs room.
pub const MAX_COMMENT_BYTES: usize = 65_000;
/// Of the heading, the lead and the unfolded sections together.
const UNFOLDED_BYTES: usize = 3_800;
/// What the other unfolded sections share when there are breaks to show.
const ASIDE_BYTES: usize = 900;
/// Rows that are kept of each section, before any gets more.
const FIRST_ROWS: usize = 20;
/// Names in an unfolded entry, where room is short.
const FEW_NAMES: usize = 3;

#[derive(Template, Clone)]
#[template(path = "comment.md", escape = "none")]
struct Comment {
    passed: bool,
    reason: String,
    lead: Vec<String>,
    sections: Vec<Section>,
    omitted: usize,
    footer: Vec<String>,
}

#[derive(Clone)]
struct Section {
    title: String,
    layout: Layout,
    rows: Vec<String>,
    is_folded: bool,
}

#[derive(Clone, Copy)]
enum Layout {
    Lines,
    Paragraphs,
    Table(&'static [&'static str]),
    Code,
}

impl Section {
    fn folded(title: String, layout: Layout, rows: Vec<String>) -> Self {
        Self {
            title,
            layout,
            rows,
            is_folded: true,
        }
    }

    fn open(title: &str, layout: Layout, rows: Vec<String>) -> Self {
        Self {
            title: title.to_owned(),
            layout,
            rows,
            is_folded: false,
        }
    }

    fn body(&self) -> String {
        match self.layout {
            Layout::Lines => self.rows.join("\n"),
            Layout::Paragraphs => self.rows.join("\n\n"),
            Layout::Table(columns) => {
                format!(
                    "| {} |\n|{}\n{}",
                    columns.join(" | "),
                    " --- |".repeat(columns.len()),
                    self.rows.join("\n")
                )
            }
            Layout::Code => markdown::block(&self.rows),
        }
    }

    fn size(&self) -> usize {
        if self.rows.is_empty() {
            0
        } else {
            self.title.len() + self.body().len() + 10
        }
    }

    /// Keeps what fits in `room`, and returns a fold with the rest.
    fn spill(&mut self, room: usize, noun: &str) -> Self {
        let sizes = self.rows.iter().scan(self.title.len() + 70, |size, row| {
            Some(*size + row.len()).inspect(|it| *size = it + 2)
        });
        let rest = self
            .rows
            .split_off(sizes.take_while(|size| *size <= room).count());
        let more = if self.rows.is_empty() { "" } else { "more " };
        Self::folded(
            counted(rest.len(), &format!("{more}{noun}")),
            self.layout,
            rest,
        )
    }
}

impl Comment {
    /// The comment with at most `allowance` rows.
    fn cut_to(&self, mut allowance: usize) -> Self {
        let mut kept = vec![0; self.sections.len()];
        let mut grant = |at: usize, most: usize| {
            let granted = (self.sections[at].rows.len() - kept[at])
                .min(most)
                .min(allowance);
            allowance -= granted;
            kept[at] += granted;
        };
        let mut order: Vec<usize> = (0..self.sections.len()).collect();
        (0..FIRST_ROWS).for_each(|_| order.iter().for_each(|at| grant(*at, 1)));
        // The lines are short, and without all of them the pull request cannot pass.
        order.sort_by_key(|at| {
            (
                self.sections[*at].is_folded,
                !matches!(self.sections[*at].layout, Layout::Code),
            )
        });
        order.iter().for_each(|at| grant(*at, usize::MAX));
        let cut = |(it, kept): (&Section, &usize)| Section {
            title: it.title.clone(),
            rows: it.rows[..*kept].to_vec(),
            ..*it
        };
        Self {
            passed: self.passed,
            reason: self.reason.clone(),
            lead: self.lead.clone(),
            sections: self.sections.iter().zip(&kept).map(cut).collect(),
            omitted: self.sections.iter().map(|it| it.rows.len()).sum::<usize>()
                - kept.iter().sum::<usize>(),
            footer: self.footer.clone(),
        }
    }
}

/// When it is too long, the least important rows go first.
pub fn comment(verdict: &Verdict, evaluation: Option<&Review>, max_bytes: usize) -> Result<String> {
    let comment = Writer { verdict }.comment(evaluation)?;
    let whole = fill(&comment)?;
    if whole.len() <= max_bytes {
        return Ok(whole);
    }
    // No row is shorter than ten bytes.
    let (mut fits, mut too_many) = (0, max_bytes / 10);
    while too_many - fits > 1 {
        let middle = fits.midpoint(too_many);
        *if fill(&comment.cut_to(middle))?.len() <= max_bytes {
            &mut fits
        } else {
            &mut too_many
        } = middle;
    }
    fill(&comment.cut_to(fits))
}

/// What stands in for the report when there is none.
pub fn failure(error: &Error) -> String {
    format!(
        "### ⚠️ MCP tools: the check could not run\n\nCause: {}\n",
        prose(&error.to_string())
    )
}

struct Writer<'v> {
    verdict: &'v Verdict,
}

impl<'v> Writer<'v> {
    fn groups(&self, belongs: impl Fn(&Entry) -> bool) -> Vec<Group<'v>> {
        groups::by_edit(self.verdict.each().filter(|it| belongs(it)))
    }

    fn comment(&self, evaluation: Option<&Review>) -> Result<Comment> {
        let verdict = self.verdict;
        let mut open = self.groups(|it| it.is_open() && it.change.is_breaking());
        open.extend(self.groups(|it| it.is_open() && !it.change.is_breaking()));
        let (reason, lead) = (summary::reason(verdict), self.lead(&open));
        let mut room = UNFOLDED_BYTES
            .saturating_sub(reason.len() + lead.iter().map(|line| line.len() + 2).sum::<usize>());

        let is_error = |it: &Finding| it.level == Level::Error && verdict.is_current(it);
        let cautions = self.groups(|it| it.change.is_caution() && !it.is_gated);
        let cautions = cautions.iter().map(|it| {
            format!(
                "- {}{}",
                self.heading(it, FEW_NAMES),
                self.details(it, 200).concat()
            )
        });
        let versions = verdict.versions.iter().filter(|it| !it.ok);
        let versions =
            versions.map(|it| format!("{}:{}: {}.", it.file, it.line, summary::version_fault(it)));
        let warnings = versions.map(|it| format!("> ❌ {}", prose(&it))).chain(
            verdict
                .warnings
                .iter()
                .map(|it| format!("> ⚠️ {}", prose(it))),
        );
        let mut asides = [
            (
                Section::open("Lint errors", FINDINGS, self.finding_rows(is_error)),
                "lint error",
            ),
            (
                Section::open("Cautions", Layout::Lines, cautions.collect()),
                "caution",
            ),
            (
                Section::open(
                    "Files that still use an old name",
                    Layout::Lines,
                    self.caller_rows(),
                ),
                "file reference",
            ),
            (
                Section::open("", Layout::Paragraphs, warnings.collect()),
                "warning",
            ),
        ];
        let shortest: usize = open
            .iter()
            .map(|it| self.heading(it, FEW_NAMES).len() + 6)
            .sum();
        let mut share = room
            .saturating_sub(shortest.max(open.len().min(3) * 400))
            .max(ASIDE_BYTES);
        let mut spills = Vec::new();
        for index in 0..asides.len() {
            let later = asides[index + 1..]
                .iter()
                .map(|(it, _)| it.size().min(share / 3))
                .sum::<usize>();
            let (section, noun) = &mut asides[index];
            spills.push(section.spill(share.saturating_sub(later), noun));
            (share, room) = (
                share.saturating_sub(section.size()),
                room.saturating_sub(section.size()),
            );
        }

        let [breaks, more, details] = self.break_sections(&open, room);
        let mut sections = vec![breaks];
        sections.extend(asides.map(|(section, _)| section));
        sections.extend(
            evaluation
                .map(review_markdown)
                .transpose()?
                .map(|lines| Section::open("", Layout::Lines, lines)),
        );
        sections.extend([more, details]);
        if verdict.scope == Scope::Check && !verdict.lets_breaks_pass {
            let lines =
                acknowledgment::lines(verdict.each(), verdict.circumstances.scopes_lines, None);
            sections.push(Section::folded(
                "The lines to acknowledge by hand, with your own reason if you like".into(),
                Layout::Code,
                lines,
            ));
        }
        sections.extend(spills);
        sections.extend(self.folds());
        sections.retain(|section| !section.rows.is_empty());
        Ok(Comment {
            passed: verdict.passed(),
            reason,
            lead,
            sections,
            omitted: 0,
            footer: self.footer(),
        })
    }

    /// Whether it can merge, who is hit, and what to do next.
    fn lead(&self, open: &[Group<'_>]) -> Vec<String> {
        let verdict = self.verdict;
        let breaks = || {
            verdict
                .each()
                .filter(|it| it.change.is_breaking() && (it.is_open() || open.is_empty()))
        };
        let audience = |who: &str, noun: &str, belongs: &dyn Fn(&Entry) -> bool| {
            let items: IndexSet<&str> = breaks()
                .filter(|it| belongs(it))
                .map(|it| &*it.change.item.name)
                .collect();
            let whose = if items.len() > FEW_NAMES {
                counted(items.len(), noun)
            } else {
                names(&items, FEW_NAMES)
            };
            (!items.is_empty()).then(|| format!("{who} {whose}"))
        };
        let (kind, is_result) = (
            |it: &Entry| it.change.item.kind,
            |it: &Entry| {
                it.change
                    .difference()
                    .is_some_and(|it| it.0 == Flow::Output)
            },
        );
        let hit = [
            audience("callers of", "tool", &|it| {
                kind(it) == Kind::Tool && !is_result(it)
            }),
            audience("readers of the results of", "tool", &is_result),
            audience("users of", "prompt", &|it| kind(it) == Kind::Prompt),
            audience("readers of", "resource", &|it| {
                matches!(kind(it), Kind::Resource | Kind::ResourceTemplate)
            }),
            breaks()
                .any(|it| matches!(it.change.edit, Edit::Capability { .. }))
                .then(|| "clients that rely on a capability".to_owned()),
        ];
        let verb = if breaks().all(|it| wording::needs_review(&it.change)) {
            "may break"
        } else {
            "breaks"
        };
        let hit = Some(listing(hit.into_iter().flatten(), 9))
            .filter(|it| !it.is_empty())
            .map(|it| format!("It {verb} {it}."));
        let calls = verdict
            .calls
            .filter(|it| it.of > 0)
            .map(|it| format!("{} would be hit.", summary::calls(it)));
        let merge = (verdict.scope == Scope::Check).then(|| {
            format!(
                "**This change {}.**",
                if verdict.passed() {
                    "can merge"
                } else {
                    "cannot merge yet"
                }
            )
        });
        let lines = [
            merge
                .into_iter()
                .chain(hit)
                .chain(calls)
                .collect::<Vec<_>>()
                .join(" "),
            self.next_steps(open),
        ];
        lines.into_iter().filter(|line| !line.is_empty()).collect()
    }

    fn next_steps(&self, open: &[Group<'_>]) -> String {
        let circumstances = &self.verdict.circumstances;
        let step = |(failure, _): &(Failure, usize)| match failure {
            Failure::Break | Failure::GatedChange => format!(
                "Keep what worked{}. If the change is intended, run `mcp-evolution ack --reason \"WHY\"` and commit {}.",
                if open
                    .iter()
                    .any(|it| wording::is_unannounced(&it.first().change))
                {
                    ", and deprecate it before you remove it"
                } else {
                    ""
                },
                code(
                    circumstances
                        .acknowledgment_folder
                        .as_ref()
                        .unwrap_or(&circumstances.acknowledgment_file)
                )
            ),
            Failure::LintError => "Fix the lint errors.".to_owned(),
            Failure::TokenBudget => "Shorten the tools, or raise `token-budget`.".to_owned(),
            Failure::Version => "Raise the version.".to_owned(),
            Failure::ModelRegression => {
                "Reword the descriptions behind the cases that got worse.".to_owned()
            }
            Failure::UnscoredEvaluation => "Repair the evaluation, and run it again.".to_owned(),
        };
        let steps: IndexSet<String> = self
            .verdict
            .failures
            .iter()
            .filter(|_| self.verdict.scope == Scope::Check)
            .map(step)
            .collect();
        if steps.is_empty() {
            String::new()
        } else {
            format!("**Next:** {}", Vec::from_iter(steps).join(" "))
        }
    }

    fn subjects(&self, group: &Group<'_>, limit: usize) -> String {
        let is_named = self.verdict.snapshots.len() > 1
            && !matches!(group.first().change.edit, Edit::BaselineUnreadable(_));
        let snapshots = if is_named {
            format!(" in {}", names(group.snapshots(), limit))
        } else {
            String::new()
        };
        format!(
            "{}{}{snapshots}",
            group.label(),
            names(group.subjects(), limit)
        )
    }

    fn heading(&self, group: &Group<'_>, limit: usize) -> String {
        let calls = group
            .affected()
            .filter(|it| it.of > 0)
            .map(|it| format!(" ({} of {})", it.count, counted(it.of, "call")));
        format!(
            "**{}**: {}{}",
            self.subjects(group, limit),
            prose(&group.description()),
            calls.unwrap_or_default()
        )
    }

    /// Each starts on a line of its own.
    fn details(&self, group: &Group<'_>, limit: usize) -> Vec<String> {
        let change = &group.first().change;
        let transition = group.transition().map(|sides| {
            let labelled = ["Before", "After"]
                .iter()
                .zip(sides)
                .filter_map(|(label, text)| Some(format!("{label}: {}", code(&text?))));
            labelled.collect::<Vec<_>>().join(" → ")
        });
        let example = group.example(limit).map(|example| {
            let label = match (example.is_result, change.is_caution()) {
                (false, false) => "This call now fails:",
                (false, true) => "A validator now rejects",
                (true, _) => "The old schema rejects this result:",
            };
            let fault = example.fault.map(|it| match it.value {
                Some(value) if value.to_string().len() > 40 => {
                    format!(" ← at **{}**", code(&it.field))
                }
                Some(value) => {
                    format!(" ← {} is **{}**", code(&it.field), code(&brief(&value, 40)))
                }
                None => format!(" ← {} is missing", code(&it.field)),
            });
            format!(
                "{label} {}{}",
                code(&example.text),
                fault.unwrap_or_default()
            )
        });
        let hits = summary::hits(group, self.verdict)
            .filter(|_| group.affected().is_some_and(|it| it.count > 0));
        let label = if change.is_caution() {
            ""
        } else if wording::needs_review(change) {
            "Next step: "
        } else {
            "Callers: "
        };
        let advice = group
            .advice()
            .map(|advice| format!("{label}{}", prose(&advice)));
        let indent = if group.first().is_gated { "    " } else { "  " };
        let all = [
            transition,
            example,
            hits.map(|hits| format!("It hits {}.", prose(&hits))),
            advice,
        ];
        all.into_iter()
            .flatten()
            .map(|detail| format!("\n{indent}- {detail}"))
            .collect()
    }

    /// The numbered list in `room` bytes, the entries that did not fit, and the details that did not.
    fn break_sections(&self, open: &[Group<'_>], room: usize) -> [Section; 3] {
        let entry =
            |index: usize, names| format!("{}. {}", index + 1, self.heading(&open[index], names));
        let with_details =
            |index: usize, names| entry(index, names) + &self.details(&open[index], 500).concat();
        let full = |index| with_details(index, 25);
        let mut list = Section::open(
            "",
            Layout::Lines,
            (0..open.len())
                .map(|index| entry(index, FEW_NAMES))
                .collect(),
        );
        let mut more = list.spill(room, "breaking change");
        more.rows = (list.rows.len()..open.len()).map(full).collect();
        let (mut spare, mut detailed) = (room.saturating_sub(list.size()), 0);
        while let Some(short) = list.rows.get_mut(detailed)
            && let long = with_details(detailed, 2 * FEW_NAMES)
            && let Some(left) = (spare + short.len()).checked_sub(long.len())
        {
            (*short, spare, detailed) = (long, left, detailed + 1);
        }
        let title = match (detailed + 1, list.rows.len()) {
            (first, last) if first == last => format!("The details of number {first}"),
            (first, last) => format!("Failing calls and advice for numbers {first} to {last}"),
        };
        let details = Section::folded(
            title,
            Layout::Lines,
            (detailed..list.rows.len()).map(full).collect(),
        );
        [list, more, details]
    }

    fn findings(&self) -> impl Iterator<Item = &'v Finding> {
        self.verdict.findings.iter().map(|it| &**it)
    }

    fn finding_rows(&self, belongs: impl Fn(&Finding) -> bool) -> Vec<String> {
        let row = |group: Vec<&Finding>| {
            let (first, items) = (group[0], groups::item_names(&group));
            let files: IndexSet<&str> = group.iter().map(|it| it.file()).collect();
            let place = match (items.is_empty(), self.verdict.snapshots.len()) {
                (true, _) => names(files, 3),
                (false, 0 | 1) => names(items, 5),
                (false, _) => format!("{} in {}", names(items, 5), names(files, 3)),
            };
            row([
                format!("`{}` {}", first.rule.id, first.level.name()),
                place,
                format!("{}.<br>{}", prose(&first.message), prose(&first.help)),
            ])
        };
        groups::by_message(
            self.findings()
                .filter(|it| !it.is_in_other_file() && belongs(it)),
        )
        .into_iter()
        .map(row)
        .collect()
    }

    fn caller_rows(&self) -> Vec<String> {
        let row = |group: Vec<&Finding>| {
            let places = names(
                group
                    .iter()
                    .map(|it| format!("{}:{}", it.file(), it.line())),
                6,
            );
            format!("- {places}: {}", prose(&group[0].message))
        };
        groups::by_message(self.findings().filter(|it| it.is_in_other_file()))
            .into_iter()
            .map(row)
            .collect()
    }

    fn folds(&self) -> Vec<Section> {
        let changes = |noun: &str, suffix: &str, columns, belongs: &dyn Fn(&Entry) -> bool| {
            let rows: Vec<String> = self
                .groups(belongs)
                .iter()
                .map(|group| self.change_row(group))
                .collect();
            Section::folded(
                counted(rows.len(), noun) + suffix,
                Layout::Table(columns),
                rows,
            )
        };
        let (with_reason, plain): (&[&str], &[&str]) =
            (&["Item", "Change", "Reason"], &["Item", "Change"]);
        let is_plain =
            |it: &Entry, change_type| !it.is_gated && it.change.change_type() == Some(change_type);
        let is_deprecation =
            |it: &Entry| it.change.topic() == Topic::Category(Category::Deprecated);
        let suggestions =
            self.finding_rows(|it| self.verdict.is_current(it) && it.level != Level::Error);
        let noun = if self.verdict.scope == Scope::Lint {
            "lint suggestion"
        } else {
            "new lint suggestion"
        };
        vec![
            changes("acknowledged breaking change", "", with_reason, &|it| {
                it.reason.is_some() && it.change.is_breaking()
            }),
            changes("acknowledged change", "", with_reason, &|it| {
                it.reason.is_some() && !it.change.is_breaking()
            }),
            changes(
                "breaking change",
                " that the policy allows",
                with_reason,
                &|it| it.reason.is_none() && it.excuse.is_some(),
            ),
            changes("deprecation", "", plain, &|it| {
                is_plain(it, ChangeType::NonBreaking) && is_deprecation(it)
            }),
            changes("non-breaking change", "", plain, &|it| {
                is_plain(it, ChangeType::NonBreaking) && !is_deprecation(it)
            }),
            Section::folded(counted(suggestions.len(), noun), FINDINGS, suggestions),
            changes("patch change", "", plain, &|it| {
                is_plain(it, ChangeType::Patch)
            }),
        ]
    }

    fn change_row(&self, group: &Group<'_>) -> String {
        let mut text = prose(&group.description());
        if let Some([Some(before), Some(after)]) = group.transition() {
            text += &format!("<br>Before: {}<br>After: {}", code(&before), code(&after));
        }
        text.extend(
            summary::hits(group, self.verdict).map(|hits| format!("<br>It hits {}.", prose(&hits))),
        );
        row([self.subjects(group, 8), text]
            .into_iter()
            .chain(group.excuse().as_deref().map(prose)))
    }

    fn footer(&self) -> Vec<String> {
        let verdict = self.verdict;
        let (base, head) = (&verdict.circumstances.base, &verdict.circumstances.head);
        let compared = if base.is_empty() {
            String::new()
        } else {
            format!(" · {} → {}", code(base), code(head))
        };
        let mut lines = Vec::from_iter(
            (verdict.scope != Scope::Lint)
                .then(|| format!("Version bump: **{}**{compared}", verdict.bump().name())),
        );
        let mut snapshots: Vec<_> = verdict.snapshots.iter().collect();
        snapshots.sort_by_key(|it| it.base_tokens == Some(it.cost.total()));
        lines.extend(snapshots.iter().take(10).map(|it| {
            format!(
                "{}: {}",
                code(&it.head.name),
                prose(&summary::snapshot_note(it))
            )
        }));
        lines.extend(
            summary::omissions(verdict)
                .iter()
                .map(|it| format!("Not shown: {it}.")),
        );
        lines.extend((!snapshots.is_empty()).then(|| {
            format!("Tokens are counted with `{TOKENIZER}`, an estimate for other models.")
        }));
        lines
    }
}

const FINDINGS: Layout = Layout::Table(&["Rule", "Item", "Finding"]);
