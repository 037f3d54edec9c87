//! Each file form, and Python source, into a server.

pub mod alias_table;
mod cassette;
mod conflict;
mod forms;
mod python;
mod reading;
mod results;
mod surroundings;
mod tool;
pub mod varying;

pub use self::forms::MAX_ITEMS;
pub use self::python::from_python;
pub use self::reading::{from_files, from_value, has_data_ending, is_member};
pub use self::surroundings::{Surroundings, with_results};
