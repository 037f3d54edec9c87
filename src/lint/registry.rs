//! The table of all rules.

use super::rule::Rule;
use super::{design, portability, spec, text};
use crate::base::error::Result;
use crate::base::text::{quoted, suggestion};
use crate::model::config::Config;
use crate::model::config_file;

/// In the order of what matters: the first two are what breaks a client.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Spec,
    Portability,
    Text,
    Design,
}

static GROUPS: [(Group, &[&Rule]); 4] = [
    (
        Group::Spec,
        &[
            &spec::invalid_schema::RULE,
            &spec::missing_root_type::RULE,
            &spec::dangling_ref::RULE,
            &spec::unknown_required::RULE,
            &spec::invalid_default::RULE,
            &spec::enum_type_mismatch::RULE,
            &spec::accepts_nothing::RULE,
            &spec::contradictory_hints::RULE,
            &spec::invalid_tool_name::RULE,
            &spec::non_object_output::RULE,
            &spec::boolean_property::RULE,
            &spec::invalid_member::RULE,
            &spec::invalid_pattern::RULE,
            &spec::invalid_header::RULE,
            &spec::duplicate_item::RULE,
            &spec::invalid_template::RULE,
            &spec::invalid_ui_address::RULE,
        ],
    ),
    (
        Group::Portability,
        &[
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
            &portability::look_around::RULE,
            &portability::unicode_property::RULE,
            &portability::unsafe_bound::RULE,
            &portability::untyped_argument::RULE,
            &portability::recursive_ref::RULE,
            &portability::leading_digit::RULE,
            &portability::unsupported_keyword::RULE,
        ],
    ),
    (
        Group::Text,
        &[
            &text::invisible_characters::RULE,
            &text::stale_reference::RULE,
            &text::stale_caller::RULE,
            &text::similar_descriptions::RULE,
            &text::token_budget::RULE,
            &text::not_static::RULE,
        ],
    ),
    (
        Group::Design,
        &[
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
        ],
    ),
];

impl Group {
    pub fn name(self) -> &'static str {
        ["spec", "portability", "text", "design"][self as usize]
    }

    pub fn of(rule: &Rule) -> Self {
        rules()
            .find(|(_, other)| other.id == rule.id)
            .map_or(Self::Design, |(group, _)| group)
    }

    pub fn breaks_clients(self) -> bool {
        self <= Self::Portability
    }
}

pub fn rules() -> impl Iterator<Item = (Group, &'static Rule)> + Clone {
    GROUPS
        .iter()
        .flat_map(|(group, rules)| rules.iter().map(|rule| (*group, *rule)))
}

pub fn rule_named(name: &str) -> Option<&'static Rule> {
    rules()
        .map(|(_, rule)| rule)
        .find(|rule| rule.id.eq_ignore_ascii_case(name) || rule.name.eq_ignore_ascii_case(name))
}

pub fn rule_names() -> impl Iterator<Item = &'static str> + Clone {
    rules().flat_map(|(_, rule)| {
        [rule.id]
            .into_iter()
            .chain((rule.name != rule.id).then_some(rule.name))
    })
}

/// The ids of a rule or of a group's rules.
pub fn rule_ids(name: &str) -> Result<Vec<&'static str>, String> {
    let members = rules()
        .filter(|(group, _)| group.name().eq_ignore_ascii_case(name))
        .map(|(_, rule)| rule);
    let ids: Vec<_> = members
        .chain(rule_named(name))
        .map(|rule| rule.id)
        .collect();
    let known = GROUPS
        .iter()
        .map(|(group, _)| group.name())
        .chain(rule_names());
    if ids.is_empty() {
        Err(format!(
            "{} is not a rule or a group. {}",
            quoted(name),
            suggestion(name, known)
        ))
    } else {
        Ok(ids)
    }
}

impl Config {
    /// Reads the text of a `mcp-evolution.toml`. `name` stands for the file in errors.
    ///
    /// # Errors
    /// For invalid TOML, and for an unknown key, rule or value.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        config_file::read(name, text, rule_ids)
    }
}
