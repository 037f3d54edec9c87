//! Which line covers which change.

pub mod fingerprint;
pub mod ledger;
