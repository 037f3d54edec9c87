//! Runs the rules on a server.

use foldhash::{HashMap, HashSet};

use super::finding::{Finding, Site};
use super::registry::rules;
use super::rule::{Check, Problem, Rule};
use super::subject::{Catalog, Occasion, Subject};
use super::text::not_static;
use crate::base::error::Result;
use crate::base::parallel;
use crate::model::config::{Config, Level};
use crate::model::item::{Item, Kind};
use crate::model::server::Server;

/// The rules to run again, by tool. Under `None` are those about the whole server.
pub type Recheck<'r> = HashMap<Option<&'r str>, HashSet<&'static str>>;

/// Runs every rule that `config` leaves on.
pub fn findings(server: &Server, config: &Config, occasion: Occasion<'_>) -> Result<Vec<Finding>> {
    run(server, config, occasion, None)
}

/// Runs only some rules on some tools.
pub fn recheck(
    server: &Server,
    config: &Config,
    occasion: Occasion<'_>,
    wanted: &Recheck<'_>,
) -> Result<Vec<Finding>> {
    run(server, config, occasion, Some(wanted))
}

/// Errors first, then by rule. Findings of one rule keep the order of the file.
pub fn sort(findings: &mut [Finding]) {
    let order: HashMap<&str, usize> = rules().map(|(_, rule)| rule.id).zip(0..).collect();
    findings.sort_by_cached_key(|it| (std::cmp::Reverse(it.level), order.get(it.rule.id).copied()));
}

fn run(
    server: &Server,
    config: &Config,
    occasion: Occasion<'_>,
    wanted: Option<&Recheck<'_>>,
) -> Result<Vec<Finding>> {
    let catalog = Catalog::new(server, config, occasion);
    let enabled: Vec<&'static Rule> = rules()
        .map(|(_, rule)| rule)
        .filter(|rule| config.runs(rule.id))
        .collect();
    let rules_for = |tool: Option<&str>| -> Vec<&'static Rule> {
        let is_wanted = |rule: &&Rule| {
            wanted.is_none_or(|it| it.get(&tool).is_some_and(|ids| ids.contains(rule.id)))
        };
        enabled.iter().copied().filter(is_wanted).collect()
    };
    let of_tool = |tool: &Item| {
        let (subject, mut found) = (
            std::cell::LazyCell::new(|| Subject::new(tool, &catalog)),
            Vec::new(),
        );
        for rule in rules_for(Some(&tool.id.name)) {
            if let Check::Tool(check) = rule.check {
                found.extend(
                    check(&subject)
                        .into_iter()
                        .filter_map(|it| finding(&catalog, rule, Some(tool), it)),
                );
            }
        }
        found
    };
    let tools: Vec<&Item> = server.tools().collect();
    let of_server = |rule: &&'static Rule| {
        let problems = match rule.check {
            Check::Server(check) => check(&catalog)
                .into_iter()
                .map(|(tool, it)| (tool.map(|at| tools[at]), it))
                .collect(),
            Check::Items(check) => check(&catalog)
                .into_iter()
                .map(|(item, it)| (Some(item), it))
                .collect(),
            Check::Tool(_) | Check::Files => Vec::new(),
        };
        problems
            .into_iter()
            .filter_map(|(item, problem)| finding(&catalog, rule, item, problem))
            .collect::<Vec<_>>()
    };
    let (per_rule, per_tool) = parallel::join(
        || {
            rules_for(None)
                .iter()
                .flat_map(of_server)
                .collect::<Vec<_>>()
        },
        || parallel::map(server.items(Kind::Tool), of_tool),
    )?;
    let mut findings: Vec<Finding> = per_tool?.into_iter().flatten().chain(per_rule).collect();
    sort(&mut findings);
    Ok(findings)
}

fn finding(
    catalog: &Catalog<'_>,
    rule: &'static Rule,
    item: Option<&Item>,
    problem: Problem,
) -> Option<Finding> {
    let Catalog { server, config, .. } = catalog;
    let name = item.map_or("", |item| &item.id.name);
    let is_exempt = config
        .exemptions
        .iter()
        .any(|(items, rules)| rules.contains(&rule.id) && items.matches(&server.name, name));
    // A rule cannot fault what was left unread in source code.
    let is_unread = item.is_some_and(|item| {
        item.unknowns
            .iter()
            .any(|unknown| unknown.covers(&problem.pointer))
    });
    if is_exempt || (is_unread && rule.id != not_static::RULE.id) {
        return None;
    }
    let level = match (problem.level, config.levels.get(rule.id)) {
        (Some(Level::Info), _) => Level::Info,
        (_, Some(Some(configured))) => *configured,
        (own, _) => own.unwrap_or(rule.level),
    };
    let Problem {
        pointer,
        message,
        help,
        ..
    } = problem;
    let site = Site::Item(item.unwrap_or(&server.itself).origin.clone());
    Some(Finding {
        rule,
        level,
        item: item.map(|item| item.id.clone()),
        pointer,
        message,
        help,
        site,
        is_new: None,
    })
}
