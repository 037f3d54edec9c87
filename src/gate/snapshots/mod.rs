//! Which snapshots there are, and which one of the base each continues.

pub mod moves;
pub mod pairing;
pub mod search;
