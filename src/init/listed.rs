//! Takes the start of a server from the repository's `server.json`.

use std::collections::BTreeMap;
use std::path::Path;

use super::entry::WorkingPlace;
use crate::base::error::{Error, Result};
use crate::base::text::words;
use crate::io::workspace::{Package, up_to_repository};
use crate::io::{files, listings};
use crate::model::config::Declaration;
use crate::model::listing::{FILE, ListedPackage, Listing};
use crate::package::{Answers, Ecosystem, ListedStart, listed_command, listed_extras, listed_in};

const MAX_DEPTH: usize = 4;

/// The nearest one, from where `init` runs.
pub fn listing(place: &WorkingPlace) -> Option<Listing> {
    up_to_repository(&place.here).find_map(|folder| listings::read(&folder.join(FILE)).ok())
}

/// Its paths start where `init` runs.
pub fn entry(place: &WorkingPlace) -> Result<Declaration> {
    let way_out = "Pass the command that starts the server after --, or --url, or --from.";
    let Some(listing) = listing(place) else {
        return Err(Error::Usage(format!(
            "no server is named, and there is no {FILE} here. {way_out}"
        )));
    };
    let mut walker = ignore::WalkBuilder::new(&place.root);
    walker
        .max_depth(Some(MAX_DEPTH))
        .sort_by_file_name(Ord::cmp);
    for folder in walker
        .build()
        .flatten()
        .filter(|entry| entry.path().is_dir())
    {
        for ecosystem in [Ecosystem::Npm, Ecosystem::Python] {
            let Ok(Some(package)) = Package::at(folder.path(), ecosystem) else {
                continue;
            };
            let listed = listed_in(&listing, &package.manifest)
                .min_by_key(|listed| listed.transport() != "stdio");
            if let Some(entry) = listed.and_then(|listed| from_checkout(listed, &package, place)) {
                return Ok(entry);
            }
        }
    }
    Err(Error::io(
        &listing.file,
        format!("lists no npm or PyPI package with a command whose source is here. {way_out}"),
    ))
}

fn from_checkout(
    listed: ListedPackage<'_>,
    package: &Package,
    place: &WorkingPlace,
) -> Option<Declaration> {
    let name = listed_command(listed, &package.manifest)?;
    let as_variable = |label: &str| format!("${{{}}}", words(label).join("_").to_uppercase());
    let start = ListedStart::of(
        listed,
        &Answers {
            words: &[],
            env: &BTreeMap::new(),
            otherwise: &as_variable,
            is_thorough: false,
        },
    );
    let folder = place.shown(&place.path_inside(&package.folder)?);
    let mut command = match package.manifest.ecosystem {
        Ecosystem::Npm => {
            let file =
                Path::new(&folder).join(package.manifest.commands[name].trim_start_matches("./"));
            vec![
                "node".to_owned(),
                files::slashed(&file).trim_start_matches("./").to_owned(),
            ]
        }
        Ecosystem::Python => {
            let mut words = vec!["uv".to_owned(), "run".to_owned()];
            if folder != "." {
                words.extend(["--directory".to_owned(), folder]);
            }
            for extra in listed_extras(listed, &package.manifest) {
                words.extend(["--extra".to_owned(), extra]);
            }
            words.push(name.to_owned());
            words
        }
    };
    command.extend(start.arguments);
    let mut env = start.env;
    // The server has its own default for the rest.
    env.retain(|name, _| {
        listed.inputs("environmentVariables").any(|input| {
            input.label() == name && (input.is_required() || input.fixed(str::to_owned).is_some())
        })
    });
    for (name, value) in &mut env {
        if *value == as_variable(name) {
            *value = format!("${{{name}}}");
        }
    }
    Some(Declaration {
        command,
        env,
        url: start.url,
        headers: start.headers,
        ..Declaration::default()
    })
}

/// The Dockerfile, from the root, if the listing offers an image. Any other may be no server's.
pub fn image(place: &WorkingPlace) -> Option<String> {
    listing(place)?
        .packages()
        .find(|listed| listed.registry() == "oci")?;
    up_to_repository(&place.here).find_map(|folder| place.path_inside(&folder.join("Dockerfile")))
}
