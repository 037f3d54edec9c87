//! Which model to ask, where, and with which key.

use std::fmt;

use url::Url;

use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::io::console::variable;

/// For help and error messages.
pub const EXAMPLE_MODEL: &str = "openai:gpt-6-sol";
const OPENAI_HOST: &str = "api.openai.com";

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Anthropic,
    Chat,
    Responses,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum OpenaiApi {
    /// The Responses API
    Responses,
    /// Chat Completions
    Chat,
}

pub struct Provider {
    pub name: &'static str,
    wire: Protocol,
    key_variable: &'static str,
    url_variable: &'static str,
    url: &'static str,
}

static PROVIDERS: [Provider; 3] = [
    Provider {
        name: "anthropic",
        wire: Protocol::Anthropic,
        key_variable: "ANTHROPIC_API_KEY",
        url_variable: "ANTHROPIC_BASE_URL",
        url: "https://api.anthropic.com",
    },
    Provider {
        name: "openai",
        wire: Protocol::Chat,
        key_variable: "OPENAI_API_KEY",
        url_variable: "OPENAI_BASE_URL",
        url: "https://api.openai.com/v1",
    },
    Provider {
        name: "qwen",
        wire: Protocol::Chat,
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
    pub wire: Protocol,
    pub url: Url,
    pub key: Option<String>,
    has_own_url: bool,
}

pub struct Endpoints<'e> {
    /// `URL` for every provider, or `PROVIDER=URL` for one.
    pub urls: &'e [String],
    /// For `openai:` models. `None` means Responses at OpenAI's own address, and Chat Completions elsewhere.
    pub openai_api: Option<OpenaiApi>,
}

impl Endpoints<'_> {
    fn url_for(&self, provider: &Provider) -> Option<String> {
        let mut shared = None;
        for text in self.urls {
            match text.split_once('=') {
                Some((name, url)) if name == provider.name => return Some(url.to_owned()),
                Some((name, _)) if PROVIDERS.iter().any(|other| other.name == name) => {}
                _ => shared = shared.or(Some(text)),
            }
        }
        shared.cloned().or_else(|| variable(provider.url_variable))
    }

    fn wire_for(&self, provider: &Provider, url: &Url) -> Protocol {
        let host = url.host_str().unwrap_or_default();
        let is_at_openai = host == OPENAI_HOST || host.ends_with(&format!(".{OPENAI_HOST}"));
        let chosen = if provider.name == "openai" {
            self.openai_api
        } else {
            None
        };
        match chosen {
            Some(OpenaiApi::Responses) => Protocol::Responses,
            None if is_at_openai && provider.wire == Protocol::Chat => Protocol::Responses,
            Some(OpenaiApi::Chat) | None => provider.wire,
        }
    }
}

impl Model {
    /// Reads `PROVIDER:NAME`, or `mock`.
    pub fn named(text: &str, endpoints: &Endpoints<'_>) -> Result<Self> {
        if text == "mock" {
            return Ok(Self::Mock);
        }
        let (provider, name) = match text.split_once(':') {
            Some((provider, name)) if !name.is_empty() => (provider_named(provider)?, name),
            _ => {
                return Err(Error::Usage(format!(
                    "{} is not a model. Write PROVIDER:NAME, such as {EXAMPLE_MODEL}.",
                    quoted(text)
                )));
            }
        };
        let own_url = endpoints.url_for(provider);
        let mut url = match Url::parse(own_url.as_deref().unwrap_or(provider.url)) {
            Ok(url) if url.scheme().starts_with("http") => url,
            _ => {
                return Err(Error::Usage(format!(
                    "the base URL for {} is not an http or https address.",
                    provider.name
                )));
            }
        };
        let wire = endpoints.wire_for(provider, &url);
        url.set_path(&endpoint_path(url.path().trim_end_matches('/'), wire));
        Ok(Self::Remote(Remote {
            provider,
            name: name.to_owned(),
            wire,
            url,
            key: variable(provider.key_variable),
            has_own_url: own_url.is_some(),
        }))
    }

    /// The variable that would hold its key, if that is not set.
    pub fn missing_key(&self) -> Option<&'static str> {
        match self {
            Self::Remote(remote) if remote.key.is_none() => Some(remote.provider.key_variable),
            _ => None,
        }
    }

    /// Fails without a key, unless the server is one's own, which may need none.
    pub fn require_key(self) -> Result<Self> {
        match (&self, self.missing_key()) {
            (Self::Remote(remote), Some(variable)) if !remote.has_own_url => Err(Error::Usage(
                format!("{self} needs a key. Set {variable}, or try --mock, which needs none."),
            )),
            _ => Ok(self),
        }
    }

    pub fn is_mock(&self) -> bool {
        matches!(self, Self::Mock)
    }
}

fn provider_named(name: &str) -> Result<&'static Provider> {
    PROVIDERS
        .iter()
        .find(|known| known.name == name)
        .ok_or_else(|| {
            let hint = suggestion(name, PROVIDERS.iter().map(|known| known.name));
            Error::Usage(format!(
                "{} is not a provider. {hint} For a compatible server, use openai with --base-url.",
                quoted(name)
            ))
        })
}

/// People write a base URL with `/v1` or without.
fn endpoint_path(base: &str, wire: Protocol) -> String {
    let versioned = if base.is_empty() { "/v1" } else { base };
    match wire {
        Protocol::Anthropic => format!("{}/v1/messages", base.trim_end_matches("/v1")),
        Protocol::Chat => format!("{versioned}/chat/completions"),
        Protocol::Responses => format!("{versioned}/responses"),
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
