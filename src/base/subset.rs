//! Whether a value holds all that another one expects.

use serde_json::Value;

use super::json;

/// Objects may have more keys, and lists more items in any order. Each expected item needs an item
/// of its own. An empty list expects an empty one, or it would expect nothing.
pub fn is_subset(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(_)) => expected
            .iter()
            .all(|(key, member)| is_subset(member, &actual[key])),
        (Value::Array(expected), Value::Array(actual)) if !expected.is_empty() => {
            has_item_for_each(expected, actual)
        }
        _ => json::equal(expected, actual),
    }
}

/// The keys that lead to the first place where [`is_subset`] does not hold.
pub fn first_miss<'e>(expected: &'e Value, actual: &Value) -> Option<Vec<&'e str>> {
    if !expected.is_object() || !actual.is_object() {
        return (!is_subset(expected, actual)).then(Vec::new);
    }
    for (key, member) in json::members(expected) {
        if let Some(mut keys) = first_miss(member, &actual[key]) {
            keys.insert(0, key);
            return Some(keys);
        }
    }
    None
}

fn has_item_for_each(expected: &[Value], actual: &[Value]) -> bool {
    let mut seating = Seating {
        fits: Vec::new(),
        owners: vec![None; actual.len()],
    };
    for item in expected {
        let fits = actual.iter().map(|candidate| is_subset(item, candidate));
        seating.fits.push(fits.collect());
    }
    (0..expected.len()).all(|item| seating.seat(item, &mut vec![false; actual.len()]))
}

/// Gives each expected item a seat among the actual ones.
struct Seating {
    fits: Vec<Vec<bool>>,
    owners: Vec<Option<usize>>,
}

impl Seating {
    /// An earlier item moves to another seat where that makes room.
    fn seat(&mut self, item: usize, tried: &mut [bool]) -> bool {
        for seat in 0..self.owners.len() {
            if !self.fits[item][seat] || tried[seat] {
                continue;
            }
            tried[seat] = true;
            if self.owners[seat].is_none_or(|owner| self.seat(owner, tried)) {
                self.owners[seat] = Some(item);
                return true;
            }
        }
        false
    }
}
