//! Finds the nodes that have the same structure, whatever their order, wording and definition names.
//!
//! Equal structure settles a comparison at once. That keeps unchanged parts cheap, however large, and makes
//! constructs outside the model harmless while they stay as they were.

use std::hash::Hash;

use foldhash::HashMap;

use super::node::{Arena, Atom, Id, Node};

/// Refinement takes one round per level of nesting. Past this many node visits, every node stands alone.
const MAX_WORK: usize = 4_000_000;

/// For each node, the first node of its class.
pub fn classify(arena: &Arena<'_>) -> Vec<Id> {
    let targets = alias_targets(arena);
    let edges: Vec<Vec<usize>> =
        arena.nodes.iter().map(|node| edges(node).into_iter().map(|id| targets[id.index()]).collect()).collect();
    let mut classes = partition(arena.nodes.iter().map(|node| {
        let doubt = if let Node::Opaque(doubt, _) = node { Some(doubt) } else { None };
        let atom = if let Node::Atom(atom) = node { Some(outline(atom)) } else { None };
        (std::mem::discriminant(node), doubt, atom)
    }));
    let work_per_round = edges.iter().map(|edges| edges.len() + 1).sum::<usize>();
    for _ in 0..MAX_WORK / work_per_round {
        let refined = partition(arena.nodes.iter().zip(&edges).zip(&classes).map(|((node, edges), class)| {
            let mut children: Vec<Id> = edges.iter().map(|child| classes[*child]).collect();
            if matches!(node, Node::All(_) | Node::AnyOf(_) | Node::OneOf(_)) {
                children.sort_unstable();
            }
            (*class, children)
        }));
        if refined == classes {
            return targets.iter().map(|target| classes[*target]).collect();
        }
        classes = refined;
    }
    Vec::new()
}

fn partition<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> Vec<Id> {
    let mut first = HashMap::with_capacity_and_hasher(keys.len(), Default::default());
    keys.zip(0..).map(|(key, index)| *first.entry(key).or_insert(Id(index))).collect()
}

/// A bare `$ref` or a combinator of one member is its target.
fn alias_targets(arena: &Arena<'_>) -> Vec<usize> {
    let mut targets: Vec<usize> = (arena.nodes.iter().enumerate())
        .map(|(index, node)| match node {
            Node::All(ids) | Node::AnyOf(ids) | Node::OneOf(ids) if ids.len() == 1 => ids[0].index(),
            _ => index,
        })
        .collect();
    while targets.iter().any(|target| targets[*target] != *target) {
        targets = targets.iter().map(|target| targets[*target]).collect();
    }
    targets
}

fn edges(node: &Node<'_>) -> Vec<Id> {
    match node {
        Node::Atom(atom) => {
            let unnamed = atom.children().count() - atom.properties.len();
            atom.children().take(unnamed).chain(sorted(&atom.properties).into_iter().map(|(_, id)| *id)).collect()
        }
        Node::Opaque(_, dependencies) => dependencies.to_vec(),
        _ => node.operands(),
    }
}

/// Everything about an atom but the schemas inside it.
fn outline<'n>(atom: &'n Atom<'_>) -> impl Hash + Eq + 'n {
    let values = atom.values.as_ref().map(|values| sorted(values.keys()));
    let numbers = (&atom.minimum, &atom.maximum, &atom.multiple_of);
    let strings = (atom.length, atom.pattern.as_ref().map(|pattern| pattern.source()), atom.format);
    let arrays = (atom.prefix.len(), atom.item_count, atom.unique, atom.contains.map(|(_, count)| count));
    let patterns: Vec<&str> = atom.pattern_properties.iter().map(|(pattern, _)| pattern.source()).collect();
    let keys = sorted(atom.properties.keys().map(|key| &**key));
    let required = sorted(atom.required.iter().map(|(key, defaulted)| (&**key, *defaulted)));
    (atom.kinds, values, numbers, strings, arrays, (keys, patterns, required, atom.key_count))
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items
}
