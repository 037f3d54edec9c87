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
pub enum Wire {
    Anthropic,
    Chat,
    Responses,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum OpenaiApi {
    /// The Responses API
    Responses,
    /// Chat Completions
    #[value(alias = "chat-completions")]
    Chat,
}

pub struct Provider {
    pub name: &'static str,
    wire: Wire,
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
        wire: Wire::Chat,
        key_variable: "OPENAI_API_KEY",
        url_variable: "OPENAI_BASE_URL",
        url: "https://api.openai.com/v1",
    },
    Provider {
        name: "qwen",
        wire: Wire::Chat,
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
    pub wire: Wire,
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
    fn of(&self, provider: &Provider) -> Option<String> {
        let own = self
            .urls
            .iter()
            .find_map(|it| it.strip_prefix(provider.name)?.strip_prefix('='));
        let shared = || {
            self.urls.iter().map(String::as_str).find(|it| {
                !PROVIDERS
                    .iter()
                    .any(|other| it.starts_with(&format!("{}=", other.name)))
            })
        };
        own.or_else(shared)
            .map(str::to_owned)
            .or_else(|| variable(provider.url_variable))
    }
}

impl Model {
    /// Reads `PROVIDER:NAME`, or `mock`.
    pub fn named(text: &str, endpoints: &Endpoints<'_>) -> Result<Self> {
        if text == "mock" {
            return Ok(Self::Mock);
        }
        let shape = || {
            Error::Usage(format!(
                "{} is not a model. Write PROVIDER:NAME, such as {EXAMPLE_MODEL}.",
                quoted(text)
            ))
        };
        let (provider, name) = text
            .split_once(':')
            .filter(|(_, name)| !name.is_empty())
            .ok_or_else(shape)?;
        let provider = PROVIDERS.iter().find(|known| known.name == provider).ok_or_else(|| {
            let choices = suggestion(provider, PROVIDERS.iter().map(|it| it.name));
            Error::Usage(format!(
                "{} is not a provider. {choices} For a compatible server, use openai with --base-url.",
                quoted(provider)
            ))
        })?;
        let own = endpoints.of(provider);
        let invalid = || {
            Error::Usage(format!(
                "the base URL for {} is not an http or https address.",
                provider.name
            ))
        };
        let mut url = Url::parse(own.as_deref().unwrap_or(provider.url))
            .ok()
            .filter(|url| url.scheme().starts_with("http"))
            .ok_or_else(invalid)?;
        let path = url.path().trim_end_matches('/');
        let is_openai = url
            .host_str()
            .is_some_and(|host| host == OPENAI_HOST || host.ends_with(&format!(".{OPENAI_HOST}")));
        let wire = match endpoints.openai_api.filter(|_| provider.name == "openai") {
            Some(OpenaiApi::Responses) => Wire::Responses,
            None if is_openai && provider.wire == Wire::Chat => Wire::Responses,
            _ => provider.wire,
        };
        let versioned = if path.is_empty() { "/v1" } else { path };
        url.set_path(&match wire {
            Wire::Anthropic => format!("{}/v1/messages", path.trim_end_matches("/v1")),
            Wire::Chat => format!("{versioned}/chat/completions"),
            Wire::Responses => format!("{versioned}/responses"),
        });
        Ok(Self::Remote(Remote {
            provider,
            name: name.to_owned(),
            wire,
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

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mock => out.write_str("mock (lexical chooser, not a model)"),
            Self::Remote(remote) => write!(out, "{}:{}", remote.provider.name, remote.name),
        }
    }
}
