//! Runs analysis on every core, on stacks that are deep enough for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::base::error::{Error, Result};

/// The stack that comparing two schemas may need. Its depth is capped, but far above a default thread's.
const STACK_BYTES: usize = 256 << 20;

/// More would cost a small input more in thread starts than it gains.
const MAX_THREADS: usize = 4;
/// The results in the order of `items`.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    static THREADS: LazyLock<usize> = LazyLock::new(|| {
        thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MAX_THREADS)
    });
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect::<Vec<_>>()
    };
    let finished: Vec<_> = thread::scope(|scope| {
        // A helper that cannot start leaves its share to the others.
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, worker)
                .ok()
        };

        let helpers: Vec<_> = (1..items.len().min(*THREADS)).filter_map(spawn).collect();
        let own = catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, worker)));
        helpers
            .into_iter()
            .map(|helper| helper.join())
            .chain([own])
            .collect()
    });
    let parts = finished
        .into_iter()
        .collect::<Result<Vec<_>, _>>()
        .map_err(|_| failed())?;
    let mut results: Vec<_> = parts.into_iter().flatten().collect();
    results.sort_unstable_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// Both results, the first from a thread of its own.
pub fn join<A: Send, B>(
    first: impl Fn() -> A + Sync,
    second: impl FnOnce() -> B,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let helper = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, &first);
        let own = second();
        Ok((
            helper.map_or_else(
                |_| deep(&first),
                |helper| helper.join().map_err(|_| failed()),
            )?,
            own,
        ))
    })
}

/// Runs `work` here, on a deep stack.
pub fn deep<R>(work: impl FnOnce() -> R) -> Result<R> {
    catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, work))).map_err(|_| failed())
}

fn failed() -> Error {
    Error::Unavailable(
        "the analysis failed. Unless memory ran out, please report this as a bug.".into(),
    )
}
