//! The normal form: an arena of constraint sets joined by boolean operators.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;

use super::format::StringFormat;
use super::pattern::Pattern;
use super::ranges::{Bound, Count};
use super::{Doubt, Kinds};
use crate::base::decimal::Decimal;
use crate::base::json;
use crate::base::ordered::OrderedMap;

pub type Key<'a> = Cow<'a, str>;

/// Listed values, by their [`json::identity`].
pub type ValueSet<'a> = OrderedMap<String, Cow<'a, Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    pub const ANY: Self = Self(0);
    pub const NEVER: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn holds(self, role: Reader) -> Term {
        Term {
            id: self,
            holds: true,
            role,
        }
    }

    pub fn fails(self, role: Reader) -> Term {
        Term {
            id: self,
            holds: false,
            role,
        }
    }
}

impl Default for Id {
    fn default() -> Self {
        Self::ANY
    }
}

/// Whose reading of a schema applies. Real use bends the formal one; see `docs/breaking-changes.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reader {
    /// A validator's reading. It applies under `not`, `if` and the exclusion of `oneOf`.
    Formal,
    /// Formal, but a required key with a default is optional.
    Stated,
    /// Stated, and only declared keys are sent.
    Caller,
    /// Stated, and declaring a key that was untyped rejects nothing.
    Server,
    /// Formal, but unknown keys are ignored.
    Client,
}

impl Reader {
    pub fn fills_defaults(self) -> bool {
        matches!(self, Self::Stated | Self::Caller | Self::Server)
    }

    pub fn is_lenient(self) -> bool {
        matches!(self, Self::Server | Self::Client)
    }
}

/// The claim that a value satisfies a node, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub id: Id,
    pub holds: bool,
    pub role: Reader,
}

impl Term {
    pub fn negated(self) -> Self {
        Self {
            holds: !self.holds,
            ..self
        }
    }

    /// The same claim about another node.
    pub fn about(self, id: Id) -> Self {
        Self { id, ..self }
    }
}

/// The keywords of one schema object that need no case split.
#[derive(Clone, Default)]
pub struct Atom<'a> {
    pub kinds: Kinds,
    pub values: Option<Rc<ValueSet<'a>>>,

    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<Decimal>,

    pub length: Count,
    pub pattern: Option<Rc<Pattern>>,
    pub format: Option<StringFormat>,
    /// The format beside the pattern, which the pattern may only spell out.
    pub pattern_format: Option<StringFormat>,

    pub prefix: Vec<Id>,
    pub items: Id,
    pub item_count: Count,
    pub unique: bool,
    pub contains: Option<(Id, Count)>,

    /// Without a declared property, a nested object is free-form.
    pub has_properties: bool,
    pub properties: OrderedMap<Key<'a>, Id>,
    pub pattern_properties: Vec<(Rc<Pattern>, Id)>,
    /// `None` when not written out, which invites no extras.
    pub additional: Option<Id>,
    /// Each required key, and whether its schema has a default.
    pub required: OrderedMap<Key<'a>, bool>,
    pub names: Id,
    pub key_count: Count,
}

impl<'a> Atom<'a> {
    pub fn of(kinds: Kinds) -> Self {
        Self {
            kinds,
            ..Self::default()
        }
    }

    pub fn matching(pattern: Rc<Pattern>) -> Self {
        Self {
            pattern: Some(pattern),
            ..Self::default()
        }
    }

    pub fn listing(values: impl IntoIterator<Item = Cow<'a, Value>>) -> Self {
        let values = values
            .into_iter()
            .map(|value| (json::identity(&value), value))
            .collect();
        Self {
            values: Some(Rc::new(values)),
            ..Self::default()
        }
    }

    pub fn with_property(mut self, key: Key<'a>, id: Id) -> Self {
        self.properties.insert(key, id);
        self
    }

    pub fn requiring(mut self, key: Key<'a>) -> Self {
        self.required.insert(key, false);
        self
    }

    pub fn item(&self, index: usize) -> Id {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }

    pub fn declares(&self, key: &str) -> bool {
        self.properties.contains_key(key) || self.required.contains_key(key)
    }

    pub fn declared(&self) -> impl Iterator<Item = &Key<'a>> {
        self.properties.keys().chain(self.required.keys())
    }

    pub fn required_by(&self, role: Reader) -> impl Iterator<Item = &Key<'a>> {
        self.required
            .iter()
            .filter(move |(_, defaulted)| !(**defaulted && role.fills_defaults()))
            .map(|(key, _)| key)
    }

    /// The schemas that the value of `key` must satisfy.
    pub fn schemas_for(&self, key: &str, role: Reader) -> Result<Vec<Id>, Doubt> {
        let mut schemas: Vec<Id> = self.properties.get(key).copied().into_iter().collect();
        for (pattern, id) in &self.pattern_properties {
            if pattern.matches(key).ok_or_else(|| pattern.doubt())? {
                schemas.push(*id);
            }
        }
        if schemas.is_empty() {
            schemas.extend(
                self.additional
                    .filter(|id| role != Reader::Client || *id != Id::NEVER),
            );
        }
        Ok(schemas)
    }

    /// The schemas of the keys, values and items inside.
    pub fn children(&self) -> impl Iterator<Item = Id> {
        self.unnamed_children()
            .chain(self.properties.values().copied())
    }

    /// All children but the properties.
    pub fn unnamed_children(&self) -> impl Iterator<Item = Id> {
        let fixed = [self.items, self.names, self.additional.unwrap_or_default()];
        (fixed.into_iter().chain(self.prefix.iter().copied()))
            .chain(self.contains.map(|(id, _)| id))
            .chain(self.pattern_properties.iter().map(|(_, id)| *id))
    }
}

#[derive(Clone)]
pub enum Node<'a> {
    Atom(Rc<Atom<'a>>),
    All(Rc<[Id]>),
    AnyOf(Rc<[Id]>),
    OneOf(Rc<[Id]>),
    Not(Id),
    If {
        condition: Id,
        then: Id,
        otherwise: Id,
    },
    /// A term that keeps its own role wherever it is used.
    Pinned(Term),
    /// A construct outside the model. Two are the same when their doubts and the nodes they depend on are.
    Opaque(Doubt, Rc<[Id]>),
}

impl Node<'_> {
    /// The nodes that apply to the same value as this one.
    pub fn operands(&self) -> Vec<Id> {
        match self {
            Self::Atom(_) | Self::Opaque(..) => Vec::new(),
            Self::All(ids) | Self::AnyOf(ids) | Self::OneOf(ids) => ids.to_vec(),
            Self::Not(id) => vec![*id],
            Self::If {
                condition,
                then,
                otherwise,
            } => vec![*condition, *then, *otherwise],
            Self::Pinned(term) => vec![term.id],
        }
    }
}

/// Where a node was written.
#[derive(Clone, Copy)]
pub struct NodeOrigin<'a> {
    pub schema: &'a Value,
    /// Set for a node that stands for one keyword of `schema`.
    pub keyword: Option<&'static str>,
}

pub struct Arena<'a> {
    pub nodes: Vec<Node<'a>>,
    pub origins: Vec<Option<NodeOrigin<'a>>>,
    /// Nodes of one class have the same structure. Nodes added after lowering have a class of their own.
    pub classes: Vec<Id>,
    /// Whether a keyword was read differently from how a validator reads it.
    pub bends_rules: bool,
    /// Whether an SDK's date patterns are new in this comparison, as after an upgrade.
    pub sdk_patterns_are_new: bool,
}

impl<'a> Arena<'a> {
    pub fn new() -> Self {
        Self {
            nodes: [Kinds::ALL, Kinds::NONE]
                .map(|kinds| Node::Atom(Rc::new(Atom::of(kinds))))
                .into(),
            origins: vec![None; 2],
            classes: Vec::new(),
            bends_rules: false,
            sdk_patterns_are_new: false,
        }
    }

    pub fn node(&self, id: Id) -> &Node<'a> {
        &self.nodes[id.index()]
    }

    pub fn atom(&self, id: Id) -> Option<&Rc<Atom<'a>>> {
        match self.node(id) {
            Node::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    pub fn origin(&self, id: Id) -> Option<NodeOrigin<'a>> {
        self.origins[id.index()]
    }

    pub fn source(&self, id: Id) -> Option<&'a Value> {
        self.origin(id).map(|origin| origin.schema)
    }

    /// The one keyword that a node stands for, or else an empty text.
    pub fn keyword(&self, id: Id) -> &'static str {
        let keyword = self.origin(id).and_then(|origin| origin.keyword);
        keyword.unwrap_or_default()
    }

    pub fn class(&self, id: Id) -> Id {
        self.classes.get(id.index()).copied().unwrap_or(id)
    }

    /// Whether a schema is `false`, however that is spelled.
    pub fn is_never(&self, id: Id) -> bool {
        match self.node(self.class(id)) {
            Node::Not(inner) => self.class(*inner) == Id::ANY,
            _ => self.class(id) == Id::NEVER,
        }
    }

    /// The distinct classes of a conjunction, sorted.
    pub fn classes_of(&self, ids: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut classes: Vec<Id> = ids
            .into_iter()
            .map(|id| self.class(id))
            .filter(|id| *id != Id::ANY)
            .collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    }

    /// Whether two conjunctions have the same classes.
    pub fn are_alike(&self, left: &[Id], right: &[Id]) -> bool {
        match (left, right) {
            ([left], [right]) => self.class(*left) == self.class(*right),
            _ => self.classes_of(left.iter().copied()) == self.classes_of(right.iter().copied()),
        }
    }

    pub fn add(&mut self, node: Node<'a>) -> Id {
        self.nodes.push(node);
        self.origins.push(None);
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn add_atom(&mut self, atom: Atom<'a>) -> Id {
        self.add(Node::Atom(Rc::new(atom)))
    }

    pub fn add_all(&mut self, ids: &[Id]) -> Id {
        match ids {
            [] => Id::ANY,
            [only] => *only,
            _ => self.add(Node::All(ids.into())),
        }
    }

    /// A node that holds when every term does.
    pub fn pin(&mut self, terms: &[Term]) -> Id {
        let pinned: Vec<Id> = terms
            .iter()
            .map(|term| self.add(Node::Pinned(*term)))
            .collect();
        self.add_all(&pinned)
    }

    /// `ids` and all that they reach through `edges`, outermost first.
    pub fn reach(&self, ids: &[Id], edges: impl Fn(&Node<'a>) -> Vec<Id>) -> Vec<Id> {
        if matches!(ids, [only] if edges(self.node(*only)).is_empty()) {
            return ids.to_vec();
        }
        self.reaching(ids, edges).collect()
    }

    pub fn reaching(
        &self,
        ids: &[Id],
        edges: impl Fn(&Node<'a>) -> Vec<Id>,
    ) -> impl Iterator<Item = Id> {
        let mut found = foldhash::HashSet::default();
        let mut stack: Vec<Id> = ids.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let id = std::iter::from_fn(|| stack.pop()).find(|id| found.insert(*id))?;
            stack.extend(edges(self.node(id)).into_iter().rev());
            Some(id)
        })
    }

    /// The nodes that always apply together with `ids`, through `$ref` and `allOf`.
    pub fn conjuncts(&self, ids: &[Id]) -> Vec<Id> {
        self.reach(ids, |node| {
            if let Node::All(ids) = node {
                ids.to_vec()
            } else {
                Vec::new()
            }
        })
    }

    /// The atoms that may apply to the same value as `ids`, in any branch.
    pub fn atoms_in_place(&self, ids: &[Id]) -> Vec<Rc<Atom<'a>>> {
        self.reach(ids, Node::operands)
            .into_iter()
            .filter_map(|id| self.atom(id).cloned())
            .collect()
    }

    /// The format that an atom's pattern adds nothing to, for callers who send everyday values.
    pub fn spelled_format(&self, atom: &Atom<'a>) -> Option<StringFormat> {
        let (format, pattern) = (atom.pattern_format?, atom.pattern.as_ref()?);
        let is_sdk_upgrade = self.sdk_patterns_are_new
            && format.name() == "date-time"
            && super::format::is_sdk_pattern(pattern.source());
        (is_sdk_upgrade
            || format
                .everyday()
                .iter()
                .all(|text| pattern.matches(text) == Some(true)))
        .then_some(format)
    }
}
