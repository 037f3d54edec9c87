//! A program to start.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::environment::Inheritance;

#[derive(Clone, Default)]
pub struct Launch {
    pub words: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
    pub inheritance: Inheritance,
    /// A command for after its end. Ending the client of a container leaves the container.
    pub clean_up: Vec<String>,
}
