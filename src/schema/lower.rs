//! Turns a schema document into nodes of the normal form.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::format::{self, StringFormat};
use super::node::{Arena, Atom, Id, Node, NodeOrigin};
use super::pattern::Pattern;
use super::refs::Resolver;
use super::{Doubt, Kinds, classes, link, subschemas};
use crate::base::decimal::Decimal;
use crate::base::json;
use crate::schema::ranges::{Bound, Count};

/// zod writes this bound on every integer.
const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// Lowers several documents into one arena, so that their nodes can be compared. Returns their roots.
pub fn lower<'a, const N: usize>(documents: [&'a Value; N]) -> (Arena<'a>, [Id; N]) {
    let mut arena = Arena::new();
    let mut links = link::Links::default();
    let mut patterns = HashMap::default();
    let mut sides_with_sdk_patterns = 0;
    let roots = documents.map(|root| {
        let mut lowering = Lowering {
            arena: &mut arena,
            links: &mut links,
            patterns: &mut patterns,
            costly_patterns: 0,
            resolver: Resolver::new(root),
            root,
            legacy: subschemas::is_legacy(root),
            has_sdk_pattern: false,
            digest: None,
            ids: HashMap::default(),
            queue: Vec::new(),
        };
        let id = lowering.schema(root);
        // A queue, since a chain of references can be deeper than the stack.
        while let Some((id, schema)) = lowering.queue.pop() {
            lowering.arena.nodes[id.index()] = lowering.node(id, schema);
        }
        sides_with_sdk_patterns += usize::from(lowering.has_sdk_pattern);
        id
    });
    arena.sdk_patterns_are_new = sides_with_sdk_patterns == 1;
    link::link(&mut arena, &links);
    arena.classes = classes::classify(&arena);
    (arena, roots)
}

struct Lowering<'l, 'a> {
    arena: &'l mut Arena<'a>,
    links: &'l mut link::Links,
    patterns: &'l mut HashMap<&'a str, Rc<Pattern>>,
    costly_patterns: usize,
    resolver: Resolver<'a>,
    root: &'a Value,
    legacy: bool,
    has_sdk_pattern: bool,
    digest: Option<Arc<str>>,
    ids: HashMap<*const Value, Id>,
    queue: Vec<(Id, &'a Value)>,
}

/// One schema object, while its keywords are read.
struct OpenSchema<'a> {
    id: Id,
    schema: &'a Value,
    atom: Atom<'a>,
    parts: Vec<Id>,
}

impl<'a> Lowering<'_, 'a> {
    fn schema(&mut self, schema: &'a Value) -> Id {
        if let Value::Bool(accepts) = schema {
            return if *accepts { Id::ANY } else { Id::NEVER };
        }
        *self.ids.entry(schema).or_insert_with(|| {
            let id = self.arena.add(Node::Not(Id::NEVER));
            self.arena.origins[id.index()] = Some(NodeOrigin {
                schema,
                keyword: None,
            });
            self.queue.push((id, schema));
            id
        })
    }

    fn digest(&mut self) -> Arc<str> {
        self.digest
            .get_or_insert_with(|| {
                format!("{:x}", Sha256::digest(json::identity(self.root))).into()
            })
            .clone()
    }

    fn add(&mut self, node: Node<'a>, schema: &'a Value, keyword: Option<&'static str>) -> Id {
        let id = self.arena.add(node);
        self.arena.origins[id.index()] = Some(NodeOrigin { schema, keyword });
        id
    }

    fn add_part(&mut self, draft: &mut OpenSchema<'a>, keyword: &'static str, node: Node<'a>) {
        draft
            .parts
            .push(self.add(node, draft.schema, Some(keyword)));
    }

    fn node(&mut self, id: Id, schema: &'a Value) -> Node<'a> {
        let Value::Object(keywords) = schema else {
            return Node::Opaque(Doubt::Malformed(json::identity(schema)), [].into());
        };
        let mut draft = OpenSchema {
            id,
            schema,
            atom: Atom::default(),
            parts: Vec::new(),
        };
        let only_reference = self.legacy && keywords.contains_key("$ref");
        let mut nullable = false;
        let mut constrains = false;
        for (keyword, value) in keywords {
            nullable |= keyword == "nullable" && value == true;
            if only_reference && keyword != "$ref" {
                continue;
            }
            let read = match self.constraint(&mut draft, keywords, keyword, value) {
                Some(false) => self.applicator(&mut draft, keywords, keyword, value),
                read => read.map(|_| constrains = true),
            };
            if read.is_none() {
                let doubt = Doubt::Malformed(format!("{keyword:?}: {}", json::identity(value)));
                draft
                    .parts
                    .push(self.add(Node::Opaque(doubt, [].into()), schema, None));
            }
        }
        let unevaluated =
            ["unevaluatedProperties", "unevaluatedItems"].map(|key| json::member(schema, key));
        let unevaluated =
            unevaluated.map(|schema| schema.filter(|_| !only_reference).map(|it| self.schema(it)));
        let closes = unevaluated != [None, None];

        let OpenSchema {
            atom, mut parts, ..
        } = draft;
        let atom = Node::Atom(Rc::new(atom));
        let node = if parts.is_empty() && !closes {
            atom
        } else {
            if constrains || closes {
                parts.insert(0, self.add(atom, schema, None));
            }
            Node::All(parts.into())
        };
        if !nullable && !closes {
            return node;
        }
        let mut inner = self.add(node, schema, None);
        if closes {
            let [properties, items] = unevaluated;
            let whole = self.add(Node::All([inner].into()), schema, None);
            let document = self.digest();
            self.links.unevaluated.push(link::Unevaluated {
                whole,
                siblings: inner,
                properties,
                items,
                document,
            });
            inner = whole;
        }
        if !nullable {
            return Node::All([inner].into());
        }
        self.arena.bends_rules = true;
        Node::AnyOf([inner, self.arena.add_atom(Atom::of(Kinds::NULL))].into())
    }

    /// Reads a keyword into the atom. `Some(false)` for any other keyword; `None` for a malformed value.
    fn constraint(
        &mut self,
        draft: &mut OpenSchema<'a>,
        siblings: &'a Map<String, Value>,
        keyword: &str,
        value: &'a Value,
    ) -> Option<bool> {
        let atom = &mut draft.atom;
        let count = || Decimal::of(value)?.to_count();
        match keyword {
            "type" => atom.kinds = Kinds::declared(value)?,
            "enum" => list(atom, value.as_array()?),
            "const" => list(atom, std::slice::from_ref(value)),
            // Draft 4 and OpenAPI 3.0 mark the sibling bound instead.
            "exclusiveMinimum" | "exclusiveMaximum" if value.is_boolean() => {}
            "minimum" | "exclusiveMinimum" => {
                let bound = self.bound(siblings, keyword, "exclusiveMinimum", -MAX_SAFE_INTEGER)?;
                atom.minimum = Bound::highest(atom.minimum.iter().chain(&bound));
            }
            "maximum" | "exclusiveMaximum" => {
                let bound = self.bound(siblings, keyword, "exclusiveMaximum", MAX_SAFE_INTEGER)?;
                atom.maximum = Bound::lowest(atom.maximum.iter().chain(&bound));
            }
            "multipleOf" => {
                atom.multiple_of = Some(Decimal::of(value).filter(Decimal::is_positive)?)
            }
            "minLength" => atom.length.min = count()?,
            "maxLength" => atom.length.max = count()?,
            "pattern" => atom.pattern = Some(self.pattern(value.as_str()?)),
            "format" => {
                atom.format = value.as_str().and_then(StringFormat::named);
                atom.pattern_format = atom.format;
                self.arena.bends_rules |= atom.format.is_some();
            }
            "prefixItems" => atom.prefix = self.schemas(value)?,
            "items" if value.is_array() => {
                atom.prefix = self.schemas(value)?;
                atom.items = siblings
                    .get("additionalItems")
                    .map_or(Id::ANY, |rest| self.schema(rest));
            }
            "items" => atom.items = self.schema(value),
            "minItems" => atom.item_count.min = count()?,
            "maxItems" => atom.item_count.max = count()?,
            "uniqueItems" => atom.unique = value.as_bool()?,
            "contains" => {
                let limit = |key, absent| {
                    siblings
                        .get(key)
                        .map_or(Some(absent), |n| Decimal::of(n)?.to_count())
                };
                let matches = Count {
                    min: limit("minContains", 1)?,
                    max: limit("maxContains", u64::MAX)?,
                };
                atom.contains = Some((self.schema(value), matches));
            }
            "properties" => {
                atom.properties = value
                    .as_object()?
                    .iter()
                    .map(|(key, it)| (key.into(), self.schema(it)))
                    .collect();
                atom.has_properties = !atom.properties.is_empty();
            }
            "patternProperties" => {
                let entries = value.as_object()?.iter();
                atom.pattern_properties = entries
                    .map(|(key, it)| (self.pattern(key), self.schema(it)))
                    .collect();
                atom.pattern_properties
                    .sort_by(|(a, _), (b, _)| a.source().cmp(b.source()));
            }
            "additionalProperties" => atom.additional = Some(self.schema(value)),
            "required" => atom.required = requiring(value)?.required,
            "propertyNames" => atom.names = self.schema(value),
            "minProperties" => atom.key_count.min = count()?,
            "maxProperties" => atom.key_count.max = count()?,
            _ => return Some(false),
        }
        Some(true)
    }

    /// Reads a keyword that combines schemas. Unknown keywords constrain nothing.
    fn applicator(
        &mut self,
        draft: &mut OpenSchema<'a>,
        siblings: &'a Map<String, Value>,
        keyword: &str,
        value: &'a Value,
    ) -> Option<()> {
        match keyword {
            "$ref" | "$dynamicRef" | "$recursiveRef" => {
                self.reference(draft, keyword, value.as_str()?)
            }
            "allOf" => {
                let members = self.schemas(value)?;
                self.links
                    .members
                    .extend(members.iter().map(|member| (draft.id, *member)));
                draft.parts.extend(members);
            }
            "anyOf" => self
                .schemas(value)
                .map(|ids| self.add_part(draft, "anyOf", Node::AnyOf(ids.into())))?,
            "oneOf" => self
                .schemas(value)
                .map(|ids| self.add_part(draft, "oneOf", Node::OneOf(ids.into())))?,
            "not" => {
                let node = Node::Not(self.schema(value));
                self.add_part(draft, "not", node);
            }
            "if" => {
                let [then, otherwise] = ["then", "else"]
                    .map(|key| siblings.get(key).map_or(Id::ANY, |s| self.schema(s)));
                let condition = self.schema(value);
                self.add_part(
                    draft,
                    "if",
                    Node::If {
                        condition,
                        then,
                        otherwise,
                    },
                );
            }
            "dependentRequired" => self.dependencies(draft, "dependentRequired", value)?,
            "dependentSchemas" => self.dependencies(draft, "dependentSchemas", value)?,
            "dependencies" => self.dependencies(draft, "dependencies", value)?,
            _ => {}
        }
        Some(())
    }

    fn reference(&mut self, draft: &mut OpenSchema<'a>, keyword: &str, reference: &str) {
        self.links.has_references = true;
        if keyword != "$ref" && self.resolver.is_ambiguous(reference) {
            // Any part of the document may be the target, so any edit to it counts.
            let document = Doubt::DynamicReference(self.digest());
            return self.add_part(draft, "$dynamicRef", Node::Opaque(document, [].into()));
        }
        match self.resolver.resolve(draft.schema, reference) {
            Ok(target) => draft.parts.push(self.schema(target)),
            Err(doubt) => self.add_part(draft, "$ref", Node::Opaque(doubt, [].into())),
        }
    }

    fn dependencies(
        &mut self,
        draft: &mut OpenSchema<'a>,
        keyword: &'static str,
        value: &'a Value,
    ) -> Option<()> {
        for (key, needs) in value.as_object()? {
            let then = if needs.is_array() {
                self.arena.add_atom(requiring(needs)?)
            } else {
                self.schema(needs)
            };
            let condition = self
                .arena
                .add_atom(Atom::of(Kinds::OBJECT).requiring(key.into()));
            self.add_part(
                draft,
                keyword,
                Node::If {
                    condition,
                    then,
                    otherwise: Id::ANY,
                },
            );
        }
        Some(())
    }

    /// `Some(None)` for a bound that is generator noise.
    fn bound(
        &mut self,
        siblings: &Map<String, Value>,
        keyword: &str,
        flag: &str,
        noise: i64,
    ) -> Option<Option<Bound>> {
        let value = Decimal::of(siblings.get(keyword)?)?;
        let exclusive = keyword == flag || siblings.get(flag) == Some(&Value::Bool(true));
        let allows_fractions = || {
            siblings
                .get("type")
                .and_then(Kinds::declared)
                .is_some_and(|it| it.meets(Kinds::FRACTION))
        };
        let is_noise = !exclusive && value == noise.into() && !allows_fractions();
        self.arena.bends_rules |= is_noise;
        Some((!is_noise).then_some(Bound { value, exclusive }))
    }

    fn schemas(&mut self, list: &'a Value) -> Option<Vec<Id>> {
        Some(
            list.as_array()?
                .iter()
                .map(|schema| self.schema(schema))
                .collect(),
        )
    }

    fn pattern(&mut self, source: &'a str) -> Rc<Pattern> {
        self.has_sdk_pattern |= format::is_sdk_pattern(source);
        let read = || {
            self.costly_patterns += usize::from(Pattern::is_costly(source));
            let is_too_many =
                Pattern::is_costly(source) && self.costly_patterns > Pattern::MAX_COSTLY;
            Rc::new(if is_too_many {
                Pattern::unread(source)
            } else {
                Pattern::new(source)
            })
        };
        self.patterns.entry(source).or_insert_with(read).clone()
    }
}

fn list<'a>(atom: &mut Atom<'a>, values: &'a [Value]) {
    let earlier = atom.values.take();
    let allowed = |value: &&Value| {
        earlier
            .as_ref()
            .is_none_or(|earlier| earlier.contains_key(&json::identity(value)))
    };
    atom.values = Atom::listing(values.iter().filter(allowed).map(Cow::Borrowed)).values;
}

fn requiring(keys: &Value) -> Option<Atom<'_>> {
    keys.as_array()?
        .iter()
        .try_fold(Atom::default(), |atom, key| {
            Some(atom.requiring(key.as_str()?.into()))
        })
}
