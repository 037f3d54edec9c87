//! The ways in which a call can deviate, one file each. `old_data_fails` concerns no call.

pub mod argument_dropped;
pub mod call_fails;
pub mod credential_exposed;
pub mod read_only_writes;
pub mod refusal_swallowed;
pub mod request_changed;
pub mod result_changed;
pub mod result_differs;
