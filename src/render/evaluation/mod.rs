//! The reports of `eval`.

mod cases;
mod phrases;
mod review;
mod scores;
mod table;

pub use self::cases::{drafted, drafted_file, dry_run};
pub use self::phrases::{fraction, percent};
pub use self::review::{review_markdown, review_text};
pub use self::scores::render;
