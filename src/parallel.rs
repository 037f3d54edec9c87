//! Runs analysis on every core, on stacks that are deep enough for it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::error::{Error, Result};
use crate::schema::STACK_BYTES;

/// More would cost a small input more in thread starts than it gains.
const MAX_THREADS: usize = 4;

/// The results in the order of `items`.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(items.len());
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        let handles: Vec<_> = (0..threads).map(spawn).collect();
        let finished: Vec<_> = handles.into_iter().map(|handle| handle.ok()?.join().ok()).collect();
        finished.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.into_iter().flatten().collect::<Vec<_>>())
    })
    .ok_or_else(|| {
        Error::Unavailable("an analysis thread failed. Unless memory ran out, please report this as a bug.".into())
    })?;
    results.sort_unstable_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
