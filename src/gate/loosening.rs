//! The settings that a change loosens for itself. They apply at once, so the report names them.

use clap::ValueEnum;

use crate::base::text::{listing, quoted};
use crate::lint;
use crate::model::config::{Client, Config, Declaration, Level, LintMode};

/// A phrase for each, such as "switches lint off".
pub fn loosenings(base: &Config, head: &Config) -> Vec<String> {
    let mut found = Vec::new();
    match [base, head].map(|config| config.lint.unwrap_or(LintMode::New)) {
        [LintMode::New | LintMode::All, LintMode::Off] => {
            found.push("switches lint off".to_owned())
        }
        [LintMode::All, LintMode::New] => found.push("lets older lint errors pass".to_owned()),
        _ => {}
    }
    let mut add = |before: &str, names: Vec<String>| {
        found.extend((!names.is_empty()).then(|| format!("{before} {}", listing(names, 8))))
    };
    let level = |config: &Config, rule: &lint::Rule| {
        config.runs(rule.id).then(|| {
            config
                .levels
                .get(rule.id)
                .copied()
                .flatten()
                .unwrap_or(rule.level)
        })
    };
    for (now, phrase) in [
        (None, "switches off the lint rule"),
        (Some(Level::Info), "lowers to info the lint rule"),
        (Some(Level::Warning), "lowers to a warning the lint rule"),
    ] {
        let lowered =
            lint::rules().filter(|(_, rule)| level(head, rule) == now && now < level(base, rule));
        add(phrase, lowered.map(|(_, rule)| quoted(rule.id)).collect());
    }
    let was_exempt = |items: &str, rule| {
        base.exemptions
            .iter()
            .any(|(known, rules)| known.as_str() == items && rules.contains(rule))
    };
    let exempted = head
        .exemptions
        .iter()
        .filter(|(items, rules)| rules.iter().any(|rule| !was_exempt(items.as_str(), rule)));
    add(
        "adds lint exemptions for",
        exempted.map(|(items, _)| quoted(items.as_str())).collect(),
    );
    let dropped = Client::value_variants()
        .iter()
        .filter(|client| base.targets(**client) && !head.targets(**client));
    add(
        "no longer lints for",
        dropped.map(|client| client.name().to_owned()).collect(),
    );
    let unread = base
        .calls
        .iter()
        .filter(|glob| head.calls.iter().all(|it| it.as_str() != glob.as_str()));
    add(
        "stops later checks from replaying the calls in",
        unread.map(|glob| quoted(glob.as_str())).collect(),
    );
    let is_versioned = |entry: &Declaration| {
        head.servers
            .iter()
            .any(|it| it.snapshot == entry.snapshot && it.version_file.is_some())
    };
    let unversioned = base
        .servers
        .iter()
        .filter(|entry| entry.version_file.is_some() && !is_versioned(entry));
    add(
        "drops the version-file of",
        unversioned.map(|entry| quoted(&entry.snapshot)).collect(),
    );

    let length = |config: &Config| config.server_name.as_ref().map(String::len);
    found.extend(
        (length(head) < length(base))
            .then(|| "shortens the server name that lint counts".to_owned()),
    );
    let references = |config: &Config| {
        config.references.as_ref().map(|all| {
            all.iter()
                .map(|it| it.as_str().to_owned())
                .collect::<Vec<_>>()
        })
    };
    let is_narrower = references(head).is_some_and(|now| {
        references(base).is_none_or(|before| before.iter().any(|it| !now.contains(it)))
    });
    found.extend(is_narrower.then(|| "changes which files lint searches for old names".to_owned()));
    match (base.token_budget, head.token_budget) {
        (Some(before), Some(now)) if now > before => {
            found.push(format!("raises the token budget from {before} to {now}"))
        }
        (Some(_), None) => found.push("removes the token budget".to_owned()),
        _ => {}
    }
    found
}
