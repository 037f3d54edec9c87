//! How to reach a server, from flags or from a `[[server]]` entry.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue, header};
use url::Url;

use crate::base::error::{Error, Result};
use crate::io::variables::{self, PLACEHOLDER, Values};
use crate::live::process::{Inheritance, Launch};
use crate::live::secrets::{PublicText, Secrets, environment};
use crate::model::config::Declaration;
use crate::model::server::Server;
use crate::package::ListedStart;

const OTHER_VALUE: &str = "other-value";

#[derive(Clone)]
pub struct Connection {
    pub(super) target: Address,
    /// With its variables filled in. Empty if the entry has none.
    pub package_command: Vec<String>,
    pub secrets: Secrets,
    /// The variables that the entry names and that are not set.
    pub unset: BTreeSet<String>,
}

#[derive(Clone)]
pub enum Address {
    Stdio(Launch),
    Http {
        endpoint: Endpoint,
        /// What to start, if the server is not running by itself.
        launch: Option<Launch>,
    },
}

#[derive(Clone)]
pub struct Endpoint {
    pub url: Url,
    pub headers: HeaderMap,
}

impl Endpoint {
    /// `host:port`.
    pub fn socket_address(&self) -> String {
        let port = self.url.port_or_known_default().unwrap_or_default();
        format!("{}:{port}", self.url.host_str().unwrap_or_default())
    }
}

impl Connection {
    /// An entry of a file in `folder`. A setting whose variable is not set is left out, since
    /// listing seldom needs it.
    pub fn declared(entry: &Declaration, folder: &Path, values: &Values) -> Result<Self> {
        let (filled, unset) = filled_in(entry, values);
        Ok(Self {
            unset,
            ..Self::new(entry, filled, folder, values)?
        })
    }

    /// From flags, in which the shell has filled the variables in. Of `entry`, it keeps the role and
    /// the variables, and the keys only if the address is the same.
    pub fn typed(typed: &Declaration, entry: &Declaration, values: &Values) -> Result<Self> {
        let mut kept = Declaration {
            command: Vec::new(),
            cwd: None,
            ..entry.clone()
        };
        let address = entry
            .url
            .as_ref()
            .map(|url| variables::expand(url, values).text);
        if address != typed.url {
            kept.headers.clear();
            kept.token_env = None;
        }
        kept.url = None;
        let (mut filled, unset) = filled_in(&kept, values);
        filled.command.clone_from(&typed.command);
        filled.url.clone_from(&typed.url);
        filled.headers.extend(typed.headers.clone());
        filled.token_env = typed.token_env.clone().or(kept.token_env.clone());
        Ok(Self {
            unset,
            ..Self::new(&kept, filled, Path::new(""), values)?
        })
    }

    /// What it starts, if anything.
    pub fn launch(&self) -> Option<&Launch> {
        match &self.target {
            Address::Stdio(launch) => Some(launch),
            Address::Http { launch, .. } => launch.as_ref(),
        }
    }

    pub fn url(&self) -> Option<&Url> {
        match &self.target {
            Address::Stdio(_) => None,
            Address::Http { endpoint, .. } => Some(&endpoint.url),
        }
    }

    /// The address that it takes, if it is started here and listens there.
    pub fn own_address(&self) -> Option<String> {
        match &self.target {
            Address::Http {
                endpoint,
                launch: Some(_),
            } => Some(endpoint.socket_address()),
            _ => None,
        }
    }

    /// The same server, started another way.
    pub fn started_by(&self, other: Launch) -> Self {
        let mut connection = self.clone();
        match &mut connection.target {
            Address::Stdio(launch) => *launch = other,
            Address::Http { launch, .. } => *launch = Some(other),
        }
        connection
    }

    /// The same server with placeholders for its secrets, and only the ordinary variables of ours.
    pub fn without_keys(&self) -> Self {
        let mut connection = self.clone();
        let launch = match &mut connection.target {
            Address::Stdio(launch) => Some(launch),
            Address::Http { endpoint, launch } => {
                for value in endpoint.headers.values_mut() {
                    let text = self
                        .secrets
                        .with_placeholders(value.to_str().unwrap_or_default());
                    *value = text
                        .parse()
                        .unwrap_or(HeaderValue::from_static(PLACEHOLDER));
                }
                launch.as_mut()
            }
        };
        if let Some(launch) = launch {
            launch.inheritance = Inheritance::Ordinary;
            let values = launch
                .env
                .iter_mut()
                .filter(|(name, _)| *name != "PATH")
                .map(|(_, value)| value);
            for text in launch.words.iter_mut().skip(1).chain(values) {
                *text = self.secrets.with_placeholders(text);
            }
        }
        connection
    }

    /// The same server, as a listing starts it. A variable that it does not name is not there.
    pub fn as_listed(&self, launch: Launch, start: &ListedStart) -> Result<Self> {
        let mut connection = self.clone();
        connection.target = match &start.url {
            None => Address::Stdio(launch),
            Some(url) => {
                let mut headers = headers(&Declaration {
                    headers: start.headers.clone(),
                    ..Declaration::default()
                })?;
                if let Address::Http { endpoint, .. } = &self.target {
                    headers.extend(endpoint.headers.clone());
                }
                Address::Http {
                    endpoint: Endpoint {
                        url: address(url)?,
                        headers,
                    },
                    launch: Some(launch),
                }
            }
        };
        Ok(connection)
    }

    /// The same server, of which nothing is hidden that its snapshot already says.
    pub fn beside(&self, saved: Option<&Server>) -> Self {
        let mut connection = self.clone();
        if let Some(saved) = saved {
            connection
                .secrets
                .disclose(Arc::new(PublicText::of_snapshot(saved)));
        }
        connection
    }

    /// The same server, started with something else wherever it got one of these values. `None` if
    /// that changes nothing about its start.
    pub fn without_values(&self, values: &BTreeSet<String>) -> Option<Self> {
        let mut launch = self.launch()?.clone();
        if launch.inheritance == Inheritance::All {
            for (name, inherited) in environment() {
                if values.contains(&inherited) {
                    launch.env.entry(name).or_insert(inherited);
                }
            }
        }
        let mut is_changed = false;
        for text in launch
            .words
            .iter_mut()
            .skip(1)
            .chain(launch.env.values_mut())
        {
            for value in values.iter().filter(|value| !value.contains(PLACEHOLDER)) {
                // Many servers parse an address before they list.
                let other = match value.split_once("://") {
                    Some((scheme, _)) => format!("{scheme}://{OTHER_VALUE}.invalid"),
                    None => OTHER_VALUE.to_owned(),
                };
                is_changed |= text.contains(value);
                *text = text.replace(value, &other);
            }
        }
        is_changed.then(|| self.started_by(launch))
    }

    /// These errors name no value, since any of them may be a secret.
    fn new(
        written: &Declaration,
        filled: Declaration,
        folder: &Path,
        values: &Values,
    ) -> Result<Self> {
        let secrets = Secrets::of(written, &filled, values);
        let inheritance = if filled.vendor {
            Inheritance::Ordinary
        } else {
            Inheritance::All
        };
        let launch = (!filled.command.is_empty()).then(|| Launch {
            folder: folder.join(filled.cwd.clone().unwrap_or_default()),
            words: filled.command.clone(),
            env: filled.env.clone(),
            inheritance,
            clean_up: Vec::new(),
        });
        let target = match (&filled.url, launch) {
            (Some(url), launch) => {
                let endpoint = Endpoint {
                    url: address(url)?,
                    headers: headers(&filled)?,
                };
                Address::Http { endpoint, launch }
            }
            (None, Some(launch)) => Address::Stdio(launch),
            (None, None) => {
                return Err(Error::Usage(format!(
                    "the server of {} has no command or url. Add one to its entry.",
                    filled.snapshot
                )));
            }
        };
        Ok(Self {
            target,
            package_command: filled.package_command,
            secrets,
            unset: BTreeSet::new(),
        })
    }
}

/// Also returns the variables that are not set.
fn filled_in(entry: &Declaration, values: &Values) -> (Declaration, BTreeSet<String>) {
    let mut filled = entry.clone();
    let mut unset = BTreeSet::new();
    let mut fill = |text: &mut String| {
        let expanded = variables::expand(text, values);
        *text = expanded.text;
        let is_whole = expanded.unset.is_empty();
        unset.extend(expanded.unset);
        is_whole
    };
    filled.env.retain(|_, text| fill(text));
    filled.headers.retain(|_, text| fill(text));
    let words = filled.command.iter_mut().chain(&mut filled.package_command);
    for text in words.chain(&mut filled.url).chain(&mut filled.cwd) {
        fill(text);
    }
    (filled, unset)
}

fn address(text: &str) -> Result<Url> {
    match Url::parse(text) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(url),
        _ => Err(Error::Usage(
            "the url must be an address that starts with http:// or https://.".into(),
        )),
    }
}

fn headers(entry: &Declaration) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, value) in &entry.headers {
        let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.parse::<HeaderValue>())
        else {
            return Err(Error::Usage(
                "a header is not of the form \"Name: value\".".into(),
            ));
        };
        headers.append(name, value);
    }
    if let Some(name) = &entry.token_env {
        let Some(token) = variables::value(name, &Values::new()) else {
            return Err(Error::Usage(
                "the variable that token-env names is not set.".into(),
            ));
        };
        let Ok(value) = format!("Bearer {token}").parse() else {
            return Err(Error::Usage(
                "the token has characters that a header cannot hold.".into(),
            ));
        };
        headers.entry(header::AUTHORIZATION).or_insert(value);
    }
    Ok(headers)
}
