//! `eval` and `optimize`.

use std::num::{NonZeroU8, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde_json::Value;

use super::flags::{Ending, Output, UP_TO_MARKDOWN, seconds};
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::eval::optimize::Search;
use crate::eval::{self, Bench, Case, Criticality, Settings, Suite, Toolbox};
use crate::io::console::{note, print, warn};
use crate::io::files;
use crate::io::llm::{Cache, Endpoints, Limits, Model, ModelClient, OpenaiApi};
use crate::io::settings::Overrides;
use crate::render;

const DEFAULT_MIN_PASS_RATE: f64 = 0.9;

#[derive(Args)]
pub struct Setup {
    /// The snapshot whose tools the models get
    #[arg(long, value_name = "SNAPSHOT", default_value = "mcp-tools.json")]
    tools: PathBuf,
    /// A YAML file of cases, or a folder of them; repeatable
    #[arg(long, value_name = "PATH", num_args = 1..)]
    cases: Vec<PathBuf>,
    /// anthropic:NAME, openai:NAME or qwen:NAME; repeat it, or separate with commas
    #[arg(long, value_name = "PROVIDER:NAME", value_delimiter = ',')]
    model: Vec<String>,
    /// Use a lexical chooser instead of a model; it needs no key
    #[arg(long)]
    mock: bool,
    /// The model that decides expectations in prose; without one they are not judged
    #[arg(long, value_name = "PROVIDER:NAME")]
    judge: Option<String>,
    /// Another endpoint, for every provider or as PROVIDER=URL for one
    #[arg(long, value_name = "URL")]
    base_url: Vec<String>,
    /// Which API openai: models are asked through [default: responses at OpenAI's own address, else chat]
    #[arg(long, value_enum, value_name = "API", alias = "api")]
    openai_api: Option<OpenaiApi>,
    /// A file with the system prompt for cases that have none
    #[arg(long, value_name = "FILE")]
    system_prompt: Option<PathBuf>,
    /// The most replies in one turn; 1 scores only the first [default: 5, or 3 in a dialogue]
    #[arg(long, value_name = "N")]
    max_replies: Option<NonZeroU8>,
    /// How often to run each case
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU8,
    /// Only cases of these layers
    #[arg(long, value_delimiter = ',', help_heading = "Filters")]
    layer: Vec<String>,
    /// Only cases of these criticalities
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        ignore_case = true,
        help_heading = "Filters"
    )]
    criticality: Vec<Criticality>,
    /// Only cases with one of these tags
    #[arg(long, value_delimiter = ',', help_heading = "Filters")]
    tag: Vec<String>,
    #[command(flatten)]
    requests: Requests,
    #[command(flatten)]
    pub report: Output<UP_TO_MARKDOWN>,
}

#[derive(Args)]
#[command(next_help_heading = "Requests")]
struct Requests {
    /// Cases in flight at once [default: 4]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// How long one request may take [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Further attempts after a rate limit, an overload or a timeout
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.retries)]
    retries: u32,
    /// Send no more requests than this, retries included
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.max_requests)]
    max_requests: usize,
    /// The most tokens in one answer
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.max_tokens)]
    max_tokens: u32,
    /// The sampling temperature [default: the model's own]
    #[arg(long)]
    temperature: Option<f64>,
    /// Where answers are kept [default: ~/.cache/mcp-evolution]
    #[arg(long, value_name = "FOLDER")]
    cache_dir: Option<PathBuf>,
    /// Neither use nor keep answers
    #[arg(long)]
    no_cache: bool,
}

impl Setup {
    fn cases(&self) -> Result<Vec<Case>> {
        if self.cases.is_empty() {
            return Err(Error::Usage(
                "no cases are named. Pass --cases PATH, or have some written with `eval --draft FILE`.".into(),
            ));
        }
        let Suite {
            mut cases,
            warnings,
            ..
        } = Suite::load(&self.cases)?;
        warnings.iter().for_each(|warning| warn(warning));
        cases.retain(|case| {
            (self.layer.is_empty() || self.layer.contains(&case.layer))
                && (self.criticality.is_empty() || self.criticality.contains(&case.criticality))
                && (self.tag.is_empty() || self.tag.iter().any(|tag| case.tags.contains(tag)))
        });
        if cases.is_empty() {
            Err(Error::Usage(
                "no case matches the filters. `eval --dry-run` without them lists all.".into(),
            ))
        } else {
            Ok(cases)
        }
    }

    fn named(&self, name: &str) -> Result<Model> {
        if self.mock {
            Ok(Model::Mock)
        } else {
            Model::named(
                name,
                &Endpoints {
                    urls: &self.base_url,
                    openai_api: self.openai_api,
                },
            )?
            .ready()
        }
    }

    fn bench(&self) -> Result<Bench> {
        let mut models: Vec<Model> = self
            .model
            .iter()
            .map(|name| self.named(name))
            .collect::<Result<_>>()?;
        models.extend(self.mock.then_some(Model::Mock));
        if models.is_empty() {
            return Err(Error::Usage(
                "no model is named. Pass --model PROVIDER:NAME, or --mock to try it without a key."
                    .into(),
            ));
        }
        let Requests {
            concurrency,
            timeout,
            retries,
            max_requests,
            max_tokens,
            temperature,
            ref cache_dir,
            no_cache,
        } = self.requests;
        let concurrency = concurrency.map_or(Limits::DEFAULT.concurrency, NonZeroUsize::get);
        let limits = Limits {
            concurrency,
            timeout: timeout.unwrap_or(Limits::DEFAULT.timeout),
            retries,
            max_requests,
            max_tokens,
            temperature,
        };
        let cache = match cache_dir {
            _ if no_cache || self.mock => None,
            Some(folder) => Some(Cache::open(folder.clone())?),
            None => Cache::default_folder().and_then(|it| {
                Cache::open(it)
                    .inspect_err(|error| warn(&error.to_string()))
                    .ok()
            }),
        };
        let judge = self
            .judge
            .as_ref()
            .filter(|_| !self.mock)
            .map(|name| self.named(name))
            .transpose()?;
        let read =
            |path: &PathBuf| encoding::decode(&files::name_of(path), &files::read_existing(path)?);
        let system_prompt = self
            .system_prompt
            .as_ref()
            .map(read)
            .transpose()?
            .map(|it| it.trim().replace("\r\n", "\n"));
        let (repeats, max_replies) = (
            self.repeat.get().into(),
            self.max_replies.map(|it| it.get().into()),
        );
        Bench::new(
            ModelClient::new(limits, cache)?,
            models,
            Settings {
                judge,
                repeats,
                max_replies,
                system_prompt,
            },
        )
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number from 0 to 1")
}

#[derive(Args)]
pub struct Eval {
    /// Run the cases on this snapshot too, and fail on a regression
    #[arg(long, value_name = "SNAPSHOT")]
    baseline: Option<PathBuf>,
    /// Fail when a model passes a smaller share of the cases [default: 0.9, or none with --baseline]
    #[arg(long, value_name = "RATE", value_parser = share)]
    min_pass_rate: Option<f64>,
    /// Have the first model write cases to this new file, instead of running any
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "baseline", "dry_run"])]
    draft: Option<PathBuf>,
    /// List the cases, and flag those whose tools or arguments are gone, without asking a model
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub setup: Setup,
}

impl Eval {
    fn draft(&self, path: &Path, tools: &Toolbox) -> Result<Ending> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::io(
                path,
                "already exists, and a draft never overwrites. Name a new file.",
            ));
        }
        let bench = self.setup.bench()?;
        let draft = eval::draft(&bench, &bench.models[0], tools)?;
        if !draft.cases.is_empty() {
            files::create(
                path,
                &render::evaluation::drafted_file(&draft, &bench.models[0])?,
            )?;
        }
        print(&render::evaluation::drafted(
            &draft,
            &files::name_of(path),
            self.setup.report.format(),
        )?)?;
        Ok(if draft.cases.is_empty() {
            Ending::NoVerdict
        } else {
            Ending::Passed
        })
    }

    pub fn run(&self) -> Result<Ending> {
        let format = self.setup.report.format();
        let toolbox = |path: &PathBuf| Toolbox::of([&files::load(path)?]);
        let tools = toolbox(&self.setup.tools)?;
        if let Some(path) = &self.draft {
            return self.draft(path, &tools);
        }
        let cases = self.setup.cases()?;
        if self.dry_run {
            let (text, is_sound) = render::evaluation::dry_run(&cases, &tools, format)?;
            print(&text)?;
            return Ok(is_sound.into());
        }
        let baseline = self.baseline.as_ref().map(toolbox).transpose()?;
        let minimum = self
            .min_pass_rate
            .or(baseline.is_none().then_some(DEFAULT_MIN_PASS_RATE));
        let evaluation = self
            .setup
            .bench()?
            .evaluate(&tools, baseline.as_ref(), &cases, minimum);
        print(&render::evaluation::render(
            &evaluation,
            format,
            self.setup.report.style(),
        )?)?;
        evaluation
            .error
            .iter()
            .for_each(|error| note(&format!("error: {error}")));
        Ok(if evaluation.error.is_some() {
            Ending::NoVerdict
        } else {
            evaluation.ok.into()
        })
    }
}

#[derive(Args)]
pub struct Optimize {
    /// The model that rewrites descriptions [default: the first --model]
    #[arg(long, value_name = "PROVIDER:NAME")]
    optimizer_model: Option<String>,
    /// The most rounds of rewriting
    #[arg(long, value_name = "N", default_value = "5")]
    rounds: usize,
    /// How much the tools' token count may grow, as a share of the original
    #[arg(long, value_name = "SHARE", default_value = "0.5")]
    max_token_growth: f64,
    /// Where the best tools so far are written after every round; YAML if it ends in .yaml or .yml
    #[arg(
        long,
        short,
        value_name = "FILE",
        default_value = "mcp-tools.optimized.json"
    )]
    output: PathBuf,
    #[command(flatten)]
    pub setup: Setup,
}

impl Optimize {
    pub fn run(&self) -> Result<Ending> {
        let format = self.setup.report.format();
        let (original, cases, bench) = (
            files::load(&self.setup.tools)?,
            self.setup.cases()?,
            self.setup.bench()?,
        );
        let named = self
            .optimizer_model
            .as_ref()
            .map(|name| self.setup.named(name))
            .transpose()?;
        let rewriter = named.as_ref().unwrap_or(&bench.models[0]);
        let search = Search {
            bench: &bench,
            rewriter,
            config: &Overrides::default().load()?.0,
            rounds: self.rounds,
            max_token_growth: self.max_token_growth,
        };
        let optimization = search.run(&original, cases, |tools, round| {
            note(&round.map_or("Measured the baseline.".into(), |round| {
                format!("Finished round {}.", round.round)
            }));
            files::write(
                &self.output,
                &files::snapshot_text(
                    &self.output,
                    &Value::from_iter(tools.iter().map(|tool| tool.0.clone())),
                )?,
            )
        })?;
        print(&render::optimization::render(&optimization, format)?)?;
        note(&format!(
            "Wrote {}. Copy the descriptions that you agree with into the server.",
            self.output.display()
        ));
        Ok(Ending::Passed)
    }
}
