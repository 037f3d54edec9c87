//! How a client starts a package by its listing.

use std::collections::BTreeMap;

use super::manifest::{Ecosystem, Manifest};
use crate::base::paths;
use crate::model::listing::{ListedInput, ListedPackage, Listing};

/// With exactly what the listing names.
#[derive(Default, PartialEq)]
pub struct ListedStart {
    pub arguments: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
}

/// What a user fills in.
pub struct Answers<'a> {
    /// The arguments and variables with which the server is known to start.
    pub words: &'a [String],
    pub env: &'a BTreeMap<String, String>,
    /// For what is required and not among them, by its label.
    pub otherwise: &'a dyn Fn(&str) -> String,
    /// Whether they also fill in what is optional.
    pub is_thorough: bool,
}

impl Ecosystem {
    pub fn registry(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Python => "pypi",
        }
    }
}

/// The entries of a listing that are this package.
pub fn listed_in<'l>(
    listing: &'l Listing,
    manifest: &Manifest,
) -> impl Iterator<Item = ListedPackage<'l>> {
    listing.packages().filter(|listed| {
        let name = listed.identifier().split('[').next().unwrap_or_default();
        listed.registry() == manifest.ecosystem.registry()
            && manifest.ecosystem.normalized(name) == manifest.name
    })
}

/// The command that `npx` or `uvx` runs for a package's name. `None` if it cannot choose.
pub fn default_command(manifest: &Manifest) -> Option<&str> {
    let own_name = paths::file_name(&manifest.name);
    let mut commands = manifest.commands.iter();
    let named = commands
        .clone()
        .find(|(name, _)| manifest.ecosystem.normalized(name) == own_name);
    let only = commands.next().filter(|(_, first)| {
        manifest.ecosystem == Ecosystem::Npm && commands.all(|(_, target)| target == *first)
    });
    named.or(only).map(|(name, _)| name.as_str())
}

/// The runner's own arguments may name another command, as in `--from shop shop-mcp`.
pub fn listed_command<'m>(listed: ListedPackage<'_>, manifest: &'m Manifest) -> Option<&'m str> {
    let words = listed
        .inputs("runtimeArguments")
        .filter_map(|input| input.fixed(str::to_owned));
    let named = words
        .filter_map(|word| manifest.commands.get_key_value(&word))
        .last();
    named
        .map(|(name, _)| name.as_str())
        .or_else(|| default_command(manifest))
}

/// Those that its identifier or the runner's arguments name, as in `--from shop[mcp]`.
pub fn listed_extras(listed: ListedPackage<'_>, manifest: &Manifest) -> Vec<String> {
    let mut words = listed.runtime_words();
    words.push(listed.identifier().to_owned());
    let in_brackets = words
        .iter()
        .filter_map(|word| word.split_once('[')?.1.split(']').next());
    let named = Vec::from_iter(in_brackets.flat_map(|list| list.split(',')).map(str::trim));
    let mut extras = manifest.extras.clone();
    extras.retain(|extra| named.contains(&extra.as_str()));
    extras
}

impl ListedStart {
    pub fn of(listed: ListedPackage<'_>, answers: &Answers<'_>) -> Self {
        let mut start = Self::default();
        let mut by_label = BTreeMap::new();
        let mut spare = answers.spare_words(listed).into_iter();
        for input in listed.inputs("packageArguments") {
            let given = match input.name() {
                Some(flag) => answers.after(flag),
                None if input.fixed(str::to_owned).is_none() => spare.next(),
                None => None,
            };
            let is_given_switch = input
                .name()
                .is_some_and(|flag| answers.words.iter().any(|word| word == flag))
                && given.is_none();
            if let (Some(flag), true) = (input.name(), input.is_switch() || is_given_switch) {
                let is_on = (is_given_switch && answers.is_thorough)
                    || input.is_required()
                    || answers
                        .value(input, None)
                        .is_some_and(|value| value == "true");
                start.arguments.extend(is_on.then(|| flag.to_owned()));
            } else if let Some(value) = answers.value(input, given) {
                start.arguments.extend(input.name().map(str::to_owned));
                start.arguments.push(value.clone());
                by_label.insert(input.label().trim_start_matches('-'), value);
            }
        }
        for input in listed.inputs("environmentVariables") {
            if let Some(value) =
                answers.value(input, answers.env.get(input.label()).map(String::as_str))
            {
                start.env.insert(input.label().to_owned(), value.clone());
                by_label.insert(input.label(), value);
            }
        }
        for input in listed.headers() {
            start.headers.extend(
                answers
                    .value(input, None)
                    .map(|value| (input.label().to_owned(), value)),
            );
        }
        let filled = |url: String, (label, value): (&&str, &String)| {
            url.replace(&format!("{{{label}}}"), value)
                .replace(&format!("{{--{label}}}"), value)
        };
        start.url = listed
            .url()
            .map(|url| by_label.iter().fold(url.to_owned(), filled));
        start
    }

    /// The flags and the names of the variables that it has and `other` lacks. No value, which may be a key.
    pub fn beyond(&self, other: &Self) -> Vec<&str> {
        let flags = self
            .arguments
            .iter()
            .filter(|word| word.starts_with('-') && !other.arguments.contains(word));
        let variables = self
            .env
            .iter()
            .filter(|(name, value)| other.env.get(*name) != Some(value));
        let mut labels = Vec::from_iter(
            flags
                .chain(variables.map(|(name, _)| name))
                .map(String::as_str),
        );
        if labels.is_empty() {
            labels.push("an argument");
        }
        labels
    }
}

impl Answers<'_> {
    fn value(&self, input: ListedInput<'_>, given: Option<&str>) -> Option<String> {
        let asked = |name: &str| {
            self.env
                .get(name)
                .cloned()
                .unwrap_or_else(|| (self.otherwise)(name))
        };
        let needed = || input.is_required().then(|| (self.otherwise)(input.label()));
        input
            .fixed(asked)
            .or(given
                .filter(|_| self.is_thorough || input.is_required())
                .map(str::to_owned))
            .or(input.default())
            .or_else(needed)
    }

    fn after(&self, flag: &str) -> Option<&str> {
        let joined = self
            .words
            .iter()
            .find_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
        let next = self.words.iter().skip_while(|word| *word != flag).nth(1);
        joined.or(next
            .map(String::as_str)
            .filter(|word| !word.starts_with('-')))
    }

    /// The words that are no flag, no value of a listed flag, and nothing that the listing fixes.
    fn spare_words(&self, listed: ListedPackage<'_>) -> Vec<&str> {
        let mut taken = Vec::new();
        for input in listed.inputs("packageArguments") {
            taken.extend(input.fixed(str::to_owned));
            taken.extend(
                input
                    .name()
                    .and_then(|flag| self.after(flag))
                    .map(str::to_owned),
            );
        }
        let spare = self
            .words
            .iter()
            .filter(|word| !word.starts_with('-') && !taken.contains(word));
        spare.map(String::as_str).collect()
    }
}
