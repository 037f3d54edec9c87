//! The flags that several commands share.

mod comparison;
mod lint;
mod models;
mod output;
mod server;

pub use self::comparison::{ComparisonFlags, DiffFlags, Gathered};
pub use self::lint::LintFlags;
pub use self::models::ModelFlags;
pub use self::output::{EveryFormat, OutputFlags, TextOrJson, WithMarkdown, WithSarif};
pub use self::server::{ServerFlags, seconds};
