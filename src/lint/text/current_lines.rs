//! The lines of a file that speak of today, without its notes on migrating.

use crate::base::document::Document;
use crate::base::paths;

const HISTORY_WORDS: [&str; 7] = [
    "migrat",
    "upgrad",
    "changelog",
    "release notes",
    "breaking change",
    "what's new",
    "renamed",
];

/// Each with its offset. In a manual, a section under a heading such as "Upgrading" is right to name what is gone.
pub fn current_lines(file: &Document) -> Vec<(usize, &str)> {
    // A skill about migrating a database still has to name today's tools.
    let name = paths::file_name(&file.name).to_lowercase();
    let is_manual =
        name.starts_with("readme") || file.name.split('/').any(|folder| folder == "docs");
    let mut lines = Vec::new();
    let mut offset = 0;
    let mut is_in_code = false;
    let mut history_level = None;
    for line in file.text.split_inclusive('\n') {
        is_in_code ^= line.trim_start().starts_with("```");
        if is_manual
            && !is_in_code
            && let Some(level) = heading_level(line)
            && history_level.is_none_or(|open| level <= open)
        {
            history_level = is_about_history(line).then_some(level);
        }
        if history_level.is_none() {
            lines.push((offset, line));
        }
        offset += line.len();
    }
    lines
}

fn heading_level(line: &str) -> Option<usize> {
    let title = line.trim_start_matches('#');
    (title.starts_with(' ') && title.len() < line.len()).then_some(line.len() - title.len())
}

fn is_about_history(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    // A heading such as `run_migration` is a tool's own section.
    !heading.contains(['`', '_']) && HISTORY_WORDS.iter().any(|word| heading.contains(word))
}
