//! `explain`.

use clap::Args;

use super::ending::Ending;
use super::flags::{OutputFlags, WithMarkdown};
use crate::base::error::Result;
use crate::io::console::print;
use crate::render::explain;

#[derive(Args)]
pub struct ExplainCommand {
    /// A rule such as C9 or root-combinator, or a category such as field_removed [default: list them all]
    rule: Option<String>,
    #[command(flatten)]
    pub output: OutputFlags<WithMarkdown>,
}

impl ExplainCommand {
    pub fn run(&self) -> Result<Ending> {
        let text = match &self.rule {
            Some(rule) => explain::one(rule, self.output.format())?,
            None => explain::all(self.output.format())?,
        };
        print(&text)?;
        Ok(Ending::Passed)
    }
}
