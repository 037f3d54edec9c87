//! Walks two schemas side by side, and turns their edits into differences that a person would recognize.
//!
//! The walk only proposes. The solver decides what each edit does, and is asked about each place as a whole
//! where no edit explains a break. So a poor pairing can cost a good sentence, but never the verdict.

mod annotations;
mod arrays;
mod compare;
mod frame;
mod limits;
mod lost_fields;
mod objects;
mod pairing;
mod places;
mod probe;
mod record;
mod shape;
mod state;

pub use self::compare::compare;
