//! Most servers list their tools with any token. Then forks and bots, which get no secrets, need none.

use crate::io::variables::{self, PLACEHOLDER, Values};
use crate::model::config::Declaration;

/// The variables that may get a placeholder. One that is sent to a remote server never does.
pub fn candidates(entry: &Declaration) -> Vec<String> {
    if entry.command.is_empty() {
        return Vec::new();
    }
    let started = Declaration {
        command: entry.command.clone(),
        env: entry.env.clone(),
        ..Declaration::default()
    };
    variables::needed(&started).into_iter().collect()
}

/// Many servers parse an address before they list, so it must still be one.
fn placeholder_for(name: &str, values: &Values) -> String {
    let real = variables::value(name, values).unwrap_or_default();
    let is_scheme = |text: &&str| {
        text.chars()
            .all(|single| single.is_ascii_lowercase() || single == '+')
    };
    let scheme = real
        .split_once("://")
        .map(|(scheme, _)| scheme)
        .filter(is_scheme);
    match scheme.or((name.ends_with("_URL") || name.ends_with("_URI")).then_some("https")) {
        Some(scheme) => format!("{scheme}://{PLACEHOLDER}.invalid"),
        None => PLACEHOLDER.to_owned(),
    }
}

/// The values with which a clone that lacks these variables would start the server.
pub fn without_real(names: &[String], values: &Values) -> Values {
    let mut trial = values.clone();
    trial.extend(
        names
            .iter()
            .map(|name| (name.clone(), placeholder_for(name, values))),
    );
    trial
}

pub fn write_defaults(entry: &mut Declaration, names: &[String], values: &Values) {
    for name in names {
        let with_default = format!("${{{name}:-{}}}", placeholder_for(name, values));
        for text in entry.command.iter_mut().chain(entry.env.values_mut()) {
            *text = text.replace(&format!("${{{name}}}"), &with_default);
        }
    }
}
