//! What every network client here shares: the runtime, TLS, bounded reads, and `Retry-After`.

use std::time::{Duration, SystemTime};

use futures::StreamExt;
use http::HeaderMap;

use crate::base::error::{Error, Result, with_causes};

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    let built = tokio::runtime::Builder::new_current_thread().enable_all().build();
    built.map_err(|error| Error::Unavailable(format!("cannot start the network runtime: {error}")))
}

/// A client that honours proxy variables and the system's CA certificates.
pub fn client(configure: impl Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder) -> Result<reqwest::Client> {
    // The error says only that an earlier client installed it.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = || {
        let agent = concat!("mcp-evolution/", env!("CARGO_PKG_VERSION"));
        configure(reqwest::Client::builder().user_agent(agent).connect_timeout(Duration::from_secs(10)))
    };
    // A machine without CA certificates can still speak plain HTTP.
    let built = builder().build().or_else(|_| builder().tls_certs_only([]).build());
    built.map_err(|error| Error::Unavailable(format!("cannot set up HTTP: {}", with_causes(&error))))
}

/// What went wrong, without the address, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    if error.is_timeout() { "the request timed out".into() } else { with_causes(&error.without_url()) }
}

pub async fn body(response: reqwest::Response, limit: usize) -> Result<Vec<u8>, String> {
    let (mut chunks, mut bytes) = (response.bytes_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk.map_err(describe)?);
        if bytes.len() > limit {
            return Err(format!("the answer is larger than the limit of {} MiB", limit >> 20));
        }
    }
    Ok(bytes)
}

pub fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// The wait that a server asks for, in seconds or as a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
    header(headers, "retry-after-ms").and_then(|text| seconds(text, 0.001)).or_else(|| {
        let text = header(headers, "retry-after")?;
        seconds(text, 1.0).or_else(|| {
            Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        })
    })
}

/// A server may echo what it was sent.
pub fn redact(text: &str, secrets: &[impl AsRef<str>]) -> String {
    let secrets = secrets.iter().map(AsRef::as_ref).filter(|secret| secret.len() >= 4);
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
}
