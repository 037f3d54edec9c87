//! Maps and sets in insertion order, never hash order, so that the output is the same on every run.

use std::hash::Hash;

use foldhash::fast::RandomState;

pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, RandomState>;
pub type OrderedSet<T> = indexmap::IndexSet<T, RandomState>;

/// No group is empty.
pub fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> OrderedMap<K, Vec<T>> {
    let mut groups = OrderedMap::<K, Vec<T>>::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}
