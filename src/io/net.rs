//! What every network client here shares: the runtime, TLS and bounded reads.

use std::time::Duration;

use http::HeaderMap;
use url::{Host, Url};

use crate::base::error::{Error, Result, with_causes};

/// Hiding anything shorter would garble ordinary words.
const MIN_SECRET_BYTES: usize = 4;

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    let built = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    built.map_err(|error| Error::Unavailable(format!("cannot start the network runtime: {error}")))
}

/// A client that honours proxy variables and the system's CA certificates.
pub fn client(
    configure: impl Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder,
) -> Result<reqwest::Client> {
    // Installing the provider fails only if an earlier client has done so.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = || {
        let agent = concat!("mcp-evolution/", env!("CARGO_PKG_VERSION"));
        configure(
            reqwest::Client::builder()
                .user_agent(agent)
                .connect_timeout(Duration::from_secs(10)),
        )
    };
    // A machine without CA certificates can still speak plain HTTP.
    let built = builder()
        .build()
        .or_else(|_| builder().tls_certs_only([]).build());
    built
        .map_err(|error| Error::Unavailable(format!("cannot set up HTTP: {}", with_causes(&error))))
}

/// What went wrong, without the address, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    if error.is_timeout() {
        "the request timed out".into()
    } else {
        with_causes(&error.without_url())
    }
}

/// `None` past the limit.
pub async fn body(
    mut response: reqwest::Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(bytes))
}

pub fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// Hides the secrets in a text, since a server may repeat what it was sent.
pub fn redact(text: &str, secrets: &[impl AsRef<str>]) -> String {
    let mut text = text.to_owned();
    for secret in secrets {
        if secret.as_ref().len() >= MIN_SECRET_BYTES {
            text = text.replace(secret.as_ref(), "***");
        }
    }
    text
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
