//! The further ways in which users start a server: by its listing, and as an image.

use std::collections::BTreeMap;
use std::path::Path;

use super::plan::Plan;
use crate::base::error::Result;
use crate::io::variables::PLACEHOLDER;
use crate::io::workspace::Package;
use crate::io::{console, files, listings, net};
use crate::live::artefact::{Image, Installation};
use crate::live::probing::Prober;
use crate::live::process::{Inheritance, Launch};
use crate::model::listing::{FILE, ListedPackage, Listing};
use crate::package::{Answers, EntryPoint, ListedStart, Manifest, listed_command, listed_in};
use crate::probe::{Conclusion, Shipment};

pub fn add_listing(
    conclusion: &mut Conclusion,
    plan: &Plan<'_>,
    installation: &Installation,
    package: &Package,
    shipment: &Shipment<'_>,
    prober: &mut Prober,
) -> Result<()> {
    let listing = match &plan.target.registry_file {
        Some(path) => Some(listings::read(path)?),
        None if plan.target.is_further_mode => None,
        None => listings::of_package(package)?,
    };
    let Some(listing) = listing else {
        return Ok(());
    };
    let mismatches = shipment.listing_findings(&listing, &installation.mark_of_ownership());
    let own = &installation.launch;
    // What keeps the package from starting would only show again.
    let has_started = conclusion.has_started();
    for listed in listed_in(&listing, &package.manifest) {
        let start = start_of(listed, &own.words[1..], &own.env);
        let (Some(command), true) = (
            listed_command(listed, &package.manifest),
            has_started && is_startable(listed, &start),
        ) else {
            continue;
        };
        let mut launch = Launch {
            words: [
                vec![installation.commands.join(command).display().to_string()],
                start.arguments.clone(),
            ]
            .concat(),
            env: start.env.clone(),
            inheritance: Inheritance::Ordinary,
            ..own.clone()
        };
        launch.env.extend(
            own.env
                .get_key_value("PATH")
                .map(|(name, folders)| (name.clone(), folders.clone())),
        );
        let mut found = plan
            .without_writes()
            .examine(&plan.target.connection.as_listed(launch, &start)?, prober)?;
        name_omissions(&mut found, plan, &start);
        conclusion.add_way(&listing.file, found);
    }
    conclusion.findings.extend(mismatches);
    Ok(())
}

/// A user fills in what the entry or the environment has.
fn start_of(
    listed: ListedPackage<'_>,
    words: &[String],
    env: &BTreeMap<String, String>,
) -> ListedStart {
    let otherwise = |label: &str| console::variable(label).unwrap_or(PLACEHOLDER.into());
    ListedStart::of(
        listed,
        &Answers {
            words,
            env,
            otherwise: &otherwise,
        },
    )
}

/// An address that is not this machine's would be answered by another server.
fn is_startable(listed: ListedPackage<'_>, start: &ListedStart) -> bool {
    let url = start
        .url
        .as_deref()
        .and_then(|url| url::Url::parse(url).ok());
    let is_startable = match listed.transport() {
        "stdio" => true,
        "streamable-http" => url.is_some_and(|url| net::is_loopback(&url)),
        _ => false,
    };
    if !is_startable {
        console::warn(&format!(
            "{FILE} lists {}, which was not started. Only stdio, and Streamable HTTP on loopback, can be.",
            listed.way()
        ));
    }
    is_startable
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

/// Its own `CMD` starts the server, with the arguments that a listing gives its image.
pub fn add_image(
    conclusion: &mut Conclusion,
    plan: &Plan<'_>,
    file: &Path,
    prober: &mut Prober,
) -> Result<()> {
    let connection = &plan.target.connection;
    let image = Image::build(
        file,
        &plan.target.folder,
        &mut prober.programs,
        &connection.secrets,
    )?;
    let mut checkout = connection.launch().cloned().unwrap_or_default();
    let listing = listing_of_image(plan, file)?;
    let mut start = ListedStart {
        url: connection.url().map(ToString::to_string),
        ..ListedStart::default()
    };
    if let Some(listed) = listing
        .iter()
        .flat_map(Listing::packages)
        .find(|listed| listed.registry() == "oci")
    {
        start = start_of(
            listed,
            EntryPoint::of(&checkout.words, &Manifest::default()).arguments,
            &checkout.env,
        );
        checkout.env.clone_from(&start.env);
        if !is_startable(listed, &start) {
            return Ok(());
        }
    }
    let port = start
        .url
        .as_deref()
        .and_then(|url| url::Url::parse(url).ok()?.port_or_known_default());
    let launch = image.launch(&checkout, &start.arguments, port);
    let mut found = plan
        .without_writes()
        .examine(&connection.as_listed(launch, &start)?, prober)?;
    if port.is_some()
        && !found.has_started()
        && let Some(error) = Shipment::main_error(&mut found.findings)
    {
        error.details.insert(
            0,
            "In a container, a server must listen on 0.0.0.0 to be reached from outside.".into(),
        );
    }
    // Its dependencies were resolved while it was built.
    found.take_additions_as_note();
    conclusion.add_way(&files::name_of(file), found);
    Ok(())
}

fn listing_of_image(plan: &Plan<'_>, file: &Path) -> Result<Option<Listing>> {
    if let Some(named) = &plan.target.registry_file {
        return listings::read(named).map(Some);
    }
    let nearby = [file.with_file_name(FILE), plan.target.folder.join(FILE)];
    Ok(nearby.iter().find_map(|path| listings::read(path).ok()))
}
