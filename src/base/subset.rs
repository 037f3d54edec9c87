//! Whether a value holds all that another one expects.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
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

/// A scalar in an item, with the keys that lead to it. Lists on the way add no key.
type Leaf<'v> = (Vec<&'v str>, String);

fn collect_leaves<'v>(value: &'v Value, keys: &mut Vec<&'v str>, leaves: &mut HashSet<Leaf<'v>>) {
    match value {
        // A missing key holds it too.
        Value::Null => {}
        Value::Array(items) => {
            for item in items {
                collect_leaves(item, keys, leaves);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                keys.push(key);
                collect_leaves(member, keys, leaves);
                keys.pop();
            }
        }
        scalar => _ = leaves.insert((keys.clone(), json::identity(scalar))),
    }
}

fn leaves_of(item: &Value) -> HashSet<Leaf<'_>> {
    let mut leaves = HashSet::default();
    collect_leaves(item, &mut Vec::new(), &mut leaves);
    leaves
}

fn has_item_for_each(expected: &[Value], actual: &[Value]) -> bool {
    let mut holders = HashMap::<Leaf<'_>, Vec<usize>>::default();
    for (seat, item) in actual.iter().enumerate() {
        for leaf in leaves_of(item) {
            holders.entry(leaf).or_default().push(seat);
        }
    }
    let all = Vec::from_iter(0..actual.len());
    let mut seating = Seating {
        expected,
        actual,
        candidates: Vec::new(),
        owners: vec![None; actual.len()],
    };
    for item in expected {
        // Only the items that have its rarest scalar can hold it.
        let lists = leaves_of(item)
            .into_iter()
            .map(|leaf| holders.get(&leaf).map_or(&[][..], Vec::as_slice));
        seating
            .candidates
            .push(lists.min_by_key(|seats| seats.len()).unwrap_or(&all));
    }
    (0..expected.len()).all(|item| seating.seat(item))
}

/// Gives each expected item a seat among the actual ones.
struct Seating<'s> {
    expected: &'s [Value],
    actual: &'s [Value],
    candidates: Vec<&'s [usize]>,
    owners: Vec<Option<usize>>,
}

impl Seating<'_> {
    fn fits(&self, item: usize, seat: usize) -> bool {
        is_subset(&self.expected[item], &self.actual[seat])
    }

    /// Earlier items move to other seats where that makes room.
    fn seat(&mut self, newcomer: usize) -> bool {
        // Each taken seat that was asked for, with the item that wants it and the seat that this would leave.
        let mut claims = HashMap::<usize, (usize, Option<usize>)>::default();
        let mut queue = VecDeque::from([(newcomer, None)]);
        while let Some((item, own_seat)) = queue.pop_front() {
            let mut seats = self.candidates[item].iter().copied();
            if let Some(free) =
                seats.find(|seat| self.owners[*seat].is_none() && self.fits(item, *seat))
            {
                self.owners[free] = Some(item);
                let mut vacated = own_seat;
                while let Some(seat) = vacated {
                    let (claimant, its_seat) = claims[&seat];
                    self.owners[seat] = Some(claimant);
                    vacated = its_seat;
                }
                return true;
            }
            for &seat in self.candidates[item] {
                if let Some(owner) = self.owners[seat]
                    && !claims.contains_key(&seat)
                    && self.fits(item, seat)
                {
                    claims.insert(seat, (item, own_seat));
                    queue.push_back((owner, Some(seat)));
                }
            }
        }
        false
    }
}
