//! `check`, driven by the runner's environment, with the comment, annotations and outputs.

mod annotations;
mod evaluation;
mod event;
mod job;
mod runner;

pub use self::job::run;
