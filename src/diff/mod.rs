//! Classified changes between two snapshots.

mod category;
mod change;
mod tool;
mod wording;

use foldhash::HashMap;
use serde::Serialize;

pub use self::category::Category;
pub use self::change::{Bump, Change, ChangeType, Evidence, Migration, Severity, Side, Witness};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::similarity::{Profile, Renaming};
use crate::base::text::words;
use crate::model::config::Config;
use crate::snapshot::{Snapshot, Tool};

/// The changes between two snapshots.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The version bump that they call for.
    pub bump: Bump,
    /// Breaks first, then by tool.
    pub changes: Vec<Change>,
}

/// Compares two snapshots by meaning. Of `config`, only the rename threshold applies.
///
/// # Errors
/// When a tool that differs turns out to be ambiguous, as with a repeated key.
pub fn diff(old: &Snapshot, new: &Snapshot, config: &Config) -> Result<Diff> {
    let renaming = Renaming { threshold: config.rename_threshold(), precedents: Default::default() };
    let mut added: HashMap<&str, &Tool> = new.tools.iter().map(|tool| (tool.name.as_str(), tool)).collect();
    let (mut pairs, mut removed) = (Vec::new(), Vec::new());
    for tool in &old.tools {
        match added.remove(tool.name.as_str()) {
            Some(successor) if successor.text() == tool.text() => {}
            Some(successor) => pairs.push((tool, successor)),
            None => removed.push(tool),
        }
    }
    let mut added: Vec<&Tool> = added.into_values().collect();
    // So that the order of a file never decides a tie between renames.
    removed.sort_by_key(|tool| &tool.name);
    added.sort_by_key(|tool| &tool.name);
    pairs.extend(take_renames(&mut removed, &mut added, &renaming)?);

    let mut changes = compare_all(&pairs, renaming)?;
    changes.extend(removed.iter().map(|tool| {
        Change::new(ChangeType::Breaking, Category::ToolRemoved, &tool.name, &[], "The tool was removed".into())
            .advising("Stop calling it, and drop it from allow-lists and prompts")
    }));
    changes.extend(added.iter().map(|tool| {
        Change::new(ChangeType::NonBreaking, Category::ToolAdded, &tool.name, &[], "The tool was added".into())
    }));
    changes.sort_by(|a, b| b.change_type.cmp(&a.change_type).then_with(|| a.tool_name.cmp(&b.tool_name)));
    Ok(Diff { bump: Bump::of(&changes), changes })
}

fn compare_all(pairs: &[(&Tool, &Tool)], mut renaming: Renaming) -> Result<Vec<Change>> {
    let compare = |(old, new): (&Tool, &Tool), renaming: &Renaming| {
        if old.name == new.name && old.is_reordering_of(new) {
            return Ok(Vec::new());
        }
        let [old, new] = Tool::for_comparison(old, new)?;
        Ok(tool::compare(&old, &new, renaming))
    };
    let bytes = pairs.iter().map(|(old, new)| old.text().len() + new.text().len()).sum();
    let mut compared =
        parallel::map_sized(pairs, bytes, |pair| compare(*pair, &renaming))?.into_iter().collect::<Result<Vec<_>>>()?;

    // A field that is renamed in one tool is renamed in the others too, however its description changed there.
    let field = |change: &Change| change.detail.field_names.last().map(|name| words(name));
    let renames = compared.iter().flatten().filter_map(|it| {
        let new_name = it.detail.renamed_to.as_ref()?;
        Some([field(it)?, words(new_name)])
    });
    renaming.precedents = renames.collect();
    let old_names: foldhash::HashSet<_> = renaming.precedents.iter().map(|[old, _]| old).collect();
    let may_follow =
        |it: &Change| it.category == Category::FieldRemoved && field(it).is_some_and(|name| old_names.contains(&name));
    let again: Vec<usize> = (0..pairs.len()).filter(|index| compared[*index].iter().any(may_follow)).collect();
    for (index, changes) in again.iter().zip(parallel::map(&again, |index| compare(pairs[*index], &renaming))?) {
        compared[*index] = changes?;
    }
    Ok(compared.into_iter().flatten().collect())
}

fn take_renames<'s>(
    removed: &mut Vec<&'s Tool>,
    added: &mut Vec<&'s Tool>,
    renaming: &Renaming,
) -> Result<Vec<(&'s Tool, &'s Tool)>> {
    if removed.is_empty() || added.is_empty() {
        removed.iter().chain(&*added).try_for_each(|tool| tool.definition().map(drop))?;
        return Ok(Vec::new());
    }
    let profiles =
        |tools: &[&Tool]| parallel::map(tools, |tool| profile(tool))?.into_iter().collect::<Result<Vec<_>>>();
    let pairs = renaming.pairs(&profiles(removed)?, &profiles(added)?);
    let renames: Vec<_> = pairs.into_iter().map(|(old, new)| (removed[old], added[new])).collect();
    let taken: foldhash::HashSet<&str> = renames.iter().flat_map(|(old, new)| [&*old.name, &*new.name]).collect();
    removed.retain(|tool| !taken.contains(&*tool.name));
    added.retain(|tool| !taken.contains(&*tool.name));
    Ok(renames)
}

fn profile(tool: &Tool) -> Result<Profile> {
    let definition = tool.definition()?;
    let arguments = definition.input()["properties"].as_object().into_iter().flatten().take(200);
    Ok(Profile::new(&tool.name, Some(definition.description()), arguments.map(|(name, _)| words(name).concat())))
}

/// Gives each change its snapshot, and its place in it if it has one.
pub(crate) fn locate(changes: &mut [Change], new: &Snapshot) {
    let tools: HashMap<&str, &Tool> = new.tools.iter().map(|tool| (tool.name.as_str(), tool)).collect();
    for change in changes {
        change.snapshot = Some(new.name.clone());
        let target =
            change.detail.target.as_ref().and_then(|(name, pointer)| Some((tools.get(name.as_str())?, pointer)));
        change.detail.location =
            target.map(|(tool, pointer)| tool.locate(if pointer.is_empty() { "/name" } else { pointer }));
    }
}
