//! What the steps of the gate hand to each other.

pub mod ack;
pub mod ack_files;
pub mod entry;
pub mod inputs;
pub mod pair;
pub mod probe_report;
pub mod retiring;
pub mod side;
pub mod verdict;
pub mod version;
pub mod warning;
