//! Probes the newest release. It gets no calls, since the probes are those of the checkout.

use std::path::Path;
use std::rc::Rc;

use super::plan::Plan;
use crate::base::error::Result;
use crate::io::git::History;
use crate::io::tree::Tree;
use crate::io::workspace::real_folder;
use crate::io::{discovery, files};
use crate::live::artefact::Installation;
use crate::live::probing::Prober;
use crate::model::server::Server;
use crate::package::version::Version;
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
    let at_tag = snapshot_at_tag(&plan.target.path, &shipment.manifest.name, &version)?;
    let connection = plan
        .target
        .connection
        .started_by(installation.launch.clone());
    let mut conclusion = plan.without_calls(at_tag).examine(&connection, prober)?;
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
        shipment.explain_release(error, &version, &installation.delivery());
    }
    conclusion.coverage.artefact = ArtefactKind::Published(version);
    Ok(conclusion)
}

/// `None` without a tag of that version, or without a snapshot there.
fn snapshot_at_tag(snapshot: &Path, package: &str, version: &str) -> Result<Option<Server>> {
    let Ok(history) = History::open(&files::current_folder()?, None).map(Rc::new) else {
        return Ok(None);
    };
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
    let Some(tag) = tags.iter().max_by_key(|tag| tag.len()) else {
        return Ok(None);
    };
    let tree = Tree::at(&history, Some(history.resolve(tag)?))?;
    let real = real_folder(snapshot).unwrap_or_default();
    let path = real
        .strip_prefix(real_folder(&history.root)?)
        .map(files::slashed)
        .unwrap_or_default();
    if tree.read(&path)?.is_none() {
        return Ok(None);
    }
    let mut saved = discovery::read(&tree, &path, std::slice::from_ref(&path))?;
    saved.name = files::name_of(snapshot);
    Ok(Some(saved))
}
