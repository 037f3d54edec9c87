//! JSON Schema by meaning: the normal form, inclusion and witnesses. Knows nothing of MCP.
//!
//! [`lower`] builds the normal form. [`solve`] decides whether a value exists that satisfies some nodes and fails
//! others. [`walk`] pairs up the parts of two schemas and asks the solver what each edit does. The [`referee`]
//! confirms every witness against the untouched documents.

mod classes;
mod difference;
mod doubt;
mod format;
pub mod generate;
mod inspect;
mod kinds;
mod link;
mod lower;
mod node;
mod pattern;
mod ranges;
pub mod referee;
mod refs;
pub mod respelling;
mod solve;
pub mod subschemas;
mod walk;

pub use self::difference::{
    Allowance, Difference, Effect, Flow, Limit, Proof, SchemaComparison, SchemaEdit, Step,
    VariantLabel, Written,
};
pub use self::doubt::Doubt;
pub use self::inspect::{Inspector, full_example, smallest_example, unmatched};
pub use self::kinds::Kinds;
pub use self::refs::Resolver;
pub use self::walk::compare;
