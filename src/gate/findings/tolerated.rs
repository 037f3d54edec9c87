//! `probe` runs under the settings of the head. What only those let pass is an error again here.

use crate::base::document::Place;
use crate::base::sentence::Sentence;
use crate::diff::{Change, Dropped, DroppedCheck, Edit};
use crate::gate::facts::entry::Entry;
use crate::gate::facts::inputs::Inputs;
use crate::gate::standing::compare::ComparedPair;
use crate::lint::{Age, Finding, Rule, Site};
use crate::model::config::{Config, Level};
use crate::model::item::{ItemId, Kind};
use crate::probe::{self, Tolerance, Tolerated};

/// One entry for each rule. It can be acknowledged, or a rule that the base breaks too could never be turned down.
pub fn add_entries(compared: &mut ComparedPair<'_>, inputs: &Inputs) {
    let mut rules = Vec::from_iter(
        excused(compared, inputs)
            .into_iter()
            .map(|(rule, _)| rule.id),
    );
    rules.sort_unstable();
    rules.dedup();
    for rule in rules {
        let check = DroppedCheck {
            what: Dropped::Rule(rule),
            arguments: None,
        };
        let change = Change::by_rule(ItemId::server(), Edit::CheckDropped(Box::new(check)));
        compared.entries.push(Entry::new(change, compared.pair));
    }
}

/// Those whose entry is still open.
pub fn findings(compared: &ComparedPair<'_>, inputs: &Inputs) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rule, breach) in excused(compared, inputs) {
        let is_its_entry = |entry: &Entry| match &entry.change.edit {
            Edit::CheckDropped(check) => check.what == Dropped::Rule(rule.id),
            _ => false,
        };
        let mut entries = compared.entries.iter();
        if entries.any(|entry| is_its_entry(entry) && !entry.is_open()) {
            continue;
        }
        findings.push(Finding {
            rule: *rule,
            level: Level::Error,
            item: (!breach.tool_name.is_empty())
                .then(|| ItemId::new(Kind::Tool, &breach.tool_name)),
            pointer: String::new(),
            message: Sentence::with_backticks(&breach.message),
            help: "A setting lets this pass only once it is on the base branch".into(),
            details: Vec::new(),
            site: Site::Line(Place::new(&compared.pair.head.name, 1)),
            age: Age::New,
        });
    }
    findings
}

fn excused<'i>(
    compared: &ComparedPair<'_>,
    inputs: &'i Inputs,
) -> Vec<(&'static Rule, &'i Tolerated)> {
    let pair = compared.pair;
    let (Some(sides), Some(base), false) = (
        &inputs.of_each_side,
        pair.base_server(),
        compared.is_refreshed,
    ) else {
        return Vec::new();
    };
    let sides = sides.as_ref().map(probe::config_for_probing);
    let mut excused = Vec::new();
    let servers = inputs
        .probed
        .servers
        .iter()
        .filter(|server| server.snapshot == pair.head.name);
    for breach in servers.flat_map(|server| &server.tolerated) {
        if let Some(rule) = probe::RULES.iter().find(|rule| rule.id == breach.rule)
            && is_error(breach, &base.name, &sides.before)
            && !is_error(breach, &pair.head.name, &sides.after)
        {
            excused.push((*rule, breach));
        }
    }
    excused
}

fn is_error(breach: &Tolerated, snapshot: &str, config: &Config) -> bool {
    let Tolerated {
        rule, tool_name, ..
    } = breach;
    let is_usually_error = match breach.tolerance {
        Tolerance::BySettings => breach.is_usually_error,
        Tolerance::OfVendors => breach.is_usually_error && !config.is_vendor(snapshot),
        Tolerance::WhileUnused if !config.counts_item(snapshot, tool_name) => return false,
        Tolerance::WhileUnused => true,
    };
    let level = config.level_for(rule);
    config.has_rule_on(rule)
        && !config.is_exempt(rule, snapshot, tool_name)
        && level.map_or(is_usually_error, |level| level == Level::Error)
}
