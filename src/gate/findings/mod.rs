//! The findings, and which of them are new.

pub mod ensemble;
pub mod gathering;
pub mod novelty;
pub mod retirement;
pub mod tolerated;
