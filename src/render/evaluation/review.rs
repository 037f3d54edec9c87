//! The comparison of two sets of tools on the same cases.

use askama::Template;

use super::phrases::{fraction, trial_as_markdown, trial_as_text};
use crate::base::error::Result;
use crate::base::text::{capitalized, counted};
use crate::eval::{Flip, ModelComparison, Review, Score, Trial};
use crate::render::markdown::{code, prose, row};
use crate::render::output::fill;
use crate::render::style::{Style, Tone, safe};

const LISTED_NOTES: usize = 10;

/// The Markdown of each part.
pub struct ReviewRows {
    pub notes: Vec<String>,
    pub models: Vec<String>,
    pub flips: Vec<String>,
}

#[derive(Template)]
#[template(path = "review.md", escape = "none")]
struct ReviewPage {
    review: ReviewRows,
}

/// Line by line, so that a comment can cut it.
pub fn review_markdown(review: &Review) -> Result<Vec<String>> {
    let page = fill(&ReviewPage {
        review: review_rows(review),
    })?;
    Ok(page.lines().map(str::to_owned).collect())
}

pub fn review_rows(review: &Review) -> ReviewRows {
    let mut rows = ReviewRows {
        notes: notes(review).take(LISTED_NOTES).map(prose).collect(),
        models: Vec::new(),
        flips: Vec::new(),
    };
    for model in &review.models {
        rows.models.push(row([
            code(&model.model),
            fraction(&model.base),
            fraction(&model.head),
            model.worse.to_string(),
            model.better.to_string(),
            conclusion(model),
        ]));
    }
    for flip in &review.flips {
        let case = format!("{} {:?}", code(&flip.id), flip.criticality);
        let at_head = new_failure(flip).map_or("Better".into(), trial_as_markdown);
        rows.flips
            .push(row([case, code(&flip.model), movement(flip), at_head]));
    }
    rows
}

pub fn review_text(review: &Review, style: Style) -> String {
    let mut out = style.paint(Tone::Strong, "Model evaluation against the base") + "\n";
    for note in notes(review) {
        out += &format!("  {}\n", safe(note));
    }
    for flip in &review.flips {
        let at_head = new_failure(flip).map_or("better".into(), trial_as_text);
        out += &format!(
            "  {} ({:?}) on {}, {}: {at_head}\n",
            safe(&flip.id),
            flip.criticality,
            safe(&flip.model),
            movement(flip)
        );
    }
    for model in &review.models {
        out += &format!(
            "  {}: {} → {}. {}.\n",
            safe(&model.model),
            fraction(&model.base),
            fraction(&model.head),
            conclusion(model)
        );
    }
    out
}

fn notes(review: &Review) -> impl Iterator<Item = String> {
    review
        .notes
        .iter()
        .chain(&review.error)
        .map(|note| capitalized(note))
}

fn new_failure(flip: &Flip) -> Option<&Trial> {
    if flip.is_worse() {
        flip.failure.as_ref()
    } else {
        None
    }
}

fn conclusion(model: &ModelComparison) -> String {
    if model.lost_p0 > 0 {
        format!(
            "Regressed: {} lost on every repeat",
            counted(model.lost_p0, "P0 case")
        )
    } else if model.regressed {
        format!("Regressed (sign test, p = {:.3})", model.p_value)
    } else if model.worse > model.better {
        format!("Within noise (sign test, p = {:.3})", model.p_value)
    } else {
        "No drop".to_owned()
    }
}

fn movement(flip: &Flip) -> String {
    let side = |score: &Score| {
        if score.scored() == 0 {
            "not judged".to_owned()
        } else {
            fraction(score)
        }
    };
    format!("{} → {}", side(&flip.base), side(&flip.head))
}
