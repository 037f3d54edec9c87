//! Installs a project as its users get it. All of it happens in a scratch folder.

mod copy;
mod fresh;
mod image;
mod installation;
mod installed_command;
mod node;
mod published;
mod python;
mod runner;
mod versions;

pub use self::image::Image;
pub use self::installation::{Artefact, COPY, Installation};
pub use self::installed_command::InstalledCommand;
pub use self::runner::Setback;
pub use self::versions::in_checkout as versions_in_checkout;
