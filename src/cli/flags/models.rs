//! Which cases are played against which models.

use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::output::{OutputFlags, WithMarkdown};
use super::server::seconds;
use crate::base::error::{Error, Result};
use crate::eval::providers::{Cache, Endpoints, Limits, Model, ModelClient, OpenaiApi};
use crate::eval::{Bench, Case, Criticality, Settings, Suite};
use crate::io::console::warn;
use crate::io::files;

#[derive(Args)]
pub struct ModelFlags {
    /// The snapshot whose tools the models get
    #[arg(long, value_name = "SNAPSHOT", default_value = "mcp-tools.json")]
    pub tools: PathBuf,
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
    #[arg(long, value_enum, value_name = "API")]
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
    requests: RequestFlags,
    #[command(flatten)]
    pub report: OutputFlags<WithMarkdown>,
}

#[derive(Args)]
#[command(next_help_heading = "Requests")]
struct RequestFlags {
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

impl RequestFlags {
    fn limits(&self) -> Limits {
        Limits {
            concurrency: self
                .concurrency
                .map_or(Limits::DEFAULT.concurrency, NonZeroUsize::get),
            timeout: self.timeout.unwrap_or(Limits::DEFAULT.timeout),
            retries: self.retries,
            max_requests: self.max_requests,
            max_tokens: self.max_tokens,
            temperature: self.temperature,
        }
    }

    /// A folder that the user named must work. The default one may fail with a warning.
    fn cache(&self) -> Result<Option<Cache>> {
        if self.no_cache {
            return Ok(None);
        }
        if let Some(folder) = &self.cache_dir {
            return Cache::open(folder.clone()).map(Some);
        }
        let Some(folder) = Cache::default_folder() else {
            return Ok(None);
        };
        let opened = Cache::open(folder);
        if let Err(error) = &opened {
            warn(&error.to_string());
        }
        Ok(opened.ok())
    }
}

impl ModelFlags {
    pub fn cases(&self) -> Result<Vec<Case>> {
        if self.cases.is_empty() {
            let cause = "no cases are named. Pass --cases PATH, or have some written with \
                `eval --draft FILE`.";
            return Err(Error::Usage(cause.into()));
        }
        let Suite {
            mut cases,
            warnings,
            ..
        } = Suite::load(&self.cases)?;
        for warning in &warnings {
            warn(warning);
        }
        cases.retain(|case| self.passes_filters(case));
        if cases.is_empty() {
            return Err(Error::Usage(
                "no case matches the filters. `eval --dry-run` without them lists all.".into(),
            ));
        }
        Ok(cases)
    }

    fn passes_filters(&self, case: &Case) -> bool {
        let has_layer = self.layer.is_empty() || self.layer.contains(&case.layer);
        let has_criticality =
            self.criticality.is_empty() || self.criticality.contains(&case.criticality);
        let has_tag = self.tag.is_empty() || self.tag.iter().any(|tag| case.tags.contains(tag));
        has_layer && has_criticality && has_tag
    }

    /// Under `--mock`, every name stands for the mock.
    pub fn model_named(&self, name: &str) -> Result<Model> {
        if self.mock {
            return Ok(Model::Mock);
        }
        let endpoints = Endpoints {
            urls: &self.base_url,
            openai_api: self.openai_api,
        };
        Model::named(name, &endpoints)?.require_key()
    }

    pub fn bench(&self) -> Result<Bench> {
        let mut settings = Settings {
            repeats: self.repeat.get().into(),
            max_replies: self.max_replies.map(|count| count.get().into()),
            ..Settings::default()
        };
        if let Some(path) = &self.system_prompt {
            settings.system_prompt = Some(
                files::read_existing_text(path)?
                    .trim()
                    .replace("\r\n", "\n"),
            );
        }
        let limits = self.requests.limits();
        if self.mock {
            return Bench::new(ModelClient::new(limits, None)?, vec![Model::Mock], settings);
        }
        if self.model.is_empty() {
            let cause = "no model is named. Pass --model PROVIDER:NAME, or --mock to try it \
                without a key.";
            return Err(Error::Usage(cause.into()));
        }
        let models = self
            .model
            .iter()
            .map(|name| self.model_named(name))
            .collect::<Result<_>>()?;
        if let Some(name) = &self.judge {
            settings.judge = Some(self.model_named(name)?);
        }
        Bench::new(
            ModelClient::new(limits, self.requests.cache()?)?,
            models,
            settings,
        )
    }
}
