//! Holds the cases against the tools, without asking a model.

use indexmap::IndexSet;

use super::case::Case;
use super::toolbox::Toolbox;
use crate::base::sentence::Sentence;

pub struct DryRun<'c> {
    pub cases: Vec<ListedCase<'c>>,
}

pub struct ListedCase<'c> {
    pub case: &'c Case,
    pub missing_tools: IndexSet<&'c str>,
    /// Why the tool's schema no longer takes the expected arguments.
    pub stale_params: Option<Sentence>,
}

impl<'c> DryRun<'c> {
    pub fn of(cases: &'c [Case], toolbox: &Toolbox) -> Self {
        let listed = |case: &'c Case| ListedCase {
            case,
            missing_tools: case.tools().filter(|name| !toolbox.has(name)).collect(),
            stale_params: toolbox.stale_params(case),
        };
        Self {
            cases: cases.iter().map(listed).collect(),
        }
    }

    /// Whether the tools still have all that the cases name.
    pub fn is_sound(&self) -> bool {
        self.cases
            .iter()
            .all(|listed| listed.missing_tools.is_empty() && listed.stale_params.is_none())
    }
}
