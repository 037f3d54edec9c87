//! The rules of the group `live`, one file each. No message holds a value of a result.

pub mod alias_broken;
mod call;
pub mod install_failed;
pub mod invalid_message;
pub mod large_result;
pub mod listing_mismatch;
pub mod no_answer;
pub mod no_start;
pub mod result_changed;
pub mod result_mismatch;
pub mod stale_snapshot;
pub mod stray_output;
pub mod unbounded_sdk;
pub mod undeclared_argument;
pub mod unexpected_outcome;

pub use self::call::AnsweredCall;
pub use self::stale_snapshot::Staleness;
use crate::lint::Rule;
use crate::model::config::Config;

/// In the order of reports and of the reference page.
pub static RULES: &[&Rule] = &[
    &no_start::RULE,
    &stale_snapshot::RULE,
    &stray_output::RULE,
    &invalid_message::RULE,
    &result_mismatch::RULE,
    &unexpected_outcome::RULE,
    &no_answer::RULE,
    &result_changed::RULE,
    &alias_broken::RULE,
    &install_failed::RULE,
    &listing_mismatch::RULE,
    &large_result::RULE,
    &unbounded_sdk::RULE,
    &undeclared_argument::RULE,
];

/// A `select` that was written for lint must not let every probe pass.
pub fn config_for_probing(config: &Config) -> Config {
    let mut config = config.clone();
    if RULES.iter().all(|rule| !config.select.contains(&rule.id)) {
        config.select.clear();
    }
    config
}
