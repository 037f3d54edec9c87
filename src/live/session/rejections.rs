//! What an HTTP server's refusal means, and the way out.

use http::{StatusCode, header};
use reqwest::Response;
use serde_json::Value;
use url::Url;

use crate::io::net;
use crate::probe::Breakdown;

const HOW_TO_GIVE_A_TOKEN: &str =
    "in MCP_TOKEN for --url, or in the variable that its entry names as token-env";

pub fn error_message(body: &[u8]) -> String {
    let said: Value = serde_json::from_slice(body).unwrap_or_default();
    said["error"]["message"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

pub fn rejection(status: StatusCode, message: &str) -> Breakdown {
    let mut answered = format!("the server answered HTTP {status}");
    if !message.is_empty() {
        answered += &format!(" ({message})");
    }
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Breakdown::Misconfigured(format!(
            "{answered}. Give it a valid token, {HOW_TO_GIVE_A_TOKEN}"
        )),
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => Breakdown::Refused(format!(
            "{answered}. Check that the URL is its Streamable HTTP endpoint, often /mcp"
        )),
        _ if status.is_redirection() => Breakdown::Misconfigured(format!(
            "{answered}, a redirect to another origin. Pass the final URL"
        )),
        // The Java SDK answers 500 to a capability that it does not know.
        _ if status.is_client_error() || status == StatusCode::INTERNAL_SERVER_ERROR => {
            Breakdown::Refused(answered)
        }
        StatusCode::BAD_GATEWAY | StatusCode::SERVICE_UNAVAILABLE | StatusCode::GATEWAY_TIMEOUT => {
            Breakdown::Unreachable(answered)
        }
        _ => Breakdown::Other(answered),
    }
}

/// The specification has such a server name its metadata in the challenge.
pub fn oauth_demand(response: &Response) -> Option<Breakdown> {
    let challenge = net::header(response.headers(), header::WWW_AUTHENTICATE.as_str())?;
    let is_oauth =
        challenge.contains("resource_metadata") || challenge.to_lowercase().contains("oauth");
    (is_oauth && response.status() == StatusCode::UNAUTHORIZED).then(|| {
        Breakdown::Misconfigured(format!(
            "the server asks for an OAuth login (HTTP 401). Give it an access token, {HOW_TO_GIVE_A_TOKEN}. \
             Or log in through this bridge in place of the address: {}",
            bridge(response.url())
        ))
    })
}

/// That is how the specification has a server refuse one call.
pub fn lacks_scope(response: &Response) -> bool {
    let challenge = net::header(response.headers(), header::WWW_AUTHENTICATE.as_str());
    response.status() == StatusCode::FORBIDDEN
        && challenge.is_some_and(|text| text.contains("insufficient_scope"))
}

pub fn older_transport(url: &Url) -> Breakdown {
    Breakdown::Misconfigured(format!(
        "the server speaks the older HTTP+SSE transport. Use its Streamable HTTP address if it has one, often /mcp, \
         or this bridge in place of the address: {} --transport sse-only",
        bridge(url)
    ))
}

/// The user and the query of the address are left out, since they may be secrets.
fn bridge(url: &Url) -> String {
    format!(
        "-- npx --yes mcp-remote {}{}",
        url.origin().ascii_serialization(),
        url.path()
    )
}
