//! Tells the lint findings that a change introduces from those that were there before.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::json;
use crate::diff::{Change, Edit};
use crate::lint::{self, Departed, Finding, Group, Occasion, Recheck};
use crate::model::config::Config;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::schema::{Flow, Step};

/// Positions in a list and definition names shift under a respelling, so they are no part of a finding's identity.
fn route(finding: &Finding) -> Vec<String> {
    let segments: Vec<String> = json::segments(&finding.pointer).collect();
    let is_incidental = |at: usize| {
        segments[at].parse::<usize>().is_ok()
            || (at > 0 && ["$defs", "definitions"].contains(&&*segments[at - 1]))
    };
    let is_spelling =
        |at: usize| ["$defs", "definitions", "anyOf", "oneOf", "allOf"].contains(&&*segments[at]);
    (0..segments.len())
        .filter(|at| !is_incidental(*at) && !is_spelling(*at))
        .map(|at| segments[at].clone())
        .collect()
}

/// Whether two versions of a server have other findings.
pub fn differ(servers: [&Server; 2], config: &Config) -> Result<bool> {
    let occasion = Occasion::Check {
        departed: &Departed::default(),
    };
    let [old, new] = servers.map(|server| -> Result<_> {
        let identity = |it: &Finding| (it.rule.id, it.level, it.item.clone(), route(it));
        let mut identities: Vec<_> = lint::findings(server, config, occasion)?
            .iter()
            .map(identity)
            .collect();
        identities.sort_unstable();
        Ok(identities)
    });
    Ok(old? != new?)
}

/// Lints the base only as far as the head's findings ask: the rules that fired, on the tools that changed.
pub fn mark_new(
    findings: &mut [Finding],
    [base, head]: [&Server; 2],
    changes: &[&Change],
    config: &Config,
) -> Result<()> {
    let (mut items, mut fields) = (HashMap::default(), HashMap::default());
    for (change, new) in changes
        .iter()
        .filter_map(|change| Some((change, change.renamed_to()?)))
    {
        match Step::names(change.route()).last() {
            Some(old) => fields.insert((&*change.item.name, new), old),
            None => items.insert(new, &*change.item.name),
        };
    }
    let before: HashMap<_, _> = base.tools().map(|tool| (&tool.id, tool)).collect();
    let mut is_unchanged: HashMap<&str, bool> = HashMap::default();
    for tool in head.items(Kind::Tool) {
        let is_same = before
            .get(&tool.id)
            .is_some_and(|old| old.definition == tool.definition && old.nulls == tool.nulls);
        *is_unchanged.entry(&tool.id.name).or_insert(true) &= is_same;
    }
    // Advice on design also depends on which other tools there are.
    let has_same_tools = base
        .tools()
        .map(|tool| &tool.id)
        .eq(head.tools().map(|tool| &tool.id));
    let is_settled = |it: &Finding| {
        it.rule.is_per_tool()
            && is_unchanged.get(it.item_name()) == Some(&true)
            && (has_same_tools || Group::of(it.rule).breaks_clients())
    };
    let old_name = |finding: &Finding| {
        items
            .get(finding.item_name())
            .map_or(finding.item_name(), |old| old)
            .to_owned()
    };
    let open: Vec<(usize, String)> = (0..findings.len())
        .filter(|at| !is_settled(&findings[*at]))
        .map(|at| (at, old_name(&findings[at])))
        .collect();
    let mut wanted = Recheck::default();
    for (at, name) in &open {
        let rule = findings[*at].rule;
        wanted
            .entry(rule.is_per_tool().then_some(name.as_str()))
            .or_default()
            .insert(rule.id);
    }

    let earlier = lint::recheck(
        base,
        config,
        Occasion::Check {
            departed: &Departed::default(),
        },
        &wanted,
    )?;
    let mut unmatched: HashMap<_, usize> = HashMap::default();
    for finding in &earlier {
        *unmatched
            .entry((
                finding.rule.id,
                finding.level,
                finding.item_name(),
                route(finding),
            ))
            .or_default() += 1;
    }
    findings
        .iter_mut()
        .for_each(|finding| finding.is_new = Some(false));
    for (at, name) in &open {
        let finding = &mut findings[*at];
        let old_field = |segment: &String| {
            fields
                .get(&(name.as_str(), segment.as_str()))
                .map_or(segment.clone(), |old| (*old).to_owned())
        };
        let own = route(finding);
        let is_old = [own.iter().map(old_field).collect(), own]
            .into_iter()
            .any(|route| {
                let left =
                    unmatched.get_mut(&(finding.rule.id, finding.level, name.as_str(), route));
                left.filter(|left| **left > 0)
                    .map(|left| *left -= 1)
                    .is_some()
            });
        finding.is_new = Some(!is_old);
    }
    Ok(())
}

pub fn departed<'c>(changes: impl IntoIterator<Item = &'c Change>) -> Departed {
    let mut departed = Departed::default();
    for change in changes.into_iter().filter(|change| change.is_departure()) {
        let heir = if let Edit::Removed { heir } = &change.edit {
            heir.as_deref()
        } else {
            change.renamed_to()
        };
        let successor = heir.map(str::to_owned);
        match (
            change.difference(),
            Step::names(change.route()).last(),
            &change.target,
        ) {
            (None, ..) => {
                _ = departed
                    .items
                    .insert(change.item.name.to_string(), (change.item.kind, successor))
            }
            (Some((Flow::Input, _)), Some(field), Some((item, ..))) => {
                departed
                    .arguments
                    .entry(item.name.to_string())
                    .or_default()
                    .insert(field.to_owned(), successor);
            }
            _ => {}
        }
    }
    departed
}
