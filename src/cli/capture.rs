//! `snapshot`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use http::{HeaderMap, HeaderName, HeaderValue, header};
use serde_json::{Value, json};

use super::{Ending, Output, PLAIN_FORMATS, seconds};
use crate::base::error::{Error, Result};
use crate::base::text::{counted, inert, words};
use crate::diff;
use crate::io::capture::{Target, capture};
use crate::io::console::{note, print};
use crate::io::files;
use crate::io::net;
use crate::render::{self, Format};
use crate::snapshot;

const DEFAULT_OUTPUT: &str = "mcp-tools.json";
const DEFAULT_TOKEN_VARIABLE: &str = "MCP_TOKEN";

#[derive(Args)]
#[command(group = clap::ArgGroup::new("server").required(true).args(["url", "command"]))]
pub struct Snapshot {
    /// The endpoint of a Streamable HTTP server
    #[arg(long)]
    url: Option<String>,
    /// A header for --url; repeatable
    #[arg(long, short = 'H', value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// The environment variable that holds a bearer token for --url [default: MCP_TOKEN]
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    token_env: Option<String>,
    /// The file to write or check; - is standard output
    #[arg(long, short, value_name = "FILE", default_value = DEFAULT_OUTPUT)]
    output: PathBuf,
    /// Write nothing, and fail if the file is stale
    #[arg(long)]
    check: bool,
    /// Let an empty list replace a file that has tools
    #[arg(long)]
    allow_empty: bool,
    /// How long the server may take in all
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    pub report: Output,
    /// The command that starts a stdio server
    #[arg(last = true)]
    command: Vec<String>,
}

impl Snapshot {
    pub fn run(&self) -> Result<Ending> {
        let format = self.report.format_among(&PLAIN_FORMATS)?;
        let target = self.target()?;
        if self.check && !self.output.exists() && self.output != Path::new("-") {
            return Err(Error::io(
                &self.output,
                format!("no such file, so there is nothing to check. Capture it: {}", self.refresh_command()),
            ));
        }
        let saved = self.check.then(|| files::load(&self.output)).transpose()?;
        let tools = capture(&target, self.timeout, &self.secrets())?;
        saved.map_or_else(|| self.save(&tools, format), |saved| self.compare(&saved, &tools, format))
    }

    fn save(&self, tools: &Value, format: Format) -> Result<Ending> {
        let count = tools.as_array().map_or(0, Vec::len);
        if self.output == Path::new("-") {
            print(&render::json(tools)?);
            return Ok(Ending::Passed);
        }
        let holds_nothing = || {
            files::load(&self.output).is_ok_and(|saved| saved.tools.is_empty())
                || files::read(&self.output).is_ok_and(|it| it.is_none_or(|it| it.is_empty()))
        };
        if count == 0 && !self.allow_empty && !holds_nothing() {
            return Err(Error::io(
                &self.output,
                "was left as it is, because the server lists no tools. If that is right, pass --allow-empty.",
            ));
        }
        files::write_tools(&self.output, tools)?;
        note(&format!("Wrote {} to {}.", counted(count, "tool"), self.output.display()));
        if format == Format::Json {
            print(&render::json(&json!({"ok": true, "file": self.output.display().to_string(), "tools": count}))?);
        }
        Ok(Ending::Passed)
    }

    fn compare(&self, saved: &snapshot::Snapshot, tools: &Value, format: Format) -> Result<Ending> {
        let live = snapshot::Snapshot::parse("the server", json!({"tools": tools}).to_string())?;
        let diff = diff::diff(saved, &live, &files::config(None)?)?;
        let (is_fresh, name) = (diff.changes.is_empty(), inert(&saved.name));
        let refresh = self.refresh_command();
        print(&match format {
            Format::Json => render::json(
                &json!({"ok": is_fresh, "bump": diff.bump, "changes": diff.changes, "refreshCommand": refresh}),
            )?,
            _ if is_fresh => format!("{name} is up to date.\n"),
            _ => format!(
                "{}\n{name} is stale. Refresh it, and commit the result:\n\n    {refresh}\n",
                diff.styled(format, self.report.style())?
            ),
        });
        Ok(is_fresh.into())
    }

    fn token(&self) -> Option<String> {
        std::env::var(self.token_env.as_deref().unwrap_or(DEFAULT_TOKEN_VARIABLE))
            .ok()
            .map(|it| it.trim().to_owned())
            .filter(|it| !it.is_empty())
    }

    /// These errors name no value, since any of them may be a secret.
    fn target(&self) -> Result<Target> {
        let Some(url) = &self.url else { return Ok(Target::Command(self.command.clone())) };
        let url = url::Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url =
            url.ok_or_else(|| Error::Usage("--url must be an address that starts with http:// or https://.".into()))?;
        let mut headers = HeaderMap::new();
        for written in &self.header {
            let parse = |(name, value): (&str, &str)| {
                name.trim().parse::<HeaderName>().ok().zip(value.trim().parse::<HeaderValue>().ok())
            };
            let (name, value) = written
                .split_once(':')
                .and_then(parse)
                .ok_or_else(|| Error::Usage("a --header is not of the form \"Name: value\".".into()))?;
            headers.append(name, value);
        }
        match (self.token(), &self.token_env) {
            (Some(token), _) => {
                let value = format!("Bearer {token}")
                    .parse()
                    .map_err(|_| Error::Usage("the token has characters that a header cannot hold.".into()))?;
                headers.entry(header::AUTHORIZATION).or_insert(value);
            }
            (None, Some(_)) => return Err(Error::Usage("the variable that --token-env names is not set.".into())),
            (None, None) => {}
        }
        Ok(Target::Url { url, headers })
    }

    /// What must not be printed, should the server or an error repeat it.
    fn secrets(&self) -> Vec<String> {
        let is_secret = |name: &str| {
            words(name)
                .iter()
                .any(|word| ["token", "key", "apikey", "secret", "password", "auth", "pat"].contains(&word.as_str()))
        };
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let mut secrets: Vec<String> =
            variables.filter(|(name, value)| is_secret(name) && value.len() >= 8).map(|(_, value)| value).collect();
        secrets.extend(self.token());
        secrets.extend(
            self.header
                .iter()
                .filter_map(|header| header.split_once(':')?.1.split_whitespace().last())
                .map(str::to_owned),
        );
        let flags = self
            .command
            .windows(2)
            .filter(|pair| pair[0].starts_with('-') && !pair[0].contains('='))
            .map(|pair| (&*pair[0], &*pair[1]));
        let settings = flags.chain(self.command.iter().filter_map(|word| word.split_once('=')));
        secrets.extend(settings.filter(|(name, _)| is_secret(name)).map(|(_, value)| value.to_owned()));
        for url in self.url.iter().chain(&self.command).filter_map(|word| url::Url::parse(word).ok()) {
            let parameters = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
            secrets.extend(
                parameters
                    .filter(|(name, _)| is_secret(name))
                    .map(|(_, value)| value)
                    .chain(url.password())
                    .map(str::to_owned),
            );
        }
        secrets
    }

    fn refresh_command(&self) -> String {
        let mut words = vec!["mcp-evolution".to_owned(), "snapshot".to_owned()];
        let output = Some(self.output.display().to_string()).filter(|output| output != DEFAULT_OUTPUT);
        let options = [("--output", &output), ("--url", &self.url), ("--token-env", &self.token_env)];
        words.extend(options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value.clone()?])).flatten());
        words.extend(
            self.header
                .iter()
                .flat_map(|it| ["--header".to_owned(), format!("{}: ***", it.split(':').next().unwrap_or_default())]),
        );
        words.extend((!self.command.is_empty()).then(|| "--".to_owned()).into_iter().chain(self.command.clone()));
        let secrets = self.secrets();
        let for_shell = |word: &String| match net::redact(word, &secrets) {
            word if !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./:=@,+".contains(it)) => word,
            word => format!("'{}'", word.replace('\'', r"'\''")),
        };
        inert(&words.iter().map(for_shell).collect::<Vec<_>>().join(" "))
    }
}
