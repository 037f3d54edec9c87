//! The versions that a lock file holds. They only explain a failure, so what cannot be read is left out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::manifest::Ecosystem;
use super::python::split_requirement;
use crate::base::json;

/// By normalized name. A tree may hold several versions of one package.
pub type Versions = BTreeMap<String, BTreeSet<String>>;

/// `file_name` says which kind of lock file it is.
pub fn locked_versions(file_name: &str, text: &str) -> Versions {
    let pairs = match file_name {
        "package-lock.json" | "npm-shrinkwrap.json" => of_npm(text),
        "pnpm-lock.yaml" => of_pnpm(text),
        "yarn.lock" => of_yarn(text),
        "bun.lock" => of_bun(text),
        "uv.lock" | "poetry.lock" => of_python_lock(text),
        "requirements.txt" => of_requirements(text),
        _ => Vec::new(),
    };
    let mut versions = Versions::new();
    for (name, version) in pairs {
        if version.starts_with(|first: char| first.is_ascii_digit()) {
            versions.entry(name).or_default().insert(version);
        }
    }
    versions
}

type Pairs = Vec<(String, String)>;

/// Splits `@scope/name@1.2.3`.
fn name_and_version(text: &str) -> Option<(String, String)> {
    let at = 1 + text.get(1..)?.find('@')?;
    Some((text[..at].to_owned(), text[at + 1..].to_owned()))
}

fn of_npm(text: &str) -> Pairs {
    let lock: Value = serde_json::from_str(text).unwrap_or_default();
    let mut pairs = Vec::new();
    for (path, package) in json::members(&lock["packages"]) {
        if let Some((_, name)) = path.rsplit_once("node_modules/") {
            pairs.push((name.to_owned(), json::as_text(&package["version"])));
        }
    }
    pairs
}

/// Line by line, since such a file may hold two YAML documents.
fn of_pnpm(text: &str) -> Pairs {
    let mut pairs = Vec::new();
    for key in text.lines().filter_map(|line| line.strip_prefix("  ")) {
        if !key.starts_with(' ') {
            let key = key.trim_start_matches(['\'', '/']);
            pairs.extend(
                key.split(['(', '\'', ':'])
                    .next()
                    .and_then(name_and_version),
            );
        }
    }
    pairs
}

fn of_yarn(text: &str) -> Pairs {
    let mut pairs = Vec::new();
    let mut heading = None;
    for line in text.lines() {
        if !line.starts_with(' ') {
            heading = name_and_version(line.trim_start_matches('"'));
        } else if let (Some((name, _)), Some(version)) = (&heading, line.strip_prefix("  version"))
        {
            pairs.push((
                name.clone(),
                version.trim_matches([':', ' ', '"']).to_owned(),
            ));
        }
    }
    pairs
}

fn of_bun(text: &str) -> Pairs {
    let lock: Value =
        jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default();
    let packages = json::members(&lock["packages"]);
    packages
        .filter_map(|(_, package)| name_and_version(package[0].as_str()?))
        .collect()
}

fn of_python_lock(text: &str) -> Pairs {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Lock {
        package: Vec<Package>,
    }
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Package {
        name: String,
        version: String,
    }
    let packages = toml::from_str::<Lock>(text)
        .unwrap_or_default()
        .package
        .into_iter();
    packages
        .map(|package| (Ecosystem::Python.normalized(&package.name), package.version))
        .collect()
}

fn of_requirements(text: &str) -> Pairs {
    let mut pairs = Vec::new();
    for (name, range) in text.lines().map(split_requirement) {
        let pinned = range
            .strip_prefix("==")
            .and_then(|rest| rest.split_whitespace().next());
        pairs.extend(pinned.map(|version| (name, version.to_owned())));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_lock_file_gives_its_versions() {
        let table = [
            (
                "package-lock.json",
                r#"{"packages": {"": {}, "node_modules/b/node_modules/@s/a": {"version": "1.2.3"}}}"#,
                "@s/a",
            ),
            (
                "pnpm-lock.yaml",
                "importers:\n  .:\n    b: 1\nsnapshots:\n  '@s/a@1.2.3(zod@4.0.0)':\n",
                "@s/a",
            ),
            ("pnpm-lock.yaml", "packages:\n  /a@1.2.3:\n", "a"),
            (
                "yarn.lock",
                "\"@s/a@^1\", \"@s/a@^1.2\":\n  version \"1.2.3\"\n",
                "@s/a",
            ),
            (
                "yarn.lock",
                "__metadata:\n  version: 8\n\"a@npm:^1\":\n  version: 1.2.3\n",
                "a",
            ),
            (
                "bun.lock",
                r#"{"packages": {"a": ["a@1.2.3", ""], "b": ["b@workspace:b"],},}"#,
                "a",
            ),
            (
                "uv.lock",
                "[[package]]\nname = 'A_b'\nversion = '1.2.3'\n[[package]]\nname = 'c'",
                "a-b",
            ),
            (
                "requirements.txt",
                "# a==1\nb>=1\nmcp[cli]==1.2.3 \\\n  --hash=sha256:0",
                "mcp",
            ),
        ];
        for (file, text, name) in table {
            let expected = Versions::from([(name.to_owned(), ["1.2.3".to_owned()].into())]);
            assert_eq!(locked_versions(file, text), expected, "{text}");
        }
    }
}
