//! Resolves references inside one schema document. Nothing is ever fetched.

use std::cell::OnceCell;

use foldhash::HashMap;
use serde_json::Value;
use url::Url;

use super::Doubt;
use super::subschemas::{self, children};

const DEFAULT_BASE: &str = "schema://local/root";

pub struct Resolver<'a> {
    root: &'a Value,
    index: OnceCell<Index<'a>>,
}

#[derive(Default)]
struct Index<'a> {
    /// Resources by address, and anchors by address with a fragment.
    targets: HashMap<String, &'a Value>,
    /// The base address of each schema under an `$id`.
    bases: HashMap<*const Value, Url>,
    dynamic_anchors: HashMap<&'a str, usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            index: OnceCell::new(),
        }
    }

    /// The target of `reference`, as written in the schema `holder`.
    pub fn resolve(&self, holder: &Value, reference: &str) -> Result<&'a Value, Doubt> {
        let index = self.index();
        let dangling = || Doubt::DanglingReference(reference.to_owned());
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let base = index.bases.get(&std::ptr::from_ref(holder));
        let (address, resource) = if base.is_none() && address.is_empty() {
            (DEFAULT_BASE.to_owned(), self.root)
        } else {
            let address = join(base, address).ok_or_else(dangling)?.to_string();
            let remote = || {
                Doubt::RemoteReference(format!(
                    "{}#{fragment}",
                    address.replace("schema://local/", "")
                ))
            };
            let resource = *index.targets.get(&address).ok_or_else(remote)?;
            (address, resource)
        };
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        if fragment.is_empty() || fragment.starts_with('/') {
            resource.pointer(&fragment).ok_or_else(dangling)
        } else {
            index
                .targets
                .get(&format!("{address}#{fragment}"))
                .copied()
                .ok_or_else(dangling)
        }
    }

    /// Whether the target of a dynamic reference depends on the way that validation took to it.
    pub fn is_ambiguous(&self, reference: &str) -> bool {
        let anchor = reference.split_once('#').map_or("", |(_, anchor)| anchor);
        self.index()
            .dynamic_anchors
            .get(anchor)
            .is_some_and(|count| *count > 1)
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            index.targets.insert(DEFAULT_BASE.to_owned(), self.root);
            index.visit(self.root, None, subschemas::is_legacy(self.root));
            index
        })
    }
}

impl<'a> Index<'a> {
    fn visit(&mut self, schema: &'a Value, inherited: Option<&Url>, legacy: bool) {
        let text = |keyword| schema.get(keyword).and_then(Value::as_str);
        let id = text("$id")
            .filter(|_| !legacy || text("$ref").is_none())
            .unwrap_or_default();
        let (address, id_anchor) = id.split_once('#').unwrap_or((id, ""));
        let own = if address.is_empty() {
            None
        } else {
            join(inherited, address)
        };
        if let Some(own) = &own {
            self.targets.entry(own.to_string()).or_insert(schema);
        }
        let base = own.as_ref().or(inherited);
        if let Some(base) = base {
            self.bases.insert(schema, base.clone());
        }
        let anchors = [Some(id_anchor), text("$anchor"), text("$dynamicAnchor")];
        for anchor in anchors
            .into_iter()
            .flatten()
            .filter(|anchor| !anchor.is_empty())
        {
            self.targets.insert(
                format!("{}#{anchor}", base.map_or(DEFAULT_BASE, Url::as_str)),
                schema,
            );
        }
        let recursive = (schema.get("$recursiveAnchor") == Some(&Value::Bool(true))).then_some("");
        if let Some(anchor) = text("$dynamicAnchor").or(recursive) {
            *self.dynamic_anchors.entry(anchor).or_default() += 1;
        }
        for child in children(schema) {
            self.visit(child.schema, base, legacy);
        }
    }
}

fn join(base: Option<&Url>, address: &str) -> Option<Url> {
    let base = base.cloned().or_else(|| Url::parse(DEFAULT_BASE).ok())?;
    if address.is_empty() {
        Some(base)
    } else {
        base.join(address).ok()
    }
}
