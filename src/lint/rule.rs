//! What a rule is, and the table of them all.

use super::subject::{Server, Subject};
use super::{design, portability, prose, spec};
use crate::base::text::{quoted, suggestion};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULES: &[&Rule] = &[
    &spec::invalid_schema::RULE,
    &spec::missing_root_type::RULE,
    &spec::dangling_ref::RULE,
    &spec::unknown_required::RULE,
    &spec::invalid_default::RULE,
    &spec::enum_type_mismatch::RULE,
    &spec::accepts_nothing::RULE,
    &spec::contradictory_hints::RULE,
    &spec::invalid_tool_name::RULE,
    &portability::root_combinator::RULE,
    &portability::root_without_properties::RULE,
    &portability::array_without_items::RULE,
    &portability::tuple_items::RULE,
    &portability::boolean_bound::RULE,
    &portability::name_characters::RULE,
    &portability::name_length::RULE,
    &portability::argument_name::RULE,
    &portability::too_many_tools::RULE,
    &portability::ref_argument::RULE,
    &portability::type_array::RULE,
    &portability::non_string_enum::RULE,
    &portability::strict_mode::RULE,
    &portability::empty_description::RULE,
    &portability::long_description::RULE,
    &portability::output_dialect::RULE,
    &portability::closed_output_tuple::RULE,
    &portability::non_object_output::RULE,
    &prose::invisible_characters::RULE,
    &prose::stale_reference::RULE,
    &prose::similar_descriptions::RULE,
    &prose::token_budget::RULE,
    &prose::not_static::RULE,
    &design::description_quality::RULE,
    &design::minimal_arguments::RULE,
    &design::flat_arguments::RULE,
    &design::id_source::RULE,
    &design::naming::RULE,
    &design::format_example::RULE,
    &design::failure_modes::RULE,
    &design::list_to_detail::RULE,
    &design::write_safety::RULE,
    &design::personal_data::RULE,
];

pub struct Rule {
    pub id: &'static str,
    pub name: &'static str,
    pub level: Level,
    pub explanation: Explanation,
    pub(super) check: Check,
}

#[derive(Clone, Copy)]
pub enum Check {
    Tool(fn(&Subject<'_>) -> Vec<Problem>),
    Server(fn(&Server<'_>) -> Vec<ServerProblem>),
}

/// A problem with the tool at an index, or with the server as a whole.
pub type ServerProblem = (Option<usize>, Problem);

pub struct Problem {
    /// Into the tool's definition.
    pub pointer: String,
    pub message: String,
    pub help: String,
    /// Where it differs from the rule's.
    pub level: Option<Level>,
}

impl Problem {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into(), help: help.into(), level: None }
    }

    pub fn at_level(self, level: Level) -> Self {
        Self { level: Some(level), ..self }
    }
}

impl Rule {
    pub fn named(name: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id.eq_ignore_ascii_case(name) || rule.name.eq_ignore_ascii_case(name))
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        RULES.iter().flat_map(|rule| [rule.id].into_iter().chain((rule.name != rule.id).then_some(rule.name)))
    }

    /// `C9 write-safety`, or just the name where that is the id.
    pub fn title(&self) -> String {
        if self.id == self.name { self.id.to_owned() } else { format!("{} {}", self.id, self.name) }
    }
}

pub fn rule_id(name: &str) -> Result<&'static str, String> {
    Rule::named(name)
        .map(|rule| rule.id)
        .ok_or_else(|| format!("{} is not a rule. {}", quoted(name), suggestion(name, Rule::names())))
}
