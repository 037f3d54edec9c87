//! Ctrl-C, and the signals with which a runner or a closing terminal ends a job.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::error::{Error, Result};

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Make it before anything is started. From then on a signal waits here, and no longer ends the
/// program, which would leave the server running.
pub struct Interrupts {
    #[cfg(unix)]
    signals: Vec<tokio::signal::unix::Signal>,
    #[cfg(windows)]
    signals: Vec<tokio::signal::windows::CtrlC>,
}

impl Interrupts {
    pub fn listen() -> Self {
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [
                SignalKind::interrupt(),
                SignalKind::terminate(),
                SignalKind::hangup(),
            ]
            .map(signal)
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()];
        Self {
            signals: signals.into_iter().flatten().collect(),
        }
    }

    /// After a signal, nothing more is started.
    pub fn came() -> bool {
        HAS_COME.load(Ordering::Relaxed)
    }

    /// Drops the work if a signal comes first.
    pub async fn guard<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if Self::came() {
            return Err(interrupted());
        }
        let heard = std::future::poll_fn(|context| {
            let mut signals = self.signals.iter_mut();
            if signals.any(|signal| signal.poll_recv(context).is_ready()) {
                std::task::Poll::Ready(())
            } else {
                std::task::Poll::Pending
            }
        });
        tokio::select! {
            biased;
            () = heard => {
                HAS_COME.store(true, Ordering::Relaxed);
                Err(interrupted())
            }
            outcome = work => outcome,
        }
    }
}

fn interrupted() -> Error {
    Error::Unavailable("interrupted.".into())
}
