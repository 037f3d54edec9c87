//! A request to a web API, and its normal form.

use std::collections::BTreeMap;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded;

use crate::base::json;

/// The value of a field that is `{}`.
pub const EMPTY_OBJECT: &str = "={}";
const LOGIN_PATHS: [&str; 4] = ["/token", "/access_token", "/login", "/authenticate"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ApiRequest {
    pub route: Route,
    pub query: String,
    pub headers: BTreeMap<String, String>,
    /// Only its start, if it is long.
    pub body: String,
    pub was_refused: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Route {
    pub method: String,
    pub host: String,
    /// Without percent escapes.
    pub path: String,
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}{}", self.method, self.host, self.path)
    }
}

impl ApiRequest {
    pub fn is_login(&self) -> bool {
        let path = self.route.path.trim_end_matches('/');
        let asks_for_token = self.body.contains("grant_type") || self.query.contains("grant_type");
        asks_for_token
            || (self.route.method == "POST" && LOGIN_PATHS.iter().any(|end| path.ends_with(end)))
    }

    /// An error report or a look for the server's own updates, which may land in any call.
    pub fn is_aside(&self) -> bool {
        let Route { host, path, .. } = &self.route;
        let is_error_report = host.contains("ingest.") && path.ends_with("/envelope/");
        // A made-up value has braces, and makes it the work of a tool.
        let is_update_check =
            host == "registry.npmjs.org" && path.ends_with("/latest") && !path.contains('{');
        is_error_report || is_update_check
    }

    /// Its body may hold any value unseen.
    pub fn is_compressed(&self) -> bool {
        !["", "identity"].contains(&self.header("content-encoding"))
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// The parameters as `?NAME`, and the values in the body by their pointers, with `*` for an item
    /// of a list. All order is gone, also that of `a,b`, and so are the headers.
    pub fn fields(&self) -> BTreeMap<String, String> {
        let mut lists = BTreeMap::<String, Vec<String>>::new();
        for (name, value) in self.written_fields() {
            let pieces = value.trim_matches('"').split(',').map(str::to_owned);
            lists.entry(name).or_default().extend(pieces);
        }
        let mut fields = BTreeMap::new();
        for (name, mut values) in lists {
            values.sort();
            fields.insert(name, values.join(","));
        }
        fields
    }

    fn written_fields(&self) -> Vec<(String, String)> {
        let mut fields = pairs(&self.query, "?");
        let kind = self.header("content-type");
        if let Ok(value) = self.body.parse::<Value>() {
            for (pointer, leaf) in json::leaves(&value) {
                let steps = pointer.split('/').map(|step| {
                    if step.parse::<usize>().is_ok() {
                        "*"
                    } else {
                        step
                    }
                });
                // A number that became a text is another request.
                let kind = if leaf.is_string() { "" } else { "=" };
                fields.push((
                    Vec::from_iter(steps).join("/"),
                    format!("{kind}{}", json::identity(leaf)),
                ));
            }
        } else if kind.contains("form-urlencoded") {
            fields.extend(pairs(&self.body, "/"));
        } else if let Some((_, boundary)) = kind.split_once("boundary=") {
            fields.push((
                String::new(),
                self.body.replace(boundary.trim_matches('"'), ""),
            ));
        } else if self.body.contains(char::REPLACEMENT_CHARACTER) {
            // Some of its bytes are lost, so a clock in it could not be told from a change.
            fields.push((String::new(), "binary".to_owned()));
        } else if !self.body.is_empty() {
            fields.push((String::new(), self.body.clone()));
        }
        fields
    }

    /// Whether a text is anywhere in it, in any case and in the usual encodings.
    pub fn carries(&self, text: &str) -> bool {
        let sent = format!("{}\n{}\n{}", self.route, self.query, self.body);
        let decoded = percent_decode_str(&sent).decode_utf8_lossy().to_lowercase();
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            // A clock or a nonce holds many numbers, so it must stand by itself.
            let mut pieces =
                decoded.split(|single: char| !single.is_alphanumeric() && single != '.');
            return pieces.any(|piece| piece.split('.').next() == Some(text));
        }
        let lowered = text.to_lowercase();
        let in_header = |value: &String| value.to_lowercase().contains(&lowered);
        decoded.contains(&lowered)
            || decoded.replace('+', " ").contains(&lowered)
            || sent.contains(STANDARD.encode(text).trim_end_matches('='))
            || self.headers.values().any(in_header)
            || self.basic_login().is_some_and(|login| login.contains(text))
    }

    /// Whether it has a header that `other` lacks, or one that differs and holds the text.
    pub fn has_header_for(&self, text: &str, other: &Self) -> bool {
        let mut headers = self
            .headers
            .iter()
            .filter(|(name, _)| *name != "content-length");
        headers.any(|(name, value)| match other.headers.get(name) {
            // A nonce holds any short text.
            Some(theirs) => {
                theirs != value
                    && value
                        .split(|single: char| !single.is_alphanumeric())
                        .any(|word| word.eq_ignore_ascii_case(text))
            }
            None => true,
        })
    }

    pub fn bearer_token(&self) -> Option<&str> {
        self.header("authorization").strip_prefix("Bearer ")
    }

    fn basic_login(&self) -> Option<String> {
        let encoded = self.header("authorization").strip_prefix("Basic ")?;
        String::from_utf8(STANDARD.decode(encoded).ok()?).ok()
    }
}

fn pairs(encoded: &str, lead: &str) -> Vec<(String, String)> {
    form_urlencoded::parse(encoded.as_bytes())
        .map(|(name, value)| (format!("{lead}{name}"), value.into_owned()))
        .collect()
}

impl fmt::Display for ApiRequest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.route)?;
        if !self.query.is_empty() {
            write!(
                out,
                "?{}",
                percent_decode_str(&self.query).decode_utf8_lossy()
            )?;
        }
        match self.body.parse::<Value>() {
            Ok(value) => write!(out, " {value}"),
            Err(_) if self.body.is_empty() => Ok(()),
            Err(_) => write!(out, " {}", self.body),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(host: &str, path: &str, body: &str) -> ApiRequest {
        ApiRequest {
            route: Route {
                method: "POST".into(),
                host: host.into(),
                path: path.into(),
            },
            body: body.into(),
            ..ApiRequest::default()
        }
    }

    #[test]
    fn an_update_check_is_no_work_but_a_lookup_for_the_caller_is() {
        assert!(request("registry.npmjs.org", "/tea/latest", "").is_aside());
        assert!(request("o1.ingest.us.sentry.io", "/api/1/envelope/", "").is_aside());
        assert!(!request("registry.npmjs.org", "/{name}/latest", "").is_aside());
        assert!(!request("sentry.io", "/api/0/issues/", "").is_aside());
    }

    #[test]
    fn order_is_no_difference_but_a_type_is() {
        let fields = |body| request("tea.example", "/", body).fields();
        assert_eq!(
            fields(r#"{"a": [1, 2], "b": "x,y"}"#),
            fields(r#"{"b": "y,x", "a": [2, 1]}"#)
        );
        assert_ne!(fields(r#"{"a": 1}"#), fields(r#"{"a": "1"}"#));
    }

    #[test]
    fn only_bodies_of_text_are_told_apart() {
        let fields = |body| request("tea.example", "/", body).fields();
        assert_eq!(fields("a\u{fffd}1"), fields("a\u{fffd}2"));
        assert_ne!(fields("a1"), fields("a2"));
    }
}
