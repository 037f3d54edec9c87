//! The first lines of the comment: whether the change can merge, who is hit, and what to do next.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::changes::FEW_NAMES;
use crate::base::text::{counted, listing};
use crate::diff::{Change, Edit};
use crate::gate::{Command, Entry, Failure};
use crate::model::item::Kind;
use crate::render::contents::Contents;
use crate::render::markdown::{code, code_list, prose};
use crate::render::{rehearsal, summary, wording};
use crate::schema::Flow;

/// One or two paragraphs, or none.
pub fn lead(contents: &Contents<'_>) -> Vec<String> {
    let is_check = contents.verdict.command == Command::Check;
    let mut sentences = Vec::new();
    if is_check {
        let outcome = if contents.passed {
            "can merge"
        } else {
            "cannot merge yet"
        };
        sentences.push(format!("**This change {outcome}.**"));
    }
    for server in contents.verdict.rehearsed.iter().take(FEW_NAMES) {
        sentences.extend(
            rehearsal::missing_base(server).map(|sentence| format!("**{}.**", prose(sentence))),
        );
    }
    sentences.extend(who_is_hit(contents));
    if let Some(calls) = &contents.verdict.calls
        && calls.of > 0
    {
        sentences.push(format!("{} would be hit.", summary::calls(calls)));
    }

    let mut paragraphs = Vec::new();
    if !sentences.is_empty() {
        paragraphs.push(sentences.join(" "));
    }
    let steps: IndexSet<String> = contents
        .failures
        .iter()
        .map(|(failure, _)| next_step(*failure, contents))
        .collect();
    if is_check && !steps.is_empty() {
        paragraphs.push(format!("**Next:** {}", Vec::from_iter(steps).join(" ")));
    }
    paragraphs
}

/// In the order in which they are named.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Victims {
    Callers,
    ReadersOfResults,
    UsersOfPrompts,
    ReadersOfResources,
    UsersOfCapabilities,
}

impl Victims {
    fn of(change: &Change) -> Option<Self> {
        let is_about_result =
            change.flow() == Some(Flow::Output) || matches!(change.edit, Edit::ResultShape(_));
        match change.item.kind {
            _ if change.is_dropped_check() => None,
            Kind::Tool if is_about_result => Some(Self::ReadersOfResults),
            Kind::Tool => Some(Self::Callers),
            Kind::Prompt => Some(Self::UsersOfPrompts),
            Kind::Resource | Kind::ResourceTemplate => Some(Self::ReadersOfResources),
            Kind::Server if matches!(change.edit, Edit::Capability { .. }) => {
                Some(Self::UsersOfCapabilities)
            }
            Kind::Server => None,
        }
    }

    fn phrase(&self, items: &IndexSet<&str>) -> String {
        let (who, noun) = match self {
            Self::Callers => ("callers of", "tool"),
            Self::ReadersOfResults => ("readers of the results of", "tool"),
            Self::UsersOfPrompts => ("users of", "prompt"),
            Self::ReadersOfResources => ("readers of", "resource"),
            Self::UsersOfCapabilities => return "clients that rely on a capability".into(),
        };
        if items.len() > FEW_NAMES {
            format!("{who} {}", counted(items.len(), noun))
        } else {
            format!("{who} {}", code_list(items, FEW_NAMES))
        }
    }
}

/// By the open breaks. Once nothing is open, by all of them.
fn who_is_hit(contents: &Contents<'_>) -> Option<String> {
    let is_anything_open = contents.sections().open.all().next().is_some();
    let mut hit = BTreeMap::<Victims, IndexSet<&str>>::new();
    let mut is_certain = false;
    for entry in contents.verdict.entries() {
        let change = &entry.change;
        if !change.is_breaking() || (is_anything_open && !entry.is_open()) {
            continue;
        }
        is_certain |= !wording::needs_review(change);
        if let Some(victims) = Victims::of(change) {
            hit.entry(victims).or_default().insert(&change.item.name);
        }
    }
    if hit.is_empty() {
        return None;
    }
    let verb = if is_certain { "breaks" } else { "may break" };
    let phrases = hit.iter().map(|(victims, items)| victims.phrase(items));
    Some(format!("It {verb} {}.", listing(phrases, usize::MAX)))
}

fn next_step(failure: Failure, contents: &Contents<'_>) -> String {
    let is_upgrade = contents.verdict.has_only_vendors;
    match failure {
        Failure::LiveError if is_upgrade && contents.verdict.open_count() > 0 => "Review what the running server does, too.".into(),
        Failure::LiveError if is_upgrade => {
            "Review what the running server does. To accept its changes, run `mcp-evolution snapshot` and commit the result.".into()
        }
        Failure::LintError if is_upgrade => "Keep the old version, or exempt the lint errors that you accept.".into(),
        Failure::TokenBudget if is_upgrade => "Switch tools off, or first merge a higher `token-budget`.".into(),
        Failure::Break | Failure::GatedChange => keep_or_acknowledge(contents),
        Failure::LiveError => {
            "Fix what the running server got wrong. `mcp-evolution probe` shows it again.".into()
        }
        Failure::UnfinishedProbe => "Fix what kept the server from being tried.".into(),
        Failure::LintError => "Fix the lint errors.".into(),
        Failure::TokenBudget => "Shorten the tools, or first merge a higher `token-budget`.".into(),
        Failure::Version => "Raise the version.".into(),
        Failure::ModelRegression => {
            "Reword the descriptions behind the cases that got worse.".into()
        }
        Failure::UnscoredEvaluation => "Repair the evaluation, and run it again.".into(),
    }
}

fn keep_or_acknowledge(contents: &Contents<'_>) -> String {
    let open = &contents.sections().open;
    let mut step = String::from("Keep what worked");
    if open.entries().any(Entry::is_aliasable) {
        step += " (for a rename, run `mcp-evolution alias`)";
    }
    if open.entries().any(wording::is_unannounced) {
        step += ", and deprecate it before you remove it";
    }
    let comparison = &contents.verdict.comparison;
    let file = comparison
        .acknowledgment_folder
        .as_ref()
        .unwrap_or(&comparison.acknowledgment_file);
    if open.entries().all(Entry::is_vendors) {
        return format!(
            "Keep the old version, or update what uses these tools. Then run `mcp-evolution snapshot` and \
             `mcp-evolution ack --reason \"WHY\"`, and commit the snapshot and {}.",
            code(file)
        );
    }
    format!(
        "{step}. If the change is intended, run `{}` and commit {}.",
        summary::ack_command(contents),
        code(file)
    )
}
