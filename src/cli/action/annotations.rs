//! Marks the lines of a pull request that a verdict is about.

use super::runner::annotate;
use crate::base::text::printable;
use crate::gate::Verdict;
use crate::io::tree;
use crate::model::config::Level;
use crate::render::{self, wording};

/// The runner keeps this many of each severity.
const MAX_ANNOTATIONS: usize = 10;
pub const TITLE: &str = "mcp-evolution";

pub fn annotate_lines(verdict: &Verdict) {
    let mut shown = [0; 3];
    let mut add = |level: Level,
                   title: &str,
                   content: &dyn Fn() -> (Option<(String, usize)>, String)| {
        shown[level as usize] += 1;
        // One warning is kept in hand for a comment that cannot be posted.
        if shown[level as usize] + usize::from(level == Level::Warning) <= MAX_ANNOTATIONS {
            let (place, message) = content();
            let place = place.and_then(|(file, line)| Some((tree::normalized("", &file)?, line)));
            annotate(
                level,
                title,
                place.as_ref().map(|(file, line)| (file.as_str(), *line)),
                &message,
            );
        }
    };
    for step in verdict.versions.iter().filter(|it| !it.ok) {
        add(Level::Error, "Version", &|| {
            (
                Some((step.file.clone(), step.line)),
                render::version_fault(step) + ".",
            )
        });
    }
    let (callers, findings): (Vec<_>, Vec<_>) = verdict
        .findings
        .iter()
        .filter(|it| it.level > Level::Info && verdict.is_current(it))
        .partition(|it| it.is_in_other_file());
    let finding = |it: &crate::lint::Finding| {
        (
            Some((it.file().to_owned(), it.line())),
            format!(
                "{}: {}.\n{}",
                printable(it.item_name()),
                it.message,
                it.help
            ),
        )
    };
    callers
        .iter()
        .for_each(|it| add(it.level, &format!("Lint: {}", it.rule.id), &|| finding(it)));
    for entry in verdict
        .each()
        .filter(|it| it.is_open() || (it.change.is_caution() && !it.is_gated))
    {
        let change = &entry.change;
        let level = if entry.is_open() && !verdict.lets_breaks_pass {
            Level::Error
        } else {
            Level::Warning
        };
        let title = format!(
            "{}: {}",
            if change.is_breaking() {
                "Breaking change"
            } else {
                "Caution"
            },
            change.topic().name()
        );
        let advice = || {
            wording::suggestion(change)
                .map(|it| format!("\n{it}."))
                .unwrap_or_default()
        };
        add(level, &title, &|| {
            (
                Some(entry.place()),
                format!(
                    "{}: {}.{}",
                    printable(&change.item.name),
                    wording::describe(change),
                    advice()
                ),
            )
        });
    }
    verdict
        .warnings
        .iter()
        .for_each(|warning| add(Level::Warning, TITLE, &|| (None, warning.clone())));
    findings
        .iter()
        .for_each(|it| add(it.level, &format!("Lint: {}", it.rule.id), &|| finding(it)));
}
