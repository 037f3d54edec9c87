//! Probes the newest release. It gets no calls, since the probes are those of the checkout, and no
//! keys, since someone else may own its name.

use std::path::Path;
use std::rc::Rc;

use super::plan::Plan;
use crate::base::encoding;
use crate::base::error::Result;
use crate::cli::targets::Target;
use crate::io::git::History;
use crate::io::tree::Tree;
use crate::io::variables::{self, PLACEHOLDER};
use crate::io::workspace::real_folder;
use crate::io::{discovery, files, settings};
use crate::live::artefact::Installation;
use crate::live::probing::Prober;
use crate::live::process::Launch;
use crate::live::session::Connection;
use crate::model::config::{self, Config};
use crate::model::server::Server;
use crate::package::version::Version;
use crate::package::{EntryPoint, Manifest};
use crate::probe::{ArtefactKind, Conclusion, Shipment};

pub fn none(plan: &Plan<'_>) -> Conclusion {
    let mut conclusion = plan.without_calls(None).skip();
    conclusion.coverage.artefact = ArtefactKind::Unpublished;
    conclusion
}

pub fn examine(
    plan: &Plan<'_>,
    installation: &Installation,
    shipment: &Shipment<'_>,
    prober: &mut Prober,
) -> Result<Conclusion> {
    let version = installation.version();
    let tagged = at_tag(plan, shipment.manifest, &version)?;
    let release = plan.without_calls(tagged.snapshot);
    let mut start = |launch: Launch| {
        release.examine(
            &plan.target.connection.started_by(launch).without_keys(),
            prober,
        )
    };
    let mut launch = installation.launch.clone();
    let mut conclusion = start(launch.clone())?;
    // The entry may have gained a word that the release does not know yet.
    if let Some(arguments) = tagged.arguments
        && !conclusion.has_started()
        && arguments != launch.words[1..]
    {
        launch.words.splice(1.., arguments);
        let as_then = start(launch)?;
        if as_then.has_started() {
            conclusion = as_then;
        }
    }
    conclusion.take_additions_as_note();
    let has_tools = !conclusion.coverage.not_reached.is_empty();
    let had_tools = plan
        .saved
        .as_ref()
        .is_some_and(|saved| saved.tools().next().is_some());
    if conclusion.has_started() && had_tools && !has_tools && !conclusion.has_break {
        conclusion.findings.extend(shipment.lists_no_tools());
    }
    if let Some(error) = Shipment::main_error(&mut conclusion.findings) {
        if Shipment::may_come_from_lack_of_keys(error) && needs_keys(plan, prober)? {
            Shipment::excuse_for_lack_of_keys(error);
        } else {
            shipment.explain_release(error, &version, &installation.delivery());
        }
    }
    conclusion.coverage.artefact = ArtefactKind::Published(version);
    Ok(conclusion)
}

/// Whether the checkout works with its keys, and not without.
fn needs_keys(plan: &Plan<'_>, prober: &mut Prober) -> Result<bool> {
    let mut works = |connection: &Connection| -> Result<bool> {
        let conclusion = plan
            .without_calls(plan.saved.clone())
            .examine(connection, prober)?;
        Ok(conclusion.has_started() && !conclusion.has_break)
    };
    let connection = &plan.target.connection;
    Ok(!works(&connection.without_keys())? && works(connection)?)
}

/// What the repository says of a release. Each is `None` without a tag of its version.
#[derive(Default)]
struct TaggedRelease {
    snapshot: Option<Server>,
    /// Those that the entry passed to the server.
    arguments: Option<Vec<String>>,
}

fn at_tag(plan: &Plan<'_>, manifest: &Manifest, version: &str) -> Result<TaggedRelease> {
    let mut tagged = TaggedRelease::default();
    let Ok(history) = History::open(&files::current_folder()?, None).map(Rc::new) else {
        return Ok(tagged);
    };
    let Some(tag) = tag_of(&history, &manifest.name, version)? else {
        return Ok(tagged);
    };
    let tree = Tree::at(&history, Some(history.resolve(&tag)?))?;
    let root = real_folder(&history.root)?;
    let from_root = |path: &Path| {
        let real = real_folder(path).unwrap_or_default();
        real.strip_prefix(&root)
            .map(files::slashed)
            .unwrap_or_default()
    };
    let Target { path, folder, .. } = plan.target;
    let snapshot = from_root(path);
    if tree.read(&snapshot)?.is_some() {
        let mut saved = discovery::read(&tree, &snapshot, std::slice::from_ref(&snapshot))?;
        saved.name = files::name_of(path);
        tagged.snapshot = Some(saved);
    }
    if let Some(bytes) = tree.read(&from_root(&folder.join(config::FILE)))?
        && let Ok(config) = Config::parse(config::FILE, &encoding::decode_lossy(&bytes))
        && let Some(entry) = settings::entry_of(&config, folder, path)
    {
        let arguments = EntryPoint::of(&entry.command, manifest).arguments.iter();
        tagged.arguments = Some(
            arguments
                .map(|word| variables::written_part(word, PLACEHOLDER))
                .collect(),
        );
    }
    Ok(tagged)
}

fn tag_of(history: &History, package: &str, version: &str) -> Result<Option<String>> {
    // A monorepo tags each of its packages.
    let is_its_prefix = |prefix: &str| {
        let name = prefix
            .trim_end_matches('v')
            .trim_end_matches(['@', '/', '-', '_']);
        name == "release" || package.ends_with(name)
    };
    let mut tags = history.tags()?;
    tags.retain(|tag| {
        Version::of_tag(tag)
            .is_some_and(|(prefix, _)| &tag[prefix.len()..] == version && is_its_prefix(prefix))
    });
    Ok(tags.into_iter().max_by_key(String::len))
}
