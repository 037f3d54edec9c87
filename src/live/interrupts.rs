//! Ctrl-C, and the signals with which a runner or a closing terminal ends a job.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Once};

use tokio::sync::watch;
use tokio::time::Instant;

use crate::base::error::{Error, Result};
use crate::io::console::note;
use crate::io::net;

/// When the first signal came.
static CAME_AT: LazyLock<watch::Sender<Option<Instant>>> = LazyLock::new(watch::Sender::default);
static HOLDERS: AtomicUsize = AtomicUsize::new(0);

/// Hold one while there is a process or a file to clean up. Until it is dropped, a signal only asks
/// the work to stop. At any other time, it ends the program.
pub struct Interrupts(());

impl Interrupts {
    pub fn hold() -> Result<Self> {
        static LISTENER: Once = Once::new();
        HOLDERS.fetch_add(1, Ordering::SeqCst);
        let held = Self(());
        if !LISTENER.is_completed() {
            let runtime = net::runtime()?;
            LISTENER.call_once(|| listen(runtime));
        }
        Self::check().map(|()| held)
    }

    /// After a signal, nothing more is started.
    pub fn came() -> bool {
        CAME_AT.borrow().is_some()
    }

    pub fn check() -> Result<()> {
        if Self::came() {
            Err(interrupted())
        } else {
            Ok(())
        }
    }

    /// Resolves once a signal has come, with the time at which it did.
    pub async fn heard() -> Instant {
        let mut receiver = CAME_AT.subscribe();
        let came_at = receiver.wait_for(Option::is_some).await;
        came_at
            .ok()
            .and_then(|time| *time)
            .unwrap_or_else(Instant::now)
    }

    /// Drops the work if a signal comes first.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            _ = Self::heard() => Err(interrupted()),
            outcome = work => outcome,
        }
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        HOLDERS.fetch_sub(1, Ordering::SeqCst);
    }
}

fn listen(runtime: tokio::runtime::Runtime) {
    // They are made before the thread starts, so that no signal is missed meanwhile.
    let mut signals = runtime.block_on(async { signals() });
    std::thread::spawn(move || {
        while !signals.is_empty() {
            let waits = signals.iter_mut().map(|signal| Box::pin(signal.recv()));
            runtime.block_on(futures::future::select_all(waits));
            CAME_AT.send_modify(|time| _ = time.get_or_insert_with(Instant::now));
            if HOLDERS.load(Ordering::SeqCst) == 0 {
                note(&format!("error: {}", interrupted()));
                std::process::exit(2);
            }
        }
    });
}

#[cfg(unix)]
fn signals() -> Vec<tokio::signal::unix::Signal> {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [
        SignalKind::interrupt(),
        SignalKind::terminate(),
        SignalKind::hangup(),
    ];
    kinds.into_iter().flat_map(signal).collect()
}

#[cfg(windows)]
fn signals() -> Vec<tokio::signal::windows::CtrlC> {
    tokio::signal::windows::ctrl_c().into_iter().collect()
}

fn interrupted() -> Error {
    Error::Unavailable("interrupted.".into())
}
