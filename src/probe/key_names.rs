//! Tells the names of fields from keys that are data, such as ids. A doubtful key counts as data:
//! that may hide a loss, but it leaks nothing and cannot flake.

use foldhash::HashSet;

use crate::base::json;
use crate::base::json_type::JsonType;
use crate::base::text::words;
use crate::model::shape::Shape;

const MAX_NAME_BYTES: usize = 40;

/// Such as `name`, `created_at`, `Content-Type` or `@id`. A digit, a dot or a space suggests data.
pub fn is_field_name(key: &str) -> bool {
    let bare = key.trim_start_matches(['@', '$']);
    let is_plain = |single: char| single.is_ascii_alphabetic() || "_-".contains(single);
    !bare.is_empty() && key.len() <= MAX_NAME_BYTES && bare.chars().all(is_plain)
}

/// A pointer into a result, with `*` for each key that may be data. Positions in lists stay.
pub fn without_data(pointer: &str, value: &serde_json::Value, declared: &HashSet<&str>) -> String {
    let mut shown = Vec::new();
    let mut holder = value;
    for segment in json::segments(pointer) {
        let is_shown = holder.is_array() || declared.contains(segment.as_str());
        holder = match segment.parse::<usize>() {
            Ok(index) if holder.is_array() => &holder[index],
            _ => &holder[&segment],
        };
        shown.push(if is_shown { segment } else { "*".to_owned() });
    }
    json::pointer(shown)
}

/// Where an object stands in the data.
#[derive(Clone, Copy)]
pub enum Position<'k> {
    Root,
    Under(&'k str),
    /// An item of a list or of a map, which is nearly always a record.
    Member,
}

/// `names` are texts that are known to be data.
pub fn is_map(object: &Shape, position: Position<'_>, names: &HashSet<String>) -> bool {
    let keys = object.fields.keys();
    let of_data = keys
        .clone()
        .filter(|key| !is_field_name(key) || names.contains(*key))
        .count();
    if of_data * 2 > keys.len() {
        return true;
    }
    // From here on, only an object whose values are all alike may be one.
    let Some(value_type) = object.type_of_all_fields() else {
        return false;
    };
    if value_type == JsonType::Object && has_records_of_one_kind(object) {
        return true;
    }
    let is_capitalized = |key: &str| key.starts_with(char::is_uppercase);
    let has_proper_names = keys.clone().filter(|key| is_capitalized(key)).count() * 2 > keys.len();
    match position {
        Position::Member => false,
        Position::Root => has_proper_names,
        Position::Under(holder) => {
            of_data > 0
                || names_a_collection(holder)
                || (has_proper_names && !is_capitalized(holder))
        }
    }
}

fn has_records_of_one_kind(object: &Shape) -> bool {
    let mut records = object.fields.values().map(|field| &field.shape);
    let Some(first) = records.next() else {
        return false;
    };
    let shares_most_keys = |other: &Shape| {
        let shared = other
            .fields
            .keys()
            .filter(|key| first.fields.contains_key(*key))
            .count();
        shared * 2 >= first.fields.len().max(other.fields.len())
    };
    object.fields.len() > 1 && records.all(shares_most_keys)
}

/// Such as `prices` or `count_by_city`.
fn names_a_collection(holder: &str) -> bool {
    let is_plural = holder.ends_with('s') && !holder.ends_with("ss") && !holder.ends_with("us");
    let is_keyed = |word: &String| ["by", "per", "map"].contains(&word.as_str());
    is_plural || words(holder).iter().any(is_keyed)
}
