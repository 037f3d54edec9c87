//! What the files of an npm or Python project say: its manifest, its lock file and its commands.

mod entry_point;
mod launcher;
mod listed;
mod locks;
mod manifest;
mod npm;
mod python;
pub mod version;

pub use self::entry_point::{EntryPoint, ecosystem_of, extras_in, places_in};
pub use self::locks::{Versions, locked_versions};
pub use self::manifest::{Dependency, Ecosystem, Manifest};
pub use self::npm::{read_npm, read_pnpm_members};
pub use self::python::read_python;

pub use self::launcher::naming_positions;
pub use self::listed::{
    Answers, ListedStart, default_command, listed_command, listed_extras, listed_in,
};

use crate::base::error::Result;

/// `name` stands for the file in errors.
pub fn read(ecosystem: Ecosystem, name: &str, text: String) -> Result<Manifest> {
    match ecosystem {
        Ecosystem::Npm => read_npm(name, text),
        Ecosystem::Python => read_python(name, &text),
    }
}
