//! Answers for every web API. It runs inside the sandbox, and nowhere else.

mod certificates;
mod dns;
mod log;
mod refusals;
mod web;

pub use self::certificates::Authority;
pub use self::dns::ADDRESS;
pub use self::log::Log;
pub use self::web::serve;
