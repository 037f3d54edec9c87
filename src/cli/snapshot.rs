//! `snapshot`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use super::flags::{Ending, Output, Reaching, UP_TO_MARKDOWN};
use crate::base::error::{Error, Result};
use crate::base::text::{counted, listing, printable};
use crate::gate::{self, Inputs, Pair};
use crate::io::capture::{Connection, Extent, Form, capture};
use crate::io::console::{note, print};
use crate::io::settings::Overrides;
use crate::io::{files, net};
use crate::model::config::{Config, DEFAULT_SNAPSHOT, Declaration};
use crate::model::glob::Glob;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::render::{self, Diff, Format, Options};
use crate::snapshot;

#[derive(Args)]
pub struct Snapshot {
    /// The file to write or check; - is standard output [default: mcp-tools.json, or each [[server]]'s own]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also record prompts, resources, instructions and capabilities. Otherwise a file keeps its form
    #[arg(long)]
    all: bool,
    /// Write nothing, and fail if the file is stale
    #[arg(long)]
    check: bool,
    /// Let an empty list replace a file that has tools
    #[arg(long)]
    allow_empty: bool,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub report: Output<UP_TO_MARKDOWN>,
    #[command(flatten)]
    server: Reaching,
}

/// One server, and its file.
struct Job {
    connection: Connection,
    path: PathBuf,
    skipped: Vec<String>,
    refresh: String,
}

struct Captured {
    value: Value,
    server: Server,
    saved: Option<Server>,
    /// What the server has and the form leaves out.
    more: String,
}

/// How many items of each kind a capture has, as a phrase. Empty for none.
pub fn contents(captured: &Value, kinds: &[Kind]) -> String {
    let counts = kinds.iter().map(|kind| {
        (
            captured[kind.section()].as_array().map_or(0, Vec::len),
            *kind,
        )
    });
    listing(
        counts
            .filter(|(count, kind)| *count > 0 || *kind == Kind::Tool)
            .map(|(count, kind)| counted(count, kind.noun())),
        9,
    )
}

pub fn skipped(globs: &[String]) -> Result<Vec<Glob>> {
    globs
        .iter()
        .map(|glob| Glob::for_names(glob))
        .collect::<Result<_, _>>()
        .map_err(Error::Usage)
}

impl Snapshot {
    pub fn run(&self) -> Result<Ending> {
        let settings = Overrides {
            config: self.config.clone(),
            ..Overrides::default()
        }
        .load();
        let jobs = match self.server.declaration()? {
            Some(entry) => {
                let (connection, path) = (
                    Connection::literal(&entry, Path::new(""))?,
                    self.output.clone().unwrap_or(DEFAULT_SNAPSHOT.into()),
                );
                vec![Job {
                    refresh: self.refresh_command(Some(&entry), &connection.secrets),
                    connection,
                    path,
                    skipped: entry.skip_resources,
                }]
            }
            None => settings
                .clone()
                .and_then(|(config, folder)| self.declared(&config, &folder))?,
        };
        // No file is touched until every server has answered.
        let named = |job: &Job, error: Error| match error {
            Error::Unavailable(cause) if jobs.len() > 1 => {
                Error::Unavailable(format!("{}: {cause}", files::name_of(&job.path)))
            }
            other => other,
        };
        let captures = jobs
            .iter()
            .map(|job| self.capture(job).map_err(|error| named(job, error)))
            .collect::<Result<Vec<_>>>()?;
        if self.check {
            self.compare(&jobs, captures, &settings?.0)
        } else {
            self.save(&jobs, &captures)
        }
    }

    fn declared(&self, config: &Config, folder: &Path) -> Result<Vec<Job>> {
        let is_named = |entry: &&Declaration| {
            let same = |path: &Path| std::path::absolute(path).ok();
            self.output.as_ref().is_none_or(|it| {
                same(it) == same(&folder.join(&entry.snapshot))
                    || (it == "-" && config.servers.len() == 1)
            })
        };
        let job = |entry: &Declaration| {
            Ok(Job {
                connection: Connection::declared(entry, folder)?,
                path: self.output.clone().unwrap_or(folder.join(&entry.snapshot)),
                skipped: [&entry.skip_resources[..], &self.server.skip_resources].concat(),
                refresh: self.refresh_command(None, &[]),
            })
        };
        let jobs = config
            .servers
            .iter()
            .filter(is_named)
            .map(job)
            .collect::<Result<Vec<_>>>()?;
        let cause = if config.servers.is_empty() {
            "the configuration has no [[server]]"
        } else {
            "no [[server]] has that --output as its snapshot"
        };
        let none = || {
            Error::Usage(format!(
                "no server is named, and {cause}. Pass -- COMMAND or --url, or run `mcp-evolution init`."
            ))
        };
        if jobs.is_empty() {
            Err(none())
        } else {
            Ok(jobs)
        }
    }

    fn capture(&self, job: &Job) -> Result<Captured> {
        let is_stream = job.path == Path::new("-");
        if self.check && !is_stream && !job.path.exists() {
            return Err(Error::io(
                &job.path,
                format!(
                    "no such file, so there is nothing to check. Capture it: {}",
                    job.refresh
                ),
            ));
        }
        // Reading a pipe or a device such as /dev/stdout would wait for ever.
        let is_saved = !is_stream && (job.path.is_file() || job.path.is_dir());
        let saved = if self.check {
            Some(files::load(&job.path)?)
        } else {
            is_saved.then(|| files::load(&job.path).ok()).flatten()
        };
        let form = match &saved {
            _ if self.all => Form::whole(),
            Some(saved) => Form::of(saved),
            None if is_saved => Form::of_damaged(&job.path),
            None => Form::Array,
        };
        let only_tools = if is_saved || self.check {
            Extent::Tools
        } else {
            Extent::Glance
        };
        let skipped = skipped(&job.skipped)?;
        let captured = capture(
            &job.connection,
            if form.has_only_tools() {
                only_tools
            } else {
                Extent::Whole
            },
            self.server.timeout,
        )?;
        let instructions = (captured["instructions"] != "" && only_tools == Extent::Glance)
            .then(|| "instructions".to_owned());
        let more = [contents(&captured, &Kind::LISTED[1..])]
            .into_iter()
            .filter(|it| !it.is_empty())
            .chain(instructions);
        let more = if form.has_only_tools() {
            more.collect::<Vec<_>>().join(", and ")
        } else {
            String::new()
        };
        let value = form.shape(captured, &skipped);
        let whole = if value.is_array() {
            &json!({"tools": value})
        } else {
            &value
        };
        Ok(Captured {
            server: snapshot::from_value("the server's answer", whole)?,
            value,
            saved,
            more,
        })
    }

    fn save(&self, jobs: &[Job], captures: &[Captured]) -> Result<Ending> {
        for (Job { path, .. }, Captured { server, saved, .. }) in jobs.iter().zip(captures) {
            let had_tools = saved.as_ref().map_or_else(
                || path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0),
                |it| it.tools().next().is_some(),
            );
            if had_tools && server.tools().next().is_none() && !self.allow_empty {
                return Err(Error::io(
                    path,
                    "was left as it is, because the server lists no tools. If that is right, pass --allow-empty.",
                ));
            }
        }
        let mut written = Vec::new();
        for (
            Job { path, .. },
            Captured {
                value,
                server,
                more,
                ..
            },
        ) in jobs.iter().zip(captures)
        {
            if path == Path::new("-") {
                return print(&render::json(value)?).map(|()| Ending::Passed);
            }
            files::write(path, &files::snapshot_text(path, value)?)?;
            let (name, tools) = (files::name_of(path), server.tools().count());
            note(&format!(
                "Wrote {} to {name}.",
                if value.is_array() {
                    counted(tools, "tool")
                } else {
                    contents(value, &Kind::LISTED)
                }
            ));
            if !more.is_empty() {
                note(&format!(
                    "The server also has {more}. Pass --all to record and gate those too."
                ));
            }
            written.push(json!({"ok": true, "file": name, "tools": tools}));
        }
        if self.report.format() == Format::Json {
            print(&render::json(&combined(written))?)?;
        }
        Ok(Ending::Passed)
    }

    fn compare(&self, jobs: &[Job], captures: Vec<Captured>, config: &Config) -> Result<Ending> {
        let (mut results, mut stale) = (Vec::new(), Vec::new());
        for (job, Captured { server, saved, .. }) in jobs.iter().zip(captures) {
            let saved = Arc::new(saved.unwrap_or_else(|| Server::empty("")));
            let (name, live) = (
                printable(&saved.name),
                Arc::new(Server {
                    name: saved.name.clone(),
                    ..server
                }),
            );
            let lints_alike = !gate::findings_differ([&saved, &live], config)?;
            let is_whole = Kind::LISTED
                .iter()
                .all(|kind| saved.records(*kind) || live.items(*kind).is_empty());
            let config = Config {
                rename_threshold: config.rename_threshold,
                ..Config::default()
            };
            let verdict = gate::diff(&Inputs {
                pairs: vec![Pair::new(saved, live)],
                config,
                ..Inputs::default()
            })?;
            let is_fresh = verdict.entries.is_empty() && lints_alike && is_whole;
            let text = match self.report.format() {
                Format::Json => String::new(),
                _ if is_fresh => format!("{name} is up to date.\n"),
                _ if !verdict.entries.is_empty() => {
                    let changes = render::render(
                        &verdict,
                        self.report.format(),
                        Options {
                            style: self.report.style(),
                            ..Options::default()
                        },
                    )?;
                    format!("{changes}\n{name} is stale.\n")
                }
                _ if is_whole => {
                    format!(
                        "{name} is stale: it means the same as the server, but has other lint findings.\n"
                    )
                }
                _ => format!("{name} is stale: it does not record all that the server lists.\n"),
            };
            print(&text)?;
            stale.extend((!is_fresh).then_some(&job.refresh));
            let mut result = json!({"ok": is_fresh, "file": name, "lintDiffers": !lints_alike, "refreshCommand": job.refresh});
            json!(Diff::of(verdict))
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| result[key] = value.clone());
            results.push(result);
        }
        match (self.report.format(), stale.first()) {
            (Format::Json, _) => print(&render::json(&combined(results))?)?,
            (_, Some(refresh)) => print(&format!(
                "Refresh it, and commit the result:\n\n    {refresh}\n"
            ))?,
            (_, None) => {}
        }
        Ok(stale.is_empty().into())
    }

    fn refresh_command(&self, entry: Option<&Declaration>, secrets: &[String]) -> String {
        let mut words: Vec<String> = ["mcp-evolution", "snapshot"]
            .into_iter()
            .chain(self.all.then_some("--all"))
            .map(String::from)
            .collect();
        let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
        self.output
            .iter()
            .filter(|path| *path != DEFAULT_SNAPSHOT)
            .for_each(|path| add("--output", files::slashed(path)));
        self.config
            .iter()
            .for_each(|path| add("--config", files::slashed(path)));
        self.server
            .skip_resources
            .iter()
            .for_each(|glob| add("--skip-resources", glob.clone()));
        if let Some(Declaration {
            url,
            token_env,
            headers,
            command,
            ..
        }) = entry
        {
            url.iter().for_each(|url| add("--url", url.clone()));
            token_env
                .iter()
                .for_each(|name| add("--token-env", name.clone()));
            headers
                .keys()
                .for_each(|name| add("--header", format!("{name}: ***")));
            words.extend(
                (!command.is_empty())
                    .then(|| "--".to_owned())
                    .into_iter()
                    .chain(command.clone()),
            );
        }
        let words: Vec<String> = words
            .iter()
            .map(|word| net::redact(word, secrets))
            .collect();
        printable(&shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
    }
}

/// The first result that failed, or else the first, with all of them under `snapshots`.
fn combined(results: Vec<Value>) -> Value {
    let mut first = results
        .iter()
        .min_by_key(|result| result["ok"] == true)
        .cloned()
        .unwrap_or_default();
    first["snapshots"] = results.into();
    first
}
