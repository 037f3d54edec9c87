//! JSON Schema by meaning: the normal form, inclusion and witnesses. Knows nothing of MCP.
//!
//! [`lower`] builds the normal form. [`solve`] decides whether a value exists that satisfies some nodes and fails
//! others. [`walk`] pairs up the parts of two schemas and asks the solver what each edit does. The [`referee`]
//! confirms every witness against the untouched documents.

mod classes;
mod difference;
mod doubt;
mod format;
mod inspect;
mod kinds;
mod link;
mod lower;
mod node;
mod pattern;
pub mod referee;
mod refs;
mod solve;
pub mod subschemas;
mod walk;

use foldhash::fast::RandomState;

pub use self::difference::{Difference, Edit, Effect, Flow, Limit, Proof, Step};
pub use self::doubt::Doubt;
pub use self::inspect::Inspector;
pub use self::kinds::Kinds;
pub use self::refs::Resolver;
pub use self::walk::compare;

// Insertion order, never hash order, so that the output is the same on every run.
type OrderedMap<K, V> = indexmap::IndexMap<K, V, RandomState>;
type OrderedSet<T> = indexmap::IndexSet<T, RandomState>;

/// The stack that a comparison may need. Its depth is capped, but far above a default thread's.
pub const STACK_BYTES: usize = 256 << 20;
