//! Puts changes and warnings into words. Nothing else does, and nothing reads the words back.

mod advice;
mod aliases;
mod behaviour;
mod checks;
mod example;
mod excerpt;
mod fields;
mod items;
mod phrases;
mod shape;
mod transition;
mod warnings;

pub use self::advice::{advice, is_unannounced, migration, needs_review};
pub use self::example::{Example, FailingValue, abridged, example, failing_value};
pub use self::items::{description, edit, excuse};
pub use self::phrases::About;
pub use self::transition::{reworded_lines, transition};
pub use self::warnings::warning;

pub use self::aliases::{confirmation as alias_confirmation, offer as alias_offer};
