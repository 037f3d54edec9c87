//! How to reach a server, from flags or from a `[[server]]` entry.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use http::{HeaderMap, HeaderName, HeaderValue, header};

use super::secrets;
use crate::base::error::{Error, Result};
use crate::io::console::variable;
use crate::model::config::Declaration;

const DEFAULT_TOKEN_VARIABLE: &str = "MCP_TOKEN";

pub struct Connection {
    pub(super) target: Target,
    /// What must not be printed, should the server or an error repeat it.
    pub secrets: Vec<String>,
    /// The variables that the entry names and that are not set.
    pub unset: BTreeSet<String>,
}

pub enum Target {
    Command(Launch),
    Url { url: url::Url, headers: HeaderMap },
}

pub struct Launch {
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
    pub folder: PathBuf,
}

/// Fills in `${NAME}` and `${NAME:-DEFAULT}`. The flag says whether all had a value.
fn expanded(text: &str, unset: &mut BTreeSet<String>) -> (String, bool) {
    let mut is_whole = true;
    let text = secrets::VARIABLE
        .iter()
        .fold(text.to_owned(), |text, pattern| {
            let value = |found: &regex::Captures<'_>| {
                variable(&found[1])
                    .or_else(|| found.get(2).map(|it| it.as_str().to_owned()))
                    .unwrap_or_else(|| {
                        unset.insert(found[1].to_owned());
                        is_whole = false;
                        String::new()
                    })
            };
            pattern.replace_all(&text, value).into_owned()
        });
    (text, is_whole)
}

impl Connection {
    /// An entry of a file in `folder`. A setting whose variable is not set is left out, since listing seldom needs it.
    pub fn declared(entry: &Declaration, folder: &Path) -> Result<Self> {
        let mut unset = BTreeSet::new();
        let [env, headers] = [&entry.env, &entry.headers].map(|table| {
            let filled = table
                .iter()
                .map(|(name, value)| (name.clone(), expanded(value, &mut unset)));
            filled
                .filter(|(_, (_, is_whole))| *is_whole)
                .map(|(name, (value, _))| (name, value))
                .collect()
        });
        let mut text = |text: &String| expanded(text, &mut unset).0;
        let (command, url, cwd) = (
            entry.command.iter().map(&mut text).collect(),
            entry.url.as_ref().map(&mut text),
            entry.cwd.as_ref().map(text),
        );
        Ok(Self {
            unset,
            ..Self::literal(
                &Declaration {
                    command,
                    url,
                    cwd,
                    env,
                    headers,
                    ..entry.clone()
                },
                folder,
            )?
        })
    }

    /// These errors name no value, since any of them may be a secret.
    pub fn literal(entry: &Declaration, folder: &Path) -> Result<Self> {
        let token = variable(entry.token_env.as_deref().unwrap_or(DEFAULT_TOKEN_VARIABLE));
        let secrets = secrets::all(entry)
            .into_iter()
            .chain(token.clone())
            .collect();
        let Some(url) = &entry.url else {
            if entry.command.is_empty() {
                return Err(Error::Usage(format!(
                    "the server of {} has no command or url. Add one to its entry.",
                    entry.snapshot
                )));
            }
            let (env, folder) = (
                entry.env.clone().into_iter().collect(),
                folder.join(entry.cwd.as_deref().unwrap_or_default()),
            );
            return Ok(Self {
                target: Target::Command(Launch {
                    words: entry.command.clone(),
                    env,
                    folder,
                }),
                secrets,
                unset: BTreeSet::new(),
            });
        };
        let url = url::Url::parse(url)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| {
            Error::Usage("the url must be an address that starts with http:// or https://.".into())
        })?;
        let mut headers = HeaderMap::new();
        for (name, value) in &entry.headers {
            let parsed = name
                .parse::<HeaderName>()
                .ok()
                .zip(value.parse::<HeaderValue>().ok());
            let (name, value) = parsed.ok_or_else(|| {
                Error::Usage("a header is not of the form \"Name: value\".".into())
            })?;
            headers.append(name, value);
        }
        match (token, &entry.token_env) {
            (Some(token), _) => {
                let invalid =
                    |_| Error::Usage("the token has characters that a header cannot hold.".into());
                headers
                    .entry(header::AUTHORIZATION)
                    .or_insert(format!("Bearer {token}").parse().map_err(invalid)?);
            }
            (None, Some(_)) => {
                return Err(Error::Usage(
                    "the variable that --token-env names is not set.".into(),
                ));
            }
            (None, None) => {}
        }
        Ok(Self {
            target: Target::Url { url, headers },
            secrets,
            unset: BTreeSet::new(),
        })
    }
}
