//! Finds the nodes that have the same structure, whatever their order, wording and definition names.
//!
//! Equal structure settles a comparison at once. That keeps unchanged parts cheap, however large, and makes
//! constructs outside the model harmless while they stay as they were.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

use super::node::{Arena, Atom, Id, Node};

/// Refinement takes one round per level of nesting. Past this many node visits, every node stands alone.
const MAX_WORK: usize = 4_000_000;

/// For each node, the first node of its class.
pub fn classify(arena: &Arena<'_>) -> Vec<Id> {
    let targets = alias_targets(arena);
    let mut edges = Vec::new();
    let spans: Vec<_> = arena
        .nodes
        .iter()
        .map(|node| add_edges(node, &mut edges))
        .collect();
    let unconstrained = Atom::default();
    let unconstrained = outline(&unconstrained);
    let mut classes = partition(arena.nodes.iter().map(|node| {
        let (atom, doubt) = match node {
            Node::Atom(atom) => (Some(atom), None),
            Node::Opaque(doubt, _) => (None, Some(doubt)),
            _ => (None, None),
        };
        // Most fields have only a type, and their key stays small.
        let rest = atom
            .map(|atom| outline(atom))
            .filter(|rest| *rest != unconstrained)
            .map(Box::new);
        (
            std::mem::discriminant(node),
            doubt,
            atom.map(|atom| atom.kinds),
            rest,
        )
    }));
    for _ in 0..MAX_WORK / (edges.len() + spans.len()) {
        let mut children: Vec<Id> = edges
            .iter()
            .map(|child| classes[targets[child.index()]])
            .collect();
        for (node, span) in arena.nodes.iter().zip(&spans) {
            if matches!(node, Node::All(_) | Node::AnyOf(_) | Node::OneOf(_)) {
                children[span.clone()].sort_unstable();
            }
        }
        let refined = partition(
            classes
                .iter()
                .zip(&spans)
                .map(|(class, span)| (class, &children[span.clone()])),
        );
        if refined == classes {
            return targets.iter().map(|target| classes[*target]).collect();
        }
        classes = refined;
    }
    Vec::new()
}

fn partition<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> Vec<Id> {
    let mut first = HashMap::with_capacity_and_hasher(keys.len(), Default::default());
    keys.zip(0..)
        .map(|(key, index)| *first.entry(key).or_insert(Id(index)))
        .collect()
}

/// A bare `$ref` or a combinator of one member is its target.
fn alias_targets(arena: &Arena<'_>) -> Vec<usize> {
    let mut targets: Vec<usize> = (arena.nodes.iter().enumerate())
        .map(|(index, node)| match node {
            Node::All(ids) | Node::AnyOf(ids) | Node::OneOf(ids) if ids.len() == 1 => {
                ids[0].index()
            }
            _ => index,
        })
        .collect();
    while targets.iter().any(|target| targets[*target] != *target) {
        targets = targets.iter().map(|target| targets[*target]).collect();
    }
    targets
}

/// Appends the nodes that `node` depends on, and returns where they stand.
fn add_edges(node: &Node<'_>, edges: &mut Vec<Id>) -> Range<usize> {
    let start = edges.len();
    match node {
        Node::Atom(atom) => {
            edges.extend(atom.unnamed_children());
            edges.extend(sorted(&atom.properties).into_iter().map(|(_, id)| *id));
        }
        Node::Opaque(_, dependencies) => edges.extend(dependencies.iter()),
        _ => edges.extend(node.operands()),
    }
    start..edges.len()
}

/// Everything about an atom but its kinds and the schemas inside it.
fn outline<'n>(atom: &'n Atom<'n>) -> impl Hash + Eq + 'n {
    let values = atom.values.as_ref().map(|values| sorted(values.keys()));
    let numbers = (&atom.minimum, &atom.maximum, &atom.multiple_of);
    let strings = (
        atom.length,
        atom.pattern.as_ref().map(|pattern| pattern.source()),
        atom.format,
    );
    let arrays = (
        atom.prefix.len(),
        atom.item_count,
        atom.unique,
        atom.contains.map(|(_, count)| count),
    );
    let patterns: Vec<&str> = atom
        .pattern_properties
        .iter()
        .map(|(pattern, _)| pattern.source())
        .collect();
    let keys = sorted(atom.properties.keys().map(|key| &**key));
    let required = sorted(
        atom.required
            .iter()
            .map(|(key, defaulted)| (&**key, *defaulted)),
    );
    (
        values,
        numbers,
        strings,
        arrays,
        (keys, patterns, required, atom.key_count),
    )
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items
}
