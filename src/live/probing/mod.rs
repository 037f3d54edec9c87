//! Takes a server through its probes. `probe` says what to send, and judges what comes back.

mod aliases;
mod caller;
mod prober;
mod run;

pub use self::caller::CallSettings;
pub use self::prober::Prober;
