//! What is compared, and how.

use std::path::PathBuf;
use std::rc::Rc;

use clap::Args;
use jiff::civil::Date;

use super::lint::LintFlags;
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::gate::Inputs;
use crate::io::gather::{self, Repository};
use crate::io::git::History;
use crate::io::revision::Range;
use crate::io::settings::Overrides;
use crate::io::{files, timeline};
use crate::model::config::{self, Counted, LintMode};

#[derive(Args)]
pub struct DiffFlags {
    /// Only these tools, prompts or resources count; a glob, repeatable
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,
    /// Recorded calls to validate against both sides: JSON lines, an array or a cassette; repeatable
    #[arg(long, value_name = "GLOB")]
    calls: Vec<String>,
    /// How alike a removed and an added name must be to count as a rename, from 0 to 1 [default: 0.8]
    #[arg(long, value_name = "SCORE", value_parser = config::threshold)]
    rename_threshold: Option<f64>,
}

impl DiffFlags {
    pub fn add_to(&self, overrides: &mut Overrides) {
        for text in &self.tool {
            // Inside braces, a comma belongs to the glob or to a URI template.
            if text.contains('{') {
                overrides.tools.push(text.clone());
            } else {
                overrides.tools.extend(text.split(',').map(str::to_owned));
            }
        }
        overrides.calls.clone_from(&self.calls);
        overrides.rename_threshold = self.rename_threshold;
    }
}

#[derive(Args)]
pub struct ComparisonFlags {
    /// Snapshot files or folders in the repository; repeatable [default: **/mcp-tools.json]
    #[arg(long, value_name = "GLOB")]
    snapshot: Vec<String>,
    /// The commit to compare with; REF... means its merge base [default: the merge base on the default branch]
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// The commit to check [default: the working tree]
    #[arg(long, value_name = "REF")]
    head_ref: Option<String>,
    /// Compare two files instead of git refs: the earlier one
    #[arg(long, value_name = "FILE", requires = "head", conflicts_with_all = ["snapshot", "base_ref", "head_ref"])]
    base: Option<PathBuf>,
    /// The later file
    #[arg(long, value_name = "FILE", requires = "base")]
    head: Option<PathBuf>,
    /// The list of intended breaks [default: .schema-breaking-allowed]
    #[arg(long, value_name = "FILE")]
    acknowledgment_file: Option<PathBuf>,
    /// Which acknowledgments count between git refs [default: new]
    #[arg(long, value_enum, value_name = "WHICH")]
    acknowledgments: Option<Counted>,
    /// Whether an unacknowledged break fails [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    fail_on_breaking: Option<bool>,
    /// The day against which sunsets are measured [default: today, in UTC]
    #[arg(long, value_name = "DATE", value_parser = config::date)]
    today: Option<Date>,
    #[command(flatten)]
    diff: DiffFlags,
    /// Which lint errors fail [default: new]
    #[arg(long, value_enum, value_name = "WHICH", help_heading = "Lint")]
    lint: Option<LintMode>,
    #[command(flatten)]
    lint_flags: LintFlags,
}

pub struct Gathered {
    pub inputs: Inputs,
    /// The folder from which the paths in the inputs start.
    pub root: PathBuf,
}

impl ComparisonFlags {
    pub fn overrides(&self) -> Overrides {
        let mut overrides = Overrides {
            snapshots: self.snapshot.clone(),
            acknowledgment_file: self.acknowledgment_file.clone(),
            acknowledgments: self.acknowledgments,
            fail_on_breaking: self.fail_on_breaking,
            lint: self.lint,
            today: self.today,
            ..self.lint_flags.overrides()
        };
        self.diff.add_to(&mut overrides);
        overrides
    }

    pub fn gather(&self, overrides: &Overrides) -> Result<Gathered> {
        if let (Some(base), Some(head)) = (&self.base, &self.head) {
            let inputs = gather::from_acknowledged_files(BeforeAfter::new(base, head), overrides)?;
            return Ok(Gathered {
                inputs,
                root: PathBuf::new(),
            });
        }
        let working_folder = &files::current_folder()?;
        let history = &Rc::new(History::open(working_folder, None)?);
        let range = Range::local(history, self.base_ref.as_deref(), self.head_ref.as_deref())?;
        let repository = Repository {
            history,
            working_folder,
            overrides,
        };
        let (inputs, _) = timeline::gather(&repository, &range)?;
        Ok(Gathered {
            inputs,
            root: history.root.clone(),
        })
    }
}
