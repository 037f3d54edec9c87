//! Keeps the secrets of a server's entry out of files, reports and errors.

mod address;
mod mask;
mod public;
mod scrub;
mod settings;
mod spans;

pub use self::address::has_password;
pub use self::mask::{Secrets, environment};
pub use self::public::PublicText;
pub use self::scrub::{Scrubber, Trust};
pub use self::settings::{EntryValue, Slot};
pub use self::spans::is_secret_name;
