//! Why something could not run.

use std::fmt::Display;

/// A reason why there is no verdict. The message names the file, the cause and the way out.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file was read, and its content cannot be used.
    #[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    #[non_exhaustive]
    Malformed {
        /// The file, as it was named.
        file: String,
        /// The line, counted from 1, where one is to blame.
        line: Option<usize>,
        /// What is wrong, and what to do about it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("{file}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file, as it was named.
        file: String,
        /// What the operating system said.
        cause: String,
    },
    /// The request makes no sense as it stands.
    #[error("{0}")]
    Usage(String),
    /// A commit, a server or a service could not be had.
    #[error("{0}")]
    Unavailable(String),
}

/// The result of every fallible function in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn malformed(
        file: &str,
        line: impl Into<Option<usize>>,
        cause: impl Display,
    ) -> Self {
        Self::Malformed {
            file: file.to_owned(),
            line: line.into(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn io(path: impl AsRef<std::path::Path>, cause: impl Display) -> Self {
        Self::Io {
            file: path
                .as_ref()
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/"),
            cause: cause.to_string(),
        }
    }
}

/// An error with its causes, which is where HTTP and git libraries keep the useful part.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in
        std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string)
    {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
