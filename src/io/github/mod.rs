//! GitHub's REST API: git objects that a shallow clone lacks, and the one comment.

mod comment;
mod objects;

use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use octocrab::{AuthState, OctoBody, Octocrab, OctocrabBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::comment::Posting;
use crate::base::error::{Error, Result, with_causes};
use crate::base::text::clip;
use crate::io::net;

const ATTEMPTS: u32 = 3;
const SILENCE: Duration = Duration::from_secs(10);
const LONGEST_REQUEST: Duration = Duration::from_secs(120);
/// A longer wait for a rate limit costs more runner time than the answer is worth.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 100;
/// The largest snapshot, in base64 with line breaks.
const MAX_ANSWER_BYTES: usize = 96 << 20;

pub struct Api {
    client: Octocrab,
    runtime: tokio::runtime::Runtime,
    /// Such as `https://api.github.com` or `https://HOST/api/v3`.
    root: String,
    repository: String,
    token: String,
}

struct Answer {
    headers: HeaderMap,
    body: Vec<u8>,
}

struct Failure {
    status: Option<StatusCode>,
    message: String,
    /// How long to wait before trying again, if that may help.
    retry_in: Option<Duration>,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Unavailable(failure.message)
    }
}

impl Api {
    pub fn new(root: &str, repository: &str, token: &str) -> Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert(header::ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
        if !token.is_empty() {
            let invalid = |_| Error::Usage("github-token has characters that a header cannot hold.".into());
            let mut authorization = HeaderValue::from_str(&format!("Bearer {token}")).map_err(invalid)?;
            authorization.set_sensitive(true);
            headers.insert(header::AUTHORIZATION, authorization);
        }
        let http = net::client(|builder| {
            builder.default_headers(headers.clone()).read_timeout(SILENCE).timeout(LONGEST_REQUEST)
        })?;
        // octocrab's own transport ignores proxies, and repeats a failed POST at once.
        let transport = tower::service_fn(move |request: http::Request<OctoBody>| {
            let http = http.clone();
            async move {
                let (parts, body) = request.into_parts();
                let request = http::Request::from_parts(parts, body.collect().await?.to_bytes());
                let response = http::Response::from(http.execute(request.try_into()?).await.map_err(net::describe)?);
                Ok::<_, tower::BoxError>(response)
            }
        });
        let runtime = net::runtime()?;
        let entered = runtime.enter();
        let built = OctocrabBuilder::new_empty().with_service(transport).with_auth(AuthState::None).build();
        drop(entered);
        let client = built.map_err(|error| Error::Unavailable(error.to_string()))?;
        Ok(Self {
            client,
            runtime,
            root: root.trim_end_matches('/').into(),
            repository: repository.into(),
            token: token.into(),
        })
    }

    fn url(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.root, self.repository)
    }

    /// One attempt.
    fn send(&self, method: &Method, url: &str, body: Option<&Value>, attempt: u32) -> Result<Answer, Failure> {
        let back_off = Duration::from_millis(500 << attempt);
        let exchange = async {
            let request =
                http::Request::builder().method(method).uri(url).header(header::CONTENT_TYPE, "application/json");
            let request =
                request.body(body.map(Value::to_string).unwrap_or_default()).map_err(|error| error.to_string())?;
            let response = self.client.execute(request).await.map_err(|error| first_line(&with_causes(&error)))?;
            let (parts, body) = response.into_parts();
            let body =
                Limited::new(body, MAX_ANSWER_BYTES).collect().await.map_err(|error| first_line(&error.to_string()))?;
            Ok::<_, String>((parts, body.to_bytes().to_vec()))
        };
        let (parts, body) = self.runtime.block_on(exchange).map_err(|cause| Failure {
            status: None,
            // A second silence is an outage.
            retry_in: (attempt == 0 || !cause.contains("timed out")).then_some(back_off),
            message: format!("GitHub's API did not answer ({cause})"),
        })?;
        if parts.status.is_success() {
            return Ok(Answer { headers: parts.headers, body });
        }
        let said: Value = serde_json::from_slice(&body).unwrap_or_default();
        let said = net::redact(said["message"].as_str().unwrap_or_default(), &[&self.token]);
        let wait =
            rate_limit_wait(parts.status, &parts.headers, &said).or(parts.status.is_server_error().then_some(back_off));
        Err(Failure {
            status: Some(parts.status),
            message: format!(
                "GitHub's API answered {}{}{}",
                parts.status,
                if said.is_empty() { "" } else { ": " },
                clip(&said, 200)
            ),
            retry_in: wait.filter(|wait| *wait <= LONGEST_WAIT),
        })
    }

    /// For requests that are safe to repeat.
    fn request(&self, method: &Method, url: &str, body: Option<&Value>) -> Result<Answer, Failure> {
        let mut attempt = 0;
        loop {
            match self.send(method, url, body, attempt) {
                Err(Failure { retry_in: Some(wait), .. }) if attempt + 1 < ATTEMPTS => std::thread::sleep(wait),
                outcome => return outcome,
            }
            attempt += 1;
        }
    }

    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.request(&Method::GET, &self.url(path), None)?.json()
    }

    fn get_all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut url = self.url(&format!("{path}?per_page=100"));
        for page in 1..=MAX_PAGES {
            let answer = self.request(&Method::GET, &url, None)?;
            all.extend(answer.json::<Vec<T>>()?);
            let links = net::header(&answer.headers, "link").unwrap_or_default();
            let Some(next) = links.split(',').find(|link| link.contains("rel=\"next\"")) else { return Ok(all) };
            // The token goes only where it was meant to.
            let next = next.split(['<', '>']).nth(1).filter(|next| next.starts_with(&format!("{}/", self.root)));
            url = next.map_or_else(|| self.url(&format!("{path}?per_page=100&page={}", page + 1)), str::to_owned);
        }
        Err(Error::Unavailable(format!("GitHub's API has more than {MAX_PAGES} pages of {path}")))
    }
}

impl Answer {
    fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body)
            .map_err(|error| Error::Unavailable(format!("GitHub's API sent an unexpected answer ({error})")))
    }
}

/// octocrab appends a backtrace to its messages.
fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().trim_start_matches("Service Error: ").to_owned()
}

fn rate_limit_wait(status: StatusCode, headers: &HeaderMap, message: &str) -> Option<Duration> {
    if status != StatusCode::FORBIDDEN && status != StatusCode::TOO_MANY_REQUESTS {
        return None;
    }
    let until_reset = || {
        let reset = net::header(headers, "x-ratelimit-reset")
            .filter(|_| net::header(headers, "x-ratelimit-remaining") == Some("0"))?;
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
        Some(Duration::from_secs(reset.parse::<u64>().ok()?.saturating_sub(now).saturating_add(1)))
    };
    let is_limit = status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit");
    net::retry_after(headers).or_else(until_reset).or(is_limit.then_some(LONGEST_WAIT))
}
