//! Which model to ask, where, and with which key.

use std::fmt;

use url::Url;

use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};

#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    Anthropic,
    Openai,
}

pub struct Provider {
    pub name: &'static str,
    pub wire: Wire,
    key_variable: &'static str,
    url_variable: &'static str,
    url: &'static str,
}

static PROVIDERS: [Provider; 3] = [
    Provider {
        name: "anthropic",
        wire: Wire::Anthropic,
        key_variable: "ANTHROPIC_API_KEY",
        url_variable: "ANTHROPIC_BASE_URL",
        url: "https://api.anthropic.com",
    },
    Provider {
        name: "openai",
        wire: Wire::Openai,
        key_variable: "OPENAI_API_KEY",
        url_variable: "OPENAI_BASE_URL",
        url: "https://api.openai.com/v1",
    },
    Provider {
        name: "qwen",
        wire: Wire::Openai,
        key_variable: "DASHSCOPE_API_KEY",
        url_variable: "DASHSCOPE_BASE_URL",
        url: "https://dashscope.aliyuncs.com/compatible-mode/v1",
    },
];

pub enum Model {
    /// Chooses by shared words. It is no language model, and every report says so.
    Mock,
    Remote(Remote),
}

pub struct Remote {
    pub provider: &'static Provider,
    pub name: String,
    pub url: Url,
    pub key: Option<String>,
    has_own_url: bool,
}

/// The values of `--base-url`: `URL` for every provider, or `PROVIDER=URL` for one.
pub struct Endpoints<'e>(pub &'e [String]);

impl Endpoints<'_> {
    fn of(&self, provider: &Provider) -> Option<String> {
        let own = self.0.iter().find_map(|it| it.strip_prefix(provider.name)?.strip_prefix('='));
        let shared = || {
            self.0
                .iter()
                .map(String::as_str)
                .find(|it| !PROVIDERS.iter().any(|other| it.starts_with(&format!("{}=", other.name))))
        };
        own.or_else(shared).map(str::to_owned).or_else(|| variable(provider.url_variable))
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Model {
    /// Reads `PROVIDER:NAME`, or `mock`.
    pub fn named(text: &str, endpoints: &Endpoints<'_>) -> Result<Self> {
        if text == "mock" {
            return Ok(Self::Mock);
        }
        let shape =
            || Error::Usage(format!("{} is not a model. Write PROVIDER:NAME, such as openai:gpt-4.1.", quoted(text)));
        let (provider, name) = text.split_once(':').filter(|(_, name)| !name.is_empty()).ok_or_else(shape)?;
        let provider = PROVIDERS.iter().find(|known| known.name == provider).ok_or_else(|| {
            let choices = suggestion(provider, PROVIDERS.iter().map(|it| it.name));
            Error::Usage(format!(
                "{} is not a provider. {choices} For a compatible server, use openai with --base-url.",
                quoted(provider)
            ))
        })?;
        let own = endpoints.of(provider);
        let invalid = || Error::Usage(format!("the base URL for {} is not an http or https address.", provider.name));
        let mut url = Url::parse(own.as_deref().unwrap_or(provider.url))
            .ok()
            .filter(|url| url.scheme().starts_with("http"))
            .ok_or_else(invalid)?;
        let path = url.path().trim_end_matches('/');
        url.set_path(&match provider.wire {
            Wire::Anthropic => format!("{}/v1/messages", path.trim_end_matches("/v1")),
            Wire::Openai => format!("{}/chat/completions", if path.is_empty() { "/v1" } else { path }),
        });
        Ok(Self::Remote(Remote {
            provider,
            name: name.to_owned(),
            url,
            key: variable(provider.key_variable),
            has_own_url: own.is_some(),
        }))
    }

    /// The variable that would hold its key, if that is not set.
    pub fn missing_key(&self) -> Option<&'static str> {
        match self {
            Self::Remote(remote) if remote.key.is_none() => Some(remote.provider.key_variable),
            _ => None,
        }
    }

    /// A server of one's own may need no key. A provider does.
    pub fn ready(self) -> Result<Self> {
        match (&self, self.missing_key()) {
            (Self::Remote(remote), Some(variable)) if !remote.has_own_url => {
                Err(Error::Usage(format!("{self} needs a key. Set {variable}, or try --mock, which needs none.")))
            }
            _ => Ok(self),
        }
    }

    pub fn is_mock(&self) -> bool {
        matches!(self, Self::Mock)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mock => out.write_str("mock (lexical chooser, not a model)"),
            Self::Remote(remote) => write!(out, "{}:{}", remote.provider.name, remote.name),
        }
    }
}
