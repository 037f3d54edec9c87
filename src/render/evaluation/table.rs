//! Rows of cells, as aligned text or as Markdown.

use crate::base::text::clip;
use crate::render::markdown::{code, row};
use crate::render::style::safe;

const MAX_CELL_CHARS: usize = 160;

/// Empty without rows, and otherwise followed by an empty line.
pub fn text<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut lines = vec![header.map(str::to_owned)];
    for cells in rows {
        lines.push(cells.map(|cell| safe(clip(&cell, MAX_CELL_CHARS))));
    }
    let width = |column: usize| {
        lines
            .iter()
            .map(|cells| cells[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let mut out = String::new();
    for cells in &lines {
        let padded: String = cells
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        out += padded.trim_end();
        out += "\n";
    }
    out + "\n"
}

/// The first `name_columns` of each row hold untrusted names, and the others numbers.
pub fn markdown<const N: usize>(rows: Vec<[String; N]>, name_columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for mut cells in rows {
        for cell in &mut cells[..name_columns] {
            *cell = code(cell);
        }
        lines.push(row(cells));
    }
    lines
}
