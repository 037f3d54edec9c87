//! Starts a package as its `server.json` tells clients to.

use std::collections::BTreeMap;

use super::plan::Plan;
use crate::base::error::{Error, Result};
use crate::io::variables::PLACEHOLDER;
use crate::io::workspace::{Package, Workspace};
use crate::io::{console, listings, net};
use crate::lint::Problem;
use crate::live::artefact::{Artefact, Installation, Setback};
use crate::live::probing::Prober;
use crate::live::process::{Inheritance, Launch};
use crate::model::listing::{FILE, ListedPackage, Listing};
use crate::package::{
    Answers, EntryPoint, ListedStart, Manifest, listed_command, listed_extras, listed_in,
};
use crate::probe::{Conclusion, Shipment, listing_mismatch};

pub fn add_listing(
    conclusion: &mut Conclusion,
    plan: &Plan<'_>,
    installation: &Installation,
    workspace: &Workspace,
    shipment: &Shipment<'_>,
    prober: &mut Prober,
) -> Result<()> {
    let Some(listing) = listing_of_package(plan, &workspace.package)? else {
        return Ok(());
    };
    let manifest = &workspace.package.manifest;
    let mismatches = shipment.listing_findings(&listing, &installation.mark_of_ownership());
    let mut problems = Vec::new();
    // What keeps the package from starting would only show again.
    let has_started = conclusion.has_started();
    let has_fresh_additions = conclusion.only_adds();
    for listed in listed_in(&listing, manifest).filter(|_| has_started) {
        let Some(command) = listed_command(listed, manifest) else {
            continue;
        };
        let other = with_listed_extras(listed, plan, installation, workspace, prober)?;
        let installed = other.as_ref().unwrap_or(installation);
        if let Some(mut found) =
            start_package(listed, command, installed, plan, prober, &mut problems)?
        {
            if has_fresh_additions {
                found.take_additions_as_note();
            }
            conclusion.add_way(&listing.file, found);
        }
    }
    conclusion.findings.extend(mismatches);
    add_problems(conclusion, plan, &listing, problems);
    Ok(())
}

fn listing_of_package(plan: &Plan<'_>, package: &Package) -> Result<Option<Listing>> {
    match &plan.target.registry_file {
        Some(path) => listings::read(path).map(Some),
        None if plan.target.is_further_mode => Ok(None),
        None => listings::of_package(package),
    }
}

/// An installation of its own, if the listing has other extras than the entry.
fn with_listed_extras(
    listed: ListedPackage<'_>,
    plan: &Plan<'_>,
    installation: &Installation,
    workspace: &Workspace,
    prober: &mut Prober,
) -> Result<Option<Installation>> {
    let connection = &plan.target.connection;
    let (Some(own), Some(checkout)) = (&installation.command, connection.launch()) else {
        return Ok(None);
    };
    let extras = listed_extras(listed, &workspace.package.manifest);
    // What `--with` adds may be the same packages.
    let adds_packages = listed
        .runtime_words()
        .iter()
        .any(|word| word.starts_with("--with"));
    if extras == own.extras || adds_packages {
        return Ok(None);
    }
    let mut command = own.clone();
    command.extras = extras;
    match Artefact::Package(command).install(
        workspace,
        checkout,
        &mut prober.programs,
        &connection.secrets,
    ) {
        Ok(other) => Ok(Some(other)),
        Err(Setback::NoVerdict(error)) => Err(error),
        Err(Setback::Failed(_) | Setback::Unpublished) => Err(Error::Unavailable(format!(
            "the package does not install with the extras that {FILE} names. Correct them."
        ))),
    }
}

/// `None` if there is no way to.
fn start_package(
    listed: ListedPackage<'_>,
    command: &str,
    installation: &Installation,
    plan: &Plan<'_>,
    prober: &mut Prober,
    problems: &mut Vec<Problem>,
) -> Result<Option<Conclusion>> {
    let own = &installation.launch;
    let connection_of = |start: &ListedStart| {
        let mut launch = Launch {
            words: vec![installation.commands.join(command).display().to_string()],
            env: start.env.clone(),
            inheritance: Inheritance::Ordinary,
            ..own.clone()
        };
        launch.words.extend(start.arguments.clone());
        if let Some(folders) = own.env.get("PATH") {
            launch.env.insert("PATH".into(), folders.clone());
        }
        plan.target.connection.as_listed(launch, start)
    };
    let start = start_of(listed, &own.words[1..], &own.env, true);
    if !is_startable(listed, &start) {
        problems.push(listing_mismatch::not_started(listed));
        return Ok(None);
    }
    let mut found = plan
        .without_writes()
        .examine(&connection_of(&start)?, prober)?;
    name_omissions(&mut found, plan, &start);

    let bare = start_of(listed, &own.words[1..], &own.env, false);
    if found.has_started() && bare != start && is_startable(listed, &bare) {
        let without = plan
            .without_calls(None)
            .examine(&connection_of(&bare)?, prober)?;
        if !without.has_started() {
            problems.push(listing_mismatch::needs_optional(&start.beyond(&bare)));
        }
    }
    Ok(Some(found))
}

pub fn add_problems(
    conclusion: &mut Conclusion,
    plan: &Plan<'_>,
    listing: &Listing,
    problems: Vec<Problem>,
) {
    for finding in listing_mismatch::findings(problems, listing, &plan.snapshot, plan.config) {
        if conclusion
            .findings
            .iter()
            .all(|known| known.message != finding.message)
        {
            conclusion.findings.push(finding);
        }
    }
}

/// A user fills in what the entry or the environment has.
pub fn start_of(
    listed: ListedPackage<'_>,
    words: &[String],
    env: &BTreeMap<String, String>,
    is_thorough: bool,
) -> ListedStart {
    let otherwise = |label: &str| console::variable(label).unwrap_or(PLACEHOLDER.into());
    let answers = Answers {
        words,
        env,
        otherwise: &otherwise,
        is_thorough,
    };
    ListedStart::of(listed, &answers)
}

/// An address that is not this machine's would be answered by another server.
pub fn is_startable(listed: ListedPackage<'_>, start: &ListedStart) -> bool {
    let url = start
        .url
        .as_deref()
        .and_then(|url| url::Url::parse(url).ok());
    match listed.transport() {
        "stdio" => true,
        "streamable-http" => url.is_some_and(|url| net::is_loopback(&url)),
        _ => false,
    }
}

fn name_omissions(found: &mut Conclusion, plan: &Plan<'_>, start: &ListedStart) {
    let Some(checkout) = plan.target.connection.launch() else {
        return;
    };
    let flags = EntryPoint::of(&checkout.words, &Manifest::default())
        .arguments
        .iter();
    let flags = flags
        .filter(|word| word.starts_with('-'))
        .filter_map(|word| word.split('=').next());
    let mut omitted =
        Vec::from_iter(flags.filter(|flag| !start.arguments.iter().any(|word| word == flag)));
    omitted.extend(
        checkout
            .env
            .keys()
            .filter(|name| !start.env.contains_key(*name))
            .map(String::as_str),
    );
    if let (Some(error), false) = (
        Shipment::main_error(&mut found.findings),
        omitted.is_empty(),
    ) {
        error.details.insert(
            0,
            format!(
                "The entry has {}, and the listing does not.",
                omitted.join(", ")
            ),
        );
    }
}
