//! The table of all rules.

use strum::VariantArray;

use super::rule::{Group, Rule};
use super::{design, portability, spec, text};
use crate::base::text::{quoted, suggestion};

/// In the order of reports and of the reference page.
static RULES: &[&Rule] = &[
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
    &text::invisible_characters::RULE,
    &text::stale_reference::RULE,
    &text::stale_caller::RULE,
    &text::similar_descriptions::RULE,
    &text::token_budget::RULE,
    &text::not_static::RULE,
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

pub fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied()
}

pub fn rule_named(name: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.id.eq_ignore_ascii_case(name) || rule.name.eq_ignore_ascii_case(name))
}

/// Every id, and every name that differs from its id.
pub fn rule_names() -> Vec<&'static str> {
    let mut names: Vec<&str> = rules().flat_map(|rule| [rule.id, rule.name]).collect();
    names.dedup();
    names
}

/// The ids of a rule or of a group's rules.
pub fn rule_ids(name: &str) -> Result<Vec<&'static str>, String> {
    let members = rules().filter(|rule| rule.group.name().eq_ignore_ascii_case(name));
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
