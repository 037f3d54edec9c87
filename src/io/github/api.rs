//! octocrab, on a transport that honours proxies and limits, under the shared retry policy.
//!
//! Answers are read into types with only the fields that are used. octocrab's own models demand a few dozen that
//! GitHub may leave null, such as the author of a comment whose account is gone.

use std::time::Duration;

use http::{HeaderMap, HeaderValue, header};
use http_body_util::BodyExt;
use octocrab::{AuthState, OctoBody, Octocrab, OctocrabBuilder, Page};
use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result, with_causes};
use crate::base::text::clip;
use crate::io::net;
use crate::io::retry::{Refusal, Retry};

const MINUTE: Duration = Duration::from_secs(60);
pub const RETRY: Retry = Retry {
    retries: 2,
    longest_wait: MINUTE,
    rate_limit_wait: Some(MINUTE),
};
/// How long a request may go without a byte.
const SILENCE: Duration = Duration::from_secs(10);
const MAX_PAGES: usize = 100;
const MAX_MESSAGE_CHARS: usize = 200;
/// The largest snapshot, in base64 with line breaks.
const MAX_ANSWER_BYTES: usize = 96 << 20;

pub struct Api {
    pub(super) client: Octocrab,
    runtime: tokio::runtime::Runtime,
    /// Such as `https://api.github.com` or `https://HOST/api/v3`.
    pub(super) root: String,
    repository: String,
    token: String,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Unavailable(
            match (refusal.status, clip(&refusal.message, MAX_MESSAGE_CHARS)) {
                (Some(status), said) => format!("GitHub's API answered {status}: {said}"),
                (None, cause) => format!("GitHub's API did not answer as expected ({cause})"),
            },
        )
    }
}

impl Api {
    pub fn new(root: &str, repository: &str, token: &str) -> Result<Self> {
        let headers = default_headers(token)?;
        let http = net::client(|builder| {
            builder
                .default_headers(headers.clone())
                .read_timeout(SILENCE)
                .timeout(2 * MINUTE)
        })?;
        // octocrab's own transport ignores proxies, and repeats a failed POST at once.
        let transport = tower::service_fn(move |request| send(http.clone(), request));
        let runtime = net::runtime()?;
        let built = {
            // Building the client starts a task, which needs the runtime.
            let _inside = runtime.enter();
            OctocrabBuilder::new_empty()
                .with_service(transport)
                .with_auth(AuthState::None)
                .build()
        };
        Ok(Self {
            client: built.map_err(|error| Error::Unavailable(error.to_string()))?,
            runtime,
            root: root.trim_end_matches('/').into(),
            repository: repository.into(),
            token: token.into(),
        })
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.root, self.repository)
    }

    /// Makes an octocrab call.
    pub(super) fn call<T, F: Future<Output = octocrab::Result<T>>>(
        &self,
        retry: Retry,
        request: impl Fn() -> F,
    ) -> Result<T, Refusal> {
        self.runtime
            .block_on(retry.run(|| async { request().await.map_err(|error| self.refusal(&error)) }))
    }

    fn refusal(&self, error: &octocrab::Error) -> Refusal {
        if let octocrab::Error::GitHub { source, .. } = error {
            let message = net::redact(&source.message, &[&self.token]);
            return Refusal::answered(
                source.status_code,
                &source.headers.clone().unwrap_or_default(),
                message,
            );
        }
        let mut causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
            error.source()
        });
        if let Some(from_transport) = causes.find_map(|cause| cause.downcast_ref::<Refusal>()) {
            return from_transport.clone();
        }
        // octocrab appends a backtrace to its messages.
        Refusal::fatal(
            with_causes(error)
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned(),
        )
    }

    pub(super) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Ok(self.call(RETRY, || self.client.get(self.url(path), None::<&()>))?)
    }

    pub(super) fn get_all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut url = self.url(&format!("{path}?per_page=100"));
        for number in 1..=MAX_PAGES {
            let page: Page<T> = self.call(RETRY, || self.client.get(&url, None::<&()>))?;
            all.extend(page.items);
            let Some(next) = page.next.map(|next| next.to_string()) else {
                return Ok(all);
            };
            // The token goes only where it was meant to.
            let is_home = next.starts_with(&format!("{}/", self.root));
            url = if is_home {
                next
            } else {
                self.url(&format!("{path}?per_page=100&page={}", number + 1))
            };
        }
        Err(Error::Unavailable(format!(
            "GitHub's API has more than {MAX_PAGES} pages of {path}"
        )))
    }
}

fn default_headers(token: &str) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    headers.insert(
        header::ACCEPT,
        HeaderValue::from_static("application/vnd.github+json"),
    );
    if !token.is_empty() {
        let invalid =
            |_| Error::Usage("github-token has characters that a header cannot hold.".into());
        let mut authorization =
            HeaderValue::from_str(&format!("Bearer {token}")).map_err(invalid)?;
        authorization.set_sensitive(true);
        headers.insert(header::AUTHORIZATION, authorization);
    }
    Ok(headers)
}

async fn send(
    http: reqwest::Client,
    request: http::Request<OctoBody>,
) -> Result<http::Response<reqwest::Body>, tower::BoxError> {
    let (parts, body) = request.into_parts();
    let request = http::Request::from_parts(parts, body.collect().await?.to_bytes());
    let response = http
        .execute(request.try_into()?)
        .await
        .map_err(Refusal::unanswered)?;
    let status = response.status();
    let headers = response.headers().clone();
    let Some(body) = net::body(response, MAX_ANSWER_BYTES)
        .await
        .map_err(Refusal::unanswered)?
    else {
        return Err(Refusal::fatal("the answer is too large".into()).into());
    };
    let mut answer = http::Response::new(reqwest::Body::from(body));
    *answer.status_mut() = status;
    *answer.headers_mut() = headers;
    Ok(answer)
}
