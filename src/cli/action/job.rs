//! One run of the Action.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::event::Event;
use super::inputs::{self, input};
use super::range::{self, EventPlan};
use super::{evaluation, runner};
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::tokens;
use crate::cli::ending::Ending;
use crate::eval::Review;
use crate::gate::{self, EvaluationOutcome, Inputs, Verdict, Warning};
use crate::io::console::{note, print, variable};
use crate::io::gather::{self, Repository};
use crate::io::git::History;
use crate::io::github::{Api, Posting};
use crate::io::tree::Tree;
use crate::io::{files, timeline};
use crate::model::config::Level;
use crate::render::annotations::{Annotation, TITLE, annotations};
use crate::render::{self, Contents, Format, MAX_COMMENT_BYTES, Options};

/// The runner drops a summary over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 1_000_000;
const MAX_COMMENT_ID_CHARS: usize = 100;

struct Job {
    event: Event,
    api: Option<Rc<Api>>,
    workspace: PathBuf,
    comment_id: Option<String>,
}

pub fn run() -> Result<Ending> {
    tokens::prepare();
    let job = Job::from_runner().inspect_err(|error| report_no_verdict(error, None))?;
    let (verdict, review) = job
        .check()
        .inspect_err(|error| report_no_verdict(error, Some(&job)))?;
    let mut contents = Contents::of(&verdict);
    contents.evaluation = review.as_ref();

    // From here on there is a verdict, and no failure replaces it in the comment.
    let published = job.publish(&contents);
    let posting = if verdict.is_notable() {
        Posting::CreateOrUpdate
    } else {
        Posting::UpdateOnly
    };
    job.comment(&render::comment(&contents, MAX_COMMENT_BYTES)?, posting);
    published.inspect_err(mark_as_failed)?;

    if let Some(Review {
        error: Some(cause), ..
    }) = &review
    {
        runner::annotate(&Annotation::general(
            Level::Error,
            "The evaluation could not run",
            cause,
        ));
        note(&format!("error: {cause}"));
        return Ok(Ending::NoVerdict);
    }
    Ok(Ending::of(contents.passed))
}

/// Failures are ignored here and below, so that the first error is not lost to a second one.
fn report_no_verdict(error: &Error, job: Option<&Job>) {
    mark_as_failed(error);
    _ = runner::add_summary(&render::failure(error));
    if let Some(job) = job {
        job.comment(&render::failure(error), Posting::CreateOrUpdate);
    }
}

fn mark_as_failed(error: &Error) {
    runner::annotate(&Annotation::general(
        Level::Error,
        "mcp-evolution could not run",
        error,
    ));
    _ = runner::set_outputs(&[("passed", "false".into())]);
}

fn warn(message: impl ToString) {
    runner::annotate(&Annotation::general(Level::Warning, TITLE, message));
}

/// The id becomes part of a file's name and of an HTML comment.
fn plain_id(id: &str) -> String {
    let plain = |single: char| {
        if single.is_alphanumeric() || "._".contains(single) {
            single
        } else {
            '-'
        }
    };
    id.chars().take(MAX_COMMENT_ID_CHARS).map(plain).collect()
}

impl Job {
    fn from_runner() -> Result<Self> {
        if let Some(workspace) = variable("GITHUB_WORKSPACE")
            && Path::new(&workspace).is_dir()
        {
            std::env::set_current_dir(&workspace).map_err(|error| Error::io(&workspace, error))?;
        }
        let mut api = None;
        if let Some(repository) = variable("GITHUB_REPOSITORY") {
            let root = variable("GITHUB_API_URL").unwrap_or("https://api.github.com".into());
            let token = input("github-token").unwrap_or_default();
            api = Some(Rc::new(Api::new(&root, &repository, &token)?));
        }
        Ok(Self {
            event: Event::from_runner(api.as_deref())?,
            api,
            workspace: files::current_folder()?,
            comment_id: input("comment-id").as_deref().map(plain_id),
        })
    }

    fn check(&self) -> Result<(Verdict, Option<Review>)> {
        inputs::flag("comment")?;
        let (mut inputs, head) = self.gather()?;
        self.add_probe_reports(&mut inputs)?;
        let mut verdict = gate::check(&inputs)?;
        verdict.maybe_stale = verdict.snapshots_of_unknown_freshness();
        let review = evaluation::run(&inputs, &verdict, head.as_ref());
        if let Some(review) = &review {
            verdict.evaluation = EvaluationOutcome {
                regressed_models: review.regressions(),
                is_unscored: review.error.is_some(),
            };
        }
        Ok((verdict, review))
    }

    fn add_probe_reports(&self, inputs: &mut Inputs) -> Result<()> {
        let paths: Vec<PathBuf> = inputs::list("probe-report")
            .iter()
            .map(PathBuf::from)
            .collect();
        if self.event.follows_another_run() && !paths.is_empty() {
            inputs.warnings.push(Warning::ProbeReportNotRead);
        } else {
            inputs.probed = gather::probe_reports(&paths)?;
        }
        Ok(())
    }

    /// Also returns the files of the head, where that is a commit.
    fn gather(&self) -> Result<(Inputs, Option<Tree>)> {
        let overrides = &inputs::overrides()?;
        match (input("base"), input("head")) {
            (None, None) => {}
            (Some(base), Some(head)) => {
                let snapshots = BeforeAfter::new(Path::new(&base), Path::new(&head));
                return Ok((gather::from_acknowledged_files(snapshots, overrides)?, None));
            }
            _ => {
                return Err(Error::Usage(
                    "the inputs base and head go together. Set both, or neither.".into(),
                ));
            }
        }
        let history = &Rc::new(History::open(&self.workspace, self.api.clone())?);
        match range::plan(&self.event, history)? {
            EventPlan::Compare(range) => {
                let repository = Repository {
                    history,
                    working_folder: &self.workspace,
                    overrides,
                };
                let (mut inputs, head) = timeline::gather(&repository, &range)?;
                if range.has_head_checked_out(history) {
                    gather::add_workspace_snapshots(&mut inputs, &history.root)?;
                }
                Ok((inputs, Some(head)))
            }
            EventPlan::Skip(reason) => Ok((
                Inputs {
                    warnings: vec![Warning::NothingCompared(reason)],
                    ..Inputs::default()
                },
                None,
            )),
        }
    }

    fn publish(&self, contents: &Contents<'_>) -> Result<()> {
        let written = |format| render::render(contents, format, Options::default());
        print(&written(Format::Text)?)?;
        for annotation in annotations(contents) {
            runner::annotate(&annotation);
        }
        let mut report_file = match &self.comment_id {
            Some(id) => format!("mcp-evolution-report-{id}.json"),
            None => "mcp-evolution-report.json".to_owned(),
        };
        if let Err(error) = files::replace(Path::new(&report_file), &written(Format::Json)?) {
            warn(error);
            report_file.clear();
        }
        if let Some(path) = input("sarif-file") {
            files::replace(Path::new(&path), &written(Format::Sarif)?)?;
        }
        runner::set_outputs(&[
            ("passed", contents.passed.to_string()),
            (
                "breaking-count",
                contents.verdict.breaking_count().to_string(),
            ),
            (
                "unacknowledged-count",
                contents.verdict.open_count().to_string(),
            ),
            ("bump", contents.bump.name().into()),
            ("report-file", report_file),
        ])?;
        runner::add_summary(&render::comment(contents, MAX_SUMMARY_BYTES)?)
    }

    /// A comment that cannot be posted never changes the verdict.
    fn comment(&self, markdown: &str, posting: Posting) {
        let (Some(api), Some(pull)) = (&self.api, self.event.pull_request_number()) else {
            return;
        };
        let posting = match inputs::flag("comment") {
            Ok(Some(false)) => return,
            Ok(_) => posting,
            // It may have been meant as a no, but an earlier comment must not stand.
            Err(_) => Posting::UpdateOnly,
        };
        let id = self.comment_id.as_deref().unwrap_or("default");
        let outcome = match input("github-token") {
            Some(_) => api.publish(pull, id, markdown, posting),
            None => Err(Error::Usage("github-token is empty".into())),
        };
        if let Err(error) = outcome {
            warn(format!(
                "The comment was not posted: {error}. The verdict stands, and the report is in the \
                 job summary."
            ));
        }
    }
}
