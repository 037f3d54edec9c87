//! `check`, driven by the runner's environment, with the comment, annotations and outputs.

mod evaluation;
mod event;
mod inputs;
mod job;
mod range;
mod runner;

pub use self::job::run;
