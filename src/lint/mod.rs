//! Findings about one snapshot: the specification, real clients, and what helps a model call a tool.

mod design;
mod portability;
mod prose;
mod rule;
mod spec;
mod subject;
mod vocabulary;

use serde::Serialize;

use self::rule::{Check, Problem};
pub(crate) use self::rule::{RULES, Rule, rule_id};
pub(crate) use self::subject::Departed;
use self::subject::{Server, Subject};
use crate::base::error::Result;
use crate::base::json;
use crate::base::parallel;
use crate::base::tokens;
use crate::model::config::{Config, Level};
use crate::snapshot::{Location, Snapshot, Unknown};

/// One place where a rule does not hold.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `C9` or `root-combinator`.
    pub rule: &'static str,
    /// The rule's readable name.
    pub name: &'static str,
    /// How serious it is.
    pub level: Level,
    /// Empty for a finding about the whole server.
    pub tool_name: String,
    /// The dotted way from the tool to the place.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// The file that holds the tool.
    pub file: String,
    /// The line in that file, counted from 1.
    pub line: usize,
    /// In a check: whether the change introduced it.
    #[serde(rename = "new", skip_serializing_if = "Option::is_none")]
    pub is_new: Option<bool>,
    #[serde(skip)]
    pub(crate) location: Option<Location>,
    #[serde(skip)]
    pub(crate) pointer: String,
}

/// The findings for one or more snapshots.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Lint {
    /// Errors first, then by rule, file and line.
    pub findings: Vec<Finding>,
    #[serde(rename = "tokens")]
    pub(crate) cost: Cost,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Cost {
    pub tokenizer: &'static str,
    pub total: usize,
    pub tools: Vec<ToolCost>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolCost {
    pub snapshot: String,
    pub tool_name: String,
    pub tokens: usize,
}

impl Default for Cost {
    fn default() -> Self {
        Self { tokenizer: tokens::TOKENIZER, total: 0, tools: Vec::new() }
    }
}

impl Cost {
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let tools = parallel::map(&snapshot.tools, |tool| {
            Ok(ToolCost {
                snapshot: snapshot.name.clone(),
                tool_name: tool.name.clone(),
                tokens: tokens::count(&tool.definition()?),
            })
        })?;
        let tools: Vec<ToolCost> = tools.into_iter().collect::<Result<_>>()?;
        Ok(Self { total: tools.iter().map(|tool| tool.tokens).sum(), tools, ..Self::default() })
    }
}

impl Lint {
    /// Whether no finding is an error.
    pub fn passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.level != Level::Error)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.cost.total += other.cost.total;
        self.cost.tools.extend(other.cost.tools);
        sort(&mut self.findings);
    }
}

/// Runs every rule that `config` leaves on, and counts tokens.
///
/// # Errors
/// When a tool turns out to be ambiguous, as with a repeated key.
pub fn lint(snapshot: &Snapshot, config: &Config) -> Result<Lint> {
    let cost = Cost::of(snapshot)?;
    Ok(Lint { findings: findings(snapshot, config, Occasion::Lint { tokens: cost.total })?, cost })
}

#[derive(Clone, Copy)]
pub(crate) enum Occasion<'o> {
    Lint {
        tokens: usize,
    },
    /// A check weighs the budget itself, and knows what the change took away.
    Check {
        departed: &'o Departed,
    },
}

pub(crate) fn findings(snapshot: &Snapshot, config: &Config, occasion: Occasion<'_>) -> Result<Vec<Finding>> {
    let definitions = snapshot.definitions()?;
    let server = Server::new(&definitions, config, occasion);
    let rules: Vec<&Rule> = RULES.iter().copied().filter(|rule| config.levels.get(rule.id) != Some(&None)).collect();
    let finish = |rule: &Rule, tool: Option<usize>, problem: Problem| finding(snapshot, config, rule, tool, problem);

    let indexes: Vec<usize> = (0..definitions.len()).collect();
    let per_tool = parallel::map(&indexes, |index| {
        let subject = Subject::new(&definitions[*index], &snapshot.tools[*index].unknowns, &server);
        let problems = |rule: &&Rule| {
            let found = if let Check::Tool(check) = rule.check { check(&subject) } else { Vec::new() };
            found.into_iter().filter_map(|problem| finish(rule, Some(*index), problem)).collect::<Vec<_>>()
        };
        rules.iter().flat_map(problems).collect::<Vec<_>>()
    })?;
    let mut findings: Vec<Finding> = per_tool.into_iter().flatten().collect();
    for rule in rules {
        if let Check::Server(check) = rule.check {
            findings.extend(check(&server).into_iter().filter_map(|(tool, problem)| finish(rule, tool, problem)));
        }
    }
    sort(&mut findings);
    Ok(findings)
}

pub(crate) fn sort(findings: &mut [Finding]) {
    let order = |finding: &Finding| RULES.iter().position(|rule| rule.id == finding.rule);
    findings.sort_by_cached_key(|it| (std::cmp::Reverse(it.level), order(it), it.file.clone(), it.line));
}

fn finding(
    snapshot: &Snapshot,
    config: &Config,
    rule: &Rule,
    tool: Option<usize>,
    problem: Problem,
) -> Option<Finding> {
    let tool = tool.map(|index| &snapshot.tools[index]);
    let tool_name = tool.map(|tool| tool.name.clone()).unwrap_or_default();
    let is_exempt = config
        .exemptions
        .iter()
        .any(|(tools, rules)| rules.contains(&rule.id) && tools.matches(&snapshot.name, &tool_name));
    // A rule cannot fault what was left unread in source code.
    let is_unread = |unknown: &Unknown| unknown.covers(&problem.pointer);
    if is_exempt || (rule.id != prose::NOT_STATIC && tool.is_some_and(|tool| tool.unknowns.iter().any(is_unread))) {
        return None;
    }
    let level = match (problem.level, config.levels.get(rule.id)) {
        (Some(Level::Info), _) => Level::Info,
        (_, Some(Some(configured))) => *configured,
        (own, _) => own.unwrap_or(rule.level),
    };
    let location = tool.map(|tool| tool.locate(&problem.pointer));
    let first = snapshot.tools.first().map(|tool| tool.locate("").document.name.clone()).filter(|_| location.is_none());
    Some(Finding {
        rule: rule.id,
        name: rule.name,
        level,
        path: [tool_name.clone()].into_iter().chain(json::segments(&problem.pointer)).collect::<Vec<_>>().join("."),
        tool_name,
        message: problem.message,
        help: problem.help,
        file: location.as_ref().map(|it| it.document.name.clone()).or(first).unwrap_or_else(|| snapshot.name.clone()),
        line: location.as_ref().map_or(1, |it| it.line),
        is_new: None,
        location,
        pointer: problem.pointer,
    })
}

impl Config {
    /// Reads the text of a `mcp-evolution.toml`. `name` stands for the file in errors.
    ///
    /// # Errors
    /// For invalid TOML, and for an unknown key, rule or value.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::read(name, text, rule_id)
    }
}
