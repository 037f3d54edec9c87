//! Packs a project, and installs it as a user would. All of it happens in a scratch folder.

mod copy;
mod installation;
mod installed_command;
mod node;
mod python;
mod runner;
mod versions;

pub use self::installation::{Installation, install};
pub use self::installed_command::InstalledCommand;
pub use self::runner::Setback;
pub use self::versions::in_checkout as versions_in_checkout;
