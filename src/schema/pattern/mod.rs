//! Regular expressions with their ECMA-262 meaning, as size-capped automata where they have one.

mod compiled;
mod search;
mod translate;

pub use self::compiled::{Automaton, Pattern, Requirement};
pub use self::search::{Alphabet, GaveUp, shortest};
