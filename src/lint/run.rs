//! Runs the rules on a server.

use std::cell::LazyCell;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::finding::{Culprit, Finding, Site};
use super::registry::rules;
use super::rule::{Check, Problem, Rule};
use super::subject::{Catalog, Context, Subject};
use super::text::not_static;
use crate::base::error::Result;
use crate::base::parallel;
use crate::model::config::Config;
use crate::model::item::{Item, Kind};
use crate::model::server::Server;

type RuleIds = HashSet<&'static str>;

/// Some rules to run, where running all would be wasted work.
#[derive(Default)]
pub struct ChosenRules<'n> {
    /// Those that look at the whole server.
    pub for_server: RuleIds,
    /// Those that look at one tool, by its name.
    pub for_tool: HashMap<&'n str, RuleIds>,
}

/// Runs every rule that `config` leaves on.
pub fn findings(server: &Server, config: &Config, context: Context<'_>) -> Result<Vec<Finding>> {
    run(&Catalog::new(server, config, context), |_, _| true)
}

pub fn chosen_findings(
    server: &Server,
    config: &Config,
    context: Context<'_>,
    chosen: &ChosenRules<'_>,
) -> Result<Vec<Finding>> {
    let is_chosen = |rule: &Rule, tool: Option<&Item>| {
        let ids = match tool {
            Some(tool) => chosen.for_tool.get(&*tool.id.name),
            None => Some(&chosen.for_server),
        };
        ids.is_some_and(|ids| ids.contains(rule.id))
    };
    run(&Catalog::new(server, config, context), is_chosen)
}

/// Errors first, then by rule. Findings of one rule keep the order of the file.
pub fn sort(findings: &mut [Finding]) {
    let positions: HashMap<&str, usize> = rules().map(|rule| rule.id).zip(0..).collect();
    findings.sort_by_cached_key(|finding| {
        (
            Reverse(finding.level),
            positions.get(finding.rule.id).copied(),
        )
    });
}

fn run(
    catalog: &Catalog<'_>,
    is_chosen: impl Fn(&Rule, Option<&Item>) -> bool + Sync,
) -> Result<Vec<Finding>> {
    let enabled: Vec<&Rule> = rules()
        .filter(|rule| catalog.config.has_rule_on(rule.id))
        .collect();
    let (of_server, of_tools) = parallel::join(
        || {
            let chosen = enabled.iter().filter(|rule| is_chosen(rule, None));
            chosen
                .flat_map(|rule| check_server(catalog, rule))
                .collect::<Vec<_>>()
        },
        || {
            parallel::map(catalog.server.items(Kind::Tool), |tool| {
                let chosen = enabled.iter().filter(|rule| is_chosen(rule, Some(tool)));
                check_tool(catalog, tool, chosen.copied())
            })
        },
    )?;
    let mut findings: Vec<Finding> = of_tools?.into_iter().flatten().chain(of_server).collect();
    sort(&mut findings);
    Ok(findings)
}

fn check_tool(
    catalog: &Catalog<'_>,
    tool: &Item,
    rules: impl Iterator<Item = &'static Rule>,
) -> Vec<Finding> {
    let subject = LazyCell::new(|| Subject::new(tool, catalog));
    let mut findings = Vec::new();
    for rule in rules {
        if let Check::Tool(check) = rule.check {
            for problem in check(&subject) {
                findings.extend(finding(catalog, rule, Some(tool), problem));
            }
        }
    }
    findings
}

fn check_server(catalog: &Catalog<'_>, rule: &'static Rule) -> Vec<Finding> {
    let mut findings = Vec::new();
    match rule.check {
        Check::Server(check) => {
            let tools: Vec<&Item> = catalog.server.tools().collect();
            for (index, problem) in check(catalog) {
                findings.extend(finding(
                    catalog,
                    rule,
                    index.map(|index| tools[index]),
                    problem,
                ));
            }
        }
        Check::Items(check) => {
            for (item, problem) in check(catalog) {
                findings.extend(finding(catalog, rule, Some(item), problem));
            }
        }
        Check::Tool(_) | Check::Elsewhere => {}
    }
    findings
}

fn finding(
    catalog: &Catalog<'_>,
    rule: &'static Rule,
    item: Option<&Item>,
    problem: Problem,
) -> Option<Finding> {
    // A rule cannot fault a part of Python source that was too dynamic to read.
    let mut unknowns = item.iter().flat_map(|item| &item.unknowns);
    if rule.id != not_static::RULE.id && unknowns.any(|unknown| unknown.covers(&problem.pointer)) {
        return None;
    }
    let culprit = Culprit {
        snapshot: &catalog.server.name,
        item: item.map(|item| &item.id),
        site: Site::Item(item.unwrap_or(&catalog.server.itself).origin.clone()),
    };
    Finding::admit(rule, problem, culprit, catalog.config)
}
