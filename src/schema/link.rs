//! The steps of lowering that need every reference resolved first.

use std::rc::Rc;
use std::sync::Arc;

use super::Doubt;
use super::node::{Arena, Atom, Id, Node};
use crate::base::json;

/// Nodes in the reach of one `unevaluated*`. Each copies what they declare, so a long chain would cost its square.
const MAX_EVALUATING: usize = 600;

#[derive(Default)]
pub struct Links {
    pub has_references: bool,
    /// Each schema with a member of its `allOf`.
    pub members: Vec<(Id, Id)>,
    pub unevaluated: Vec<Unevaluated>,
}

pub struct Unevaluated {
    /// The node to complete. So far it holds only `siblings`.
    pub whole: Id,
    pub siblings: Id,
    pub properties: Option<Id>,
    pub items: Option<Id>,
    /// A digest of the document that holds it.
    pub document: Arc<str>,
}

pub fn link(arena: &mut Arena<'_>, links: &Links) {
    if links.has_references {
        cut_cycles(arena);
    }
    share_with_siblings(arena, links);
    close(arena, &links.unevaluated);
}

/// A reference that leads back to itself without entering a property or an item has no defined meaning.
fn cut_cycles(arena: &mut Arena<'_>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Done,
    }
    let mut marks = vec![Mark::New; arena.nodes.len()];
    let mut back_edges = Vec::new();
    for start in (0..marks.len() as u32).map(Id) {
        if marks[start.index()] != Mark::New {
            continue;
        }
        marks[start.index()] = Mark::Open;
        let mut stack = vec![(start, arena.node(start).operands())];
        while let Some((id, operands)) = stack.last_mut() {
            let Some(next) = operands.pop() else {
                marks[id.index()] = Mark::Done;
                stack.pop();
                continue;
            };
            match marks[next.index()] {
                Mark::Open => back_edges.push((*id, next)),
                Mark::New => {
                    marks[next.index()] = Mark::Open;
                    stack.push((next, arena.node(next).operands()));
                }
                Mark::Done => {}
            }
        }
    }
    for (from, to) in back_edges {
        let cut = arena.add(Node::Opaque(Doubt::ReferenceCycle, [to].into()));
        let swap = |id: &Id| if *id == to { cut } else { *id };
        arena.nodes[from.index()] = match arena.node(from) {
            Node::All(ids) => Node::All(ids.iter().map(swap).collect()),
            Node::AnyOf(ids) => Node::AnyOf(ids.iter().map(swap).collect()),
            Node::OneOf(ids) => Node::OneOf(ids.iter().map(swap).collect()),
            Node::Not(id) => Node::Not(swap(id)),
            Node::If {
                condition,
                then,
                otherwise,
            } => Node::If {
                condition: swap(condition),
                then: swap(then),
                otherwise: swap(otherwise),
            },
            other => other.clone(),
        };
    }
}

/// Tells each `required` about defaults, and each `pattern` about a format, that stand beside it.
fn share_with_siblings(arena: &mut Arena<'_>, links: &Links) {
    let parents: foldhash::HashMap<Id, Id> = links
        .members
        .iter()
        .map(|(parent, member)| (*member, *parent))
        .collect();
    let mut owners = foldhash::HashMap::default();
    for id in (0..arena.nodes.len() as u32).map(Id) {
        if let (Node::All(parts), Some(schema)) = (arena.node(id), arena.source(id)) {
            let is_own = |part: &&Id| {
                arena
                    .source(**part)
                    .is_some_and(|source| std::ptr::eq(source, schema))
            };
            owners.extend(parts.first().filter(is_own).map(|atom| (*atom, id)));
        }
    }
    for id in (0..arena.nodes.len() as u32).map(Id) {
        let Some(atom) = arena.atom(id) else { continue };
        if atom.required.is_empty() && (atom.pattern.is_none() || atom.format.is_some()) {
            continue;
        }
        let owner = owners.get(&id).copied().unwrap_or(id);
        let scope = arena.conjuncts(&[parents.get(&owner).copied().unwrap_or(owner)]);
        let siblings: Vec<_> = scope.iter().filter_map(|id| arena.atom(*id)).collect();
        let has_default = |key: &str| {
            let fields: Vec<Id> = siblings
                .iter()
                .filter_map(|atom| atom.properties.get(key).copied())
                .collect();
            arena.conjuncts(&fields).iter().any(|id| {
                arena
                    .source(*id)
                    .is_some_and(|it| json::member(it, "default").is_some())
            })
        };
        let defaulted: Vec<bool> = atom.required.keys().map(|key| has_default(key)).collect();
        let format = siblings.iter().find_map(|atom| atom.format);
        arena.bends_rules |= defaulted.contains(&true);
        if let Node::Atom(atom) = &mut arena.nodes[id.index()] {
            let atom = Rc::make_mut(atom);
            atom.pattern_format = atom.format.or(format);
            atom.required
                .values_mut()
                .zip(defaulted)
                .for_each(|(flag, defaulted)| *flag = defaulted);
        }
    }
}

/// Rewrites `unevaluated*` as `additionalProperties` and `items` where no branch decides what was evaluated.
fn close(arena: &mut Arena<'_>, keywords: &[Unevaluated]) {
    let by_node: foldhash::HashMap<Id, &Unevaluated> =
        keywords.iter().map(|it| (it.whole, it)).collect();
    let mut completed = Vec::new();
    for &Unevaluated {
        whole,
        siblings,
        properties,
        items,
        ref document,
    } in keywords
    {
        if arena
            .reaching(&[siblings], Node::operands)
            .nth(MAX_EVALUATING)
            .is_some()
        {
            let own = [properties, items].map(Option::unwrap_or_default);
            let rest = arena.add(Node::Opaque(Doubt::Entangled(document.clone()), own.into()));
            completed.push((whole, Node::All([siblings, rest].into())));
            continue;
        }
        let conjuncts = arena.conjuncts(&[siblings]);
        let inner: Vec<_> = conjuncts.iter().filter_map(|id| by_node.get(id)).collect();
        let atoms: Vec<_> = conjuncts
            .iter()
            .filter_map(|id| arena.atom(*id).cloned())
            .collect();
        let is_static = conjuncts
            .iter()
            .all(|id| matches!(arena.node(*id), Node::Atom(_) | Node::All(_) | Node::Not(_)));
        let writes_items = |id: &Id| {
            let rest = |schema: &serde_json::Value| {
                schema.get("items").is_some_and(|items| !items.is_array())
            };
            arena
                .source(*id)
                .is_some_and(|schema| rest(schema) || schema.get("additionalItems").is_some())
        };
        let items = items.filter(|_| {
            !conjuncts.iter().any(writes_items) && inner.iter().all(|it| it.items.is_none())
        });
        let properties = properties.filter(|_| {
            atoms.iter().all(|atom| atom.additional.is_none())
                && inner.iter().all(|it| it.properties.is_none())
        });
        let node =
            if is_static && (items.is_none() || atoms.iter().all(|atom| atom.contains.is_none())) {
                let mut rest = Atom {
                    additional: properties,
                    items: items.unwrap_or_default(),
                    ..Atom::default()
                };
                for atom in &atoms {
                    rest.properties
                        .extend(atom.properties.keys().map(|key| (key.clone(), Id::ANY)));
                    rest.pattern_properties.extend(
                        atom.pattern_properties
                            .iter()
                            .map(|(it, _)| (it.clone(), Id::ANY)),
                    );
                    rest.prefix
                        .resize(rest.prefix.len().max(atom.prefix.len()), Id::ANY);
                }
                Node::Atom(Rc::new(rest))
            } else {
                // Written-out and absent `additionalProperties` are one class, yet evaluate different keys.
                let reached = arena.reach(&[siblings], Node::operands);
                let evaluates_all = |id: &&Id| {
                    writes_items(id) || arena.atom(**id).is_some_and(|it| it.additional.is_some())
                };
                let own = [
                    siblings,
                    properties.unwrap_or_default(),
                    items.unwrap_or_default(),
                ];
                Node::Opaque(
                    Doubt::Unevaluated,
                    own.iter()
                        .chain(reached.iter().filter(evaluates_all))
                        .copied()
                        .collect(),
                )
            };
        let rest = arena.add(node);
        arena.origins[rest.index()] = arena.origin(whole);
        completed.push((whole, Node::All([siblings, rest].into())));
    }
    for (whole, node) in completed {
        arena.nodes[whole.index()] = node;
    }
}
