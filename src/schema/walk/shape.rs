//! The schemas at one place in a value, split into variants that can be paired with the other side's.

use std::rc::Rc;

use serde_json::Value;

use crate::base::ordered::{OrderedMap, OrderedSet};
use crate::schema::node::{Arena, Atom, Id, Key, Node, Reader, ValueSet};
use crate::schema::{Kinds, VariantLabel};

/// One union may have any number of variants. Several are multiplied out only up to this many.
const MAX_PRODUCT: usize = 64;
const MAX_NESTING: usize = 24;

#[derive(Clone, Default)]
pub struct Variant<'a> {
    pub atoms: Vec<(Id, Rc<Atom<'a>>)>,
    /// The nodes that are compared as a whole: conditions, negations and unions of bare constraints.
    pub rules: Vec<Id>,
    /// The branches that lead to this variant.
    pub branches: Vec<Id>,
    /// The kinds that `type` allows.
    pub declared: Kinds,
    /// Those that are left by `enum`, too.
    pub kinds: Kinds,
    pub exclusive: bool,
}

pub fn variants<'a>(arena: &Arena<'a>, view: &[Id]) -> Vec<Variant<'a>> {
    expand(arena, view, MAX_NESTING, &mut 20_000)
}

fn expand<'a>(
    arena: &Arena<'a>,
    view: &[Id],
    nesting: usize,
    allowance: &mut usize,
) -> Vec<Variant<'a>> {
    let mut base = Variant::default();
    let mut unions = Vec::new();
    for id in arena.conjuncts(view) {
        match arena.node(id) {
            Node::Atom(atom) => {
                let listed = atom
                    .values
                    .as_ref()
                    .map(|it| it.values().fold(Kinds::NONE, |all, it| all | Kinds::of(it)));
                base.declared = base.declared & atom.kinds;
                base.kinds = base.kinds & atom.kinds & listed.unwrap_or_default();
                base.atoms.push((id, atom.clone()));
            }
            Node::All(_) => {}
            Node::AnyOf(branches) | Node::OneOf(branches)
                if nesting > 0 && branches.len() <= *allowance =>
            {
                unions.push((id, branches));
            }
            Node::Not(inner) if arena.class(*inner) == Id::ANY => base.kinds = Kinds::NONE,
            _ => base.rules.push(id),
        }
    }
    let mut all = vec![base];
    for (id, branches) in unions {
        let mut options = Vec::new();
        if all.len() == 1 || all.len() * branches.len() <= MAX_PRODUCT {
            *allowance = allowance.saturating_sub(branches.len());
            for branch in branches.iter() {
                for mut variant in expand(arena, &[*branch], nesting - 1, allowance) {
                    variant.branches.insert(0, *branch);
                    options.push(variant);
                }
            }
        }
        let is_shape = |it: &Variant<'a>| {
            it.kinds != Kinds::ALL
                || it
                    .each()
                    .any(|atom| atom.has_properties || atom.children().any(|id| id != Id::ANY))
        };
        if !options.iter().any(is_shape) {
            for variant in &mut all {
                variant.rules.push(id);
            }
            continue;
        }
        let exclusive = matches!(arena.node(id), Node::OneOf(_));
        all = all
            .iter()
            .flat_map(|base| {
                options
                    .iter()
                    .map(move |option| base.and(option, exclusive))
            })
            .collect();
    }
    all.retain(|variant| !variant.kinds.is_empty());
    all
}

impl<'a> Variant<'a> {
    fn and(&self, other: &Self, exclusive: bool) -> Self {
        Self {
            atoms: [&self.atoms[..], &other.atoms].concat(),
            rules: [&self.rules[..], &other.rules].concat(),
            branches: [&self.branches[..], &other.branches].concat(),
            declared: self.declared & other.declared,
            kinds: self.kinds & other.kinds,
            exclusive: exclusive || self.exclusive || other.exclusive,
        }
    }

    pub fn each(&self) -> impl Iterator<Item = &Atom<'a>> + Clone {
        self.atoms.iter().map(|(_, atom)| &**atom)
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.atoms
            .iter()
            .map(|(id, _)| *id)
            .chain(self.rules.iter().copied())
    }

    pub fn listed(&self) -> Option<&Rc<ValueSet<'a>>> {
        self.each().find_map(|atom| atom.values.as_ref())
    }

    /// Each declared property with the schemas that declare it. One that accepts nothing is not a field.
    pub fn fields(&self, arena: &Arena<'a>) -> OrderedMap<Key<'a>, Vec<Id>> {
        let mut fields: OrderedMap<Key<'a>, Vec<Id>> = OrderedMap::default();
        for (key, id) in self.each().flat_map(|atom| &atom.properties) {
            fields.entry(key.clone()).or_default().push(*id);
        }
        fields.retain(|_, ids| !ids.iter().any(|id| arena.is_never(*id)));
        fields
    }

    /// The properties that are declared only under a condition.
    pub fn conditional_fields(&self, arena: &Arena<'a>) -> OrderedMap<Key<'a>, Id> {
        let consequences = |node: &Node<'a>| match node {
            Node::If {
                then, otherwise, ..
            } => vec![*then, *otherwise],
            Node::Not(_) => Vec::new(),
            other => other.operands(),
        };
        let atoms = arena
            .reach(&self.rules, consequences)
            .into_iter()
            .filter_map(|id| arena.atom(id));
        let fields = atoms
            .flat_map(|atom| &atom.properties)
            .filter(|(_, id)| **id != Id::NEVER);
        fields.map(|(key, id)| (key.clone(), *id)).collect()
    }

    /// All that applies to the value of `key`, declared or not.
    pub fn schemas_for(&self, key: &str, role: Reader) -> Vec<Id> {
        let declared = |atom: &Atom<'a>| atom.properties.get(key).copied().into_iter().collect();
        self.each()
            .flat_map(|atom| {
                atom.schemas_for(key, role)
                    .unwrap_or_else(|_| declared(atom))
            })
            .collect()
    }

    pub fn required(&self, role: Reader) -> OrderedSet<Key<'a>> {
        self.each()
            .flat_map(|atom| atom.required_by(role))
            .cloned()
            .collect()
    }

    /// Whether `required` names the key, even if a default makes it optional.
    pub fn lists_as_required(&self, key: &str) -> bool {
        self.each().any(|atom| atom.required.contains_key(key))
    }

    /// The fields that have a list of values, such as a discriminator.
    pub fn tags(&self, arena: &Arena<'a>) -> Tags<'a> {
        let listed = |id: Id| {
            arena
                .conjuncts(&[id])
                .iter()
                .find_map(|id| arena.atom(*id)?.values.clone())
        };
        let fields = self.each().flat_map(|atom| &atom.properties);
        Tags(
            fields
                .filter_map(|(key, id)| Some((key.clone(), listed(*id)?)))
                .collect(),
        )
    }

    /// How a person would tell this variant from the others.
    pub fn tag_label(&self, arena: &Arena<'a>) -> Option<VariantLabel> {
        let tags = self.tags(arena).0;
        let tag = tags
            .iter()
            .filter(|(_, values)| values.len() == 1)
            .find_map(|(key, it)| Some((key, it.first()?.1)));
        tag.map(|(key, value)| VariantLabel::Tag {
            key: key.to_string(),
            value: Value::clone(value),
        })
    }

    /// The same, for a union without a discriminator.
    pub fn key_label(&self, arena: &Arena<'a>) -> Option<VariantLabel> {
        let own = arena.atoms_in_place(&self.branches[self.branches.len().saturating_sub(1)..]);
        let required: Vec<_> = own.iter().flat_map(|atom| atom.required.keys()).collect();
        let keys = if required.is_empty() {
            own.iter().flat_map(|it| it.properties.keys()).collect()
        } else {
            required
        };
        (!keys.is_empty())
            .then(|| VariantLabel::Keys(keys.iter().take(50).map(|key| key.to_string()).collect()))
    }

    /// The schema object that has `keyword`, or else the variant's innermost one.
    pub fn source(&self, arena: &Arena<'a>, keyword: &str) -> Option<&'a Value> {
        let sources = || self.ids().filter_map(|id| arena.source(id));
        sources()
            .find(|schema| schema.get(keyword).is_some())
            .or_else(|| sources().last())
    }
}

pub struct Tags<'a>(OrderedMap<Key<'a>, Rc<ValueSet<'a>>>);

impl Tags<'_> {
    fn overlaps(&self, other: &Self) -> impl Iterator<Item = (bool, usize)> {
        let both = self
            .0
            .iter()
            .filter_map(|(key, own)| Some((own, other.0.get(key)?)));
        both.map(|(own, others)| {
            (
                own.keys().any(|value| others.contains_key(value)),
                own.len().max(others.len()),
            )
        })
    }

    pub fn clash(&self, other: &Self) -> bool {
        self.overlaps(other).any(|(overlaps, _)| !overlaps)
    }

    pub fn agree(&self, other: &Self) -> bool {
        self.overlaps(other).any(|found| found == (true, 1))
    }
}
