//! A program to start.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::environment::Inheritance;

#[derive(Clone)]
pub struct Launch {
    pub words: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
    pub inheritance: Inheritance,
}
