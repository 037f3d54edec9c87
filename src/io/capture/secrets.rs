//! Finds the secrets in a server's command, address, headers and environment.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::words;
use crate::model::config::Declaration;

pub(super) static VARIABLE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}").ok());

const SECRET_WORDS: &str = "token key apikey secret password passwd pass pwd auth authorization pat credential credentials cookie dsn bearer";

fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let is_about_one = words
        .last()
        .is_some_and(|it| ["file", "path", "mode", "type", "env", "sock"].contains(&it.as_str()));
    name != "PWD"
        && !is_about_one
        && words
            .iter()
            .any(|word| SECRET_WORDS.split(' ').any(|known| known == word))
}

/// A long run of letters and digits, as keys have and names do not.
fn looks_random(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.len() >= 16
            && run.contains(|it: char| it.is_ascii_digit())
            && run.contains(|it: char| it.is_ascii_alphabetic())
    };
    let has_prefix = ["sk-", "sk_", "ghp_", "github_pat_", "glpat-", "xox"]
        .iter()
        .any(|it| value.starts_with(it))
        && value.len() >= 12;
    has_prefix
        || (!std::path::Path::new(value).exists()
            && !value.contains("://")
            && !value.starts_with(['/', '.'])
            && value
                .split(|it: char| !it.is_ascii_alphanumeric())
                .any(is_mixed))
}

/// Each secret that is written out in an entry, with the name that it stands under.
fn written(entry: &Declaration) -> Vec<(String, String)> {
    let flags = entry
        .command
        .windows(2)
        .filter(|it| it[0].starts_with('-') && !it[0].contains('=') && !it[1].starts_with('-'))
        .map(|it| (&*it[0], &*it[1]));
    let settings = entry
        .command
        .iter()
        .filter(|word| !word.contains("://"))
        .filter_map(|word| word.split_once('=').or(word.split_once(": ")));
    let tables = entry
        .env
        .iter()
        .chain(&entry.headers)
        .map(|(name, value)| (&**name, &**value));
    let loose = entry
        .command
        .iter()
        .skip(1)
        .filter(|word| !word.contains(['=', ' ', '/']))
        .map(|word| ("MCP_SECRET", &**word));
    let mut found: Vec<(String, String)> = Vec::new();
    for (name, value) in flags.chain(settings).chain(tables) {
        let (name, value) = match value.split_once(' ') {
            Some((scheme, token))
                if ["bearer", "basic", "token"].contains(&&*scheme.to_lowercase()) =>
            {
                ("MCP_TOKEN", token)
            }
            _ => (name, value),
        };
        found.extend(
            (is_secret_name(name) || looks_random(value))
                .then(|| (name.to_owned(), value.to_owned())),
        );
    }
    found.extend(
        loose
            .filter(|(_, word)| looks_random(word))
            .map(|(name, word)| (name.to_owned(), word.to_owned())),
    );
    let texts = entry
        .url
        .iter()
        .chain(&entry.command)
        .chain(entry.env.values());
    for url in texts.filter_map(|text| {
        url::Url::parse(
            text.split_once("=")
                .filter(|it| !it.0.contains(':'))
                .map_or(text, |it| it.1),
        )
        .ok()
    }) {
        let parameters = url
            .query()
            .unwrap_or_default()
            .split('&')
            .filter_map(|pair| pair.split_once('='));
        let parameters =
            parameters.filter(|(name, value)| is_secret_name(name) || looks_random(value));
        let parts = url
            .path()
            .split('/')
            .chain([url.username()])
            .filter(|part| url.has_host() && looks_random(part))
            .map(|part| ("MCP_URL_KEY", part));
        found.extend(
            parameters
                .chain(parts)
                .chain(url.password().map(|it| ("MCP_PASSWORD", it)))
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    found.retain(|(_, value)| {
        !value.contains("${")
            && !value.contains("$%7B")
            && !["", "0", "1", "true", "false"].contains(&&**value)
    });
    found
}

/// The variables of this process that hold a secret.
fn in_environment() -> impl Iterator<Item = (String, String)> {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.filter(|(name, value)| is_secret_name(name) && value.len() >= 8)
}

/// All that an error must not repeat.
pub(super) fn all(entry: &Declaration) -> Vec<String> {
    let headers = entry
        .headers
        .values()
        .filter_map(|value| value.split_whitespace().last())
        .map(str::to_owned);
    in_environment()
        .chain(written(entry))
        .map(|(_, value)| value)
        .chain(headers)
        .collect()
}

/// The entry with a variable in place of each secret.
pub fn scrubbed(entry: &Declaration) -> Declaration {
    let mut names: Vec<(String, String)> = Vec::new();
    for (name, value) in in_environment().chain(written(entry)) {
        let stem = if entry.env.contains_key(&name) || std::env::var_os(&name).is_some() {
            name
        } else {
            words(&name).join("_").to_uppercase()
        };
        let mut candidates = [stem.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}_{number}")));
        if names.iter().all(|(_, known)| *known != value) {
            names.extend(
                candidates
                    .find(|name| names.iter().all(|(known, _)| known != name))
                    .map(|name| (name, value)),
            );
        }
    }
    names.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let scrub = |text: &String| {
        // A short secret may also be a part of an innocent word.
        let replace = |text: String, (name, value): &(String, String)| match value.len() {
            6.. => text.replace(value, &format!("${{{name}}}")),
            _ if text == *value => format!("${{{name}}}"),
            _ => ["=", " ", ":"].iter().fold(text, |text, before| {
                text.replace(&format!("{before}{value}"), &format!("{before}${{{name}}}"))
            }),
        };
        names.iter().fold(text.clone(), replace)
    };
    let [env, headers] = [&entry.env, &entry.headers].map(|table| {
        table
            .iter()
            .map(|(name, value)| (name.clone(), scrub(value)))
            .collect()
    });
    Declaration {
        command: entry.command.iter().map(scrub).collect(),
        url: entry.url.as_ref().map(scrub),
        env,
        headers,
        ..entry.clone()
    }
}

/// The variables that an entry needs from its environment.
pub fn variables(entry: &Declaration) -> BTreeSet<String> {
    let texts = entry
        .command
        .iter()
        .chain(&entry.url)
        .chain(entry.env.values())
        .chain(entry.headers.values());
    let found = texts.flat_map(|text| {
        VARIABLE
            .iter()
            .flat_map(|pattern| pattern.captures_iter(text))
    });
    let token = entry.url.as_ref().and(
        entry
            .token_env
            .clone()
            .or_else(|| std::env::var_os("MCP_TOKEN").map(|_| "MCP_TOKEN".into())),
    );
    found
        .filter(|it| it.get(2).is_none() && !["HOME", "PATH", "PWD"].contains(&&it[1]))
        .map(|it| it[1].to_owned())
        .chain(token)
        .collect()
}
