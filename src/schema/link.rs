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
            for (flag, defaulted) in atom.required.values_mut().zip(defaulted) {
                *flag = defaulted;
            }
        }
    }
}

/// Rewrites `unevaluated*` as `additionalProperties` and `items` where no branch decides what was evaluated.
fn close(arena: &mut Arena<'_>, keywords: &[Unevaluated]) {
    let by_node: foldhash::HashMap<Id, &Unevaluated> =
        keywords.iter().map(|it| (it.whole, it)).collect();
    let mut completed = Vec::new();
    for keyword in keywords {
        let beyond_limit = arena
            .reaching(&[keyword.siblings], Node::operands)
            .nth(MAX_EVALUATING);
        let rest = if beyond_limit.is_some() {
            let own = [keyword.properties, keyword.items].map(Option::unwrap_or_default);
            let doubt = Doubt::Entangled(keyword.document.clone());
            arena.add(Node::Opaque(doubt, own.into()))
        } else {
            let rest = arena.add(unevaluated_rest(arena, keyword, &by_node));
            arena.origins[rest.index()] = arena.origin(keyword.whole);
            rest
        };
        completed.push((keyword.whole, Node::All([keyword.siblings, rest].into())));
    }
    for (whole, node) in completed {
        arena.nodes[whole.index()] = node;
    }
}

/// What `keyword` asks of the keys and items that its siblings leave.
fn unevaluated_rest<'a>(
    arena: &Arena<'a>,
    keyword: &Unevaluated,
    by_node: &foldhash::HashMap<Id, &Unevaluated>,
) -> Node<'a> {
    let conjuncts = arena.conjuncts(&[keyword.siblings]);
    let (mut properties, mut items) = (keyword.properties, keyword.items);
    // A sibling that evaluates all keys, or all items, leaves none.
    for &id in &conjuncts {
        let inner = by_node.get(&id);
        if evaluates_all_keys(arena, id) || inner.is_some_and(|it| it.properties.is_some()) {
            properties = None;
        }
        if evaluates_all_items(arena, id) || inner.is_some_and(|it| it.items.is_some()) {
            items = None;
        }
    }
    let depends_on_value = conjuncts.iter().any(|id| match arena.node(*id) {
        Node::Atom(atom) => items.is_some() && atom.contains.is_some(),
        Node::All(_) | Node::Not(_) => false,
        _ => true,
    });
    if depends_on_value {
        let mut parts = vec![
            keyword.siblings,
            properties.unwrap_or_default(),
            items.unwrap_or_default(),
        ];
        // Written-out and absent `additionalProperties` are one class, yet evaluate different keys.
        let mut reached = arena.reach(&[keyword.siblings], Node::operands);
        reached.retain(|id| evaluates_all_items(arena, *id) || evaluates_all_keys(arena, *id));
        parts.extend(reached);
        return Node::Opaque(Doubt::Unevaluated, parts.into());
    }
    let mut rest = Atom {
        additional: properties,
        items: items.unwrap_or_default(),
        ..Atom::default()
    };
    for atom in conjuncts.iter().filter_map(|id| arena.atom(*id)) {
        for key in atom.properties.keys() {
            rest.properties.insert(key.clone(), Id::ANY);
        }
        for (pattern, _) in &atom.pattern_properties {
            rest.pattern_properties.push((pattern.clone(), Id::ANY));
        }
        let positions = rest.prefix.len().max(atom.prefix.len());
        rest.prefix.resize(positions, Id::ANY);
    }
    Node::Atom(Rc::new(rest))
}

fn evaluates_all_keys(arena: &Arena<'_>, id: Id) -> bool {
    arena.atom(id).is_some_and(|it| it.additional.is_some())
}

fn evaluates_all_items(arena: &Arena<'_>, id: Id) -> bool {
    arena.source(id).is_some_and(|schema| {
        schema.get("items").is_some_and(|items| !items.is_array())
            || schema.get("additionalItems").is_some()
    })
}
