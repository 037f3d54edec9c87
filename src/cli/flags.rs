//! The flags that several commands share, and how a command ends.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use jiff::civil::Date;

use crate::base::error::{Error, Result};
use crate::gate::{Inputs, Verdict};
use crate::io::console::{self, print, warn};
use crate::io::gather;
use crate::io::git::History;
use crate::io::revision::Range;
use crate::io::settings::Overrides;
use crate::model::config::{self, Client, Counted, Declaration, LintMode};
use crate::render::{self, Format, Options, Style};

/// How a command that ran has ended. The values are the exit codes.
pub enum Ending {
    Passed = 0,
    Failed = 1,
    /// It has said why itself.
    NoVerdict = 2,
}

impl From<bool> for Ending {
    fn from(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

pub const UP_TO_JSON: usize = Format::Json as usize;
pub const UP_TO_MARKDOWN: usize = Format::GithubMarkdown as usize;
pub const UP_TO_SARIF: usize = Format::Sarif as usize;
pub const EVERY_FORMAT: usize = Format::Changelog as usize;

// A command has the formats up to `LAST`.
#[derive(Args)]
pub struct Output<const LAST: usize> {
    /// How to write the report
    #[arg(long, default_value = "text", value_parser = formats(LAST), help_heading = "Output")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
    /// Show what is folded by default
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

fn formats(last: usize) -> impl TypedValueParser<Value = Format> {
    let names = Format::value_variants()[..=last]
        .iter()
        .filter_map(Format::to_possible_value);
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
}

impl<const LAST: usize> Output<LAST> {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    pub fn style(&self) -> Style {
        Style {
            color: console::takes_color(),
            verbose: self.verbose,
        }
    }

    pub fn report(&self, verdict: Verdict, heading: Option<&str>) -> Result<Ending> {
        if matches!(self.format(), Format::Sarif | Format::Changelog) {
            let versions = verdict
                .versions
                .iter()
                .filter(|it| !it.ok)
                .map(|it| format!("{}: {}.", it.file, render::version_fault(it)));
            verdict
                .warnings
                .iter()
                .cloned()
                .chain(versions)
                .for_each(|warning| warn(&warning));
        }
        print(&render::render(
            &verdict,
            self.format(),
            Options {
                style: self.style(),
                heading,
                evaluation: None,
            },
        )?)?;
        let passed = verdict.passed();
        // The process ends next, and freeing a large server takes a while.
        std::mem::forget(verdict);
        Ok(passed.into())
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .trim_end_matches('s')
        .parse()
        .ok()
        .filter(|seconds| *seconds > 0.0 && *seconds < 1e7);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds above zero")
}

#[derive(Args)]
pub struct Linting {
    /// The clients that tools must work with; repeat it, or separate with commas [default: anthropic,openai]
    #[arg(long, value_enum, value_delimiter = ',', help_heading = "Lint")]
    client: Vec<Client>,
    /// Run only these rules or groups: spec, portability, text, design
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        help_heading = "Lint"
    )]
    select: Vec<String>,
    /// Skip these rules or groups
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        help_heading = "Lint"
    )]
    ignore: Vec<String>,
    /// The server's name in clients, whose prefix counts toward the length of tool names
    #[arg(long, value_name = "NAME", help_heading = "Lint")]
    server_name: Option<String>,
    /// Fail when a server's tools take more tokens than this
    #[arg(long, value_name = "TOKENS", help_heading = "Lint")]
    token_budget: Option<usize>,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Linting {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            clients: self.client.clone(),
            select: self.select.clone(),
            ignore: self.ignore.clone(),
            server_name: self.server_name.clone(),
            token_budget: self.token_budget,
            config: self.config.clone(),
            ..Overrides::default()
        }
    }
}

#[derive(Args)]
pub struct Differing {
    /// Only these tools, prompts or resources count; a glob, repeatable
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,
    /// Recorded calls to replay: JSON lines, an array or a cassette; repeatable
    #[arg(long, value_name = "GLOB")]
    calls: Vec<String>,
    /// How alike a removed and an added name must be to count as a rename, from 0 to 1 [default: 0.8]
    #[arg(long, value_name = "SCORE", value_parser = config::threshold)]
    rename_threshold: Option<f64>,
}

impl Differing {
    pub fn over(&self, others: Overrides) -> Overrides {
        let tools = self.tool.iter().flat_map(|it| {
            if it.contains('{') {
                vec![&**it]
            } else {
                it.split(',').collect()
            }
        });
        Overrides {
            tools: tools.map(String::from).collect(),
            calls: self.calls.clone(),
            rename_threshold: self.rename_threshold,
            ..others
        }
    }
}

#[derive(Args)]
pub struct Comparison {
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
    pub acknowledgment_file: Option<PathBuf>,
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
    differing: Differing,
    /// Which lint errors fail [default: new]
    #[arg(long, value_enum, value_name = "WHICH", help_heading = "Lint")]
    lint: Option<LintMode>,
    #[command(flatten)]
    linting: Linting,
}

impl Comparison {
    /// Also returns the folder from which the report's paths start.
    pub fn gather(&self, adjust: impl FnOnce(Overrides) -> Overrides) -> Result<(Inputs, PathBuf)> {
        let overrides = adjust(self.differing.over(Overrides {
            snapshots: self.snapshot.clone(),
            acknowledgment_file: self.acknowledgment_file.clone(),
            acknowledgments: self.acknowledgments,
            fail_on_breaking: self.fail_on_breaking,
            lint: self.lint,
            today: self.today,
            ..self.linting.overrides()
        }));
        if let Some((base, head)) = self.base.as_ref().zip(self.head.as_ref()) {
            return Ok((
                gather::from_acknowledged_files(base, head, &overrides)?,
                PathBuf::new(),
            ));
        }
        let folder = std::env::current_dir().map_err(|error| Error::io(".", error))?;
        let history = Rc::new(History::open(&folder, None)?);
        let range = Range::local(&history, self.base_ref.as_deref(), self.head_ref.as_deref())?;
        Ok((
            gather::from_git(&history, &range, &folder, &overrides)?,
            history.root.clone(),
        ))
    }
}

#[derive(Args)]
pub struct Reaching {
    /// The endpoint of a Streamable HTTP server
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// A header for --url; repeatable
    #[arg(long, short = 'H', value_name = "NAME: VALUE", requires = "url")]
    header: Vec<String>,
    /// The environment variable that holds a bearer token for --url [default: MCP_TOKEN]
    #[arg(long, value_name = "NAME", requires = "url")]
    token_env: Option<String>,
    /// Leave out the resources whose URI matches, since they are data; repeatable
    #[arg(long, value_name = "GLOB")]
    pub skip_resources: Vec<String>,
    /// How long a server may take in all
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// The command that starts a stdio server
    #[arg(last = true)]
    command: Vec<String>,
}

impl Reaching {
    /// `None` if no server is named.
    pub fn declaration(&self) -> Result<Option<Declaration>> {
        let mut entry = Declaration {
            command: self.command.clone(),
            url: self.url.clone(),
            token_env: self.token_env.clone(),
            skip_resources: self.skip_resources.clone(),
            ..Declaration::default()
        };
        for header in &self.header {
            // It may hold a secret, so the error does not repeat it.
            let (name, value) = header.split_once(':').ok_or_else(|| {
                Error::Usage("a --header is not of the form \"Name: value\".".into())
            })?;
            let value = value.trim();
            entry
                .headers
                .entry(name.trim().to_owned())
                .and_modify(|all| *all = format!("{all}, {value}"))
                .or_insert(value.to_owned());
        }
        Ok((self.url.is_some() || !self.command.is_empty()).then_some(entry))
    }
}
