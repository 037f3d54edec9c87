//! What `init` warns of. The wording is in `render`.

use crate::base::error::Error;
use crate::lint::Finding;

/// Something that may keep the first run from being green.
pub enum Concern {
    AbsolutePath(String),
    Backslash(String),
    LoopbackWithoutCommand,
    /// A file that was written, and that git ignores.
    Ignored(String),
    /// The snapshot of an entry that no longer gets `MCP_TOKEN` by default.
    TokenUnassigned(String),
    ValuesLeftOut(Vec<String>),
    ItemsVary(Vec<String>),
    /// The advice.
    Formatter(String),
    Finding(Box<Finding>),
    NotProbed(Error),
    /// The sandbox cannot be made here.
    NotRehearsed(Error),
    /// With the cause and the end of the log.
    NoStartInSandbox(Vec<String>),
}
