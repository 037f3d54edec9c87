//! Keeps the secrets of a server's entry out of files, reports and errors.

mod mask;
mod nature;
mod scrub;
mod settings;
mod spans;
pub mod variables;

pub use self::mask::Secrets;
pub use self::scrub::{Doubtful, Scrubber};
