//! Rules for definitions that are valid, and that a provider or client still rejects or mangles.

pub mod argument_name;
pub mod array_without_items;
pub mod boolean_bound;
pub mod closed_output_tuple;
pub mod directory_metadata;
pub mod empty_description;
pub mod leading_digit;
pub mod long_description;
pub mod look_around;
pub mod name_characters;
pub mod name_length;
pub mod non_string_enum;
pub mod output_dialect;
mod reaction;
pub mod recursive_ref;
pub mod ref_argument;
pub mod root_combinator;
pub mod root_without_properties;
pub mod strict_mode;
pub mod too_many_tools;
pub mod tuple_items;
pub mod type_array;
pub mod type_beside_any_of;
pub mod unicode_property;
pub mod unsafe_bound;
pub mod unsupported_keyword;
pub mod untyped_argument;
