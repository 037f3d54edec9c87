//! Threads: one pool whose stacks are deep enough for analysis, and more for work that waits.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::base::error::{Error, Result};

/// The stack that comparing two schemas may need. Its depth is capped, but far above what a
/// default thread holds.
const STACK_BYTES: usize = 256 << 20;

/// What the main thread usually has.
const MAIN_STACK_BYTES: usize = 8 << 20;

/// More threads would cost a small input more to start than they gain.
const MAX_THREADS: usize = 4;

static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    ThreadPoolBuilder::new()
        .num_threads(cores.min(MAX_THREADS))
        .stack_size(STACK_BYTES)
        .build()
});

/// Runs `work` in the pool. A panic becomes an error, since the library promises never to panic.
pub fn deep<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    let pool = POOL.as_ref().map_err(|error| {
        Error::Unavailable(format!(
            "cannot start a thread for the analysis: {error}. Allow the process more memory."
        ))
    })?;
    catch_unwind(AssertUnwindSafe(|| pool.install(work))).map_err(|_| {
        Error::Unavailable(
            "the analysis failed. Unless memory ran out, please report this as a bug.".into(),
        )
    })
}

/// The results in the order of `items`.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    if items.is_empty() {
        return Ok(Vec::new());
    }
    deep(|| items.par_iter().map(&work).collect())
}

pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> Result<(A, B)> {
    deep(|| rayon::join(first, second))
}

/// For work that mostly waits: each item gets a thread, up to `limit` at once. The results are in
/// the order of `items`.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    limit: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>> {
    if items.len() <= 1 {
        return Ok(items.iter().map(work).collect());
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(items.len().min(limit))
        .stack_size(MAIN_STACK_BYTES)
        .build()
        .map_err(|error| {
            Error::Unavailable(format!(
                "cannot start a thread: {error}. Allow the process more memory."
            ))
        })?;
    Ok(pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()))
}

/// For two pieces of work that mostly wait. The second stays on this thread.
pub fn beside<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let running = scope.spawn(first);
        let own = second();
        (
            running
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            own,
        )
    })
}
