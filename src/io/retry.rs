//! When an HTTP request is tried again, and after how long. GitHub, the model providers and capture share it.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, StatusCode};

use super::net::{self, header};

#[derive(Clone, Copy)]
pub struct Retry {
    pub retries: u32,
    /// A longer wait costs more than the answer is worth.
    pub longest_wait: Duration,
    /// For a rate limit that does not say when it ends. `None` backs off as for any other failure.
    pub rate_limit_wait: Option<Duration>,
}

/// A request that did not succeed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// `None` if there was no answer.
    pub status: Option<StatusCode>,
    pub message: String,
    pub is_rate_limit: bool,
    pub timed_out: bool,
    is_transient: bool,
    asked_wait: Option<Duration>,
}

impl Refusal {
    pub fn unanswered(error: reqwest::Error) -> Self {
        Self {
            timed_out: error.is_timeout(),
            is_transient: true,
            ..Self::fatal(net::describe(error))
        }
    }

    pub fn fatal(message: String) -> Self {
        Self {
            status: None,
            message,
            is_rate_limit: false,
            timed_out: false,
            is_transient: false,
            asked_wait: None,
        }
    }

    /// `message` is the server's own.
    pub fn answered(status: StatusCode, headers: &HeaderMap, message: String) -> Self {
        let is_spent = header(headers, "x-ratelimit-remaining") == Some("0");
        // GitHub marks a secondary limit by nothing but its message.
        let is_hinted =
            is_spent || headers.contains_key("retry-after") || message.contains("rate limit");
        let is_rate_limit = status == StatusCode::TOO_MANY_REQUESTS
            || (status == StatusCode::FORBIDDEN && is_hinted);
        let by_status =
            is_rate_limit || status.is_server_error() || [408, 409].contains(&status.as_u16());
        let until_reset = || {
            let reset: u64 = header(headers, "x-ratelimit-reset")
                .filter(|_| is_spent && is_rate_limit)?
                .parse()
                .ok()?;
            Some(Duration::from_secs(
                reset
                    .saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs())
                    .saturating_add(1),
            ))
        };
        Self {
            status: Some(status),
            is_rate_limit,
            is_transient: header(headers, "x-should-retry")
                .map_or(by_status, |advice| advice == "true"),
            asked_wait: retry_after(headers).or_else(until_reset),
            ..Self::fatal(message)
        }
    }
}

/// The wait that a server asks for, in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds =
        |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
    header(headers, "retry-after-ms")
        .and_then(|text| seconds(text, 0.001))
        .or_else(|| {
            let text = header(headers, "retry-after")?;
            seconds(text, 1.0).or_else(|| {
                Some(
                    httpdate::parse_http_date(text)
                        .ok()?
                        .duration_since(SystemTime::now())
                        .unwrap_or_default(),
                )
            })
        })
}

impl Retry {
    /// How long to wait after so many earlier retries. `None` if another try would not help.
    pub fn wait(self, refusal: &Refusal, retries: u32) -> Option<Duration> {
        // So that requests that failed together do not return together.
        let jitter = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |now| now.subsec_micros() % 250);
        let back_off = Duration::from_millis((500 << retries.min(6)) + u64::from(jitter));
        let wait = refusal
            .asked_wait
            .or(self.rate_limit_wait.filter(|_| refusal.is_rate_limit))
            .unwrap_or(back_off);
        (refusal.is_transient && retries < self.retries && wait <= self.longest_wait)
            .then_some(wait)
    }

    pub fn is_too_long(self, refusal: &Refusal) -> bool {
        refusal
            .asked_wait
            .is_some_and(|wait| wait > self.longest_wait)
    }

    /// For requests that are safe to repeat.
    pub async fn run<T, F: Future<Output = Result<T, Refusal>>>(
        self,
        attempt: impl Fn() -> F,
    ) -> Result<T, Refusal> {
        let mut retries = 0;
        loop {
            match attempt().await {
                // A second silence is an outage.
                Err(refusal) if !(refusal.timed_out && retries > 0) => {
                    tokio::time::sleep(self.wait(&refusal, retries).ok_or(refusal)?).await;
                }
                outcome => return outcome,
            }
            retries += 1;
        }
    }
}
