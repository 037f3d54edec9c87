//! The rules of `lint` and of `probe`, by the names that settings give them.

use strum::VariantArray;

use crate::base::text::{quoted, suggestion};
use crate::lint::{self, Group, Rule};
use crate::probe;

pub fn all_rules() -> impl Iterator<Item = &'static Rule> + Clone {
    lint::rules().chain(probe::RULES.iter().copied())
}

pub fn rule_named(name: &str) -> Option<&'static Rule> {
    all_rules()
        .find(|rule| rule.id.eq_ignore_ascii_case(name) || rule.name.eq_ignore_ascii_case(name))
}

/// Every id, and every name that differs from its id.
pub fn rule_names() -> Vec<&'static str> {
    let mut names: Vec<&str> = all_rules().flat_map(|rule| [rule.id, rule.name]).collect();
    names.dedup();
    names
}

/// The ids of a rule or of a group's rules.
pub fn rule_ids(name: &str) -> Result<Vec<&'static str>, String> {
    let members = all_rules().filter(|rule| rule.group.name().eq_ignore_ascii_case(name));
    let ids: Vec<&str> = members
        .chain(rule_named(name))
        .map(|rule| rule.id)
        .collect();
    if ids.is_empty() {
        let groups = Group::VARIANTS.iter().map(|group| group.name());
        let hint = suggestion(name, groups.chain(rule_names()));
        return Err(format!("{} is not a rule or a group. {hint}", quoted(name)));
    }
    Ok(ids)
}
