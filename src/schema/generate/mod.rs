//! Makes up arguments that a schema accepts: the same in each run, and easy to find again.

mod flat;
mod scalars;
mod values;

pub use self::scalars::example_in_description;
pub use self::values::{Arguments, Generator, Mark, ValueSource};
