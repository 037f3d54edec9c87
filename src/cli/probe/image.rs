//! Starts a server as its image.

use std::collections::BTreeMap;
use std::path::Path;

use super::listed::{add_problems, is_startable, start_of};
use super::plan::Plan;
use crate::base::error::Result;
use crate::io::{files, listings};
use crate::live::artefact::Image;
use crate::live::probing::Prober;
use crate::model::listing::{FILE, ListedPackage, Listing};
use crate::package::{EntryPoint, ListedStart, Manifest};
use crate::probe::{Conclusion, Shipment, listing_mismatch};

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
    let checkout = connection.launch().cloned().unwrap_or_default();
    let mut starts = Vec::new();
    if let Some(listing) = listing_of_image(plan, file)? {
        let mut problems = listing_mismatch::of_listing_alone(&listing);
        let words = EntryPoint::of(&checkout.words, &Manifest::default()).arguments;
        for listed in listing
            .packages()
            .filter(|listed| listed.registry() == "oci")
        {
            let mut start = start_of(listed, words, &checkout.env, true);
            start
                .env
                .extend(variables_for_engine(listed, &checkout.env));
            if is_startable(listed, &start) {
                starts.push(start);
            } else {
                problems.push(listing_mismatch::not_started(listed));
            }
        }
        add_problems(conclusion, plan, &listing, problems);
        if starts.is_empty() && listing.packages().any(|listed| listed.registry() == "oci") {
            return Ok(());
        }
    }
    if starts.is_empty() {
        let mut env = checkout.env;
        env.retain(|name, value| !is_about_this_machine(name, value));
        starts.push(ListedStart {
            url: connection.url().map(ToString::to_string),
            env,
            ..ListedStart::default()
        });
    }
    for start in starts {
        let found = start_image(&image, &start, plan, prober)?;
        conclusion.add_way(&files::name_of(file), found);
    }
    Ok(())
}

/// What the listing passes with `-e`.
fn variables_for_engine(
    listed: ListedPackage<'_>,
    known: &BTreeMap<String, String>,
) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    for pair in listed.runtime_words().windows(2) {
        if ["-e", "--env"].contains(&pair[0].as_str()) {
            match pair[1].split_once('=') {
                Some((name, value)) => variables.push((name.to_owned(), value.to_owned())),
                None => variables.extend(
                    known
                        .get(&pair[1])
                        .map(|value| (pair[1].clone(), value.clone())),
                ),
            }
        }
    }
    variables
}

/// Such a variable would replace the one that the image has for itself.
fn is_about_this_machine(name: &str, value: &str) -> bool {
    ["PATH", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV"].contains(&name)
        || ["127.0.0.1", "localhost"].contains(&value)
}

fn start_image(
    image: &Image,
    start: &ListedStart,
    plan: &Plan<'_>,
    prober: &mut Prober,
) -> Result<Conclusion> {
    let port = start
        .url
        .as_deref()
        .and_then(|url| url::Url::parse(url).ok()?.port_or_known_default());
    let launch = image.launch(&start.env, &start.arguments, port);
    let mut found = plan
        .without_writes()
        .examine(&plan.target.connection.as_listed(launch, start)?, prober)?;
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
    Ok(found)
}

fn listing_of_image(plan: &Plan<'_>, file: &Path) -> Result<Option<Listing>> {
    if let Some(named) = &plan.target.registry_file {
        return listings::read(named).map(Some);
    }
    let nearby = [file.with_file_name(FILE), plan.target.folder.join(FILE)];
    Ok(nearby.iter().find_map(|path| listings::read(path).ok()))
}
