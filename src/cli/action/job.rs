//! One run of the Action.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::annotations::{TITLE, annotate_lines};
use super::evaluation;
use super::event::{Event, Plan};
use super::runner::{self, annotate, flag, input, list, parsed};
use crate::base::error::{Error, Result};
use crate::base::tokens;
use crate::cli::flags::Ending;
use crate::eval::Review;
use crate::gate::{self, Inputs, Verdict};
use crate::io::console::{note, print, variable};
use crate::io::git::History;
use crate::io::github::{Api, Posting};
use crate::io::settings::Overrides;
use crate::io::{files, gather};
use crate::model::config::{self, Level};
use crate::render::{self, Format, MAX_COMMENT_BYTES, Options};

/// The runner drops a summary over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 1_000_000;
struct Job {
    event: Event,
    api: Option<Rc<Api>>,
    workspace: PathBuf,
    comment_id: Option<String>,
    comments: bool,
}

pub fn run() -> Result<Ending> {
    tokens::prepare();
    let job = Job::from_runner();
    let checked = job
        .as_ref()
        .map_err(Error::clone)
        .and_then(|job| Ok((job, job.check()?)));
    // All of this only repeats an error, which must not be lost to a second one.
    let give_up = |error: &Error| {
        annotate(
            Level::Error,
            "mcp-evolution could not run",
            None,
            &error.to_string(),
        );
        _ = runner::set_outputs(&[("passed", "false".into())]);
    };
    let (job, (verdict, review)) = checked.inspect_err(|error| {
        give_up(error);
        _ = runner::append("GITHUB_STEP_SUMMARY", &render::failure(error));
        job.iter()
            .for_each(|job| job.comment(&render::failure(error), Posting::UpdateOnly));
    })?;
    // From here on there is a verdict, and no failure replaces it in the comment.
    let published = job.publish(&verdict, review.as_ref());
    let posting = if verdict.is_notable() {
        Posting::CreateOrUpdate
    } else {
        Posting::UpdateOnly
    };
    job.comment(
        &render::comment(&verdict, review.as_ref(), MAX_COMMENT_BYTES)?,
        posting,
    );
    published.inspect_err(give_up)?;
    let Some(cause) = review.and_then(|review| review.error) else {
        return Ok(verdict.passed().into());
    };
    annotate(Level::Error, "The evaluation could not run", None, &cause);
    note(&format!("error: {cause}"));
    Ok(Ending::NoVerdict)
}

impl Job {
    fn from_runner() -> Result<Self> {
        let workspace = variable("GITHUB_WORKSPACE")
            .map(PathBuf::from)
            .filter(|path| path.is_dir())
            .unwrap_or_else(|| ".".into());
        std::env::set_current_dir(&workspace).map_err(|error| Error::io(&workspace, error))?;
        let root = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".into());
        let token = input("github-token").unwrap_or_default();
        let api = variable("GITHUB_REPOSITORY")
            .map(|repository| Api::new(&root, &repository, &token))
            .transpose()?;
        let plain = |id: String| {
            id.chars()
                .take(100)
                .map(|it| {
                    if it.is_alphanumeric() || "._".contains(it) {
                        it
                    } else {
                        '-'
                    }
                })
                .collect()
        };
        Ok(Self {
            event: Event::from_runner()?.following_run(api.as_ref())?,
            api: api.map(Rc::new),
            workspace: std::env::current_dir().map_err(|error| Error::io(workspace, error))?,
            comment_id: input("comment-id").map(plain),
            comments: flag("comment")?.unwrap_or(true),
        })
    }

    fn check(&self) -> Result<(Verdict, Option<Review>)> {
        let overrides = overrides()?;
        let mut cases_from = None;
        let inputs = match (input("base"), input("head")) {
            (Some(base), Some(head)) => {
                gather::from_acknowledged_files(base.as_ref(), head.as_ref(), &overrides)?
            }
            (None, None) => {
                let history = Rc::new(History::open(&self.workspace, self.api.clone())?);
                match self.event.plan(&history)? {
                    Plan::Compare(range) => {
                        let inputs =
                            gather::from_git(&history, &range, &self.workspace, &overrides)?;
                        cases_from = range.head.map(|head| (history, head.commit));
                        inputs
                    }
                    Plan::Skip(reason) => Inputs {
                        warnings: vec![format!("Nothing was compared: {reason}.")],
                        ..Inputs::default()
                    },
                }
            }
            _ => {
                return Err(Error::Usage(
                    "the inputs base and head go together. Set both, or neither.".into(),
                ));
            }
        };
        let mut verdict = gate::check(&inputs)?;
        let review = evaluation::run(&inputs, &mut verdict, cases_from);
        Ok((verdict, review))
    }

    fn publish(&self, verdict: &Verdict, evaluation: Option<&Review>) -> Result<()> {
        let written = |format| {
            render::render(
                verdict,
                format,
                Options {
                    evaluation,
                    ..Options::default()
                },
            )
        };
        print(&written(Format::Text)?)?;
        annotate_lines(verdict);
        let report_file = format!(
            "mcp-evolution-report{}.json",
            self.comment_id
                .as_ref()
                .map(|id| format!("-{id}"))
                .unwrap_or_default()
        );
        let saved = files::replace(Path::new(&report_file), &written(Format::Json)?);
        let saved = saved
            .inspect_err(|error| annotate(Level::Warning, TITLE, None, &error.to_string()))
            .is_ok();
        if let Some(path) = input("sarif-file") {
            files::replace(Path::new(&path), &render::sarif(verdict)?)?;
        }
        runner::set_outputs(&[
            ("passed", verdict.passed().to_string()),
            (
                "breaking-count",
                verdict.count(|it| it.change.is_breaking()).to_string(),
            ),
            (
                "unacknowledged-count",
                verdict.count(|it| it.is_open()).to_string(),
            ),
            ("bump", verdict.bump().name().into()),
            (
                "report-file",
                if saved { report_file } else { String::new() },
            ),
        ])?;
        runner::append(
            "GITHUB_STEP_SUMMARY",
            &render::comment(verdict, evaluation, MAX_SUMMARY_BYTES)?,
        )
    }

    /// A comment that cannot be posted never changes the verdict.
    fn comment(&self, markdown: &str, posting: Posting) {
        let Some((api, pull)) = self
            .api
            .as_ref()
            .zip(self.event.pull_request())
            .filter(|_| self.comments)
        else {
            return;
        };
        let outcome = match input("github-token") {
            Some(_) => api.publish(
                pull,
                self.comment_id.as_deref().unwrap_or("default"),
                markdown,
                posting,
            ),
            None => Err(Error::Usage("github-token is empty".into())),
        };
        if let Err(error) = outcome {
            annotate(
                Level::Warning,
                TITLE,
                None,
                &format!(
                    "The comment was not posted: {error}. The verdict stands, and the report is in the job summary."
                ),
            );
        }
    }
}

fn overrides() -> Result<Overrides> {
    let clients = list("client")
        .iter()
        .flat_map(|it| it.split_whitespace())
        .map(config::choice)
        .collect::<Result<_, _>>();
    Ok(Overrides {
        snapshots: list("snapshot"),
        config: None,
        acknowledgment_file: input("acknowledgment-file").map(PathBuf::from),
        acknowledgments: parsed("acknowledgments", config::choice)?,
        fail_on_breaking: flag("fail-on-breaking")?,
        lint: parsed("lint", config::choice)?,
        rename_threshold: parsed("rename-threshold", config::threshold)?,
        clients: clients.map_err(|cause| runner::invalid("client", cause))?,
        server_name: input("server-name"),
        token_budget: parsed("token-budget", str::parse)?,
        select: list("select"),
        ignore: list("ignore"),
        // The flag is `--tool` and the setting `tools`, so either is a fair guess.
        tools: [list("tools"), list("tool")].concat(),
        calls: list("calls"),
        references: list("references"),
        today: parsed("today", config::date)?,
        version_file: input("version-file").map(PathBuf::from),
        check_version: flag("check-version")?.unwrap_or(false),
    })
}
