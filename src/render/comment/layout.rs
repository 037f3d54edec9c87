//! The sections of a comment, and how they are cut to fit. Nothing here knows what they say.

use askama::Template;

use crate::base::error::Result;
use crate::base::text::counted;
use crate::render::markdown;
use crate::render::output::fill;

/// What a section takes besides its title and its body.
const SECTION_OVERHEAD_BYTES: usize = 10;
/// The same, with room for the head of a table.
const TABLE_OVERHEAD_BYTES: usize = 70;
const ROW_SEPARATOR_BYTES: usize = 2;
const SHORTEST_ROW_BYTES: usize = 10;
/// When a comment is cut, each section keeps this many rows before any gets more.
const FIRST_ROWS: usize = 20;

#[derive(Template, Clone)]
#[template(path = "comment.md", escape = "none")]
pub struct CommentLayout {
    pub passed: bool,
    pub reason: String,
    pub lead: Vec<String>,
    pub sections: Vec<Section>,
    pub footer: Vec<String>,
    /// How many rows were cut.
    pub omitted: usize,
}

#[derive(Clone)]
pub struct Section {
    title: String,
    layout: Layout,
    pub rows: Vec<String>,
    is_folded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Lines,
    Paragraphs,
    Table(&'static [&'static str]),
    Code,
}

impl Section {
    pub fn folded(title: String, layout: Layout, rows: Vec<String>) -> Self {
        Self {
            title,
            layout,
            rows,
            is_folded: true,
        }
    }

    pub fn unfolded(title: &str, layout: Layout, rows: Vec<String>) -> Self {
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
                let rule = " --- |".repeat(columns.len());
                format!(
                    "| {} |\n|{rule}\n{}",
                    columns.join(" | "),
                    self.rows.join("\n")
                )
            }
            Layout::Code => markdown::block(&self.rows),
        }
    }

    pub fn bytes(&self) -> usize {
        if self.rows.is_empty() {
            0
        } else {
            self.title.len() + self.body().len() + SECTION_OVERHEAD_BYTES
        }
    }

    /// Keeps the rows that fit in `room` bytes, and returns a fold with the rest. `noun` says what
    /// a row is.
    pub fn fold_overflow(&mut self, room: usize, noun: &str) -> Self {
        let mut bytes = self.title.len() + TABLE_OVERHEAD_BYTES;
        let mut fitting = 0;
        while let Some(row) = self.rows.get(fitting)
            && bytes + row.len() <= room
        {
            bytes += row.len() + ROW_SEPARATOR_BYTES;
            fitting += 1;
        }
        let overflow = self.rows.split_off(fitting);
        let noun = if fitting == 0 {
            noun.to_owned()
        } else {
            format!("more {noun}")
        };
        Self::folded(counted(overflow.len(), &noun), self.layout, overflow)
    }
}

impl CommentLayout {
    /// Its text in at most `max_bytes`. The least important rows go first.
    pub fn fitted(&self, max_bytes: usize) -> Result<String> {
        let whole = fill(self)?;
        if whole.len() <= max_bytes {
            return Ok(whole);
        }
        let mut fitting_rows = 0;
        let mut too_many_rows = max_bytes / SHORTEST_ROW_BYTES;
        while too_many_rows - fitting_rows > 1 {
            let rows = fitting_rows.midpoint(too_many_rows);
            if fill(&self.cut_to(rows))?.len() <= max_bytes {
                fitting_rows = rows;
            } else {
                too_many_rows = rows;
            }
        }
        fill(&self.cut_to(fitting_rows))
    }

    fn cut_to(&self, max_rows: usize) -> Self {
        let mut cut = Self {
            passed: self.passed,
            reason: self.reason.clone(),
            lead: self.lead.clone(),
            sections: Vec::new(),
            footer: self.footer.clone(),
            omitted: 0,
        };
        for (section, kept) in self.sections.iter().zip(self.rows_to_keep(max_rows)) {
            cut.omitted += section.rows.len() - kept;
            cut.sections.push(Section {
                title: section.title.clone(),
                rows: section.rows[..kept].to_vec(),
                ..*section
            });
        }
        cut
    }

    /// Shares `max_rows` among the sections.
    fn rows_to_keep(&self, max_rows: usize) -> Vec<usize> {
        let mut kept = vec![0; self.sections.len()];
        let mut rows_left = max_rows;
        let mut grant = |position: usize, most: usize| {
            let wanted = self.sections[position].rows.len() - kept[position];
            let granted = wanted.min(most).min(rows_left);
            kept[position] += granted;
            rows_left -= granted;
        };
        let mut positions: Vec<usize> = (0..self.sections.len()).collect();
        for _ in 0..FIRST_ROWS {
            for position in &positions {
                grant(*position, 1);
            }
        }
        // Of the folds, the acknowledgment lines come first. They are short, and the pull request
        // cannot pass without all of them.
        positions.sort_by_key(|position| {
            let section = &self.sections[*position];
            (section.is_folded, section.layout != Layout::Code)
        });
        for position in positions {
            grant(position, usize::MAX);
        }
        kept
    }
}
