use std::sync::LazyLock;

use regex_lite::Regex;

use super::call::literal;
use super::config_for_probing;
use crate::base::document::Place;
use crate::base::sentence::{Sentence, command, joined, sentence};
use crate::lint::{Culprit, Finding, Problem, Rule, Site};
use crate::model::config::{Config, Level};
use crate::model::explanation::Explanation;
use crate::model::listing::{ListedPackage, Listing};
use crate::package::version::{Standard, Version};
use crate::package::{Ecosystem, Manifest, listed_command, listed_in};

pub static RULE: Rule = Rule::live(
    "listing-mismatch",
    Level::Error,
    Explanation {
        summary: "The MCP registry would take server.json, and it lists this package.",
        detail: "The registry checks a listing only after npm or PyPI has taken the release, which cannot be published again. A version that differs is a warning, since many projects set it while they publish. Only `probe --packed` checks this.",
        bad: r#"{"name": "coffee-mcp"}, in package.json"#,
        good: r#"{"name": "coffee-mcp", "mcpName": "io.github.example/coffee"}"#,
    },
);

const MAX_DESCRIPTION_CHARS: usize = 100;
const TRANSPORTS: [&str; 3] = ["stdio", "streamable-http", "sse"];
const REFUSED: &str = "The registry would refuse the listing, after the package is published";

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$").expect("the pattern is valid")
});
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^latest$|^[\^~<>=]\s*v?\d|\.[xX*]$|\|\|| - ").expect("the pattern is valid")
});

/// `marked` is the text in which the installed package must name its listing: its `mcpName`, or its README.
pub fn check(listing: &Listing, manifest: &Manifest, marked: &str) -> Vec<Problem> {
    let mut problems = of_listing_alone(listing);
    let own = Vec::from_iter(listed_in(listing, manifest));
    if own.is_empty() {
        let other = listing
            .packages()
            .find(|listed| listed.registry() == manifest.ecosystem.registry());
        problems.extend(other.map(|other| {
            let message = sentence![
                "It lists ",
                literal(other.identifier()),
                ", and the package is ",
                literal(&manifest.name)
            ];
            Problem::new(
                "",
                message,
                "Clients would install another package. Correct its identifier",
            )
        }));
        return problems;
    }
    problems.extend(missing_mark(listing.text("name"), manifest, marked));
    for listed in own {
        if listed_command(listed, manifest).is_none() {
            let message = sentence![
                "The package ",
                literal(&manifest.name),
                " has no command that its runner would choose"
            ];
            problems.push(Problem::new(
                "",
                message,
                "Clients run the package by its name. Give it a command of that name",
            ));
        }
        problems.extend(other_version(listed, manifest));
    }
    problems
}

/// What shows without its package.
pub fn of_listing_alone(listing: &Listing) -> Vec<Problem> {
    let mut problems = Vec::new();
    for message in refusals(listing) {
        problems.push(Problem::new("", message, REFUSED));
    }
    problems
}

pub fn not_started(listed: ListedPackage<'_>) -> Problem {
    let message = sentence![
        "It lists ",
        literal(&listed.way()),
        ", which was not started"
    ];
    let help = "Only stdio, and Streamable HTTP on loopback, can be. Try it by hand";
    Problem::new("", message, help).at_level(Level::Warning)
}

/// A warning, since a server may need just one of several.
pub fn needs_optional(labels: &[&str]) -> Problem {
    let names = joined(labels.iter().map(|label| literal(label)), usize::MAX);
    let message = sentence![
        "The server does not start without what it calls optional: ",
        names
    ];
    let help = "A user who leaves that empty gets no server. Mark what is needed with `isRequired`";
    Problem::new("", message, help).at_level(Level::Warning)
}

pub fn findings(
    problems: Vec<Problem>,
    listing: &Listing,
    snapshot: &str,
    config: &Config,
) -> Vec<Finding> {
    let config = config_for_probing(config);
    let mut findings = Vec::new();
    for problem in problems {
        let culprit = Culprit {
            snapshot,
            item: None,
            site: Site::Line(Place::new(&listing.file, 1)),
        };
        findings.extend(Finding::admit(&RULE, problem, culprit, &config));
    }
    findings
}

fn refusals(listing: &Listing) -> Vec<Sentence> {
    let mut found = Vec::new();
    if !NAME.is_match(listing.text("name")) {
        found.push(sentence![
            "Its name is not of the form ",
            command("io.github.OWNER/NAME")
        ]);
    }
    let length = listing.text("description").chars().count();
    if !(1..=MAX_DESCRIPTION_CHARS).contains(&length) {
        found.push(sentence![
            "Its description has ",
            length,
            " characters, and must have 1 to ",
            MAX_DESCRIPTION_CHARS
        ]);
    }
    if listing.version().is_empty() {
        found.push("It has no version".into());
    }
    let versions = listing
        .packages()
        .map(|listed| listed.text("version"))
        .chain([listing.version()]);
    if let Some(range) = versions.into_iter().find(|version| RANGE.is_match(version)) {
        found.push(sentence![literal(range), " is no single version"]);
    }
    for listed in listing.packages() {
        if listed.registry().is_empty()
            || listed.identifier().is_empty()
            || listed.0["transport"]["type"].is_null()
        {
            found.push(sentence![
                "A package lacks its ",
                command("registryType"),
                ", ",
                command("identifier"),
                " or ",
                command("transport")
            ]);
        } else if !TRANSPORTS.contains(&listed.transport()) {
            found.push(sentence![
                literal(listed.transport()),
                " is none of the transports ",
                joined(TRANSPORTS.map(command), usize::MAX)
            ]);
        } else if ["npm", "pypi"].contains(&listed.registry()) && listed.text("version").is_empty()
        {
            found.push(sentence![
                "The package ",
                literal(listed.identifier()),
                " has no ",
                command("version")
            ]);
        } else if listed.transport() != "stdio" && listed.url().is_none() {
            found.push(sentence![
                "The transport of ",
                literal(listed.identifier()),
                " has no ",
                command("url")
            ]);
        } else if listed.registry() == "oci" && !listed.text("version").is_empty() {
            found.push(sentence![
                "Its image has a ",
                command("version"),
                ", which belongs into the ",
                command("identifier")
            ]);
        }
    }
    found
}

fn missing_mark(name: &str, manifest: &Manifest, marked: &str) -> Option<Problem> {
    let message = match manifest.ecosystem {
        Ecosystem::Npm if marked == name => return None,
        Ecosystem::Npm => sentence![
            &manifest.file,
            " must have ",
            command(format!("\"mcpName\": \"{name}\""))
        ],
        Ecosystem::Python if marked.contains(&format!("mcp-name: {name}")) => return None,
        Ecosystem::Python => sentence![
            "The README in the package must have ",
            command(format!("mcp-name: {name}"))
        ],
    };
    Some(Problem::new("", message, REFUSED))
}

fn other_version(listed: ListedPackage<'_>, manifest: &Manifest) -> Option<Problem> {
    let is_real = |text: &&str| {
        !text.starts_with("0.0.0")
            && Version::parse(text, Standard::Pep440)
                .or(Version::parse(text, Standard::Semver))
                .is_some()
    };
    let own = manifest.version.as_deref().filter(is_real)?;
    let written = Some(listed.text("version"))
        .filter(is_real)
        .filter(|written| *written != own)?;
    let message = sentence![
        "It lists the version ",
        literal(written),
        ", and the package has ",
        literal(own)
    ];
    let help = "Clients install the listed one. Raise it, unless your release does that";
    Some(Problem::new("", message, help).at_level(Level::Warning))
}
