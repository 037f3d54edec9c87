//! The files of one side of a comparison: those of a commit, or those on disk.

mod commit;
mod either;
mod working;

pub use self::either::Tree;
