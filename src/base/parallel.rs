//! Runs analysis on every core, on stacks that are deep enough for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::base::error::{Error, Result};
use crate::schema::STACK_BYTES;

/// More would cost a small input more in thread starts than it gains.
const MAX_THREADS: usize = 4;
/// Less is done before a second thread has started.
pub const WORTH_A_THREAD: usize = 1 << 20;

/// The results in the order of `items`.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    map_sized(items, usize::MAX, work)
}

/// [`map`] for work that grows with an input of so many bytes.
pub fn map_sized<T: Sync, R: Send>(items: &[T], bytes: usize, work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS));
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let finished: Vec<_> = thread::scope(|scope| {
        // A helper that cannot start leaves its share to the others.
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).ok();
        let threads = if bytes < WORTH_A_THREAD { 1 } else { *THREADS };
        let helpers: Vec<_> = (1..items.len().min(threads)).filter_map(spawn).collect();
        let own = catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, worker)));
        helpers.into_iter().map(|helper| helper.join()).chain([own]).collect()
    });
    let failed =
        |_| Error::Unavailable("the analysis failed. Unless memory ran out, please report this as a bug.".into());
    let parts = finished.into_iter().collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let mut results: Vec<_> = parts.into_iter().flatten().collect();
    results.sort_unstable_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
