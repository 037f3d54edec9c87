//! From inputs to a verdict.

use std::sync::Arc;

use super::calls::{Affected, Tally};
use super::entry::{Entry, Excuse};
use super::inputs::{Inputs, Pair};
use super::ledger::Ledger;
use super::verdict::{Failure, Scope, Status, Summary, Verdict};
use super::{novelty, sunset};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::diff::{self, Budget, Bump, Change, Edit};
use crate::lint::{self, Cost, Finding, Group, Occasion};
use crate::model::config::{self, Config, Level, LintMode, Treatment};
use crate::model::item::{ItemId, Kind};
use crate::model::server::Server;
use crate::schema::{Effect, Proof};

const TOKEN_BUDGET: &str = "token-budget";
const STALE_CALLER: &str = "stale-caller";

/// The changes alone. Any break fails.
pub fn diff(inputs: &Inputs) -> Result<Verdict> {
    let mut verdict = Verdict {
        scope: Scope::Diff,
        ..Verdict::default()
    };
    let entries = compare(inputs, &mut verdict)?.concat();
    verdict.fail(
        Failure::Break,
        entries.iter().filter(|entry| entry.is_open()).count(),
    );
    verdict.entries = sorted(entries);
    Ok(verdict)
}

/// The findings alone. Any error fails.
pub fn lint(servers: Vec<Arc<Server>>, config: &Config) -> Result<Verdict> {
    let (mut verdict, mut findings) = (
        Verdict {
            scope: Scope::Lint,
            ..Verdict::default()
        },
        Vec::new(),
    );
    for head in servers {
        let cost = Cost::of(&head)?;
        findings.extend(lint::findings(
            &head,
            config,
            Occasion::Lint {
                tokens: cost.total(),
            },
        )?);
        let (status, bump) = (Status::Compared, Bump::None);
        verdict.snapshots.push(Summary {
            head,
            status,
            moved_from: None,
            bump,
            cost,
            base_tokens: None,
            token_budget: None,
        });
    }
    weigh_findings(&mut verdict, findings);
    Ok(verdict)
}

pub fn check(inputs: &Inputs) -> Result<Verdict> {
    let config = &inputs.config;
    let mut verdict = Verdict {
        circumstances: inputs.circumstances.clone(),
        lets_breaks_pass: config.fail_on_breaking == Some(false),
        fails_on_old_findings: config.lint == Some(LintMode::All),
        ..Verdict::default()
    };
    let mut compared = compare(inputs, &mut verdict)?;
    let mut findings = Vec::new();
    for (pair, entries) in inputs.pairs.iter().zip(&mut compared) {
        apply_policy(entries, pair, inputs, &mut verdict.warnings)?;
        findings.extend(findings_of(pair, entries, inputs)?);
        verdict.snapshots.push(summarize(pair, entries, config)?);
    }
    let mut entries = compared.into_iter().flatten().collect::<Vec<_>>();
    findings.extend(stale_callers(&entries, inputs)?);
    acknowledge(&mut entries, inputs, &mut verdict.warnings)?;
    verdict.entries = sorted(entries);

    if !verdict.lets_breaks_pass {
        verdict.fail(
            Failure::Break,
            verdict.count(|it| it.is_open() && it.change.is_breaking()),
        );
        verdict.fail(
            Failure::GatedChange,
            verdict.count(|it| it.is_open() && !it.change.is_breaking()),
        );
    }
    weigh_findings(&mut verdict, findings);
    weigh_tokens(&mut verdict, config);
    for release in &inputs.releases {
        let own = verdict.snapshots.iter().filter(|it| {
            release
                .snapshot
                .as_ref()
                .is_none_or(|name| *name == it.head.name)
        });
        let [base, head] = &release.versions;
        verdict.versions.push(base.step_to(
            head,
            own.map(|it| it.bump).max().unwrap_or(Bump::None),
            &release.file,
        ));
    }
    verdict.fail(
        Failure::Version,
        verdict.versions.iter().filter(|it| !it.ok).count(),
    );
    Ok(verdict)
}

/// Breaks first, and among them those that fail the most recorded calls.
fn sorted(mut entries: Vec<Entry>) -> Vec<Arc<Entry>> {
    entries.sort_by_key(|entry| {
        std::cmp::Reverse((
            entry.change.change_type(),
            entry.affected.map_or(0, |it| it.count),
        ))
    });
    entries.into_iter().map(Arc::new).collect()
}

/// The entries of each pair.
fn compare(inputs: &Inputs, verdict: &mut Verdict) -> Result<Vec<Vec<Entry>>> {
    let (config, mut budget) = (&inputs.config, Budget::new());
    reject_unknown_tools(inputs)?;
    verdict.warnings.clone_from(&inputs.warnings);
    let mut compared = Vec::new();
    for pair in &inputs.pairs {
        let mut between = |old: &Server, new: &Server| {
            diff::changes(old, new, config.rename_threshold(), &mut budget)
        };
        let mut changes = match &pair.base {
            None => Vec::new(),
            Some(Ok(base)) => between(base, &pair.head)?,
            Some(Err(error)) => {
                let edit = Edit::BaselineUnreadable(error.clone());
                vec![Change::new(
                    ItemId::new(Kind::Server, "*"),
                    edit,
                    Effect::Breaking(Proof::Rule),
                )]
            }
        };
        for old in &pair.adopted {
            let ids: foldhash::HashSet<_> = old.listed().map(|item| &item.id).collect();
            changes.extend(between(old, &pair.head.part(|id| ids.contains(id)))?);
        }
        verdict.warnings.extend(pair.head.warnings.iter().cloned());
        compared.push(
            changes
                .into_iter()
                .map(|change| Entry::new(change, &pair.head.name))
                .collect::<Vec<_>>(),
        );
    }
    replay(inputs, &mut compared, verdict)?;
    for (pair, entries) in inputs.pairs.iter().zip(&mut compared) {
        let all = entries.len();
        entries.retain(|Entry { change, .. }| {
            let names = [
                Some(&change.item),
                change.target.as_ref().map(|(id, ..)| id),
            ];
            matches!(change.edit, Edit::BaselineUnreadable(_))
                || names
                    .iter()
                    .flatten()
                    .any(|id| counts(config, pair, &id.name))
        });
        verdict.ignored += all - entries.len();
    }
    Ok(compared)
}

/// The names under which a pair's items are known, at the head and before any move.
fn places(pair: &Pair) -> impl Iterator<Item = &str> {
    [&*pair.head]
        .into_iter()
        .chain(pair.readable_base().map(|it| &**it))
        .chain(&pair.adopted)
        .map(|it| it.name.as_str())
}

fn counts(config: &Config, pair: &Pair, item: &str) -> bool {
    places(pair).any(|snapshot| config.counts(snapshot, item))
}

fn reject_unknown_tools(inputs: &Inputs) -> Result<()> {
    let servers = || {
        inputs
            .pairs
            .iter()
            .flat_map(|pair| [&pair.head].into_iter().chain(pair.readable_base()))
    };
    let names = || {
        servers().flat_map(|server| {
            server
                .listed()
                .chain([&server.itself])
                .map(|item| (&*server.name, &*item.id.name))
        })
    };
    // The base's list may name what is long gone, and the change that repairs it must be able to merge.
    let mut wanted = inputs
        .config
        .tools
        .iter()
        .take(1)
        .flat_map(|tools| &tools.included);
    match wanted.find(|glob| {
        !inputs.pairs.is_empty() && !names().any(|(snapshot, name)| glob.matches(snapshot, name))
    }) {
        Some(glob) => {
            let known: indexmap::IndexSet<&str> = names().map(|(_, name)| name).collect();
            let hint = suggestion(glob.as_str(), known.iter().copied());
            Err(Error::Usage(format!(
                "no tool matches {} at the base or the head. {hint}",
                quoted(glob.as_str())
            )))
        }
        None => Ok(()),
    }
}

fn replay(inputs: &Inputs, compared: &mut [Vec<Entry>], verdict: &mut Verdict) -> Result<()> {
    let Some(callers) = inputs.callers.as_ref().filter(|_| inputs.has_calls) else {
        return Ok(());
    };
    let mut tallies: Vec<_> = (inputs.pairs.iter().zip(&*compared))
        .map(|(pair, entries)| {
            Some(Tally::new(
                pair.readable_base()?,
                &pair.head,
                entries.iter().map(|it| &it.change),
            ))
        })
        .collect();
    let (files, mut total) = (&mut verdict.call_files, Affected::default());
    callers.replay(&mut |call| {
        if files.last().is_none_or(|last| last != call.file) {
            files.push(call.file.to_owned());
        }
        let wanted = tallies
            .iter_mut()
            .zip(&inputs.pairs)
            .filter_map(|(tally, pair)| Some((tally.as_mut()?, pair)));
        let hits = wanted.filter_map(|(tally, pair)| {
            tally
                .add(&call, files.len() - 1)
                .filter(|_| counts(&inputs.config, pair, call.tool))
        });
        if let Some(is_hit) = hits.reduce(|a, b| a || b) {
            total.of += 1;
            total.count += usize::from(is_hit);
        }
    })?;
    let results: Vec<_> = tallies
        .into_iter()
        .map(|tally| tally.map(|it| it.finish(files)).unwrap_or_default())
        .collect();
    for ((pair, entries), (counts, found)) in inputs.pairs.iter().zip(compared).zip(results) {
        counts
            .into_iter()
            .for_each(|(index, affected)| entries[index].affected = Some(affected));
        entries.extend(found.into_iter().map(|(change, it)| Entry {
            affected: Some(it),
            ..Entry::new(change, &pair.head.name)
        }));
    }
    verdict
        .warnings
        .extend((total.of == 0).then(|| {
            "No recorded call names a tool of the base, so none was replayed.".to_owned()
        }));
    verdict.calls = Some(total);
    Ok(())
}

fn apply_policy(
    entries: &mut Vec<Entry>,
    pair: &Pair,
    inputs: &Inputs,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let config = &inputs.config;
    entries.retain(|it| {
        !it.change.is_caution() || config.treatment(it.change.topic()) != Treatment::Off
    });
    let adopted: foldhash::HashMap<_, _> = pair
        .adopted
        .iter()
        .flat_map(|old| old.listed().map(move |item| (&item.id, &old.name)))
        .collect();
    for entry in entries {
        let change = &mut entry.change;
        match (sunset::unreadable(change), config.deprecation_days) {
            (Err(error), Some(_)) => return Err(error),
            (Err(error), None) => warnings.push(error.to_string()),
            (Ok(()), days) => days
                .into_iter()
                .for_each(|days| sunset::hold_to_notice(change, days, inputs.today)),
        }
        let treatment = config.treatment(change.topic());
        // Under the name that it had, or moving it would excuse it.
        let origin = adopted
            .get(&change.item)
            .copied()
            .unwrap_or(&pair.readable_base().unwrap_or(&pair.head).name);
        entry.is_gated = change.is_breaking() || treatment == Treatment::Gated;
        entry.excuse = match config
            .deprecation_days
            .and_then(|days| sunset::passed(change, days, inputs.today))
        {
            _ if !entry.is_gated => None,
            _ if config.unstable.matches(origin, &change.item.name) => Some(Excuse::Unstable),
            Some(sunset) => Some(Excuse::Sunset(sunset)),
            None => (treatment < Treatment::Usual).then_some(Excuse::Level),
        };
    }
    Ok(())
}

fn acknowledge(entries: &mut [Entry], inputs: &Inputs, warnings: &mut Vec<String>) -> Result<()> {
    let (mut counted, mut spent) = (
        Ledger::new(&inputs.acknowledgments)?,
        Ledger::new(&inputs.spent)?,
    );
    for entry in entries.iter_mut().filter(|entry| entry.is_gated) {
        entry.reason = counted.covering(entry).map(|line| line.reason.clone());
        if entry.is_open() {
            spent.covering(entry);
        }
    }
    let old: foldhash::HashSet<_> = inputs
        .spent
        .iter()
        .map(|line| (&line.file, line.number))
        .collect();
    let idle = counted
        .usage()
        .filter(|(line, is_used)| !is_used && !old.contains(&(&line.file, line.number)));
    let idle = idle.map(|(line, _)| (line, "covers no breaking change. Correct or remove it."));
    let spent = spent.usage().filter(|(_, is_used)| *is_used);
    let spent = spent.map(|(line, _)| {
        (
            line,
            "was already at the base, so it is spent. Add a new one for this change.",
        )
    });
    warnings.extend(
        idle.chain(spent)
            .map(|(line, fault)| format!("{}:{}: this line {fault}", line.file, line.number)),
    );
    warnings.extend(inputs.circumstances.configuration_edited.then(|| {
        format!(
            "{} was edited. Settings that excuse a break apply only once they are at the base.",
            config::FILE
        )
    }));
    Ok(())
}

fn findings_of(pair: &Pair, entries: &[Entry], inputs: &Inputs) -> Result<Vec<Finding>> {
    let config = &inputs.config;
    if config.lint == Some(LintMode::Off) {
        return Ok(Vec::new());
    }
    let changes: Vec<&Change> = entries.iter().map(|entry| &entry.change).collect();
    let mut findings = lint::findings(
        &pair.head,
        config,
        Occasion::Check {
            departed: &novelty::departed(changes.clone()),
        },
    )?;
    findings.retain(|finding| counts(config, pair, finding.item_name()));
    match pair
        .readable_base()
        .map(|it| &**it)
        .or(pair.adopted.first())
    {
        Some(base) if pair.base.is_some() => {
            novelty::mark_new(&mut findings, [base, &pair.head], &changes, config)?
        }
        origin => {
            findings
                .iter_mut()
                .for_each(|finding| finding.is_new = Some(true));
            origin
                .map(|base| novelty::mark_new(&mut findings, [base, &pair.head], &changes, config))
                .transpose()?;
            // A first adoption passes as it is. A further server must at least load in clients.
            let is_further =
                pair.base.is_none() && inputs.pairs.iter().any(|other| other.base.is_some());
            for finding in &mut findings {
                let is_fatal = is_further
                    && finding.level == Level::Error
                    && Group::of(finding.rule).breaks_clients();
                finding.is_new = finding.is_new.map(|is_new| is_new && is_fatal);
            }
        }
    }
    Ok(findings)
}

fn stale_callers(entries: &[Entry], inputs: &Inputs) -> Result<Vec<Finding>> {
    let config = &inputs.config;
    let mut departed = novelty::departed(entries.iter().map(|entry| &entry.change));
    // Another server may still have it.
    inputs
        .pairs
        .iter()
        .flat_map(|pair| pair.head.listed())
        .for_each(|item| _ = departed.items.remove(&*item.id.name));
    let is_wanted = config.runs(STALE_CALLER)
        && (config.lint != Some(LintMode::Off) || inputs.has_named_references);
    let Some(callers) = inputs
        .callers
        .as_ref()
        .filter(|_| is_wanted && !departed.items.is_empty())
    else {
        return Ok(Vec::new());
    };
    let items = inputs
        .pairs
        .iter()
        .flat_map(|pair| [&pair.head].into_iter().chain(pair.readable_base()))
        .flat_map(|it| it.listed());
    let snapshots: foldhash::HashSet<&str> = items
        .map(|item| item.origin.document.name.as_str())
        .collect();
    let files = callers.files()?;
    Ok(files
        .iter()
        .filter(|file| !snapshots.contains(&*file.name))
        .flat_map(|file| lint::stale_callers(file, &departed, config))
        .collect())
}

fn weigh_findings(verdict: &mut Verdict, mut findings: Vec<Finding>) {
    lint::sort(&mut findings);
    verdict.fail(
        Failure::LintError,
        findings
            .iter()
            .filter(|it| it.level == Level::Error && verdict.is_current(it))
            .count(),
    );
    verdict.findings = findings.into_iter().map(Arc::new).collect();
}

fn summarize(pair: &Pair, entries: &[Entry], config: &Config) -> Result<Summary> {
    let cost = Cost::of(&pair.head)?;
    Ok(Summary {
        head: pair.head.clone(),
        status: match &pair.base {
            None => Status::FirstBaseline,
            Some(Err(_)) => Status::BaselineUnreadable,
            Some(Ok(_)) if pair.is_gone => Status::Removed,
            Some(Ok(_)) => Status::Compared,
        },
        moved_from: pair
            .readable_base()
            .filter(|_| pair.is_moved)
            .map(|base| base.name.clone()),
        bump: Bump::of(entries.iter().map(|entry| &entry.change)),
        base_tokens: pair
            .readable_base()
            .map(|base| cost.after(&pair.head, base))
            .transpose()?
            .map(|it| it.total()),
        cost,
        token_budget: config.token_budget.filter(|_| {
            config.levels.get(TOKEN_BUDGET) != Some(&None) && !config.ignore.contains(&TOKEN_BUDGET)
        }),
    })
}

fn weigh_tokens(verdict: &mut Verdict, config: &Config) {
    let over = verdict.snapshots.iter().filter_map(|it| {
        Some((
            it,
            it.token_budget.filter(|budget| it.cost.total() > *budget)?,
        ))
    });
    if config
        .levels
        .get(TOKEN_BUDGET)
        .is_none_or(|level| *level == Some(Level::Error))
    {
        let count = over.count();
        return verdict.fail(Failure::TokenBudget, count);
    }
    verdict.warnings.extend(over.map(|(it, budget)| {
        format!(
            "{}: the tools take {} tokens, over the token budget of {budget}.",
            it.head.name,
            it.cost.total()
        )
    }));
}
