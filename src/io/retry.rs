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
        let is_quota_spent = header(headers, "x-ratelimit-remaining") == Some("0");
        // GitHub marks a secondary limit by nothing but its message.
        let hints_at_limit =
            is_quota_spent || headers.contains_key("retry-after") || message.contains("rate limit");
        let is_rate_limit = status == StatusCode::TOO_MANY_REQUESTS
            || (status == StatusCode::FORBIDDEN && hints_at_limit);
        let is_transient = match header(headers, "x-should-retry") {
            Some(advice) => advice == "true",
            None => {
                is_rate_limit
                    || status.is_server_error()
                    || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT)
            }
        };
        let mut asked_wait = retry_after(headers);
        if asked_wait.is_none() && is_rate_limit && is_quota_spent {
            asked_wait = until_quota_resets(headers);
        }
        Self {
            status: Some(status),
            is_rate_limit,
            is_transient,
            asked_wait,
            ..Self::fatal(message)
        }
    }
}

/// The wait that a server asks for, in milliseconds, in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let as_seconds =
        |name: &str| Duration::try_from_secs_f64(header(headers, name)?.parse().ok()?).ok();
    if let Some(milliseconds) = as_seconds("retry-after-ms") {
        return Some(milliseconds / 1_000);
    }
    if let Some(seconds) = as_seconds("retry-after") {
        return Some(seconds);
    }
    let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

fn until_quota_resets(headers: &HeaderMap) -> Option<Duration> {
    let reset: u64 = header(headers, "x-ratelimit-reset")?.parse().ok()?;
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
    Some(Duration::from_secs(
        reset.saturating_sub(now).saturating_add(1),
    ))
}

/// Half a second, doubled for each earlier retry up to about half a minute.
fn back_off(retries: u32) -> Duration {
    // The jitter keeps requests that failed together from returning together.
    let jitter = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |now| now.subsec_micros() % 250);
    Duration::from_millis((500 << retries.min(6)) + u64::from(jitter))
}

impl Retry {
    /// How long to wait after so many earlier retries. `None` if another try would not help.
    pub fn wait(self, refusal: &Refusal, retries: u32) -> Option<Duration> {
        let wait = match (refusal.asked_wait, self.rate_limit_wait) {
            (Some(asked), _) => asked,
            (None, Some(usual)) if refusal.is_rate_limit => usual,
            _ => back_off(retries),
        };
        let may_help = refusal.is_transient && retries < self.retries && wait <= self.longest_wait;
        may_help.then_some(wait)
    }

    pub fn asks_too_long_a_wait(self, refusal: &Refusal) -> bool {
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
            let refusal = match attempt().await {
                Ok(answer) => return Ok(answer),
                Err(refusal) => refusal,
            };
            // When even a retry times out, the service is down, and each further try would only
            // cost another timeout.
            let is_outage = refusal.timed_out && retries > 0;
            match self.wait(&refusal, retries) {
                Some(wait) if !is_outage => tokio::time::sleep(wait).await,
                _ => return Err(refusal),
            }
            retries += 1;
        }
    }
}
