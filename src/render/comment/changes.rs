//! The sections of the comment that list changes.

use super::layout::{Layout, Section};
use crate::base::before_after::BeforeAfter;
use crate::base::text::{brief, capitalized, counted};
use crate::gate::Verdict;
use crate::model::topic::{Category, Topic};
use crate::render::contents::Contents;
use crate::render::groups::EntryGroup;
use crate::render::markdown::{code, code_list, prose, row};
use crate::render::sections::Sections;
use crate::render::summary;
use crate::render::wording::{self, Example, FailingValue};
use crate::schema::Flow;

/// How many names an entry lists: where room is short, with its details, in a table, and in a fold.
pub const FEW_NAMES: usize = 3;
const DETAILED_NAMES: usize = 6;
const TABLE_NAMES: usize = 8;
const FOLDED_NAMES: usize = 25;

const BREAK_WITNESS_CHARS: usize = 500;
const CAUTION_WITNESS_CHARS: usize = 200;
/// A longer failing value is pointed to, and not repeated.
const FAILING_VALUE_CHARS: usize = 40;

/// How much room the descriptions of one group may take.
const REWORDING_BYTES: usize = 8_000;

/// Room is kept for the details of the first few breaks.
const DETAILED_BREAKS: usize = 3;
const DETAILED_BREAK_BYTES: usize = 400;
/// A list number and its line break.
const NUMBERING_BYTES: usize = 6;

const WITH_REASON: Layout = Layout::Table(&["Item", "Change", "Reason"]);
const WITHOUT_REASON: Layout = Layout::Table(&["Item", "Change"]);

pub struct OpenSections {
    /// The numbered list above the fold.
    pub list: Section,
    /// The entries that did not fit in it.
    pub overflow: Section,
    /// The details that did not fit in it.
    pub details: Section,
}

pub struct ChangeWriter<'c, 'v> {
    sections: &'c Sections<'v>,
    has_several_servers: bool,
}

impl<'c, 'v> ChangeWriter<'c, 'v> {
    pub fn new(contents: &'c Contents<'v>) -> Self {
        Self {
            sections: contents.sections(),
            has_several_servers: contents.verdict.snapshots.len() > 1,
        }
    }

    /// The room that the open entries should have, whatever else there is to show.
    pub fn least_bytes_for_open(&self) -> usize {
        let open = || self.sections.open.all();
        let headings = open()
            .map(|group| self.heading(group, FEW_NAMES).len() + NUMBERING_BYTES)
            .sum();
        usize::max(
            headings,
            open().take(DETAILED_BREAKS).count() * DETAILED_BREAK_BYTES,
        )
    }

    /// As many headings as fit in `room` bytes, and then the details of as many as still fit.
    pub fn open(&self, room: usize) -> OpenSections {
        let open: Vec<&EntryGroup<'_>> = self.sections.open.all().collect();
        let heading =
            |index: usize, names| format!("{}. {}", index + 1, self.heading(open[index], names));
        let detailed = |index: usize, names| {
            heading(index, names) + &details(open[index], BREAK_WITNESS_CHARS)
        };

        let headings = (0..open.len())
            .map(|index| heading(index, FEW_NAMES))
            .collect();
        let mut list = Section::unfolded("", Layout::Lines, headings);
        let mut overflow = list.fold_overflow(room, "breaking change");
        let listed = list.rows.len();
        overflow.rows = (listed..open.len())
            .map(|index| detailed(index, FOLDED_NAMES))
            .collect();

        let mut spare = room.saturating_sub(list.bytes());
        let mut with_details = 0;
        for (index, row) in list.rows.iter_mut().enumerate() {
            let longer = detailed(index, DETAILED_NAMES);
            let Some(left) = (spare + row.len()).checked_sub(longer.len()) else {
                break;
            };
            *row = longer;
            spare = left;
            with_details += 1;
        }

        let title = match with_details + 1 {
            first if first == listed => format!("The details of number {first}"),
            first => format!("Failing calls and advice for numbers {first} to {listed}"),
        };
        let rows = (with_details..listed)
            .map(|index| detailed(index, FOLDED_NAMES))
            .collect();
        OpenSections {
            list,
            overflow,
            details: Section::folded(title, Layout::Lines, rows),
        }
    }

    pub fn cautions(&self) -> Section {
        let mut rows = Vec::new();
        for group in &self.sections.cautions {
            rows.push(format!(
                "- {}{}",
                self.heading(group, FEW_NAMES),
                details(group, CAUTION_WITNESS_CHARS)
            ));
        }
        Section::unfolded("Cautions", Layout::Lines, rows)
    }

    pub fn aliased(&self, verdict: &Verdict) -> Section {
        let mut rows = Vec::new();
        for group in &self.sections.aliased {
            let confirmation =
                wording::alias_confirmation(group.change(), verdict).unwrap_or_default();
            rows.push(format!(
                "- {}. {confirmation}.",
                self.heading(group, FEW_NAMES)
            ));
        }
        Section::unfolded("Kept by an alias", Layout::Lines, rows)
    }

    /// The folds for all that passes, apart from cautions and patches.
    pub fn passing(&self) -> Vec<Section> {
        let Sections {
            acknowledged,
            allowed,
            compatible,
            ..
        } = self.sections;
        let is_deprecation =
            |group: &&EntryGroup<'_>| group.topic() == Topic::Category(Category::Deprecated);
        let (deprecations, compatible): (Vec<_>, Vec<_>) =
            compatible.iter().partition(is_deprecation);
        let by_policy = " that the policy allows";
        vec![
            self.fold(
                &acknowledged.breaks,
                "acknowledged breaking change",
                "",
                WITH_REASON,
            ),
            self.fold(&acknowledged.others, "acknowledged change", "", WITH_REASON),
            self.fold(&allowed.breaks, "breaking change", by_policy, WITH_REASON),
            self.fold(&allowed.others, "change", by_policy, WITH_REASON),
            self.fold(deprecations, "deprecation", "", WITHOUT_REASON),
            self.fold(compatible, "non-breaking change", "", WITHOUT_REASON),
        ]
    }

    pub fn patches(&self) -> Section {
        self.fold(&self.sections.patches, "patch change", "", WITHOUT_REASON)
    }

    fn fold(
        &self,
        groups: impl IntoIterator<Item = &'c EntryGroup<'v>>,
        noun: &str,
        suffix: &str,
        layout: Layout,
    ) -> Section {
        let rows: Vec<String> = groups
            .into_iter()
            .map(|group| self.table_row(group))
            .collect();
        Section::folded(counted(rows.len(), noun) + suffix, layout, rows)
    }

    fn table_row(&self, group: &EntryGroup<'_>) -> String {
        let mut text = prose(group.description());
        if let Some(texts) = group.transition()
            && (texts.both().all(Option::is_some)
                || (group.change().is_rewording() && texts.after.is_some()))
        {
            text += &format!("<br>{}", before_and_after(texts, "<br>"));
        }
        for line in rewordings(group, "<br>") {
            text += &format!("<br>{line}");
        }
        if let Some(affected) = group.affected() {
            text += &format!("<br>It hits {}.", prose(summary::hits(&affected)));
        }
        let mut cells = vec![self.subjects(group, TABLE_NAMES), text];
        cells.extend(group.why_it_passes().map(prose));
        row(cells)
    }

    fn subjects(&self, group: &EntryGroup<'_>, limit: usize) -> String {
        let mut subjects = format!("{}{}", group.label(), code_list(group.subjects(), limit));
        // The subject of an unreadable baseline is its snapshot already.
        if self.has_several_servers && !group.change().is_unreadable_baseline() {
            subjects += &format!(" in {}", code_list(group.snapshots(), limit));
        }
        subjects
    }

    fn heading(&self, group: &EntryGroup<'_>, names: usize) -> String {
        let mut heading = format!(
            "**{}**: {}",
            self.subjects(group, names),
            prose(group.description())
        );
        if let Some(affected) = group.affected()
            && affected.of > 0
        {
            heading += &format!(" ({} of {})", affected.count, counted(affected.of, "call"));
        }
        heading
    }
}

/// The nested list under a heading.
fn details(group: &EntryGroup<'_>, witness_chars: usize) -> String {
    let change = group.change();
    let mut details = Vec::new();
    if let Some(texts) = group.transition() {
        details.push(before_and_after(texts, " → "));
    }
    details.extend(rewordings(group, " → "));
    for (label, line) in group.rehearsed_lines() {
        details.push(format!("{}: {}", capitalized(label), code(&line)));
    }
    if let Some(example) = group.example(witness_chars) {
        details.push(evidence(&example, change.is_caution()));
    }
    if let Some(affected) = group.affected()
        && affected.count > 0
    {
        details.push(format!("It hits {}.", prose(summary::hits(&affected))));
    }
    details.extend(wording::alias_offer(group.first()).map(|offer| format!("{}.", prose(offer))));
    if let Some(advice) = group.advice() {
        let label = if change.is_caution() || change.behaviour().is_some() {
            ""
        } else if wording::needs_review(change) {
            "Next step: "
        } else {
            "Callers: "
        };
        details.push(format!("{label}{}", prose(advice)));
    }
    // Under a number, a nested list needs a deeper indent than under a dash.
    let indent = if group.first().is_open() {
        "    "
    } else {
        "  "
    };
    details
        .iter()
        .map(|detail| format!("\n{indent}- {detail}"))
        .collect()
}

fn before_and_after(texts: BeforeAfter<Option<String>>, separator: &str) -> String {
    let before = texts.before.map(|text| format!("Before: {}", code(&text)));
    let after = texts.after.map(|text| format!("After: {}", code(&text)));
    Vec::from_iter(before.into_iter().chain(after)).join(separator)
}

fn rewordings(group: &EntryGroup<'_>, separator: &str) -> Vec<String> {
    let mut rewordings = group.rewordings();
    let mut lines = Vec::new();
    let mut bytes = 0;
    while bytes < REWORDING_BYTES
        && let Some((subject, texts)) = rewordings.next()
    {
        let line = format!(
            "In {}: {}",
            code(&subject),
            before_and_after(texts, separator)
        );
        bytes += line.len();
        lines.push(line);
    }
    if rewordings.next().is_some() {
        lines.push("The JSON report has the others.".to_owned());
    }
    lines
}

fn evidence(example: &Example<'_>, is_caution: bool) -> String {
    let label = match example.flow {
        Flow::Output => "The old schema rejects this result:",
        Flow::Input if is_caution => "A validator now rejects",
        Flow::Input => "This call now fails:",
    };
    let pointer = example.failing.as_ref().map(pointer_to).unwrap_or_default();
    format!("{label} {}{pointer}", code(&example.text))
}

fn pointer_to(failing: &FailingValue<'_>) -> String {
    let field = code(&failing.field);
    let Some(value) = failing.value else {
        return format!(" ← {field} is missing");
    };
    if value.to_string().len() > FAILING_VALUE_CHARS {
        return format!(" ← at **{field}**");
    }
    let shown = code(&brief(value, FAILING_VALUE_CHARS));
    format!(" ← {field} is **{shown}**")
}
